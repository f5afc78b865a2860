package xpath

import (
	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// affordable reports whether a plain engine could answer a query of XPath 3.1 in moments. A few nested
// predicates can rightly take minutes, which must not be taken for a hang. In 1.0 the reference counts the work.
func affordable(e *syntax.Expr, doc *dom.Document) bool {
	size := float64(max(doc.Size(), 100))
	work, _ := estimate(e, size)
	return work <= 200*size
}

// estimate returns about how many nodes an expression visits from one context node, and how many it selects.
func estimate(e *syntax.Expr, size float64) (work, nodes float64) {
	if len(e.Args) == 0 {
		return 1, 1
	}
	work, nodes = estimate(e.Args[0], size)
	if e.Kind == syntax.Step {
		nodes *= reach(e, size)
		work += nodes
		if e.Test.Local != "" {
			nodes /= 3
		}
	}
	repeats := 1.0 // of the other arguments
	if e.Kind == syntax.Step || e.Kind == syntax.Filter || e.Kind == syntax.Form {
		repeats = max(nodes, 1)
	}
	for _, a := range e.Args[1:] {
		more, selected := estimate(a, size)
		if work += repeats * more; len(e.Predicates()) == 0 {
			nodes = max(nodes, selected)
		}
	}
	return work, min(max(nodes, 1), size)
}

// reach returns about how many nodes are on a step's axis.
func reach(step *syntax.Expr, size float64) float64 {
	switch step.Axis {
	case dom.Self, dom.Parent:
		return 1
	case dom.Following, dom.Preceding:
		return size / 2
	case dom.Descendant, dom.DescendantOrSelf:
		if step.Args[0].Kind == syntax.Root {
			return size
		}
		return size / 10
	}
	return 3
}
