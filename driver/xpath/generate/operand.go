package generate

import (
	"math"
	"strconv"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A sort is what a rule gives, or needs as an operand.
type sort uint8

const (
	nodes sort = iota
	boolean
	number // in 3.1, a double
	text
	anything // of the four above
	index    // a number that suits a position in a string or sequence
	needle   // a string that may well occur in the first operand
	language

	// Only 3.1 has the rest.
	integer
	node // or none
	integers
	numbers
	texts
	pattern // a regular expression that does not match the empty string

	sorts // the number of sorts
)

// A rule makes an expression of one sort from operands.
type rule struct {
	result   sort
	weight   float64
	shape    syntax.Expr // without its arguments
	operands []sort
}

func call(result sort, weight float64, name string, operands ...sort) rule {
	return rule{result, weight, syntax.Expr{Kind: syntax.Call, Text: name}, operands}
}

func infix(result sort, weight float64, left sort, op string, right sort) rule {
	return rule{result, weight, syntax.Expr{Kind: syntax.Binary, Text: op}, []sort{left, right}}
}

func form(result sort, weight float64, name, text string, operands ...sort) rule {
	return rule{result, weight, syntax.Expr{Kind: syntax.Form, Name: name, Text: text}, operands}
}

func negation(of sort) rule { return rule{of, 1, syntax.Expr{Kind: syntax.Negate}, []sort{of}} }

// compound applies a rule for a sort.
func (g *Generator) compound(s sort, at site) *syntax.Expr {
	r := pick(g, g.rules[s])
	var args []*syntax.Expr
	for _, operand := range r.operands {
		if operand == needle && g.chance(0.75) {
			args = append(args, g.needle(args[0], at))
		} else {
			args = append(args, g.operand(operand, at.deeper()))
		}
	}
	return r.shape.WithArgs(args)
}

// operand returns an expression of a sort. XPath 1.0 converts, so there it is often of another.
func (g *Generator) operand(s sort, at site) *syntax.Expr {
	switch {
	case s == language || s == pattern || s == index && g.chance(0.8):
		return g.constant(s)
	case s == index && g.standard == syntax.XPath3:
		s = integer
	case s == index:
		s = number
	case s == needle:
		s = text
	case s == anything || s != nodes && g.standard == syntax.XPath1 && g.uses(feature.FirstNode, 0.35):
		s = oneOf(g, nodes, nodes, nodes, nodes, boolean, number, text)
	}
	switch {
	case s == nodes && g.chance(0.04):
		return syntax.Here().Then(oneOf(g, dom.Child, dom.AttributeAxis), syntax.Test{Local: "none"})
	case s == nodes && (at.depth <= 0 || g.chance(0.8) || g.standard == syntax.XPath1):
		return g.path(at).expr
	case s == boolean && at.depth > 0 && g.chance(0.4):
		return g.comparison(at)
	case at.depth > 0 && g.chance(0.6):
		e := g.compound(s, at)
		if g.uses(feature.Parentheses, 0.05) {
			return syntax.Group(e)
		}
		return e
	case g.standard == syntax.XPath3 && (s > integer || g.chance(0.6)):
		return g.fromPath(s, g.path(at).expr)
	}
	return g.constant(s)
}

// needle returns a piece of the string that an expression gives.
func (g *Generator) needle(haystack *syntax.Expr, at site) *syntax.Expr {
	v, _ := Reference{}.Value(haystack, at.node) // for 3.1 this is a guess, which costs no exchange
	s := []rune(v.ToString())
	if len(s) == 0 {
		return g.constant(text)
	}
	from := oneOf(g, 0, g.Rand.IntN(len(s)))
	return literal(string(s[from:min(from+g.Rand.IntN(4), len(s))]))
}

// constant returns a literal of a sort, or the simplest call.
func (g *Generator) constant(s sort) *syntax.Expr {
	switch s {
	case boolean:
		return syntax.Fn(oneOf(g, "true", "false"))
	case text:
		return literal(g.word(g.uses(feature.NonASCII, 0.2)))
	case language:
		return syntax.Str(oneOf(g, "en", "EN", "en-gb", "e", "de", ""))
	case pattern:
		return syntax.Str(oneOf(g, "a", "a+", "[a-c]", `\d`, `\s+`, "^a", "b$", "a|b", "(ab)+", "."))
	case integer:
		return syntax.Num(float64(g.Rand.IntN(12) - 3))
	case index:
		if g.standard == syntax.XPath3 || g.chance(0.7) {
			return syntax.Num(float64(g.Rand.IntN(6) - 1))
		}
	}
	f := float64(g.Rand.IntN(9) - 2)
	switch x := g.Rand.Float64(); {
	case x < 0.3:
		f += oneOf(g, 0.5, 0.5, 0.25, 0.75) - 2
	case x < 0.42:
		f = oneOf(g, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.1, 1e-7, 12345678901, 1e21, 1<<53+2, 0.49999999999999994)
	case x < 0.45 && f > 0 && g.standard == syntax.XPath1:
		return oneOf(g, &syntax.Expr{Kind: syntax.Number, Number: f, Text: strconv.Itoa(int(f)) + oneOf(g, ".", ".0")},
			&syntax.Expr{Kind: syntax.Number, Number: 0.5, Text: ".5"})
	}
	e := g.numeral(f)
	if g.standard == syntax.XPath3 && e.Kind == syntax.Number {
		e.Text = strconv.FormatFloat(f, 'f', -1, 64) + "e0"
	}
	return e
}
