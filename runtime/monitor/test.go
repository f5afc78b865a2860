package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// A Test owns the objects and the findings of the goroutines that it has started.
type Test struct {
	// The monitors that the test started and that would make an error if their objects died now. Cores
	// count on separate cache lines.
	unfinished [counters]struct {
		n host.Int32
		_ [60]byte
	}
	// Most of those monitors, by a hash of their addresses, and others that once were among them.
	suspects [32]host.Ref[monitor]

	name   string
	parent *Test
	cause  host.Ref[spot] // of a monitor for which a collection is due
	ended  host.Int32     // 0, or one of the constants below
}

const counters = 4

const (
	passed = iota + 1
	gaveUp // it failed or was skipped, and so had every right to leave things unfinished
)

// Begin makes a test, which may be a subtest of another, and gives the goroutine to it.
func (g *Goroutine) Begin(name string, parent *Test) *Test {
	t := host.New[Test]()
	t.name, t.parent = host.Keep(name), parent
	g.test = t
	return t
}

// Join gives the goroutine to a test that may have run before.
func (g *Goroutine) Join(t *Test) {
	g.test = t
	t.ended.Store(0)
}

// Test returns the test that the goroutine belongs to, or nil.
func (g *Goroutine) Test() *Test { return g.test }

// count notes that a locked monitor has become unfinished, or has stopped being so.
func (t *Test) count(m *monitor, unfinished bool) {
	if !unfinished {
		t.unfinished[m.counter].n.Add(-1)
		return
	}
	t.unfinished[m.counter].n.Add(1)
	var free *host.Ref[monitor]
	for i := range uint64(4) {
		slot := &t.suspects[(uint64(uintptr(unsafe.Pointer(m)))*0x9e3779b97f4a7c15>>59+i)%uint64(len(t.suspects))]
		// A stale reading of another monitor costs no more than a collection.
		if other := slot.Load(); other == m {
			return
		} else if free == nil && (other == nil || !other.unfinished) {
			free = slot
		}
	}
	if free != nil {
		free.Store(m)
	}
}

// Unfinished reports whether a collection now is likely to make the test fail. It is not if every unfinished
// monitor is among the suspects, and would make no more than a warning, or comes from a place whose objects
// have been seen to outlive their tests. Those are judged when they die, or at exit.
func (t *Test) Unfinished() bool {
	var left int32
	for i := range t.unfinished {
		left += t.unfinished[i].n.Load()
	}
	if left > 0 {
		t.eachSuspect(func(m *monitor, made *spot) {
			if made == nil || made.lingers.Load() != 0 || !m.endWouldFail() {
				left--
			} else {
				t.cause.Store(made)
			}
		})
	}
	return left > 0
}

// eachSuspect visits, locked, the suspects that are unfinished, with the place of their first event.
func (t *Test) eachSuspect(visit func(m *monitor, made *spot)) {
	host.Pin()
	for i := range t.suspects {
		if m := t.suspects[i].Load(); m != nil {
			m.lock.Lock()
			if m.unfinished && m.test == t && m.spec.mayFail {
				visit(m, m.first.Load())
			}
			m.lock.Unlock()
		}
	}
	host.Unpin()
}

// End ends a test, on its own goroutine and after its function has returned. With collect, it runs the
// collector if that can bring an error to light.
func (t *Test) End(g *Goroutine, failedOrSkipped, collect bool) {
	if failedOrSkipped {
		t.ended.Store(gaveUp)
	}
	host.Pin()
	g.DropLocals()
	host.Unpin()
	if collect && !failedOrSkipped && t.Unfinished() {
		host.Collect()
	}
	t.ended.CompareAndSwap(0, passed)
}

// NoteLingering remembers, after a collection that brought no error to light, the place of the object that it was
// forced for. That is still in use, or another goroutine has finished it since.
func (t *Test) NoteLingering() {
	if made := t.cause.Load(); made != nil {
		made.lingers.Release(1)
	}
}

// excused reports whether the test, or one that it is part of, gave up.
func (t *Test) excused() bool {
	for ; t != nil; t = t.parent {
		if t.ended.Load() == gaveUp {
			return true
		}
	}
	return false
}

// within reports whether t is outer or one of its subtests.
func (t *Test) within(outer *Test) bool {
	for t != nil && t != outer {
		t = t.parent
	}
	return t == outer
}
