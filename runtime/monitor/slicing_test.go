package monitor

import (
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/specs"
)

// A world is a heap of one page, and a spec whose violations are counted by their bindings.
type world struct {
	spec    *Spec
	page    Page
	stopped sync.RWMutex // locked when the world is
	mu      sync.Mutex
	broken  map[binding]int
}

// newWorld installs a spec, given as source whose events name functions of a package p.
func newWorld(t *testing.T, source string) *world {
	t.Helper()
	file, err := specs.Parse("test.spec", []byte("import \"p\"\n"+source))
	if err != nil {
		t.Fatal(err)
	}
	parsed := file.Specs[0]
	machine, err := parsed.Machine()
	if err != nil {
		return nil
	}
	w, tables := &world{broken: map[binding]int{}}, parsed.Encode(machine)
	w.spec = &Spec{Name: parsed.Name, Machine: Machine{Next: tables.Next, Hopeful: tables.Hopeful, Actions: tables.Actions, Width: tables.Width}}
	for _, r := range tables.Rules {
		w.spec.Machine.Rules = append(w.spec.Machine.Rules, Rule{r[0], r[1]})
	}
	for _, s := range parsed.Symbols {
		w.spec.Symbols = append(w.spec.Symbols, s.Name)
	}
	for _, e := range parsed.Events {
		kind := map[specs.Kind]Kind{specs.Create: Create, specs.End: End}[e.Kind]
		w.spec.Events = append(w.spec.Events, &Event{Kind: kind, Symbol: uint8(e.Symbol), Binds: Mask(e.Binds)})
	}
	w.spec.Reports = []Report{{Severity: record.Error, If: func(s *Scope) bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.broken[s.monitor.objects]++
		return false
	}}}
	if err := install([]*Spec{w.spec}, nil); err != nil {
		t.Fatal(err)
	}
	host.PageOf = func(uintptr) *Page { return &w.page }
	return w
}

// object returns one of many small neighbours.
func object(n int) ID { return InMemory(1<<20+uintptr(n)*8, 0).ID }

// raise raises an event as a hook does.
func (w *world) raise(g *Goroutine, e *Event, b binding) {
	w.stopped.RLock()
	defer w.stopped.RUnlock()
	if !e.On {
		return
	}
	if bits.OnesCount8(uint8(e.Binds)) == 1 {
		id := b[e.Only()]
		if e.Misses(&w.page) || e.Idles(g, id) {
			return
		}
		var seen Sighting
		outcome := e.Glance(g, id, host.Stack{}, &seen)
		if outcome == Moves {
			outcome = e.Move(g, Object{ID: id}, host.Stack{}, &seen)
		}
		if outcome.Final() {
			return
		}
	}
	c := Call{Event: e, G: g}
	for p, id := range b {
		c.Bind(p, Object{ID: id})
	}
	c.Raise()
}

func (w *world) kill(dies func(ID) bool) {
	w.stopped.Lock()
	Age()
	w.stopped.Unlock()
	Sweep(&w.page, func(address uintptr) bool { return !dies(InMemory(address, 0).ID) })
}

func checkEmpty(t *testing.T) {
	t.Helper()
	for s := newest.Load(); s != nil; s = s.older.Load() {
		if s.count.Load() != 0 {
			t.Fatalf("a shard keeps %d nodes of dead objects", s.count.Load())
		}
	}
}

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

func randomSpec(r *rand.Rand) string {
	params := 1 + r.IntN(MaxParams)
	src := "spec random(" + "x, y, z"[:3*params-2] + " *p.T) error {\n"
	for e := range 4 {
		if e == 0 || r.IntN(4) == 0 {
			src += "create "
		}
		src += fmt.Sprintf("e%d: before p.F(", e)
		for p, mask := 0, 1+r.IntN(1<<params-1); p < params; p++ {
			src += string("_xyz"[(mask>>p&1)*(p+1)]) + ","
		}
		src += ")\n"
	}
	src += fmt.Sprintf("e4: end %c\nfsm {\n", "xyz"[r.IntN(params)])
	for state := range 3 {
		src += fmt.Sprintf("s%d: ", state)
		for e := range 5 {
			src += fmt.Sprintf("e%d -> %s%c", e, []string{"s0", "s1", "s2", "fail"}[r.IntN(4)], ",,,,\n"[e])
		}
	}
	return src + "}\n}"
}

func TestSlicingFollowsItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	violations := 0
	for range 1000 {
		source := randomSpec(r)
		w := newWorld(t, source)
		if w == nil {
			continue // no order of events breaks it
		}
		n, g := &naive{spec: w.spec, broken: map[binding]int{}}, host.New[Goroutine]()
		pick := func(p int) ID { return object(1 + 10*p + r.IntN(2)) } // a dead object's address is used again
		for step := range 60 {
			if e := w.spec.Events[r.IntN(5)]; e.Kind == End {
				id := pick(r.IntN(MaxParams))
				w.kill(func(other ID) bool { return other == id })
				n.kill(id)
			} else {
				var b binding
				for p := range b {
					if e.Binds>>p&1 != 0 {
						b[p] = pick(p)
					}
				}
				w.raise(g, e, b)
				n.raise(e, b)
			}
			if !maps.Equal(w.broken, n.broken) {
				t.Fatalf("%s\nafter step %d: got %v, want %v", source, step, w.broken, n.broken)
			}
		}
		violations += len(n.broken)
		w.kill(func(ID) bool { return true })
		checkEmpty(t)
	}
	if violations < 1000 {
		t.Errorf("only %d violations were compared", violations)
	}
}

func TestGrammarCountsDepth(t *testing.T) {
	w := newWorld(t, "spec nest(x *p.T) error {\nopen: before p.F(x)\nshut: before p.G(x)\ngone: end x\ncfg { S -> () | S open S shut }\n}")
	g, r := host.New[Goroutine](), rand.New(rand.NewPCG(3, 4))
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

// Goroutines share one object of each pair, while a collector kills those that they have finished with.
func TestConcurrentEventsAndDeaths(t *testing.T) {
	w := newWorld(t, `spec pair(x, y *p.T) error {
		create made: before p.F(x, y)
		used: before p.G(x)
		touched: before p.H(y)
		gone: end x
		fsm { new: used -> old; old: gone -> fail }
	}`)
	const workers, each = 4, 2000
	var finished sync.Map
	var working, collecting sync.WaitGroup
	for worker := range workers {
		working.Go(func() {
			g := host.New[Goroutine]()
			for i := range each {
				x, y := object(10+worker*each+i), object(1+i%2)
				w.raise(g, w.spec.Events[0], binding{x, y})
				w.raise(g, w.spec.Events[2], binding{0, y})
				if i%2 == 0 {
					w.raise(g, w.spec.Events[1], binding{x})
				}
				finished.Store(x, true)
			}
		})
	}
	stop := make(chan struct{})
	collect := func() { w.kill(func(id ID) bool { _, done := finished.Load(id); return done }) }
	collecting.Go(func() {
		for {
			select {
			case <-stop:
				return
			default:
				collect()
			}
		}
	})
	working.Wait()
	close(stop)
	collecting.Wait()
	if collect(); len(w.broken) != workers*each/2 {
		t.Errorf("%d violations, want %d", len(w.broken), workers*each/2)
	}
	w.kill(func(ID) bool { return true })
	checkEmpty(t)
}
