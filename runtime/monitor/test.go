package monitor

import "github.com/heddle/heddle/runtime/host"

// A Test owns the objects and the findings of the goroutines that it has started.
type Test struct {
	// The monitors that the test started, and that have been unfinished since it last looked.
	lock     spinLock
	suspects host.Ref[monitor]

	name    string
	parent  *Test
	cause   host.Ref[spot] // of a monitor for which a collection is due
	accused host.Count     // 1 once it, or a subtest, has had a violation
	ended   host.Int32     // 0, or one of the constants below
}

const (
	passed = iota + 1
	gaveUp // it failed or was skipped, and so had every right to leave things unfinished
)

// Begin makes a test, which may be a subtest of another, and gives the goroutine to it.
func (g *Goroutine) Begin(name string, parent *Test) *Test {
	t := host.New[Test]()
	t.name, t.parent = host.Keep(name), parent
	g.test, g.leads = t, true
	return t
}

// Join gives the goroutine to a test that may have run before.
func (g *Goroutine) Join(t *Test) {
	g.test, g.leads = t, true
	t.ended.Store(0)
}

// Test returns the test that the goroutine belongs to, or nil.
func (g *Goroutine) Test() *Test { return g.test }

// suspect adds a locked monitor to the suspects of its test.
func (m *monitor) suspect() {
	t := m.test
	t.lock.Lock()
	first := t.suspects.Load()
	m.earlier.Store(first)
	m.later.Store(nil)
	if first != nil {
		first.later.Store(m)
	}
	t.suspects.Store(m)
	m.suspected.Store(1)
	t.lock.Unlock()
}

// clear takes a monitor out of the suspects, which are locked, if it is among them.
func (t *Test) clear(m *monitor) {
	if m == nil || m.suspected.Load() == 0 {
		return
	}
	earlier, later := m.earlier.Load(), m.later.Load()
	if m.suspected.Store(0); earlier != nil {
		earlier.later.Store(later)
	}
	if later != nil {
		later.earlier.Store(earlier)
	} else {
		t.suspects.Store(earlier)
	}
}

// Unfinished reports whether a collection now is likely to make the test fail. It is not if every unfinished
// monitor would make no more than a warning, or comes from a place whose objects have been seen to outlive their
// tests. Those are judged when they die, or at exit.
func (t *Test) Unfinished() (fails bool) {
	for !fails && t.suspects.Load() != nil {
		host.Pin()
		t.lock.Lock()
		m := t.suspects.Load()
		t.clear(m)
		t.lock.Unlock()
		if m != nil {
			m.lock.Lock() // by now its memory may be another's
			if made := m.first.Load(); m.unfinished && m.test == t && m.spec.mayFail && made != nil && made.lingers.Load() == 0 && m.endWouldFail() {
				t.cause.Store(made)
				if fails = true; m.suspected.Load() == 0 {
					m.suspect()
				}
			}
			m.lock.Unlock()
		}
		host.Unpin()
	}
	return fails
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
