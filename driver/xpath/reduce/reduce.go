// Package reduce shrinks a document and a query together, for as long as they show a fault.
//
// Simpler means having fewer unusual features first, and being smaller second. So cases with one cause
// tend to end with the same features, by which they are then grouped.
package reduce

import (
	"cmp"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A Case is a query and the document at whose root it is evaluated.
type Case struct {
	Doc   *dom.Document
	Query *syntax.Expr
}

// A Reducer holds the simplest case so far that shows the fault.
type Reducer struct {
	Case
	Standard syntax.Standard
	Fails    func(Case) bool

	tried map[[2]string]bool
}

// Skim makes only the cheapest edits, which rid a case of most features that the fault does not need.
func (r *Reducer) Skim() {
	r.reduceQuery(r.inner, shorterLists)
	for _, f := range feature.OfDocument(r.Doc.Markup) {
		r.sweep(func(m *dom.Markup) bool {
			return m.Kind > dom.Namespace && feature.OfMarkup(m) == f && f != feature.NonASCII
		})
	}
}

// Reduce edits the query and the document in turn, until no single edit keeps the fault.
func (r *Reducer) Reduce() {
	for before := (Case{}); before != r.Case; {
		before = r.Case
		r.reduceQuery(r.allEdits()...)
		r.reduceDocument()
	}
}

// Polish is Reduce with pairs of edits too, one to the document and one to the query: a position has to go
// down when a sibling goes, and a step has to go with a level. It costs far more.
func (r *Reducer) Polish() {
	for r.Reduce(); r.reducePair(); {
		r.Reduce()
	}
}

func (r *Reducer) reducePair() bool {
	most := 3000
	if r.Standard == syntax.XPath3 {
		most = 100 // each try is a compilation in two engines
	}
	var queries []*syntax.Expr
	own := queryCost(r.Query)
	for _, part := range r.Query.All() {
		for with := range r.replacements(part, r.allEdits()) {
			if q := r.Query.Replace(part, with); queryCost(q).less(own) && !r.strays(q) {
				queries = append(queries, q)
			}
		}
	}
	limit := len(r.tried) + most
	for _, part := range parts(r.Doc.Markup) {
		for with := range markupEdits(part) {
			doc := r.simplerDocument(replace(r.Doc.Markup, part, with))
			for i := 0; doc != nil && i < len(queries); i++ {
				if len(r.tried) > limit {
					return false
				} else if r.try(Case{doc, queries[i]}) {
					return true
				}
			}
		}
	}
	return false
}

// mostTries bounds one reduction, far above the few hundred tries that most take.
const mostTries = 20_000

// try adopts a case if it shows the fault.
func (r *Reducer) try(c Case) bool {
	key := [2]string{c.Doc.Text, c.Query.In(r.Standard)}
	if r.tried == nil {
		r.tried = map[[2]string]bool{}
	} else if r.tried[key] || len(r.tried) >= mostTries {
		return false
	}
	if r.tried[key] = true; !r.Fails(c) {
		return false
	}
	r.Case = c
	return true
}

// A cost orders cases from simple to complex. Every accepted edit lowers it, so reduction ends.
type cost struct {
	features, parts int
	text            string
}

func (c cost) less(d cost) bool {
	return cmp.Or(c.features-d.features, c.parts-d.parts, len(c.text)-len(d.text), strings.Compare(c.text, d.text)) < 0
}

func queryCost(e *syntax.Expr) cost {
	c := cost{parts: len(e.All()), text: e.String()}
	for _, f := range feature.Uses(e) {
		switch {
		case f == feature.FirstNode:
			c.features++
		case !feature.Basic(f):
			c.features += 8
		case f == "number()": // what it gets wrong of a node-set, string() does too
			c.features += 3
		default:
			c.features += 2
		}
	}
	return c
}

func documentCost(root *dom.Markup) cost {
	c := cost{text: root.String()}
	root.Walk(func(m *dom.Markup) {
		if c.parts++; feature.OfMarkup(m) != "" {
			c.features++
		}
	})
	return c
}
