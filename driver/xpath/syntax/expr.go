// Package syntax holds XPath expressions as trees. It parses XPath 1.0, and prints 1.0 and 3.1.
package syntax

import (
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
)

// A Kind is a form of expression.
type Kind uint8

// The kinds, and the fields of an Expr that each uses.
const (
	Context  Kind = iota // where a relative path starts
	Root                 // where an absolute path starts
	Number               // Number, which may be negative or not finite; Text, if set, is how it is spelt
	Literal              // Text
	Variable             // Text
	Call                 // Text(Args...)
	Binary               // Args[0] Text Args[1]
	Negate               // -Args[0]
	Step                 // Args[0]/Axis::Test, with the predicates Args[1:]
	Filter               // (Args[0]), with the predicates Args[1:]
	Form                 // Text with Args in place of its % signs: a form of 3.1, or a malformed query
)

// An Expr is an expression. All kinds share one type so that a tree can be edited without regard to
// them. An Expr is never changed once it is part of a tree, so trees share their parts.
type Expr struct {
	Kind   Kind
	Axis   dom.Axis
	Long   bool // the step is written in full, though it has an abbreviation
	Test   Test
	Text   string
	Name   string // what a Form is called in reports
	Number float64
	Args   []*Expr
}

// A Test is a node test. The zero Test is *.
type Test struct {
	Type          string // empty for a name test; otherwise one of the node types
	Prefix, Local string // an empty Local stands for *; with InstructionType it is the target
}

// The node types.
const (
	NodeType        = "node"
	TextType        = "text"
	CommentType     = "comment"
	InstructionType = "processing-instruction"
)

// Num returns a number.
func Num(f float64) *Expr { return &Expr{Kind: Number, Number: f} }

// Str returns a string literal.
func Str(s string) *Expr { return &Expr{Kind: Literal, Text: s} }

// Fn returns a function call.
func Fn(name string, args ...*Expr) *Expr { return &Expr{Kind: Call, Text: name, Args: args} }

// Op returns a binary operation.
func Op(left *Expr, op string, right *Expr) *Expr {
	return &Expr{Kind: Binary, Text: op, Args: []*Expr{left, right}}
}

// Group returns e in parentheses.
func Group(e *Expr) *Expr { return &Expr{Kind: Filter, Args: []*Expr{e}} }

// Here returns the start of a relative path.
func Here() *Expr { return &Expr{Kind: Context} }

// Top returns the start of an absolute path.
func Top() *Expr { return &Expr{Kind: Root} }

// Then returns e followed by a step.
func (e *Expr) Then(axis dom.Axis, test Test) *Expr {
	return &Expr{Kind: Step, Axis: axis, Test: test, Args: []*Expr{e}}
}

// Below returns e followed by the step that // stands for.
func (e *Expr) Below() *Expr { return e.Then(dom.DescendantOrSelf, Test{Type: NodeType}) }

// Where returns a step or filter with one more predicate.
func (e *Expr) Where(predicate *Expr) *Expr {
	return e.WithArgs(append(slices.Clip(e.Args), predicate))
}

// WithArgs returns a copy of e with other arguments.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// WithArg returns a copy of e with one argument replaced.
func (e *Expr) WithArg(i int, arg *Expr) *Expr {
	args := slices.Clone(e.Args)
	args[i] = arg
	return e.WithArgs(args)
}

// Predicates returns the predicates of a step or filter.
func (e *Expr) Predicates() []*Expr {
	if e.Kind == Step || e.Kind == Filter {
		return e.Args[1:]
	}
	return nil
}

// All returns e and all expressions within it, each before its parts.
func (e *Expr) All() []*Expr { return e.appendAll(nil) }

func (e *Expr) appendAll(list []*Expr) []*Expr {
	list = append(list, e)
	for _, a := range e.Args {
		list = a.appendAll(list)
	}
	return list
}

// Replace returns e with every occurrence of one of its parts replaced.
func (e *Expr) Replace(part, with *Expr) *Expr {
	if e == part {
		return with
	}
	for i, a := range e.Args {
		if changed := a.Replace(part, with); changed != a {
			e = e.WithArg(i, changed)
		}
	}
	return e
}

// ReadsPosition reports whether e depends on the context position or size.
func (e *Expr) ReadsPosition() bool {
	return e.Kind == Call && (e.Text == "position" || e.Text == "last") ||
		slices.ContainsFunc(e.Args[:len(e.Args)-len(e.Predicates())], (*Expr).ReadsPosition)
}
