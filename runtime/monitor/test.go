package monitor

import "github.com/heddle/heddle/runtime/host"

// A Test owns the objects and the findings of the goroutines that it has started.
type Test struct {
	// The monitors that the test started and that would make an error if their objects died now. Cores
	// count on separate cache lines.
	unfinished [counters]struct {
		n host.Int32
		_ [60]byte
	}
	name   string
	parent *Test
	ended  host.Int32 // 0, or one of the constants below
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

func (t *Test) count(counter uint8, up bool) {
	if up {
		t.unfinished[counter].n.Add(1)
	} else {
		t.unfinished[counter].n.Add(-1)
	}
}

// Unfinished reports whether a collection now could make the test fail.
func (t *Test) Unfinished() bool {
	for i := range t.unfinished {
		if t.unfinished[i].n.Load() != 0 {
			return true
		}
	}
	return false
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
