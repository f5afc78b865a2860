package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
)

// A precedence says how tightly an expression binds.
type precedence int

const (
	loose precedence = iota // anything outside XPath 1.0
	disjunction
	conjunction
	equality
	relation
	sum
	product
	unary
	union
	path
	primary
)

func precedenceOf(op string) precedence {
	switch op {
	case "or":
		return disjunction
	case "and":
		return conjunction
	case "=", "!=":
		return equality
	case "<", "<=", ">", ">=":
		return relation
	case "+", "-":
		return sum
	case "*", "div", "mod":
		return product
	case "|":
		return union
	}
	return loose
}

func (e *Expr) precedence() precedence {
	switch {
	case e.Kind == Form:
		return loose
	case e.Kind == Binary:
		return precedenceOf(e.Text)
	case e.Kind == Number && e.Text == "" && (math.IsNaN(e.Number) || math.IsInf(e.Number, 0)):
		return product
	case e.Kind == Negate, e.Kind == Number && math.Signbit(e.Number):
		return unary
	case e.Kind == Step, e.Kind == Root, e.Kind == Context:
		return path
	}
	return primary
}

// A Standard is a major version of XPath: 1 for 1.0, or 3 for 3.1.
type Standard int

// The standards.
const (
	XPath1 Standard = 1
	XPath3 Standard = 3
)

func (s Standard) String() string {
	if s == XPath3 {
		return "3.1"
	}
	return "1.0"
}

// String returns the expression in XPath 1.0.
func (e *Expr) String() string { return e.In(XPath1) }

// In returns the expression in a standard. In 3.1, comparisons do not chain.
func (e *Expr) In(standard Standard) string {
	p := printer{standard: standard}
	p.print(e, loose)
	return p.String()
}

type printer struct {
	strings.Builder
	standard Standard
}

// print writes e, in parentheses if it binds less tightly than its place needs.
func (p *printer) print(e *Expr, need precedence) {
	// After a lone /, the operators *, and, or, div and mod would be read as name tests.
	if e.precedence() < need || e.Kind == Root && need > loose {
		p.WriteByte('(')
		defer p.WriteByte(')')
	}
	switch e.Kind {
	case Context:
		p.WriteByte('.')
	case Root:
		p.WriteByte('/')
	case Number:
		p.WriteString(spell(e))
	case Literal:
		p.WriteString(quote(e.Text))
	case Variable:
		p.WriteString("$" + e.Text)
	case Call:
		p.WriteString(e.Text + "(")
		for i, a := range e.Args {
			if i > 0 {
				p.WriteString(", ")
			}
			p.print(a, loose)
		}
		p.WriteByte(')')
	case Binary:
		left, right := e.precedence(), e.precedence()+1
		if p.standard == XPath3 && (left == equality || left == relation) {
			left, right = sum, sum
		}
		p.print(e.Args[0], left)
		p.WriteString(" " + e.Text + " ")
		p.print(e.Args[1], right)
	case Negate:
		p.WriteByte('-')
		p.print(e.Args[0], unary)
	case Step:
		p.step(e)
	case Filter:
		p.WriteByte('(')
		p.print(e.Args[0], loose)
		p.WriteByte(')')
	case Form:
		for i, piece := range strings.Split(e.Text, "%") {
			if i > 0 {
				p.print(e.Args[i-1], path)
			}
			p.WriteString(piece)
		}
	}
	for _, predicate := range e.Predicates() {
		p.WriteByte('[')
		p.print(predicate, loose)
		p.WriteByte(']')
	}
}

// Bare reports whether e is the step axis::node(), with no predicates, and may be abbreviated.
func (e *Expr) Bare(axis dom.Axis) bool {
	return e.Kind == Step && !e.Long && e.Axis == axis && e.Test.Type == NodeType && len(e.Args) == 1
}

func (p *printer) step(e *Expr) {
	from, slash := e.Args[0], "/"
	doubled := from.Bare(dom.DescendantOrSelf)
	if doubled {
		from, slash = from.Args[0], "//"
	}
	switch {
	case from.Kind == Root:
		p.WriteString(slash)
	case from.Kind != Context || doubled:
		p.print(from, path)
		p.WriteString(slash)
	}
	switch {
	case e.Bare(dom.Self):
		p.WriteByte('.')
	case e.Bare(dom.Parent):
		p.WriteString("..")
	case !e.Long && e.Axis == dom.Child:
		p.WriteString(e.Test.String())
	case !e.Long && e.Axis == dom.AttributeAxis:
		p.WriteString("@" + e.Test.String())
	default:
		p.WriteString(e.Axis.String() + "::" + e.Test.String())
	}
}

func (t Test) String() string {
	name := t.Local
	switch {
	case t.Type != "" && name != "":
		return t.Type + "(" + quote(name) + ")"
	case t.Type != "":
		return t.Type + "()"
	case name == "":
		name = "*"
	}
	if t.Prefix != "" {
		return t.Prefix + ":" + name
	}
	return name
}

func spell(e *Expr) string {
	switch {
	case e.Text != "":
		return e.Text
	case math.IsNaN(e.Number):
		return "0 div 0"
	case math.IsInf(e.Number, 1):
		return "1 div 0"
	case math.IsInf(e.Number, -1):
		return "-1 div 0"
	}
	return strconv.FormatFloat(e.Number, 'f', -1, 64)
}

// Quotable reports whether s can be a literal on one line. XPath 1.0 has no escapes.
func Quotable(s string) bool {
	return !strings.ContainsAny(s, "\r\n") && (!strings.Contains(s, "'") || !strings.Contains(s, `"`))
}

func quote(s string) string {
	if strings.Contains(s, "'") {
		return `"` + s + `"`
	}
	return "'" + s + "'"
}
