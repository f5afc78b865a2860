package reduce

import (
	"iter"
	"math"
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// reduceQuery tries to simplify each part of the query, from the outside in.
func (r *Reducer) reduceQuery(edits ...edit) {
	for i := 0; i < len(r.Query.All()); {
		part, own, changed := r.Query.All()[i], queryCost(r.Query), false
		for with := range r.replacements(part, edits) {
			q := r.Query.Replace(part, with)
			if changed = queryCost(q).less(own) && !r.strays(q) && r.try(Case{r.Doc, q}); changed {
				break
			}
		}
		if !changed {
			i++
		}
	}
}

// strays reports whether a query has an unusual feature that the present one has not. It might fail for
// another reason, and the fault at hand would be lost.
func (r *Reducer) strays(q *syntax.Expr) bool {
	own := feature.OfQuery(r.Query)
	return slices.ContainsFunc(feature.Uses(q), func(f string) bool {
		abbreviates := f == feature.Index && own.Has("position()") // [1] stands for [position() = 1]
		return !own.Has(f) && !feature.Basic(f) && f != feature.FirstNode && !abbreviates
	})
}

// An edit returns what might stand in place of a part of the query.
type edit func(part *syntax.Expr) []*syntax.Expr

// allEdits has the boldest first.
func (r *Reducer) allEdits() []edit {
	return []edit{r.inner, shorterLists, r.values, lifted, shorterConstants, plainer}
}

func (r *Reducer) replacements(part *syntax.Expr, edits []edit) iter.Seq[*syntax.Expr] {
	return func(yield func(*syntax.Expr) bool) {
		for _, source := range edits {
			for _, with := range source(part) {
				// Where // leads on to nothing it is a construct of its own, with faults of its own.
				if (!with.Bare(dom.DescendantOrSelf) || r.leadsOn(part) || slices.Contains(part.Args, with) && !r.leadsOn(with)) && !yield(with) {
					return
				}
			}
		}
	}
}

// inner returns the expressions within a part. Only the whole query is worth replacing by distant ones.
func (r *Reducer) inner(part *syntax.Expr) []*syntax.Expr {
	if part == r.Query {
		return slices.DeleteFunc(part.All()[1:], func(e *syntax.Expr) bool { return e.Kind == syntax.Context || e.Kind == syntax.Root })
	}
	list := slices.Clone(part.Args)
	for _, a := range part.Args {
		list = append(list, a.Args...)
	}
	return list
}

// values returns constants for the first few values that a part takes. For 3.1 these are guesses.
func (r *Reducer) values(part *syntax.Expr) (list []*syntax.Expr) {
	const most = 4
	if part == r.Query || part.Kind == syntax.Number || part.Kind == syntax.Literal || r.leadsOn(part) {
		return nil
	}
	var seen []string
	add := func(e *syntax.Expr) {
		if text := e.String(); !slices.Contains(seen, text) && syntax.Quotable(e.Text) && (r.Standard == syntax.XPath1 || text != "0 div 0") {
			seen, list = append(seen, text), append(list, e)
		}
	}
	run := reference.Run{Limit: 50_000, Observe: func(e *syntax.Expr, v reference.Value) {
		switch {
		case e != part || len(list) >= most:
		case v.Type == syntax.NumberType:
			add(syntax.Num(v.Number))
		case v.Type == syntax.BooleanType:
			add(syntax.Fn(v.ToString()))
		default:
			add(syntax.Str(v.ToString()))
		}
	}}
	_, _ = run.Evaluate(r.Query, r.Doc.Root) // of a query that is not valid 1.0, nothing is observed
	for _, e := range []*syntax.Expr{syntax.Num(1), syntax.Num(2), syntax.Num(0), syntax.Str("a"), syntax.Fn("true"), syntax.Fn("false")} {
		if e.Type() == part.Type() || part.Type() == syntax.Unknown || r.Standard == syntax.XPath3 {
			add(e)
		}
	}
	return list
}

// leadsOn reports whether a step or filter is applied to a part, which must then stay a path.
func (r *Reducer) leadsOn(part *syntax.Expr) bool {
	return slices.ContainsFunc(r.Query.All(), func(e *syntax.Expr) bool { return e.Kind == syntax.Step && e.Args[0] == part })
}

// lifted takes expressions out of predicates: from x[f(y)] come f(x/y) and x/y.
func lifted(part *syntax.Expr) (list []*syntax.Expr) {
	for i, predicate := range part.Predicates() {
		context := part.WithArgs(part.Args[: i+1 : i+1])
		for _, e := range predicate.All() {
			if moved := rebase(e, context); moved != e && e.Kind != syntax.Context {
				list = append(list, moved)
			}
		}
	}
	return list
}

// rebase returns e with a path in place of its context node.
func rebase(e, context *syntax.Expr) *syntax.Expr {
	if e.Kind == syntax.Context || e.Bare(dom.Self) && e.Args[0].Kind == syntax.Context {
		return context
	} else if e.Kind == syntax.Call && len(e.Args) == 0 && e.Type() != syntax.BooleanType && !e.ReadsPosition() {
		return syntax.Fn(e.Text, context)
	}
	for i, a := range e.Args[:len(e.Args)-len(e.Predicates())] {
		if moved := rebase(a, context); moved != a {
			e = e.WithArg(i, moved)
		}
	}
	return e
}

// shorterLists drops a predicate or an argument.
func shorterLists(part *syntax.Expr) (list []*syntax.Expr) {
	for i := range part.Args {
		if i > 0 && len(part.Predicates()) > 0 || part.Kind == syntax.Call {
			list = append(list, part.WithArgs(slices.Delete(slices.Clone(part.Args), i, i+1)))
		}
	}
	return list
}

func shorterConstants(part *syntax.Expr) (list []*syntax.Expr) {
	switch part.Kind {
	case syntax.Number:
		f := part.Number
		for _, simpler := range []float64{0, 1, 2, f, math.Trunc(f), -f, 0.5, 1.5, math.Trunc(f / 2), min(f-1, 100), math.Pow(10, math.Floor(math.Log10(f)))} {
			if !math.IsNaN(simpler) && !math.IsInf(simpler, 0) {
				list = append(list, syntax.Num(simpler))
			}
		}
	case syntax.Literal:
		for _, s := range shorterStrings(part.Text) {
			list = append(list, syntax.Str(s))
		}
	}
	return list
}

func shorterStrings(s string) []string {
	const longest = 12
	runes := []rune(s)
	list := []string{"", "1", "a", string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
	for i := range min(len(runes), longest) {
		list = append(list, string(runes[:i])+string(runes[i+1:]))
	}
	return list
}

// plainer puts a more ordinary construct in place of a part, or of its outermost step or call.
func plainer(part *syntax.Expr) (list []*syntax.Expr) {
	star := syntax.Test{}
	switch part.Kind {
	case syntax.Root:
		return []*syntax.Expr{syntax.Here()}
	case syntax.Call, syntax.Binary, syntax.Negate:
		for _, a := range part.Args {
			list = append(list, syntax.Fn("string", a), syntax.Fn("number", a), syntax.Fn("boolean", a))
		}
		if len(part.Args) == 2 {
			list = append(list, syntax.Op(part.Args[0], "=", part.Args[1]), syntax.Op(syntax.Num(1), "=", syntax.Num(1)))
		}
		if part.Text == "last" || part.Text == "position" {
			list = append(list, syntax.Num(1), syntax.Num(2))
		}
	case syntax.Step:
		variant := func(axis dom.Axis, test syntax.Test) {
			step := part.WithArgs(part.Args)
			step.Axis, step.Test, step.Long = axis, test, false
			list = append(list, step)
		}
		for _, axis := range []dom.Axis{part.Axis, dom.Child} {
			variant(axis, star)
			variant(axis, part.Test)
		}
		variant(part.Axis, syntax.Test{Local: part.Test.Local})
		variant(part.Axis, syntax.Test{Type: part.Test.Type})
		anywhere := part.WithArg(0, syntax.Top().Below())
		anywhere.Axis = dom.Child
		list = append(list, anywhere)
	}
	if part.Type() == syntax.NodeSetType && part.Kind != syntax.Context {
		child := syntax.Here().Then(dom.Child, star)
		list = append(list, syntax.Here(), child, child.Then(dom.Child, star), syntax.Top().Below(), syntax.Top().Below().Then(dom.Child, star))
		for _, name := range []string{"a", "b", "c", "d"} {
			list = append(list, syntax.Top().Below().Then(dom.Child, syntax.Test{Local: name}))
		}
	}
	return list
}
