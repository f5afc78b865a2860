package logic

import (
	"fmt"
	"slices"
)

// A Machine is a minimal automaton, or for a grammar, a parser.
type Machine struct {
	Steps  [][]Step // by state and symbol; state 0 is the first
	Names  []string // of the states, where the formula gives any
	Parser *Parser
}

// A Step is what one event does in one state.
type Step struct {
	To       int
	Violates bool
}

// explore numbers the states that can be reached from start. Equal keys are one state.
func explore[S any](f *formula, start S, key func(S) string, next func(S, int) S) (states []S, edges [][]int) {
	states = []S{start}
	numbers := map[string]int{key(start): 0}
	for i := 0; i < len(states); i++ {
		row := make([]int, len(f.alphabet))
		for symbol := range row {
			to := states[i]
			if f.sees(symbol) {
				to = next(to, symbol)
			}
			k := key(to)
			n, ok := numbers[k]
			if !ok {
				if n = len(states); n == MaxStates {
					f.pos.Fail("the formula needs at least %d states, and the limit is %d; split it into several specs", n+1, MaxStates)
				}
				numbers[k], states = n, append(states, to)
			}
			row[symbol] = n
		}
		edges = append(edges, row)
	}
	return states, edges
}

// require returns the machine that demands a trace of an automaton's language. An event breaks the rule if
// no continuation could be accepted after it, and an end event if the trace is not accepted.
func (f *formula) require(edges [][]int, accepts func(state int) bool) *Machine {
	viable := Reaching(len(edges), func(state int) []int { return edges[state] }, accepts)
	if !viable[0] {
		f.pos.Fail("no order of events satisfies the formula")
	}
	return f.machine(len(edges), func(state, symbol int) Step {
		to := edges[state][symbol]
		if !viable[to] || f.alphabet[symbol].End && !accepts(to) {
			return Step{state, true}
		}
		return Step{To: to}
	}, nil)
}

// Reaching returns, for each of n states, whether a goal can be reached from it.
func Reaching(n int, successors func(state int) []int, goal func(state int) bool) []bool {
	reaches, sources := make([]bool, n), make([][]int, n)
	var work []int
	for state := range n {
		for _, to := range successors(state) {
			sources[to] = append(sources[to], state)
		}
		if reaches[state] = goal(state); reaches[state] {
			work = append(work, state)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, from := range sources[work[0]] {
			if !reaches[from] {
				reaches[from], work = true, append(work, from)
			}
		}
	}
	return reaches
}

// machine returns the smallest machine that reports what the given one does, by Moore's refinement.
func (f *formula) machine(n int, step func(state, symbol int) Step, names []string) *Machine {
	class := make([]int, n)
	for classes := 1; ; {
		refined, numbers := make([]int, n), map[string]int{}
		for state := range n {
			var signature []byte
			for symbol := range f.alphabet {
				s := step(state, symbol)
				if signature = append(signature, byte(class[s.To]), byte(class[s.To]>>8)); s.Violates {
					signature[len(signature)-1] |= 0x80
				}
			}
			if _, ok := numbers[string(signature)]; !ok {
				numbers[string(signature)] = len(numbers)
			}
			refined[state] = numbers[string(signature)]
		}
		if class = refined; len(numbers) == classes {
			break
		}
		classes = len(numbers)
	}
	m, kept, number := &Machine{}, []int{0}, map[int]int{class[0]: 0}
	for i := 0; i < len(kept); i++ {
		row := make([]Step, len(f.alphabet))
		for symbol := range row {
			s := step(kept[i], symbol)
			if _, ok := number[class[s.To]]; !ok {
				number[class[s.To]], kept = len(kept), append(kept, s.To)
			}
			row[symbol] = Step{number[class[s.To]], s.Violates}
		}
		m.Steps, m.Names = append(m.Steps, row), append(m.Names, fmt.Sprint("s", i))
		if names != nil {
			m.Names[i] = names[kept[i]]
		}
	}
	return m
}

// States returns the number of states.
func (m *Machine) States() int {
	if m.Parser != nil {
		return len(m.Parser.Actions)
	}
	return len(m.Steps)
}

// CanBreak returns, for each state, whether the given symbols could break the rule from there. For a
// parser it errs towards true.
func (m *Machine) CanBreak(symbols []int) []bool {
	if m.Parser != nil {
		return slices.Repeat([]bool{len(symbols) > 0}, m.States())
	}
	return Reaching(m.States(), func(state int) (to []int) {
		for _, symbol := range symbols {
			to = append(to, m.Steps[state][symbol].To)
		}
		return to
	}, func(state int) bool {
		return slices.ContainsFunc(symbols, func(symbol int) bool { return m.Steps[state][symbol].Violates })
	})
}

// NeverMoves reports whether the symbol leaves every state of an automaton as it is, and breaks no rule.
func (m *Machine) NeverMoves(symbol int) bool {
	for state, row := range m.Steps {
		if row[symbol] != (Step{To: state}) {
			return false
		}
	}
	return true
}
