package monitor

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// naive is the definition of slicing in docs/spec-language.md: a list of monitors that are never dropped.
type naive struct {
	spec     *Spec
	monitors []*naiveMonitor
	broken   map[binding]int
}

type naiveMonitor struct {
	objects binding
	dead    Mask
	state   uint16
}

func domainOf(b binding) (m Mask) {
	for p, id := range b {
		if id != 0 {
			m |= 1 << p
		}
	}
	return m
}

// shared returns the parameters in which a monitor has the living objects of b.
func (m *naiveMonitor) shared(b binding) (same Mask) {
	for p, id := range b {
		if id != 0 && id == m.objects[p] {
			same |= 1 << p
		}
	}
	return same &^ m.dead
}

func (n *naive) add(b binding, state uint16) {
	if !slices.ContainsFunc(n.monitors, func(m *naiveMonitor) bool { return m.objects == b && m.dead == 0 }) {
		n.monitors = append(n.monitors, &naiveMonitor{objects: b, state: state})
	}
}

func (n *naive) raise(e *Event, b binding) {
	byKnowledge := slices.SortedStableFunc(slices.Values(n.monitors), func(x, y *naiveMonitor) int {
		rank := func(m *naiveMonitor) int { return slices.Index([]Mask{7, 3, 5, 6, 1, 2, 4}, domainOf(m.objects)) }
		return rank(x) - rank(y)
	})
	for _, m := range byKnowledge {
		if same := m.shared(b); same != 0 && same == domainOf(m.objects)&e.Binds && m.dead == 0 {
			n.add(binding{m.objects[0] | b[0], m.objects[1] | b[1], m.objects[2] | b[2]}, m.state)
		}
	}
	if e.Kind == Create {
		n.add(b, 0)
	}
	for _, m := range n.monitors {
		if m.shared(b) == e.Binds {
			n.step(m, e)
		}
	}
}

func (n *naive) step(m *naiveMonitor, e *Event) {
	next := n.spec.Machine.Next[int(m.state)*len(n.spec.Symbols)+int(e.Symbol)]
	if m.state = next &^ Violates; next&Violates != 0 {
		n.broken[m.objects]++
	}
}

func (n *naive) kill(id ID) {
	for _, m := range n.monitors {
		lost := m.shared(binding{id, id, id})
		for _, e := range n.spec.Events {
			if e.Kind == End && e.Binds == lost {
				n.step(m, e)
			}
		}
		m.dead |= lost
	}
}

// A sort is what the objects of a parameter are.
type sort int

const (
	heapSort sort = iota
	globalSort
	stackSort
	valueSort
	goroutineSort
)

// pick returns one of two objects of a parameter. The address of one that has died is used again.
func (s sort) pick(r *rand.Rand, p int, g *Goroutine) ID {
	n := 1 + 10*p + r.IntN(2)
	return []ID{object(n), InMemory(uintptr(n)*8, 0).ID, g.OnStack(uintptr(n)*8, 0, 0).ID, Value(uint64(n)).ID, isGoroutine | ID(g.id)}[s]
}

func randomSpec(r *rand.Rand) (src string, sorts []sort) {
	var params []string
	for p := range 1 + r.IntN(MaxParams) {
		s := sort(max(0, r.IntN(7)-2))
		if slices.Contains(sorts, goroutineSort) || p == 0 && s == valueSort { // x has an end
			s = heapSort
		}
		sorts, params = append(sorts, s), append(params, "xyz"[p:p+1]+[]string{" *p.T", " *p.T", " *p.T", " int", " goroutine"}[s])
	}
	src = "spec random(" + strings.Join(params, ", ") + ") error {\n"
	for e := range 4 {
		if e == 0 || r.IntN(4) == 0 {
			src += "create "
		}
		args, on := "", ""
		for p, mask := 0, 1+r.IntN(1<<len(sorts)-1); p < len(sorts); p++ {
			if mask>>p&1 != 0 && sorts[p] == goroutineSort {
				on = " on " + "xyz"[p:p+1]
			} else if mask>>p&1 != 0 {
				args += "xyz"[p:p+1] + ","
			}
		}
		src += fmt.Sprintf("e%d: before p.F(%s)%s\n", e, args, on)
	}
	ending := r.IntN(len(sorts))
	if sorts[ending] == valueSort {
		ending = 0
	}
	src += fmt.Sprintf("e4: end %c\nfsm {\n", "xyz"[ending])
	for state := range 3 {
		src += fmt.Sprintf("s%d: ", state)
		for e := range 5 {
			src += fmt.Sprintf("e%d -> %s%c", e, []string{"s0", "s1", "s2", "fail"}[r.IntN(4)], ",,,,\n"[e])
		}
	}
	return src + "}\n}", sorts
}

// exit ends a goroutine, and with it the objects on its stack.
func (n *naive) exit(g *Goroutine) {
	for depth := range uintptr(10 * MaxParams) {
		n.kill(g.OnStack(depth*8, 0, 0).ID)
	}
	n.kill(isGoroutine | ID(g.id))
	g.Exit()
	g.Start(goroutines.Add(1), nil)
}

func TestSlicingFollowsItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	violations := map[sort]int{}
	gs := []*Goroutine{newGoroutine(), newGoroutine()}
	for range 2000 {
		source, sorts := randomSpec(r)
		w := newWorld(t, source)
		if w == nil {
			continue // no order of events breaks it
		}
		n := &naive{spec: w.spec, broken: map[binding]int{}}
		for step := range 60 {
			switch e, g := w.spec.Events[r.IntN(5)], gs[r.IntN(2)]; {
			case e.Kind != End:
				var b binding
				for p, s := range sorts {
					b[p] = s.pick(r, p, g) * ID(e.Binds>>p&1)
				}
				w.raise(g, e, b)
				n.raise(e, b)
			case r.IntN(3) == 0:
				n.exit(g)
			default:
				id := heapSort.pick(r, r.IntN(MaxParams), g)
				w.kill(func(other ID) bool { return other == id })
				n.kill(id)
			}
			if !maps.Equal(w.broken, n.broken) {
				t.Fatalf("%s\n%v, after step %d: got %v, want %v", source, sorts, step, w.broken, n.broken)
			}
		}
		for _, s := range sorts {
			violations[s] += len(n.broken)
		}
		n.exit(gs[0])
		n.exit(gs[1])
		w.kill(func(ID) bool { return true })
	}
	checkEmpty(t)
	for s := range goroutineSort + 1 {
		if violations[s] < 300 {
			t.Errorf("only %d violations with objects of sort %d were compared", violations[s], s)
		}
	}
}

// Goroutines take and release locks at random. A reversal is a lock taken while one is held that came after it before.
func TestHoldingMeetsEachHeldObject(t *testing.T) {
	w := newWorld(t, `spec order(a, b *p.T) error {
		reversed: before p.F(a) holding b
		create ordered: before p.F(b) holding a
		hold locked: before p.F(a)
		release unlocked: before p.G(a)
		ere never reversed
	}`)
	r, want, ordered := rand.New(rand.NewPCG(5, 6)), map[binding]int{}, map[binding]bool{}
	gs, held := []*Goroutine{newGoroutine(), newGoroutine()}, make([][]ID, 2)
	for range 20_000 {
		who, id := r.IntN(2), object(r.IntN(12))
		switch g, own := gs[who], held[who]; {
		case len(own) > r.IntN(4):
			i := r.IntN(len(own))
			w.raise(g, w.spec.Events[3], binding{own[i]})
			held[who] = slices.Delete(own, i, i+1)
		case len(held[0])+len(held[1]) == 0 && r.IntN(2) == 0:
			w.kill(func(other ID) bool { return other == id })
			maps.DeleteFunc(ordered, func(b binding, _ bool) bool { return b[0] == id || b[1] == id })
		case !slices.Contains(held[0], id) && !slices.Contains(held[1], id):
			for _, e := range w.spec.Events[:3] {
				w.raise(g, e, binding{id, id})
			}
			for _, outer := range own {
				if ordered[binding{outer, id}] = true; ordered[binding{id, outer}] {
					want[binding{id, outer}]++
				}
			}
			held[who] = append(own, id)
		}
	}
	if !maps.Equal(w.broken, want) || len(want) < 100 {
		t.Errorf("got %v, want %v", w.broken, want)
	}
	w.kill(func(ID) bool { return true })
	checkEmpty(t)
}

func TestAMarkLastsAsLongAsItsObject(t *testing.T) {
	w := newWorld(t, "spec marks(x *p.T) error {\nmark seen: before p.F(x)\nused: before p.G(x)\nere never used\n}")
	g, r, mark, want := newGoroutine(), rand.New(rand.NewPCG(7, 8)), w.spec.Events[0], map[ID]bool{}
	for range 20_000 {
		id := object(r.IntN(500))
		if got := g.Marked(mark, id); got != want[id] {
			t.Fatalf("Marked(%x) = %t", id, got)
		}
		if want[id] = true; r.IntN(300) > 0 {
			w.raise(g, mark, binding{id})
			continue
		}
		maps.DeleteFunc(want, func(other ID, _ bool) bool { return other == id || r.IntN(8) > 0 })
		w.kill(func(id ID) bool { return !want[id] })
	}
	w.kill(func(ID) bool { return true })
	checkEmpty(t)
}

func TestGrammarCountsDepth(t *testing.T) {
	w := newWorld(t, "spec nest(x *p.T) error {\nopen: before p.F(x)\nshut: before p.G(x)\ngone: end x\ncfg { S -> () | S open S shut }\n}")
	g, r := newGoroutine(), rand.New(rand.NewPCG(3, 4))
	for n := 1; n < 200; n++ {
		depth, want, b := 0, 0, binding{object(n)}
		for range r.IntN(30) {
			which := r.IntN(2)
			w.raise(g, w.spec.Events[which], b)
			if depth += 1 - 2*which; depth < 0 {
				depth, want = 0, want+1
			}
		}
		if w.kill(func(ID) bool { return true }); w.broken[b] != want+min(depth, 1) {
			t.Fatalf("got %d violations, want %d", w.broken[b], want+min(depth, 1))
		}
	}
	checkEmpty(t)
}
