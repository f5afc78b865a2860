// Package logic compiles the formula of a spec to the tables that monitors run.
//
// A formula is about the events of one monitor, in order. An end event is the last of them, unless the
// spec has several. A formula that does not name an end event does not see it, but must then be satisfied
// by what came before. An event that breaks a requirement is reported and otherwise ignored, so that the
// monitor can find the next fault too.
package logic

import (
	"maps"
	"slices"

	"github.com/heddle/heddle/runtime/text"
	"github.com/heddle/heddle/specs/syntax"
)

// logics holds the compiler of each logic, by its keyword.
var logics = map[string]func(*formula) *Machine{
	"fsm":   compileFSM,
	"ere":   compileERE,
	"ltl":   compileLTL,
	"ptltl": compilePTLTL,
	"cfg":   compileCFG,
}

// Keywords returns the words that start a formula.
func Keywords() []string { return slices.Sorted(maps.Keys(logics)) }

// Is reports whether the word starts a formula.
func Is(word string) bool { return logics[word] != nil }

// Limits, far above what a rule for an API needs.
const (
	MaxStates = 2000
	maxTokens = 500    // of one formula
	maxTerms  = 200000 // that building an automaton may make
)

// A Symbol is an event, as a formula sees it.
type Symbol struct {
	Name string
	End  bool
}

// A formula is the source of one, and its alphabet.
type formula struct {
	syntax.Stream
	pos      syntax.Pos
	alphabet []Symbol
	named    []bool
	work     int
}

// Compile compiles a formula, starting at its keyword.
func Compile(src syntax.Stream, alphabet []Symbol) (m *Machine, err error) {
	defer syntax.Catch(&err)
	keyword := src.Next()
	if src.Len() > maxTokens {
		keyword.Pos.Fail("the formula has %d words and signs, and the limit is %d", src.Len(), maxTokens)
	}
	f := &formula{Stream: src, pos: keyword.Pos, alphabet: alphabet, named: make([]bool, len(alphabet))}
	m = logics[keyword.Text](f)
	f.Done()
	return m, nil
}

// symbol returns the number of the event that a word names.
func (f *formula) symbol(t syntax.Token) int {
	var names []string
	for i, s := range f.alphabet {
		if s.Name == t.Text {
			f.named[i] = true
			return i
		}
		names = append(names, s.Name)
	}
	if !t.IsWord() {
		t.Pos.Fail("want an event, found %s", t)
	}
	t.Pos.Fail("%s", text.Unknown("event", t.Text, names))
	return 0
}

// sees reports whether the symbol is a letter of the formula's traces.
func (f *formula) sees(symbol int) bool { return !f.alphabet[symbol].End || f.named[symbol] }

// spend counts work, so that a formula whose states are few and huge is refused too.
func (f *formula) spend(terms int) {
	if f.work += terms; f.work > maxTerms {
		f.pos.Fail("the formula expands to more than %d terms, which is the limit; split it into several specs", maxTerms)
	}
}
