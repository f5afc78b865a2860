// Package verify checks a process for deadlock, and against safety automata and FLTL assertions.
//
// It departs from LTSA in two ways, because extracted models need that. An action that only a property
// has never happens. And formulas do not see hidden steps, so X means the next visible action.
package verify

import (
	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
)

// A Counterexample is a run that goes wrong.
type Counterexample struct {
	Path []string
	// Forever is set if the path is wrong only because of what follows it: Cycle for ever, or nothing.
	Forever bool
	Cycle   []string
	// Fault names the process that has reached its error state, if one has.
	Fault string
}

// Stuck returns the shortest way to a deadlock, and to the error state of each process.
func Stuck(l *lts.LTS) (found []Counterexample) {
	var search lts.Search[int]
	search.Reach(-1, "", 0)
	told := map[string]bool{}
	for i := 0; i < len(search.Nodes); i++ {
		s := l.States[search.Nodes[i]]
		if (s.Fault != "" || len(s.Edges) == 0 && !s.End) && !told[s.Fault] {
			told[s.Fault] = true
			found = append(found, Counterexample{Path: search.Path(i), Fault: s.Fault})
		}
		for _, e := range s.Edges {
			search.Reach(i, l.Action(e.Label), e.To)
		}
	}
	return found
}

// A Monitor follows one run at a time through a property. It starts in state 0.
type Monitor interface {
	// Step returns the state after a visible action, or [Violated] if nothing can mend the run.
	Step(state int, action string) int
	// Ends reports whether the property holds of a run that does nothing more than [lts.Exit].
	Ends(state int) bool
}

// Violated is the state of a monitor that has seen its property fail.
const Violated = -1

// NewMonitor returns the monitor of a property.
func NewMonitor(p fsp.Property) Monitor {
	if p.Automaton != nil {
		return automaton{p.Automaton}
	}
	return newProgression(p.Formula)
}

type automaton struct{ *lts.LTS }

func (a automaton) Step(state int, action string) int {
	if label, ok := a.Lookup(action); ok {
		state, _ = a.Next(state, label) // a property offers every action everywhere
	}
	if a.States[state].Fault != "" {
		return Violated
	}
	return state
}

func (a automaton) Ends(state int) bool {
	for range a.States {
		if state = a.Step(state, lts.Exit); state == Violated {
			return false
		}
	}
	return true
}

// Check returns a shortest counterexample to a property, or nil if it holds.
func Check(l *lts.LTS, p fsp.Property) (*Counterexample, error) {
	type node struct{ state, monitor int }
	var search lts.Search[node]
	search.Reach(-1, "", node{})
	monitor := NewMonitor(p)
	for i := 0; i < len(search.Nodes); i++ {
		if i > lts.MaxStates {
			return nil, lts.TooLarge("the check of " + p.Name)
		}
		at := search.Nodes[i]
		for _, e := range l.States[at.state].Edges {
			next := node{e.To, at.monitor}
			if e.Label != lts.Hidden {
				next.monitor = monitor.Step(at.monitor, l.Alphabet[e.Label])
			}
			if n := search.Reach(i, l.Action(e.Label), next); next.monitor == Violated {
				return &Counterexample{Path: search.Path(n)}, nil
			}
		}
	}
	if p.Formula == nil {
		return nil, nil
	}
	return checkFair(l, p)
}
