// Package lts holds labelled transition systems and the operations on them: composition, hiding,
// determinisation, minimisation and comparison.
package lts

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// Hidden is the label of a step that no observer sees.
const Hidden = -1

// Exit is the action that an extracted model repeats for ever once a run has ended.
const Exit = "_EXIT"

// MaxStates bounds every system and every search.
const MaxStates = 2_000_000

// A TooLarge error names what has outgrown [MaxStates].
type TooLarge string

func (e TooLarge) Error() string {
	return fmt.Sprintf("%s has more than %d states; use fewer fields or actions, or smaller ranges", string(e), MaxStates)
}

// An LTS is a process. It starts in state 0.
type LTS struct {
	Name     string
	Alphabet []string // it may hold actions that no edge has
	States   []State
	// Observer marks a property: in a composition it follows actions, and starts none.
	Observer bool

	labels map[string]int
}

// A State is one state, with the steps that leave it.
type State struct {
	Edges []Edge
	Fault string   // if this is the error state, the process that has failed
	End   bool     // having no edge is no deadlock
	Notes []string // for people: what is known to hold here
}

// An Edge is one step. Its label is an index of the alphabet, or [Hidden].
type Edge struct{ Label, To int }

// Label returns the index of an action, which it adds to the alphabet if need be.
func (l *LTS) Label(action string) int {
	label, ok := l.labels[action]
	if !ok {
		if l.labels == nil {
			l.labels = map[string]int{}
		}
		label = len(l.Alphabet)
		l.labels[action], l.Alphabet = label, append(l.Alphabet, action)
	}
	return label
}

// Lookup returns the index of an action, if the alphabet has it.
func (l *LTS) Lookup(action string) (label int, ok bool) {
	label, ok = l.labels[action]
	return label, ok
}

// AddState adds a state and returns its number.
func (l *LTS) AddState(s State) int {
	l.States = append(l.States, s)
	return len(l.States) - 1
}

// AddEdge adds a step.
func (l *LTS) AddEdge(from, label, to int) {
	l.States[from].Edges = append(l.States[from].Edges, Edge{label, to})
}

// Next returns where the first edge with a label leads.
func (l *LTS) Next(from, label int) (to int, ok bool) {
	for _, e := range l.States[from].Edges {
		if e.Label == label {
			return e.To, true
		}
	}
	return 0, false
}

// empty returns a system with l's name and alphabet, and no state.
func (l *LTS) empty() *LTS {
	return &LTS{Name: l.Name, Alphabet: slices.Clone(l.Alphabet), labels: maps.Clone(l.labels), Observer: l.Observer}
}

// Rename returns l with each action replaced by those that rename gives. None hides the action.
func (l *LTS) Rename(rename func(action string) []string) *LTS {
	out := &LTS{Name: l.Name, Observer: l.Observer, States: slices.Clone(l.States)}
	images := make([][]int, len(l.Alphabet))
	for i, action := range l.Alphabet {
		for _, image := range rename(action) {
			images[i] = append(images[i], out.Label(image))
		}
	}
	for from, s := range l.States {
		out.States[from].Edges = nil
		for _, e := range s.Edges {
			if e.Label == Hidden || len(images[e.Label]) == 0 {
				out.AddEdge(from, Hidden, e.To)
				continue
			}
			for _, label := range images[e.Label] {
				out.AddEdge(from, label, e.To)
			}
		}
	}
	return out
}

// Prefer returns l without the edges that are not preferred, in each state that has one that is. A hidden
// edge is asked about as "".
func (l *LTS) Prefer(preferred func(action string) bool) *LTS {
	out := l.empty()
	for _, s := range l.States {
		kept := slices.DeleteFunc(slices.Clone(s.Edges), func(e Edge) bool { return !preferred(l.Action(e.Label)) })
		if len(kept) > 0 {
			s.Edges = kept
		}
		out.AddState(s)
	}
	return out
}

// Action returns the action of a label, or "" for [Hidden].
func (l *LTS) Action(label int) string {
	if label == Hidden {
		return ""
	}
	return l.Alphabet[label]
}

// Closure returns, in order, the states that hidden steps reach from the given ones.
func (l *LTS) Closure(states ...int) []int {
	seen := map[int]bool{}
	for todo := slices.Clone(states); len(todo) > 0; {
		s := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[s] {
			continue
		}
		seen[s] = true
		for _, e := range l.States[s].Edges {
			if e.Label == Hidden {
				todo = append(todo, e.To)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// Accepts reports whether the visible actions can happen in this order from the start.
func (l *LTS) Accepts(actions []string) bool {
	states := l.Closure(0)
	for _, action := range actions {
		label, ok := l.Lookup(action)
		if !ok {
			return false
		}
		states = l.Closure(l.moves(states)[label]...)
	}
	return len(states) > 0
}

// moves returns, for each visible label, where it leads from the states.
func (l *LTS) moves(states []int) map[int][]int {
	moves := map[int][]int{}
	for _, s := range states {
		for _, e := range l.States[s].Edges {
			if e.Label != Hidden {
				moves[e.Label] = append(moves[e.Label], e.To)
			}
		}
	}
	return moves
}

// Tuples numbers lists of integers in order of first appearance.
type Tuples struct {
	List  [][]int
	index map[string]int
	key   []byte
}

// Number returns the number of a list, and whether the list is new.
func (t *Tuples) Number(tuple []int) (n int, fresh bool) {
	t.key = t.key[:0]
	for _, v := range tuple {
		t.key = binary.AppendVarint(t.key, int64(v))
	}
	if n, ok := t.index[string(t.key)]; ok {
		return n, false
	}
	if t.index == nil {
		t.index = map[string]int{}
	}
	t.index[string(t.key)] = len(t.List)
	t.List = append(t.List, slices.Clone(tuple))
	return len(t.List) - 1, true
}
