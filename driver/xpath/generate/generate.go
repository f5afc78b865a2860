// Package generate makes random documents, and queries that select something in them.
//
// It follows Li and Rigger, "Finding XPath Bugs in XML Document Processors via Differential Testing"
// (ICSE 2024). A query is built section by section around a target node. Each predicate is grown from
// well-typed parts, with constants near the real values, and then rectified until it keeps the target.
// Unlike the paper, results may be scalars and any kind of node, and the weights change as a run goes on.
package generate

import (
	"math/rand/v2"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// An Oracle evaluates the pieces of a query while it is built. It returns false for a piece that fails
// or costs too much.
type Oracle interface {
	// Value returns the value of an expression at a context node.
	Value(e *syntax.Expr, at *dom.Node) (reference.Value, bool)
	// Select is Value for a step or filter, given the nodes that it is applied to.
	Select(e *syntax.Expr, at *dom.Node, from []*dom.Node) ([]*dom.Node, bool)
}

// Reference is the oracle for XPath 1.0.
type Reference struct{}

// pieceLimit returns the most work that the reference spends on one piece of a query. The few queries that
// would cost more take most of an engine's time, and show no more than the others.
func pieceLimit(at *dom.Node) int { return max(1000, 9*at.Document().Size()) }

// Value implements Oracle.
func (Reference) Value(e *syntax.Expr, at *dom.Node) (reference.Value, bool) {
	run := reference.Run{Limit: pieceLimit(at)}
	v, err := run.Evaluate(e, at)
	return v, err == nil && !run.Exhausted()
}

// Select implements Oracle.
func (Reference) Select(e *syntax.Expr, at *dom.Node, from []*dom.Node) ([]*dom.Node, bool) {
	run := reference.Run{Limit: pieceLimit(at)}
	nodes := run.Select(from, e)
	return nodes, !run.Exhausted() && !run.Open
}

// A Generator makes documents and queries. With equal fields, and an oracle that gives equal answers, it
// makes the same ones.
type Generator struct {
	Rand     *rand.Rand
	Oracle   Oracle
	Sections int // the most in one path
	// Bias multiplies the weight of each choice that has a feature. A feature that is not in it has 1.
	Bias map[string]float64

	standard syntax.Standard
	rules    [sorts][]option[rule]
}

// New returns a generator for a standard, with no source of randomness yet.
func New(standard syntax.Standard, oracle Oracle, sections int) *Generator {
	g := &Generator{Oracle: oracle, Sections: sections, standard: standard}
	rules := rules1()
	if standard == syntax.XPath3 {
		rules = rules3()
	}
	for _, r := range rules {
		g.rules[r.result] = append(g.rules[r.result], option[rule]{feature.OfOperation(&r.shape), r.weight, r})
	}
	return g
}

// Query returns a query for the root of a document.
func (g *Generator) Query(doc *dom.Document) *syntax.Expr {
	top := site{node: doc.Root, depth: 2, outermost: true}
	switch x := g.Rand.Float64(); {
	case x < 0.01 && g.standard == syntax.XPath1:
		return g.invalid(top)
	case x < 0.3 && g.standard == syntax.XPath1:
		return g.compound(oneOf(g, boolean, number, number, text, text), top)
	case x < 0.3:
		e := g.compound(oneOf(g, boolean, number, integer, text, integers, texts, nodes), top)
		if v, ok := g.Oracle.Value(e, doc.Root); ok && (v.Type != syntax.NodeSetType || len(v.Nodes) > 0 || g.chance(0.1)) {
			return e
		}
	}
	return g.path(top).expr
}

// invalid returns a query that XPath 1.0 does not allow.
func (g *Generator) invalid(top site) *syntax.Expr {
	top.depth = 0
	path, scalar := g.path(top).expr, g.constant(oneOf(g, number, text))
	malformed := func(text string) *syntax.Expr {
		return &syntax.Expr{Kind: syntax.Form, Text: text, Name: "a malformed query", Args: []*syntax.Expr{path}}
	}
	return oneOf(g,
		malformed(oneOf(g, "%]", "%)", "% 1", "%[", "(%", "%[]", "% =", "%/", "% |", "%/up::*", "%,", "%['a]")),
		syntax.Fn(oneOf(g, "count", "sum", "name", "local-name"), scalar),
		oneOf(g, syntax.Op(path, "|", scalar), syntax.Group(scalar).Where(syntax.Num(1)), scalar.Then(dom.Child, syntax.Test{})),
		oneOf(g, syntax.Fn("not"), syntax.Fn("true", path), syntax.Fn("count", path, path), syntax.Fn("contains", path)),
	)
}

// An option is one way to make a choice.
type option[T any] struct {
	feature string
	weight  float64
	value   T
}

// pick makes a weighted choice. If the bias rules out every option, it takes the first.
func pick[T any](g *Generator, options []option[T]) T {
	chosen, total := options[0].value, 0.0
	for _, o := range options {
		weight := o.weight * g.bias(o.feature)
		if total += weight; g.Rand.Float64()*total < weight {
			chosen = o.value
		}
	}
	return chosen
}

func oneOf[T any](g *Generator, values ...T) T { return values[g.Rand.IntN(len(values))] }

func (g *Generator) bias(name string) float64 {
	if bias, ok := g.Bias[name]; ok {
		return bias
	}
	return 1
}

func (g *Generator) chance(p float64) bool { return g.Rand.Float64() < p }

// uses decides whether to use a feature, which without bias happens with probability p.
func (g *Generator) uses(name string, p float64) bool { return g.chance(min(p*g.bias(name), 0.8)) }

func (g *Generator) operator(ops ...string) string {
	options := make([]option[string], len(ops))
	for i, op := range ops {
		options[i] = option[string]{feature.OfOperator(op), 1, op}
	}
	return pick(g, options)
}
