package logic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/heddle/heddle/specs/syntax"
)

// A Parser is the tables of a canonical LR(1) parser (Knuth, 1965), which rejects the very first event that
// no sentence could have.
type Parser struct {
	// Actions has a column for each symbol and then for each nonterminal. 0 is an error, n > 0 goes to
	// state n, n < 0 reduces by Rules[-n-1], and Accept ends a sentence.
	Actions [][]int
	Rules   []Rule
}

// Accept is the action for an end event that completes a sentence.
const Accept = 1<<15 - 1

// A Rule is a production. Its symbols are columns.
type Rule struct {
	Head int
	Body []int
	pos  syntax.Pos
}

// compileCFG compiles
//
//	cfg {
//		NAME -> EVENT_OR_NAME... | ()
//	}
//
// and requires that the events spell a sentence of the first name. Any end event ends the sentence.
func compileCFG(f *formula) *Machine {
	g := &grammar{formula: f}
	g.parse()
	g.findFirsts()
	return &Machine{Parser: g.build()}
}

type grammar struct {
	*formula
	names    []string // of the nonterminals
	rules    []Rule   // the last is the added start rule
	firsts   map[int][]int
	nullable map[int]bool
}

// eof stands for every end event.
const eof = -1

func (g *grammar) parse() {
	var lines []syntax.Stream
	for body := g.Inside("{"); !body.Empty(); {
		line := body.Clause()
		head := line.Peek()
		if slices.ContainsFunc(g.alphabet, func(s Symbol) bool { return s.Name == head.Text }) {
			head.Pos.Fail("%s is an event, and cannot have a production", head)
		}
		if lines = append(lines, line); !slices.Contains(g.names, head.Text) {
			g.names = append(g.names, head.Text)
		}
	}
	if len(lines) == 0 {
		g.pos.Fail("the grammar has no production")
	}
	for _, line := range lines {
		head := g.column(line.Word("the name of a nonterminal"))
		for line.Expect("->"); ; {
			rule := Rule{Head: head, pos: line.Peek().Pos}
			body := line.Until("|")
			if body.Accept("(") {
				body.Expect(")")
				body.Done()
			} else {
				for ok := true; ok; ok = !body.Empty() {
					rule.Body = append(rule.Body, g.column(body.Next()))
				}
			}
			if g.rules = append(g.rules, rule); !line.Accept("|") {
				break
			}
		}
	}
	g.rules = append(g.rules, Rule{Head: len(g.alphabet) + len(g.names), Body: []int{len(g.alphabet)}, pos: g.pos})
}

func (g *grammar) column(t syntax.Token) int {
	if i := slices.Index(g.names, t.Text); i >= 0 {
		return len(g.alphabet) + i
	}
	symbol := g.symbol(t)
	if g.alphabet[symbol].End {
		t.Pos.Fail("the end event %s ends every sentence, and cannot be part of one", t)
	}
	return symbol
}

// findFirsts finds the events that can start each nonterminal, and refuses one that spells no sentence.
func (g *grammar) findFirsts() {
	g.firsts, g.nullable = map[int][]int{}, map[int]bool{}
	productive := map[int]bool{}
	for symbol := range g.alphabet {
		g.firsts[symbol], productive[symbol] = []int{symbol}, true
	}
	for changed := true; changed; {
		changed = false
		for _, r := range g.rules {
			firsts := union(g.firsts[r.Head], g.first(r.Body, nil))
			nullable := g.nullable[r.Head] || !slices.ContainsFunc(r.Body, func(c int) bool { return !g.nullable[c] })
			produces := productive[r.Head] || !slices.ContainsFunc(r.Body, func(c int) bool { return !productive[c] })
			changed = changed || len(firsts) != len(g.firsts[r.Head]) || nullable != g.nullable[r.Head] || produces != productive[r.Head]
			g.firsts[r.Head], g.nullable[r.Head], productive[r.Head] = firsts, nullable, produces
		}
	}
	for _, r := range g.rules[:len(g.rules)-1] {
		if !productive[r.Head] {
			r.pos.Fail("%s never ends: every production of it needs another", g.names[r.Head-len(g.alphabet)])
		}
	}
}

// first returns the events that can start the columns followed by one of then.
func (g *grammar) first(columns, then []int) (events []int) {
	for _, c := range columns {
		if events = union(events, g.firsts[c]); !g.nullable[c] {
			return events
		}
	}
	return union(events, then)
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// An item is a rule, how much of it has been seen, and the event that may follow it.
type item struct{ rule, dot, ahead int }

func (g *grammar) closure(kernel []item) []item {
	items, has := slices.Clone(kernel), map[item]bool{}
	for i := 0; i < len(items); i++ {
		rest := g.rules[items[i].rule].Body[items[i].dot:]
		for n, r := range g.rules {
			if len(rest) == 0 || r.Head != rest[0] {
				continue
			}
			for _, ahead := range g.first(rest[1:], []int{items[i].ahead}) {
				if it := (item{n, 0, ahead}); !has[it] {
					has[it], items = true, append(items, it)
				}
			}
		}
	}
	g.spend(len(items))
	return items
}

func (g *grammar) build() *Parser {
	p := &Parser{Rules: g.rules}
	kernels, numbers := [][]item{{{len(g.rules) - 1, 0, eof}}}, map[string]int{}
	for state := 0; state < len(kernels); state++ {
		row := make([]int, len(g.alphabet)+len(g.names))
		items, moves := g.closure(kernels[state]), map[int][]item{}
		for _, it := range items {
			if body := g.rules[it.rule].Body; it.dot < len(body) {
				moves[body[it.dot]] = append(moves[body[it.dot]], item{it.rule, it.dot + 1, it.ahead})
			}
		}
		for _, column := range slices.Sorted(maps.Keys(moves)) {
			kernel := moves[column]
			slices.SortFunc(kernel, func(a, b item) int { return cmp.Or(a.rule-b.rule, a.dot-b.dot, a.ahead-b.ahead) })
			key := fmt.Sprint(kernel)
			if numbers[key] == 0 {
				if len(kernels) == MaxStates {
					g.pos.Fail("the grammar needs at least %d states, and the limit is %d", MaxStates+1, MaxStates)
				}
				numbers[key], kernels = len(kernels), append(kernels, kernel)
			}
			row[column] = numbers[key]
		}
		for _, it := range items {
			if it.dot == len(g.rules[it.rule].Body) {
				g.reduce(row, it)
			}
		}
		p.Actions = append(p.Actions, row)
	}
	return p
}

func (g *grammar) reduce(row []int, it item) {
	action := -it.rule - 1
	if it.rule == len(g.rules)-1 {
		action = Accept
	}
	for symbol, s := range g.alphabet {
		if symbol != it.ahead && (it.ahead != eof || !s.End) {
			continue
		}
		if row[symbol] != 0 {
			g.rules[it.rule].pos.Fail("the grammar is ambiguous, or needs to see more than one event ahead: at %s, this production may or may not be complete", s.Name)
		}
		row[symbol] = action
	}
}
