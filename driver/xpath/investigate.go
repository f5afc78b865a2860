package xpath

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/reduce"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// An inquiry tries variants of a dispute. It holds the last one that showed the fault.
type inquiry struct {
	dispute
	ctx      context.Context
	standard syntax.Standard
	patience engine.Patience
	overdue  func() bool // if not nil, says when to give up
	probes   int
	novel    []*syntax.Expr // the variants that reached new coverage
	err      error
}

// ask returns an engine's answer to a case, or the reference's for nil.
func (q *inquiry) ask(e *engine.Engine, c reduce.Case) engine.Answer {
	if e == nil {
		return referenceAnswer(c)
	}
	if q.err == nil && q.overdue != nil && q.overdue() {
		q.err = errOverdue
	}
	var answers []engine.Answer
	if q.probes++; q.err == nil {
		answers, q.err = e.Evaluate(q.ctx, c.Doc, q.patience, queryOf(c.Query, q.standard))
	}
	if q.err != nil {
		return engine.Answer{Outcome: engine.Unsupported}
	}
	if answers[0].Novelty > 0 {
		q.novel = append(q.novel, c.Query)
	}
	return answers[0]
}

// fails reports whether a case shows the same family of symptom, and if so adopts it.
func (q *inquiry) fails(c reduce.Case) bool {
	if q.err != nil || q.standard == syntax.XPath1 && faultOf(c) != faultOf(q.Case) || q.standard == syntax.XPath3 && !affordable(c.Query, c.Doc) {
		return false
	}
	want := q.ask(q.judge, c)
	if want.Outcome == engine.Unsupported {
		return false
	}
	got := q.ask(q.suspect, c)
	s := symptomOf(c.Doc, want, got, q.standard)
	if s.family() != q.symptom.family() {
		return false
	}
	q.Case, q.want, q.got, q.symptom = c, want, got, s
	return true
}

// faultOf returns the way in which a query is not valid XPath 1.0, if it is not.
func faultOf(c reduce.Case) syntax.Fault {
	if invalid, ok := errors.AsType[*syntax.Error](c.Query.Check(c.Doc.Lookup)); ok {
		return invalid.Fault
	}
	return ""
}

// investigate files a dispute under its cause. An error leaves it filed, as far as it was reduced.
//
// Reducing takes a hundred queries or more, and a faulty engine may be wrong on one query in three. So
// reduction goes in stages, and stops once the dispute is seen to have a known cause. One that resembles a
// known cause from the start may still hide another, so it is looked into for a fixed share of the work.
func (c *campaign) investigate(ctx context.Context, d dispute, p *probe) error {
	const queriesPerProbe = 4
	known := c.causes.resembling(d)
	costly := d.got.Outcome == engine.Hung || d.got.Outcome == engine.Crashed // each try is a restart
	if known != nil && (costly || d.symptom.telling() || c.probes*queriesPerProbe > c.progress.queries) {
		known.count++
		return nil
	}
	q := &inquiry{dispute: d, ctx: ctx, standard: c.standard, patience: engine.Brisk}
	if d.got.Late {
		c.progress.note(d.suspect.Name + " " + string(hangs) + "; reducing the case")
		q.patience = engine.Hasty
	}
	if d.symptom == hangs {
		q.overdue = c.overdue
	}
	if same := c.reduce(q); same != nil || q.err != nil && known != nil {
		cmp.Or(same, known).count++
		return q.err
	}
	// A hang must last the whole timeout, or the engine was only slow.
	if q.patience = engine.Patient; d.symptom == hangs && !q.fails(q.Case) {
		if !d.got.Late && q.err == nil && !q.fails(d.Case) && q.err == nil {
			return nil
		}
		q.dispute = d
	}
	found := &cause{dispute: q.dispute, first: c.progress.queries}
	if found.unreduced = q.err != nil; !found.unreduced {
		found.key = keyOf(q.dispute)
		if d.symptom != hangs {
			q.reveal()
			found.dispute = q.dispute
		}
	}
	c.progress.found(found, c.causes.add(found))
	return cmp.Or(c.log.record(c.lineup, p), q.err)
}

// reduce reduces a dispute until it is seen to have a known cause, which it returns, or else to the end.
func (c *campaign) reduce(q *inquiry) (known *cause) {
	r := reduce.Reducer{Case: q.Case, Standard: c.standard, Fails: q.fails}
	for i, stage := range []struct {
		reduce func()
		match  func(dispute) *cause
	}{{r.Skim, c.causes.suspecting}, {r.Reduce, c.causes.explaining}, {r.Polish, c.causes.explaining}} {
		stage.reduce()
		if known = stage.match(q.dispute); known != nil {
			if c.probes += q.probes; i > 0 {
				known.learn(q.dispute)
			}
			break
		}
	}
	for _, query := range q.novel {
		if c.Guided {
			c.guide.Keep(query)
		}
	}
	return known
}

// reveal changes a case in which two nodes, or the two answers, would look alike when printed.
func (q *inquiry) reveal() {
	alike := func() bool {
		return strings.TrimSpace(q.want.Format(q.Doc, q.standard)) == strings.TrimSpace(q.got.Format(q.Doc, q.standard))
	}
	if q.want.OfNodes() && len(q.want.Items)+len(q.got.Items) > 0 && hasNamesakes(q.Doc) {
		count := 0
		if doc, err := dom.Build(numbered(q.Doc.Markup, &count)); err == nil {
			q.fails(reduce.Case{Doc: doc, Query: q.Query})
		}
	}
	for _, query := range []*syntax.Expr{syntax.Fn("concat", q.Query, syntax.Str(".")), syntax.Fn("count", q.Query)} {
		if alike() {
			q.fails(reduce.Case{Doc: q.Doc, Query: query})
		}
	}
}

// hasNamesakes reports whether two elements have one label.
func hasNamesakes(doc *dom.Document) bool {
	seen := map[string]bool{}
	for n := range doc.Root.Along(dom.Descendant) {
		if seen[n.Label()] {
			return true
		}
		seen[n.Label()] = true
	}
	return false
}

// numbered returns markup in which each element has its number as its id.
func numbered(m *dom.Markup, count *int) *dom.Markup {
	c := *m
	if m.Kind == dom.Element {
		*count++
		c.Attrs = slices.DeleteFunc(slices.Clone(m.Attrs), func(a *dom.Markup) bool { return a.Name == "id" })
		c.Attrs = append(c.Attrs, &dom.Markup{Kind: dom.Attribute, Name: "id", Value: strconv.Itoa(*count)})
	}
	c.Children = nil
	for _, child := range m.Children {
		c.Children = append(c.Children, numbered(child, count))
	}
	return &c
}
