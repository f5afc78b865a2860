package generate

import (
	"math"
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// narrow gives the last step or filter of a route a predicate with probability p, and sometimes more.
// That step is applied to the nodes in from.
func (g *Generator) narrow(r route, from []*dom.Node, t target, at site, p float64) route {
	for more := at.depth > 0 && g.chance(p); more; more = g.uses(feature.Stacked, 0.2) {
		inner := site{node: t.node, depth: at.depth - g.Rand.IntN(2)}
		if !at.outermost {
			inner.depth = at.depth - 1
		}
		r = g.rectify(r, from, t, at, g.predicate(t, inner))
		if len(r.nodes) == 0 {
			break
		}
		t = target{node: oneOf(g, r.nodes...), position: 1 + g.Rand.IntN(2), size: 2} // the place is a guess
	}
	return r
}

// rectify adds the predicate or its opposite, whichever keeps the target. A number need only keep some
// node. If neither will do, the route is left as it is.
func (g *Generator) rectify(r route, from []*dom.Node, t target, at site, predicate *syntax.Expr) route {
	numeric := predicate.Type() == syntax.NumberType
	tries := []*syntax.Expr{predicate}
	if flipped := flip(predicate); flipped != nil && g.chance(0.7) {
		tries = append(tries, flipped)
	}
	if !numeric && g.bias("not()") > 0 {
		tries = append(tries, syntax.Fn("not", predicate))
	}
	for _, p := range tries {
		// Most predicates can be ruled out at the target alone, which costs far less than the whole step.
		if g.standard == syntax.XPath1 && !numeric && !p.ReadsPosition() {
			if v, ok := g.Oracle.Value(p, t.node); ok && !v.ToBoolean() {
				continue
			}
		}
		e := r.expr.Where(p)
		nodes, ok := g.Oracle.Select(e, at.node, from)
		if !ok {
			break
		}
		// An engine can also be wrong to select anything at all, so a few are left empty.
		if slices.Contains(nodes, t.node) || numeric && (len(nodes) > 0 || g.chance(0.15)) {
			return route{e, nodes}
		}
	}
	return r
}

// flip returns a comparison with the opposite operator, or nil.
func flip(e *syntax.Expr) *syntax.Expr {
	pairs := []string{"=", "!=", "<", ">=", ">", "<=", "eq", "ne", "lt", "ge", "gt", "le"}
	if i := slices.Index(pairs, e.Text); i >= 0 && e.Kind == syntax.Binary {
		return syntax.Op(e.Args[0], pairs[i^1], e.Args[1])
	}
	return nil
}

func (g *Generator) predicate(t target, at site) *syntax.Expr {
	// The order of an element's attributes is the engine's own choice.
	if t.node.Owned() && t.size > 1 || !g.uses(feature.Index, 0.2) {
		return g.condition(t, at)
	}
	position, last := syntax.Num(float64(t.position)), syntax.Fn("last")
	fromEnd := last
	if t.position < t.size {
		fromEnd = syntax.Op(last, "-", syntax.Num(float64(t.size-t.position)))
	}
	return pick(g, []option[*syntax.Expr]{
		{"", 5, position},
		{"last()", 3, fromEnd},
		{"", 0.4, syntax.Num(float64(t.position) + 0.5)},
		{feature.Arithmetic, 0.5, syntax.Op(syntax.Num(float64(2*t.position)), "div", syntax.Num(2))},
		{"position()", 0.3, syntax.Fn("position")},
		{"count()", 0.8, syntax.Fn("count", g.path(at.deeper()).expr)},
		{"number()", 0.5, syntax.Fn("number", syntax.Here().Then(dom.AttributeAxis, syntax.Test{Local: "n"}))},
	})
}

// condition returns an expression that is used as a boolean.
func (g *Generator) condition(t target, at site) *syntax.Expr {
	nested := float64(min(max(at.depth, 0), 1))
	positional := 1.5
	if t.node.Owned() {
		positional = 0
	}
	switch form := pick(g, []option[string]{
		{"", 8, "comparison"}, {"", 2, "path"}, {"", 3, "boolean"}, {"", 0.3, "string"},
		{"position()", positional, "position"}, {"and", nested, "and"}, {"or", nested, "or"},
	}); form {
	case "comparison":
		return g.comparison(at)
	case "path":
		return g.path(at).expr
	case "boolean":
		return g.compound(boolean, at)
	case "string":
		return g.compound(text, at.deeper())
	case "position":
		place := syntax.Num(float64(t.position + g.Rand.IntN(3) - 1))
		if g.uses("last()", 0.3) {
			place = syntax.Fn("last")
		} else if g.uses("mod", 0.2) {
			return syntax.Op(syntax.Op(syntax.Fn("position"), "mod", syntax.Num(2)), "=", syntax.Num(float64(t.position%2)))
		}
		return g.compare(syntax.Fn("position"), place)
	default:
		return syntax.Op(g.condition(t, at.deeper()), form, g.condition(t, at.deeper()))
	}
}

// comparison compares an expression with a constant near its value.
func (g *Generator) comparison(at site) *syntax.Expr {
	var e *syntax.Expr
	var v reference.Value
	if s := oneOf(g, nodes, nodes, number, text); s == nodes {
		r := g.path(at)
		if e, v = r.expr, (reference.Value{Type: syntax.StringType}); len(r.nodes) > 0 {
			v.Text = oneOf(g, r.nodes...).Value
		}
		// In 3.1 a node that is no number cannot be compared with one.
		if f := v.ToNumber(); !math.IsNaN(f) && (g.standard == syntax.XPath1 || numericAttribute(e)) && g.chance(0.7) {
			v = reference.Value{Type: syntax.NumberType, Number: f}
		}
	} else {
		if g.standard == syntax.XPath3 && s == number && g.chance(0.5) {
			s = integer
		}
		var ok bool
		e = g.compound(s, at)
		if v, ok = g.Oracle.Value(e, at.node); !ok || v.Type == syntax.NodeSetType {
			return g.compare(e, g.constant(s))
		}
	}
	return g.compare(e, g.near(v))
}

func numericAttribute(e *syntax.Expr) bool {
	return e.Kind == syntax.Step && e.Axis == dom.AttributeAxis && slices.Contains([]string{"id", "m", "n"}, e.Test.Local)
}

func (g *Generator) compare(e, constant *syntax.Expr) *syntax.Expr {
	op := g.operator("=", "=", "!=", "<", "<=", ">", ">=")
	if constant.Kind == syntax.Literal && g.standard == syntax.XPath1 && g.chance(0.8) {
		op = oneOf(g, "=", "=", "!=") // the others would convert it to a number
	}
	if g.chance(0.2) {
		return syntax.Op(constant, op, e)
	}
	return syntax.Op(e, op, constant)
}

// near returns a constant that is equal or close to a number or a string.
func (g *Generator) near(v reference.Value) *syntax.Expr {
	if v.Type == syntax.NumberType {
		return g.numeral(v.Number + oneOf(g, 0, 0, 0, 1, -1, 0.5))
	}
	const longest = 24
	s := []rune(v.Text)
	if len(s) > longest || len(s) > 0 && g.chance(0.15) {
		s = s[:g.Rand.IntN(min(len(s), longest))]
	}
	return literal(string(s))
}

// numeral returns a number as a constant. In 3.1 a division of integers by zero is an error.
func (g *Generator) numeral(f float64) *syntax.Expr {
	if g.standard == syntax.XPath3 && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return syntax.Fn("number", syntax.Str(map[bool]string{true: "NaN", false: "INF"}[math.IsNaN(f)]))
	}
	return syntax.Num(f)
}

func literal(s string) *syntax.Expr {
	if !syntax.Quotable(s) {
		s = ""
	}
	return syntax.Str(s)
}
