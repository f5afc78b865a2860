package logic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/specs/syntax"
)

// Each logic is compared, on random formulas and all short traces, with an interpreter of its definition.

var alphabet = []Symbol{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "gone", End: true}}

const gone = 3

func compile(src string) (m *Machine, err error) {
	defer syntax.Catch(&err)
	return Compile(syntax.Scan("f", src), alphabet)
}

// A trace is a string of the letters a, b and c.
func traces(longest int) []string {
	all := []string{""}
	for i := 0; len(all[i]) < longest; i++ {
		all = append(all, all[i]+"a", all[i]+"b", all[i]+"c")
	}
	return all
}

// An expr is a formula of any logic.
type expr struct {
	op   string
	args []*expr
}

func (e *expr) String() string {
	switch {
	case len(e.args) == 0:
		return e.op
	case len(e.args) == 2:
		return fmt.Sprintf("(%s %s %s)", e.args[0], e.op, e.args[1])
	case strings.Contains("*+?", e.op):
		return fmt.Sprintf("(%s)%s", e.args[0], e.op)
	}
	return fmt.Sprintf("(%s %s)", e.op, e.args[0])
}

func random(r *rand.Rand, depth int, byArity ...[]string) *expr {
	arity := 0
	if depth > 0 {
		arity = min(r.IntN(5), 2)
	}
	e := &expr{op: byArity[arity][r.IntN(len(byArity[arity]))]}
	for range arity {
		e.args = append(e.args, random(r, depth-1, byArity...))
	}
	return e
}

func someIn(from, to int, holds func(int) bool) bool {
	for i := from; i < to; i++ {
		if holds(i) {
			return true
		}
	}
	return false
}

func allIn(from, to int, holds func(int) bool) bool {
	return !someIn(from, to, func(i int) bool { return !holds(i) })
}

// spells is the definition of extended regular expressions.
func spells(e *expr, w string) bool {
	switch e.op {
	case "()":
		return w == ""
	case ".":
		return len(w) == 1
	case "~":
		return !spells(e.args[0], w)
	case "|":
		return spells(e.args[0], w) || spells(e.args[1], w)
	case "&":
		return spells(e.args[0], w) && spells(e.args[1], w)
	case "":
		return someIn(0, len(w)+1, func(i int) bool { return spells(e.args[0], w[:i]) && spells(e.args[1], w[i:]) })
	case "?":
		return w == "" || spells(e.args[0], w)
	case "*", "+":
		return w == "" && e.op == "*" || spells(e.args[0], w) ||
			someIn(1, len(w), func(i int) bool { return spells(e.args[0], w[:i]) && spells(e, w[i:]) })
	}
	return w == e.op
}

// holds is the definition of both temporal logics, at position i of a finite trace.
func holds(e *expr, w string, i int) bool {
	first := func(j int) bool { return holds(e.args[0], w, j) }
	second := func(j int) bool { return holds(e.args[1], w, j) }
	switch e.op {
	case "true", "false":
		return e.op == "true"
	case "!":
		return !first(i)
	case "&&":
		return first(i) && second(i)
	case "||":
		return first(i) || second(i)
	case "=>":
		return !first(i) || second(i)
	case "next":
		return i+1 < len(w) && first(i+1)
	case "always":
		return allIn(i, len(w), first)
	case "eventually":
		return someIn(i, len(w), first)
	case "until", "unless":
		return someIn(i, len(w), func(j int) bool { return second(j) && allIn(i, j, first) }) || e.op == "unless" && allIn(i, len(w), first)
	case "previously":
		return i > 0 && first(i-1)
	case "once":
		return someIn(0, i+1, first)
	case "historically":
		return allIn(0, i+1, first)
	case "since":
		return someIn(0, i+1, func(j int) bool { return second(j) && allIn(j+1, i+1, first) })
	}
	return w[i:i+1] == e.op
}

// run returns the state after a trace, and whether its last event and whether any event broke the rule.
func run(m *Machine, w string) (state int, last, broken bool) {
	for _, letter := range w {
		step := m.Steps[state][letter-'a']
		state, last, broken = step.To, step.Violates, broken || step.Violates
	}
	return state, last, broken
}

// checkRequirement checks that a machine passes exactly the traces of a language, and that it reports an
// event only if no continuation is in the language, and as soon as that is so.
func checkRequirement(t *testing.T, src string, in func(string) bool) {
	t.Helper()
	all := traces(5)
	m, err := compile(src)
	if err != nil {
		if !strings.Contains(err.Error(), "no order of events") || slices.ContainsFunc(all, in) {
			t.Fatalf("%s: %v", src, err)
		}
		return
	}
	canEnd := Reaching(len(m.Steps), func(state int) (to []int) {
		for _, step := range m.Steps[state][:gone] {
			to = append(to, step.To)
		}
		return to
	}, func(state int) bool { return !m.Steps[state][gone].Violates })
	for _, w := range all {
		state, _, broken := run(m, w)
		if passes := !broken && !m.Steps[state][gone].Violates; passes != in(w) {
			t.Fatalf("%s on %q: passes = %t", src, w, passes)
		}
		if !broken && !canEnd[state] {
			t.Fatalf("%s on %q: the rule can no longer hold, and nothing was reported", src, w)
		}
	}
}

func TestERE(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		e := random(r, 4, []string{"a", "b", "c", ".", "()"}, []string{"~", "*", "+", "?"}, []string{"|", "&", "", ""})
		checkRequirement(t, "ere "+e.String(), func(w string) bool { return spells(e, w) })
		m, err := compile("ere never " + e.String())
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range traces(4)[1:] {
			if _, last, _ := run(m, w); last != someIn(0, len(w), func(i int) bool { return spells(e, w[i:]) }) {
				t.Fatalf("never %s on %q: reported = %t", e, w, last)
			}
		}
	}
}

var atoms = []string{"a", "b", "c", "a", "b", "true", "false"}

func TestLTL(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		e := random(r, 4, atoms, []string{"!", "next", "always", "eventually"}, []string{"&&", "||", "=>", "until", "unless"})
		checkRequirement(t, "ltl "+e.String(), func(w string) bool { return w == "" || holds(e, w, 0) })
	}
}

func TestPTLTL(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		e := random(r, 4, atoms, []string{"!", "previously", "once", "historically"}, []string{"&&", "||", "=>", "since"})
		m, err := compile("ptltl " + e.String())
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range traces(5)[1:] {
			if _, last, _ := run(m, w); last == holds(e, w, len(w)-1) {
				t.Fatalf("%s on %q: reported = %t", e, w, last)
			}
		}
	}
}

func TestFSM(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		const fail = 4
		var table [fail][gone]int
		src := "fsm {\n"
		for state := range table {
			src += fmt.Sprintf("s%d:", state)
			for symbol := range gone {
				if table[state][symbol] = r.IntN(fail + 1); table[state][symbol] != state {
					src += strings.ReplaceAll(fmt.Sprintf(" %c -> s%d,", 'a'+symbol, table[state][symbol]), "s4", "fail")
				}
			}
			src = strings.TrimRight(src, ",:") + "\n"
		}
		m, err := compile(src + "}")
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range traces(5) {
			state, want := 0, false
			for _, letter := range w {
				if want = table[state][letter-'a'] == fail; !want {
					state = table[state][letter-'a']
				}
			}
			if _, last, _ := run(m, w); last != want {
				t.Fatalf("%s on %q: reported = %t", src, w, last)
			}
		}
	}
}

// sentences returns the words of S, up to a length, by expanding the productions to a fixed point.
func sentences(productions map[rune][]string, longest int) map[string]bool {
	words := map[rune]map[string]bool{'a': {"a": true}, 'b': {"b": true}, 'c': {"c": true}, 'S': {}, 'T': {}}
	for grew := true; grew; {
		grew = false
		for head, bodies := range productions {
			for _, body := range bodies {
				made := []string{""}
				for _, symbol := range body {
					var longer []string
					for _, prefix := range made {
						for w := range words[symbol] {
							if len(prefix+w) <= longest {
								longer = append(longer, prefix+w)
							}
						}
					}
					made = slices.Compact(slices.Sorted(slices.Values(longer)))
				}
				for _, w := range made {
					grew, words[head][w] = grew || !words[head][w], true
				}
			}
		}
	}
	return words['S']
}

func parses(p *Parser, w string) bool {
	stack := []int{0}
	for rest := w + string(rune('a'+gone)); ; {
		switch action := p.Actions[stack[len(stack)-1]][rest[0]-'a']; {
		case action == 0 || action == Accept:
			return action == Accept
		case action > 0:
			stack, rest = append(stack, action), rest[1:]
		default:
			rule := p.Rules[-action-1]
			stack = stack[:len(stack)-len(rule.Body)]
			stack = append(stack, p.Actions[stack[len(stack)-1]][rule.Head])
		}
	}
}

func TestCFG(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	compiled := 0
	for range 1000 {
		productions, src := map[rune][]string{}, "cfg {\n"
		for _, head := range "ST" {
			for range 1 + r.IntN(2) {
				var body []string
				for range r.IntN(4) {
					body = append(body, string("abcST"[r.IntN(5)]))
				}
				productions[head] = append(productions[head], strings.Join(body, ""))
				if len(body) == 0 {
					body = []string{"()"}
				}
				src += fmt.Sprintf("%c -> %s\n", head, strings.Join(body, " "))
			}
		}
		m, err := compile(src + "}")
		if err != nil {
			if !strings.Contains(err.Error(), "ambiguous") && !strings.Contains(err.Error(), "never ends") {
				t.Fatalf("%s: %v", src, err)
			}
			continue
		}
		compiled++
		want := sentences(productions, 5)
		for _, w := range traces(5) {
			if parses(m.Parser, w) != want[w] {
				t.Fatalf("%s on %q: want %t", src, w, want[w])
			}
		}
	}
	if compiled < 300 {
		t.Errorf("only %d grammars were LR(1)", compiled)
	}
}

func TestEqualRulesGiveEqualMachines(t *testing.T) {
	var first string
	for _, src := range []string{
		"fsm { idle: a -> open; open: b -> idle, gone -> fail }",
		"ltl always (a => eventually b)",
		"ltl always (a => (!gone until b))",
		"ere ~(.* a (a | c)*)",
	} {
		m, err := compile(src)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(m.Steps); first == "" {
			first = got
		} else if got != first {
			t.Errorf("%s: %s, want %s", src, got, first)
		}
	}
}

func TestExplosionIsRefused(t *testing.T) {
	for _, src := range []string{
		"ere never a" + strings.Repeat(" .", 200),
		"ere " + strings.Repeat("~(.* a . . . ", 30) + strings.Repeat(")", 30),
		"ltl always (a => " + strings.Repeat("next ", 100) + "b)",
		"ltl eventually (a && " + strings.Repeat("next ", 100) + "b)",
		"ptltl " + strings.Repeat("previously ", 100) + "a",
		"ere " + strings.Repeat("a ", 600),
	} {
		done := make(chan error, 1)
		go func() { _, err := compile(src); done <- err }()
		select {
		case err := <-done:
			if err == nil || !strings.Contains(err.Error(), "limit") {
				t.Errorf("%.40s: %v", src, err)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%.40s: no answer", src)
		}
	}
}
