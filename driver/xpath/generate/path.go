package generate

import (
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A site is the place in a query for which an expression is made.
type site struct {
	node      *dom.Node // a context node that the expression will have
	depth     int       // how much further expressions may nest
	outermost bool      // outside all predicates
}

func (s site) deeper() site {
	s.depth--
	return s
}

// A route is a path and the nodes that it selects.
type route struct {
	expr  *syntax.Expr
	nodes []*dom.Node
}

// A target is a node that a step should select, and its place among the others from one context node.
type target struct {
	node           *dom.Node
	position, size int
}

// path returns a path that selects something from the site's node, with rare exceptions.
func (g *Generator) path(at site) route {
	r, sections := route{syntax.Here(), at.node.Alone()}, oneOf(g, 1, 1, 1, 2)
	if at.outermost && at.depth > 1 {
		sections = 1 + g.Rand.IntN(g.Sections)
	} else if at.outermost {
		sections = 1 + g.Rand.IntN(min(g.Sections, 3))
	}
	if at.outermost && g.chance(0.9) || !at.outermost && g.uses(feature.Rooted, 0.05) {
		r = route{syntax.Top(), at.node.Document().Root.Alone()}
	}
	for sections = min(sections, g.Sections); sections > 0 && len(r.nodes) > 0; sections-- {
		if r.nodes[0].Kind == dom.Attribute && g.bias(feature.FromAttribute) == 0 {
			break
		}
		r = g.section(r, at)
		if at.depth > 0 && g.uses("|", 0.04) {
			other := g.path(at.deeper())
			r = route{syntax.Op(r.expr, "|", other.expr), dom.InOrder(slices.Concat(r.nodes, other.nodes))}
		}
		if len(r.nodes) > 0 && g.uses(feature.Group, 0.08) {
			i := g.Rand.IntN(len(r.nodes))
			r = g.narrow(route{syntax.Group(r.expr), r.nodes}, r.nodes, target{r.nodes[i], i + 1, len(r.nodes)}, at, 0.85)
		}
	}
	return r
}

// section adds a step that selects something, and perhaps predicates.
func (g *Generator) section(r route, at site) route {
	var run reference.Run
	fromRoot := r.nodes[0].Kind == dom.Root && len(r.nodes) == 1
	below := fromRoot && g.chance(0.7) || g.uses(feature.Below, 0.08)
	if below {
		r.expr = r.expr.Below()
		r.nodes = run.Select(r.nodes, r.expr)
	}
	for try := 0; ; try++ {
		context, axis := oneOf(g, r.nodes...), g.axis(len(r.nodes), at)
		if try > 20 {
			return route{r.expr.Then(dom.Self, syntax.Test{Type: syntax.NodeType}), r.nodes}
		} else if below && axis != dom.AttributeAxis && !g.uses(feature.BelowAxis, 0.2) {
			axis = dom.Child
		}
		along := slices.Collect(context.Along(axis))
		if len(along) == 0 {
			continue
		}
		t := target{node: oneOf(g, along...)}
		if t.node.Kind == dom.Text { // they are common, and lead nowhere
			t.node = oneOf(g, along...)
		}
		step := r.expr.Then(axis, g.test(t.node, axis))
		if step.Long = g.chance(0.1); g.bias(feature.OfTest(step.Test)) == 0 && !step.Bare(dom.Self) && !step.Bare(dom.Parent) {
			continue
		}
		for _, n := range along {
			if reference.Matches(n, axis, step.Test) {
				if t.size++; n == t.node {
					t.position = t.size
				}
			}
		}
		p := 0.2
		if at.outermost {
			p = 0.55
		}
		return g.narrow(route{step, run.Select(r.nodes, step)}, r.nodes, t, at, p)
	}
}

func (g *Generator) axis(contexts int, at site) dom.Axis {
	wide, attribute, namespace := 1.0, 1.5, 0.15
	if contexts > 10 {
		wide = 0.2 // from many nodes, these axes cost much and select nearly everything
	}
	if !at.outermost {
		attribute = 8
	}
	if g.standard == syntax.XPath3 {
		namespace = 0 // optional in 3.1, and absent from XQuery
	}
	weights := [dom.Axes]float64{
		dom.Child: 4, dom.Self: 0.8, dom.AttributeAxis: attribute, dom.NamespaceAxis: namespace,
		dom.Descendant: 1.5, dom.DescendantOrSelf: 0.8, dom.Parent: 1.2, dom.Ancestor: 1, dom.AncestorOrSelf: 0.7,
		dom.FollowingSibling: 1.5, dom.PrecedingSibling: 1.5, dom.Following: wide, dom.Preceding: wide,
	}
	var options [dom.Axes]option[dom.Axis]
	for axis := range dom.Axes {
		options[axis] = option[dom.Axis]{feature.OfAxis(axis), weights[axis], axis}
	}
	return pick(g, options[:])
}

// test returns a node test that a node passes.
func (g *Generator) test(n *dom.Node, axis dom.Axis) syntax.Test {
	options := make([]option[syntax.Test], 0, 5)
	add := func(weight float64, test syntax.Test) {
		options = append(options, option[syntax.Test]{feature.OfTest(test), weight, test})
	}
	switch n.Kind {
	case axis.Principal():
		if n.Owned() {
			add(1, syntax.Test{})
		} else {
			add(4, syntax.Test{})
		}
		if prefix, ok := prefixFor(n); ok && n.Local != "" {
			if add(5, syntax.Test{Prefix: prefix, Local: n.Local}); prefix != "" {
				add(2, syntax.Test{Prefix: prefix})
			}
		}
	case dom.Text:
		add(3, syntax.Test{Type: syntax.TextType})
	case dom.Comment:
		add(3, syntax.Test{Type: syntax.CommentType})
	case dom.Instruction:
		add(3, syntax.Test{Type: syntax.InstructionType, Local: oneOf(g, "", n.Local)})
	}
	if axis == dom.Self || axis == dom.Parent {
		options = append(options, option[syntax.Test]{"", 6, syntax.Test{Type: syntax.NodeType}}) // . and ..
	} else {
		add(0.8, syntax.Test{Type: syntax.NodeType})
	}
	return pick(g, options)
}

// prefixFor returns a prefix by which a query can name a node.
func prefixFor(n *dom.Node) (prefix string, ok bool) {
	if n.URI == dom.XMLNamespace {
		return "xml", true
	}
	for _, b := range n.Document().Bindings {
		if b.URI == n.URI {
			return b.Prefix, true
		}
	}
	return "", n.URI == ""
}
