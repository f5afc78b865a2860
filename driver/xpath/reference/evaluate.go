// Package reference evaluates XPath 1.0 as the W3C Recommendation of 16 November 1999 words it.
//
// It is the judge of other engines, so it rewrites nothing and takes no short cuts. Section numbers
// in comments are those of the Recommendation.
package reference

import (
	"math"
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A Run evaluates expressions, and records how it went. The zero Run is ready to use.
type Run struct {
	// Open is set if a result depends on what the Recommendation leaves open: the order among an element's
	// attributes or namespace nodes, the outermost context position and size, or the order of a sum.
	Open bool
	// Work counts the nodes and expressions visited. Once it passes a Limit other than 0, results are meaningless.
	Work, Limit int
	// Stop, if not nil, exhausts the run by returning true.
	Stop func() bool
	// Observe, if not nil, sees the value of every part of an expression, each time that it is evaluated.
	Observe func(*syntax.Expr, Value)
}

// A focus is the context of section 1, without the parts that never change.
type focus struct {
	node           *dom.Node
	position, size int
	openPosition   bool // another engine may rightly give the node another position
	outermost      bool
}

// Exhausted reports whether the run has passed its limit, or was stopped.
func (r *Run) Exhausted() bool {
	return r.Limit > 0 && r.Work > r.Limit || r.Stop != nil && r.Stop()
}

// Evaluate returns the value of an expression at a context node. The only errors in XPath 1.0 are those
// that syntax.Expr.Check finds, and they are returned even from a branch that is not evaluated.
func (r *Run) Evaluate(e *syntax.Expr, at *dom.Node) (Value, error) {
	if err := e.Check(at.Document().Lookup); err != nil {
		return Value{}, err
	}
	return r.eval(e, focus{node: at, position: 1, size: 1, openPosition: true, outermost: true}), nil
}

func (r *Run) eval(e *syntax.Expr, at focus) (v Value) {
	r.Work++
	switch e.Kind {
	case syntax.Context:
		v = nodeSet(at.node.Alone()...)
	case syntax.Root:
		v = nodeSet(at.node.Document().Root.Alone()...)
	case syntax.Number:
		v = number(e.Number)
	case syntax.Literal:
		v = text(e.Text)
	case syntax.Call:
		v = r.call(e, at)
	case syntax.Binary:
		v = r.binary(e, at)
	case syntax.Negate:
		v = number(-r.scalar(r.eval(e.Args[0], at)).ToNumber())
	case syntax.Step, syntax.Filter:
		if v = r.eval(e.Args[0], at); v.Type == syntax.NodeSetType {
			v.Nodes = r.Select(v.Nodes, e)
		}
	}
	if r.Observe != nil {
		r.Observe(e, v)
	}
	return v
}

func (r *Run) binary(e *syntax.Expr, at focus) Value {
	a := r.eval(e.Args[0], at)
	switch e.Text {
	case "or":
		return boolean(a.ToBoolean() || r.eval(e.Args[1], at).ToBoolean())
	case "and":
		return boolean(a.ToBoolean() && r.eval(e.Args[1], at).ToBoolean())
	}
	b := r.eval(e.Args[1], at)
	switch e.Text {
	case "|":
		return nodeSet(dom.InOrder(slices.Concat(a.Nodes, b.Nodes))...)
	case "=", "!=", "<", "<=", ">", ">=":
		return boolean(r.compare(a, e.Text, b))
	}
	x, y := r.scalar(a).ToNumber(), r.scalar(b).ToNumber()
	switch e.Text { // section 3.5
	case "+":
		return number(x + y)
	case "-":
		return number(x - y)
	case "*":
		return number(x * y)
	case "div":
		return number(x / y)
	}
	return number(math.Mod(x, y))
}

// Select applies a valid step (section 2.1) or filter (3.3) to the nodes of what comes before it.
func (r *Run) Select(from []*dom.Node, e *syntax.Expr) []*dom.Node {
	if e.Kind == syntax.Filter {
		return r.filter(slices.Clone(from), e.Predicates())
	}
	var selected []*dom.Node
	for _, context := range from {
		if r.Exhausted() {
			return nil
		}
		start := len(selected)
		for n := range context.Along(e.Axis) {
			if r.Work++; Matches(n, e.Axis, e.Test) {
				selected = append(selected, n)
			}
		}
		selected = selected[:start+len(r.filter(selected[start:], e.Predicates()))]
		if len(selected) > 1<<20 {
			selected = dom.InOrder(selected) // on a large document, repeats would fill the memory
		}
	}
	return dom.InOrder(selected)
}

// Matches applies a node test, section 2.3.
func Matches(n *dom.Node, axis dom.Axis, test syntax.Test) bool {
	named := test.Local == "" || test.Local == n.Local
	switch test.Type {
	case syntax.NodeType:
		return true
	case syntax.TextType:
		return n.Kind == dom.Text
	case syntax.CommentType:
		return n.Kind == dom.Comment
	case syntax.InstructionType:
		return n.Kind == dom.Instruction && named
	}
	if n.Kind != axis.Principal() || !named {
		return false
	} else if test.Prefix == "" {
		return test.Local == "" || n.URI == ""
	}
	uri, _ := n.Document().Lookup(test.Prefix)
	return n.URI == uri
}

// filter applies predicates (section 2.4) to nodes in the order of their axis, which it overwrites.
func (r *Run) filter(nodes []*dom.Node, predicates []*syntax.Expr) []*dom.Node {
	for _, predicate := range predicates {
		kept := nodes[:0]
		var previous *dom.Node
		for i, n := range nodes {
			if r.Exhausted() {
				return nil
			}
			at := focus{node: n, position: i + 1, size: len(nodes)}
			at.openPosition = i > 0 && tied(previous, n) || i+1 < len(nodes) && tied(n, nodes[i+1])
			v := r.eval(predicate, at)
			if v.Type == syntax.NumberType {
				v = boolean(v.Number == r.position(at))
			}
			if previous = n; v.ToBoolean() {
				kept = append(kept, n)
			}
		}
		nodes = kept
	}
	return nodes
}

// tied reports whether the order of two nodes is up to the engine, section 5.
func tied(a, b *dom.Node) bool { return a.Owned() && a.Kind == b.Kind && a.Parent == b.Parent }

func (r *Run) position(at focus) float64 {
	r.Open = r.Open || at.openPosition
	return float64(at.position)
}

// scalar notes that a node-set is about to stand for its first node.
func (r *Run) scalar(v Value) Value {
	r.Open = r.Open || len(v.Nodes) > 1 && tied(v.Nodes[0], v.Nodes[1])
	return v
}
