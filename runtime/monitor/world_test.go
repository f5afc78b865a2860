package monitor

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/specs"
)

// A world is a heap of a few pages, and a spec whose violations are counted by their bindings.
type world struct {
	spec    *Spec
	pages   [3]Page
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
	w.spec = &Spec{Name: parsed.Name, Values: Mask(parsed.Values()), Machine: Machine{Next: tables.Next, Hopeful: tables.Hopeful, Actions: tables.Actions, Width: tables.Width}}
	for _, r := range tables.Rules {
		w.spec.Machine.Rules = append(w.spec.Machine.Rules, Rule{r[0], r[1]})
	}
	for _, s := range parsed.Symbols {
		w.spec.Symbols = append(w.spec.Symbols, s.Name)
	}
	for _, e := range parsed.Events {
		kind := map[specs.Kind]Kind{specs.Create: Create, specs.End: End, specs.Hold: Hold, specs.Release: Release, specs.Mark: Mark}[e.Kind]
		w.spec.Events = append(w.spec.Events, &Event{
			Kind: kind, Symbol: uint8(max(e.Symbol, 0)), Binds: Mask(e.Binds), Goroutine: Mask(e.Goroutine), Holding: Mask(e.Holding),
		})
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
	host.PageOf = func(address uintptr) *Page {
		if address < heapStart {
			return nil
		}
		return &w.pages[address>>13%uintptr(len(w.pages))]
	}
	return w
}

const heapStart = 1 << 20

// object returns one of many small objects on the heap.
func object(n int) ID { return InMemory(heapStart+uintptr(n)*1000, 0).ID }

var goroutines atomic.Uint64

func newGoroutine() *Goroutine {
	g := host.New[Goroutine]()
	g.Start(goroutines.Add(1), nil)
	return g
}

// raise raises an event as a hook does.
func (w *world) raise(g *Goroutine, e *Event, b binding) {
	w.stopped.RLock()
	defer w.stopped.RUnlock()
	if !e.On {
		return
	}
	// The place is unknown, so no guess is made that an object on the stack is a new one.
	place, passed := Place{&spot{event: e, settled: true, inReach: true}}, e.Binds&^e.Goroutine&^e.Holding
	if bits.OnesCount8(uint8(passed)) == 1 {
		id := b[e.Only()]
		pointer := Pointer{Address: uintptr(id), Type: uintptr(id >> 32)}
		if id.place() != isValue && e.Sifted(id.address()) && (e.SiftedOnStack(g) || id.place() != onStack) || e.Idles(g, pointer) {
			return
		}
		seen := Sighting{Pointer: pointer, Place: place}
		outcome := e.Glance(g, id, &seen)
		if outcome == Moves {
			outcome = e.Move(g, Object{ID: id}, host.Stack{}, &seen)
		}
		if outcome.Final() {
			return
		}
	}
	c := Call{Event: e, G: g, Place: place}
	for p, id := range b {
		if passed>>p&1 != 0 {
			c.Bind(p, Object{ID: id})
		}
	}
	c.Raise()
}

func (w *world) kill(dies func(ID) bool) {
	w.stopped.Lock()
	Age()
	w.stopped.Unlock()
	for i := range w.pages {
		Sweep(&w.pages[i], func(address uintptr) bool { return !dies(InMemory(address, 0).ID) })
	}
}

// checkEmpty checks, once all that can die has died, that no monitor is left of those objects.
func checkEmpty(t *testing.T) {
	t.Helper()
	for s := newest.Load(); s != nil; s = s.older.Load() {
		s.each(func(n *node) bool {
			if id := n.object; id.place() != isValue && (id.place() != inMemory || id.address() >= heapStart) {
				t.Fatalf("a node of the dead object %x is left", id)
			}
			return true
		})
	}
}
