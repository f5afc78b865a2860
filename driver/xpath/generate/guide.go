package generate

import (
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A Guide steers a generator by the coverage of an engine, in two ways. It favours the features that have
// lately led to new coverage, and it keeps the queries that did so, to be mutated. The zero Guide is ready.
type Guide struct {
	corpus []sample
	yields map[string]yield
	all    yield
}

type sample struct {
	query    *syntax.Expr
	features feature.Set
}

// A yield counts recent queries, and those of them that reached something new. A query counts as tried in
// proportion to its size, or the features that make queries large and slow would always seem to yield most.
type yield struct{ tried, new float64 }

func (y yield) after(size float64, novel bool) yield {
	const memory = 0.995
	if y = (yield{y.tried*memory + size, y.new * memory}); novel {
		y.new++
	}
	return y
}

// Learn records whether a query reached anything new.
func (u *Guide) Learn(query *syntax.Expr, features feature.Set, novel bool) {
	if u.yields == nil {
		u.yields = map[string]yield{}
	}
	const usual = 25
	size := float64(len(query.All())) / usual
	u.all = u.all.after(size, novel)
	for _, f := range features {
		u.yields[f] = u.yields[f].after(size, novel)
	}
	if novel {
		u.Keep(query)
	}
}

// Keep adds a query that reached something new to the corpus, if it is small. A change to a small query is
// likely to alter its result, and the mutant costs little to answer and to reduce.
func (u *Guide) Keep(query *syntax.Expr) {
	const largest = 12
	if len(query.All()) <= largest {
		u.corpus = append(u.corpus, sample{query, feature.OfQuery(query)})
	}
}

// Bias returns a bias towards the features that yield more than most.
func (u *Guide) Bias() map[string]float64 {
	const prior = 20 // a feature is taken to be average until it has been tried about this often
	bias, average := map[string]float64{}, (u.all.new+0.5)/(u.all.tried+1)
	for f, y := range u.yields {
		bias[f] = min(max((y.new+prior*average)/(y.tried+prior)/average, 0.5), 3)
	}
	return bias
}

// Query returns a mutant of a query in the corpus, or else a fresh one.
func (u *Guide) Query(g *Generator, doc *dom.Document) *syntax.Expr {
	const tries, share = 8, 0.5
	if len(u.corpus) == 0 || g.standard != syntax.XPath1 || !g.chance(share) {
		return g.Query(doc)
	}
	muted := func(f string) bool { return g.bias(f) == 0 }
	for range tries {
		// The later a query was kept, the harder its coverage was to reach.
		parent := u.corpus[max(g.Rand.IntN(len(u.corpus)), g.Rand.IntN(len(u.corpus)))]
		if slices.ContainsFunc(parent.features, muted) {
			continue
		}
		mutant := g.mutate(parent.query, oneOf(g, u.corpus...).query, doc)
		if slices.ContainsFunc(feature.Uses(mutant), muted) {
			continue
		}
		if v, ok := g.Oracle.Value(mutant, doc.Root); ok && (v.Type != syntax.NodeSetType || len(v.Nodes) > 0) {
			return mutant
		}
	}
	return g.Query(doc)
}

// mutate changes one part of a query, perhaps to a part of a donor.
func (g *Generator) mutate(query, donor *syntax.Expr, doc *dom.Document) *syntax.Expr {
	part, graft := oneOf(g, query.All()...), oneOf(g, donor.All()...)
	at := site{node: oneOf(g, slices.Collect(doc.Root.Along(dom.Descendant))...), depth: 1}
	var with *syntax.Expr
	switch {
	case part.Kind == syntax.Step && g.chance(0.5):
		with = part.WithArgs(part.Args)
		with.Axis = g.axis(1, site{outermost: true})
	case part.Kind == syntax.Step && g.chance(0.5):
		with = part.Where(oneOf(g, graft, g.predicate(target{at.node, 1, 2}, at)))
	case part.Type() == syntax.NodeSetType && g.uses(feature.Group, 0.3):
		with = syntax.Group(part).Where(g.predicate(target{at.node, 1, 2}, at))
	case part.Type() == syntax.NodeSetType && part.Kind != syntax.Context:
		with = part.Then(g.axis(1, at), syntax.Test{})
	case g.chance(0.5):
		with = graft
	default:
		with = g.operand(anything, at)
	}
	return query.Replace(part, with)
}
