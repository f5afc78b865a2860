package monitor

import "github.com/heddle/heddle/runtime/host"

// Sampled reports whether a costly check should run: each of a goroutine's first ones, and then a few.
func (g *Goroutine) Sampled() bool {
	const always, period = 256, 61
	g.samples++
	return g.samples <= always || g.samples%period == 0
}

// Panicking reports whether the call is made by a deferred function during a panic, recovered or not.
func (s *Scope) Panicking() bool { return s.call.Panicking }

// TestLine identifies the outermost call in a test file that the goroutine is in. It is 0 if there is none.
func (s *Scope) TestLine() (line int64) {
	if !isTest() {
		return 0
	}
	var room [96]uintptr
	pcs := room[:host.Callers(room[:])]
	walks.lock.Lock()
	for _, pc := range pcs {
		frames := siteAt(pc).frames
		for i := range frames {
			if frames[i].testFile {
				line = int64(frames[i].dir) + int64(frames[i].Line)
			}
		}
	}
	walks.lock.Unlock()
	return line
}

// Involved reports whether the goroutine may have changed a monitor of the event's spec.
func (g *Goroutine) Involved(e *Event) bool { return g.involved&e.specBit != 0 }

// Leads reports whether the goroutine is the one that runs a test's function.
func (g *Goroutine) Leads() bool { return g.leads }
