package lts

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func random(r *rand.Rand) *LTS {
	l := &LTS{Name: "P"}
	l.Label("a")
	l.Label("b")
	n := 1 + r.IntN(6)
	l.States = make([]State, n)
	for range r.IntN(3 * n) {
		l.AddEdge(r.IntN(n), r.IntN(3)-1, r.IntN(n))
	}
	return l
}

func words(longest int) [][]string {
	all := [][]string{{}}
	for i := 0; len(all[i]) < longest; i++ {
		all = append(all, append(slices.Clone(all[i]), "a"), append(slices.Clone(all[i]), "b"))
	}
	return all
}

func minimal(t *testing.T, l *LTS) *LTS {
	t.Helper()
	m, err := l.Minimal()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// startingAt returns l with the states 0 and s exchanged.
func startingAt(l *LTS, s int) *LTS {
	swap := map[int]int{0: s, s: -s}
	out := l.empty()
	out.States = make([]State, len(l.States))
	for from, state := range l.States {
		for _, e := range state.Edges {
			out.AddEdge(from+swap[from], e.Label, e.To+swap[e.To])
		}
	}
	return out
}

func TestMinimalKeepsTracesAndHasNoEqualStates(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		l := random(r)
		m := minimal(t, l)
		for _, w := range words(5) {
			if l.Accepts(w) != m.Accepts(w) {
				t.Fatalf("%v and its minimal form %v differ on %v", l.States, m.States, w)
			}
		}
		for a := range m.States {
			for b := range a {
				more, _ := Surplus(startingAt(m, a), startingAt(m, b))
				less, _ := Surplus(startingAt(m, b), startingAt(m, a))
				if len(more)+len(less) == 0 {
					t.Fatalf("states %d and %d of %v have the same future", a, b, m.States)
				}
			}
		}
	}
}

func TestSurplusStartsWithAShortestDifference(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		a, b := minimal(t, random(r)), minimal(t, random(r))
		traces, err := Surplus(a, b)
		if err != nil {
			t.Fatal(err)
		}
		differs := func(w []string) bool { return a.Accepts(w) && !b.Accepts(w) }
		for _, w := range traces {
			if !differs(w) {
				t.Fatalf("%v is no difference of %v and %v", w, a.States, b.States)
			}
		}
		if i := slices.IndexFunc(words(5), differs); i >= 0 && (len(traces) == 0 || len(traces[0]) != len(words(5)[i])) {
			t.Fatalf("got %v, and %v is a shortest difference", traces, words(5)[i])
		}
	}
}

func TestCompositionOverOneAlphabetIsIntersection(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		a, b := random(r), random(r)
		both, err := Compose("C", []*LTS{a, b})
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range words(4) {
			if both.Accepts(w) != (a.Accepts(w) && b.Accepts(w)) {
				t.Fatalf("the composition of %v and %v is wrong on %v", a.States, b.States, w)
			}
		}
	}
}
