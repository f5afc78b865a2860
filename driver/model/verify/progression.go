package verify

import (
	"slices"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
)

// fluents tracks the values of a formula's fluents, as numbered valuations. The first is the initial one.
type fluents struct {
	list       []*fsp.Fluent
	valuations lts.Tuples
}

func newFluents(parts []*fsp.Formula) *fluents {
	f := new(fluents)
	var initial []int
	for _, part := range parts {
		if part.Fluent != nil && !slices.Contains(f.list, part.Fluent) {
			if f.list, initial = append(f.list, part.Fluent), append(initial, 0); part.Fluent.Initially {
				initial[len(initial)-1] = 1
			}
		}
	}
	f.valuations.Number(initial)
	return f
}

// A moment is a position in a run: the action that has just happened, and the fluents after it.
type moment struct {
	action    string
	valuation int
}

func (f *fluents) after(valuation int, action string) moment {
	values := slices.Clone(f.valuations.List[valuation])
	for i, fluent := range f.list {
		if slices.Contains(fluent.On, action) {
			values[i] = 1
		} else if slices.Contains(fluent.Off, action) {
			values[i] = 0
		}
	}
	n, _ := f.valuations.Number(values)
	return moment{action, n}
}

// atom evaluates a formula that has no operands.
func (f *fluents) atom(part *fsp.Formula, at moment) bool {
	if part.Op == fsp.Holds {
		return f.valuations.List[at.valuation][slices.Index(f.list, part.Fluent)] == 1
	}
	return part.Op == fsp.True || slices.Contains(part.Actions, at.action)
}

// A progression monitors a formula by rewriting it, at each action, into what is still owed (Bacchus and
// Kabanza, 2000). That debt is a boolean function of the formula's parts, kept as a decision diagram so
// that equal debts are equal numbers.
type progression struct {
	*fluents
	diagram
	parts  []*fsp.Formula
	index  map[*fsp.Formula]int
	states lts.Tuples // of a debt and a valuation
	steps  map[step]int
}

type step struct {
	state  int
	action string
}

func newProgression(f *fsp.Formula) *progression {
	p := &progression{parts: f.Parts(), index: map[*fsp.Formula]int{}, steps: map[step]int{}, diagram: newDiagram()}
	p.fluents = newFluents(p.parts)
	for i, part := range p.parts {
		p.index[part] = i
	}
	p.states.Number([]int{p.variable(p.index[f]), 0})
	return p
}

func (p *progression) Step(state int, action string) int {
	next, ok := p.steps[step{state, action}]
	if !ok {
		debt, at := p.states.List[state][0], p.after(p.states.List[state][1], action)
		next = Violated
		if debt = p.substitute(debt, p.owed(at, false)); debt != no {
			next, _ = p.states.Number([]int{debt, at.valuation})
		}
		p.steps[step{state, action}] = next
	}
	return next
}

func (p *progression) Ends(state int) bool {
	return p.substitute(p.states.List[state][0], p.owed(p.after(p.states.List[state][1], lts.Exit), true)) == yes
}

// owed returns, for each part, what must hold of the next moment if the part is to hold at this one. If the
// moment repeats for ever, that is yes or no.
func (p *progression) owed(at moment, forever bool) []int {
	owed := make([]int, len(p.parts))
	for i, part := range p.parts {
		left, right := owed[p.index[part.Left]], owed[p.index[part.Right]]
		switch {
		case part.Op == fsp.Not:
			owed[i] = p.choose(left, no, yes)
		case part.Op == fsp.And:
			owed[i] = p.choose(left, right, no)
		case part.Op == fsp.Next && forever:
			owed[i] = left
		case part.Op == fsp.Next:
			owed[i] = p.variable(p.index[part.Left])
		case part.Op == fsp.Until && forever:
			owed[i] = right
		case part.Op == fsp.Until:
			owed[i] = p.choose(right, yes, p.choose(left, p.variable(i), no))
		case p.atom(part, at):
			owed[i] = yes
		}
	}
	return owed
}
