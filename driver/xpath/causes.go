package xpath

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A cause is a group of disputes, and the first of them, reduced.
//
// What a fault is cannot be seen from outside an engine, so a cause stands for it by a key: the features
// that a reduced case could not do without. Another case with the same symptom and all of those features
// is put down to the same cause. This errs towards too few findings: of two faults in one function, the
// second appears once the first is mended.
type cause struct {
	dispute
	key   feature.Set
	signs []feature.Set // features by which the cause is suspected in a dispute that is not reduced
	count int
	first int // the number of the query that first showed it
	// unreduced is set if the run ended first. The cause then has no key.
	unreduced bool
}

type causes struct{ list []*cause }

// signOf returns the features that a reduced dispute cannot do without.
func signOf(d dispute) feature.Set {
	if d.symptom == accepts {
		return feature.Set{string(faultOf(d.Case))}
	}
	if d.got.Unread {
		return feature.OfDocument(d.Doc.Markup)
	}
	sign := slices.Concat(unusualIn(d.Doc), feature.OfQuery(d.Query))
	if i := slices.IndexFunc(sign, pervasive); i >= 0 {
		return sign[i : i+1]
	}
	if unusual := slices.DeleteFunc(slices.Clone(sign), feature.Basic); len(unusual) > 0 {
		sign = unusual
	}
	return feature.NewSet(sign...)
}

// keyOf returns the features that describe the cause of a reduced dispute. If a query ends in an operation,
// that is the cause: had an operand been wrong, the reducer would have kept only the operand.
func keyOf(d dispute) feature.Set {
	operation, sign := feature.OfOperation(d.Query), signOf(d)
	if operation == "" || d.got.Unread || d.symptom == accepts || d.symptom == hangs || slices.ContainsFunc(sign, pervasive) {
		return sign
	}
	if d.symptom == wrongValue && slices.ContainsFunc(d.Query.Args, func(a *syntax.Expr) bool { return a.Type() == syntax.NodeSetType }) {
		operation += " of nodes"
	}
	return feature.NewSet(append(unusualIn(d.Doc), operation)...)
}

// unusualIn leaves out non-ASCII text, since a fault with that is as likely to show in a literal.
func unusualIn(doc *dom.Document) feature.Set {
	return slices.DeleteFunc(feature.OfDocument(doc.Markup), func(f string) bool { return f == feature.NonASCII })
}

// pervasive reports whether a feature is the whole cause wherever it is needed. An engine that builds the
// wrong tree, or misreads a name, is wrong on any query that can see it.
func pervasive(f string) bool {
	return slices.Contains([]string{feature.Instruction, feature.CDATA, feature.BlankText, feature.KeywordName, feature.NonASCIIName}, f)
}

// related reports whether a dispute is with the cause's engine, and has a symptom of its family.
func (c *cause) related(d dispute) bool {
	return c.suspect == d.suspect && c.symptom.family() == d.symptom.family()
}

// explains reports whether a reduced dispute with a key is put down to the cause.
func (c *cause) explains(d dispute, key feature.Set) bool {
	if c.symptom.telling() || d.symptom.telling() {
		return c.related(d) && c.symptom == d.symptom
	}
	return c.related(d) && c.key.Within(key) && (len(c.key) > 0 || len(key) == 0)
}

// explaining returns the cause of a reduced dispute, or nil if it is new.
func (cs *causes) explaining(d dispute) *cause {
	key := keyOf(d)
	if i := slices.IndexFunc(cs.list, func(c *cause) bool { return c.explains(d, key) }); i >= 0 {
		return cs.list[i]
	}
	return nil
}

// resembling returns the cause that a dispute probably has, though it is not reduced, or nil.
func (cs *causes) resembling(d dispute) (best *cause) {
	if d.symptom.telling() || d.symptom == accepts || d.got.Unread {
		return cs.explaining(d)
	}
	features, longest := slices.Concat(feature.OfQuery(d.Query), feature.OfDocument(d.Doc.Markup)), 0
	for _, c := range cs.list {
		for _, sign := range c.signs {
			if c.related(d) && len(sign) > longest && sign.Within(features) {
				best, longest = c, len(sign)
			}
		}
	}
	return best
}

// suspecting is resembling for a dispute that has been skimmed. A pervasive feature that is left is likely
// to be the cause, whatever else is.
func (cs *causes) suspecting(d dispute) *cause {
	if slices.ContainsFunc(signOf(d), pervasive) {
		return cs.explaining(d)
	}
	return cs.resembling(d)
}

// learn notes the features of a reduced dispute that has the cause.
func (c *cause) learn(d dispute) {
	sign := signOf(d)
	if slices.ContainsFunc(sign, func(f string) bool { return !feature.Basic(f) }) &&
		!slices.ContainsFunc(c.signs, func(known feature.Set) bool { return known.Within(sign) }) {
		c.signs = append(c.signs, sign)
	}
}

// add records a new cause, which absorbs those that it explains. It returns how many they are.
func (cs *causes) add(c *cause) (absorbed int) {
	c.count++
	c.learn(c.dispute)
	cs.list = append(slices.DeleteFunc(cs.list, func(old *cause) bool {
		if c.unreduced || !c.explains(old.dispute, old.key) {
			return false
		}
		c.count, c.first = c.count+old.count, min(c.first, old.first)
		absorbed++
		return true
	}), c)
	return absorbed
}

// toMute returns features to do without for a while, which keep most known causes from hiding others.
func (cs *causes) toMute(r *rand.Rand) (muted []string) {
	const share = 0.8
	for _, c := range cs.list {
		for _, sign := range c.signs {
			if r.Float64() < share && !slices.ContainsFunc(muted, sign.Has) {
				muted = append(muted, sign[r.IntN(len(sign))])
			}
		}
	}
	return muted
}

// message describes the cause in one line, which is the same for every example of it.
func (c *cause) message() string {
	what := c.suspect.Name + " " + string(c.symptom)
	if c.undecided {
		what = c.suspect.Name + " and " + c.judge.Name + " disagree"
	}
	switch {
	case c.unreduced:
		return what + " (the run ended before this was reduced)"
	case len(c.key) > 0 && !c.symptom.telling():
		return what + ": " + strings.Join(c.key, ", ")
	case c.symptom == wrongValue && c.Query.Type() != syntax.NodeSetType:
		return what + ": a constant"
	}
	return what
}
