package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// Output is abandoned if the function that made its writer returns an error, or panics. Functions that
// can do so are woven to say when they start and end, and each goroutine remembers the monitors that it
// started last.
type creations struct {
	recent   [16]creation
	created  uint32
	attempts [8]attempt
	depth    uint32 // may exceed the room in attempts
}

type creation struct {
	monitor *monitor
	life    int32
}

// An attempt is a running call of a function that makes a writer and returns an error.
type attempt struct {
	since  uint32  // the count of creations at its start
	result uintptr // the depth of its error result on the stack, or 0 if that has moved to the heap
}

func (g *Goroutine) remember(m *monitor) {
	s := g.scratch()
	s.recent[s.created%uint32(len(s.recent))] = creation{m, m.life.Load()}
	s.created++
}

// Attempt notes that a function has started, and returns what Conclude needs.
func (g *Goroutine) Attempt(resultDepth uintptr) uint32 {
	s := g.scratch()
	if s.depth < uint32(len(s.attempts)) {
		s.attempts[s.depth] = attempt{s.created, resultDepth}
	}
	s.depth++
	return s.created
}

// Conclude notes that the function has ended.
func (g *Goroutine) Conclude(since uint32, failed bool) {
	if g.more.depth--; failed {
		g.abandonSince(since)
	}
}

// Panic notes that the goroutine has begun to panic.
func (g *Goroutine) Panic() {
	if g.more != nil {
		g.abandonSince(0)
	}
}

func (g *Goroutine) abandonSince(since uint32) {
	host.Pin()
	g.more.eachSince(since, func(c creation) {
		c.monitor.lock.Lock()
		if c.monitor.life.Load() == c.life {
			c.monitor.abandoned = true
		}
		c.monitor.lock.Unlock()
	})
	host.Unpin()
}

func (s *creations) eachSince(since uint32, visit func(creation)) {
	room := uint32(len(s.recent))
	for i := s.created - min(s.created-since, room); i != s.created; i++ {
		visit(s.recent[i%room])
	}
}

// abandoning reports whether a function that made m has its error set. It is then running its deferred
// calls, one of which has raised the event.
func (c *Call) abandoning(m *monitor) (found bool) {
	if c.Event.Kind == End || c.G.more == nil {
		return false
	}
	s := &c.G.more.creations
	for _, a := range s.attempts[:min(s.depth, uint32(len(s.attempts)))] {
		if a.result != 0 && *(*unsafe.Pointer)(c.Stack.At(a.result)) != nil {
			s.eachSince(a.since, func(made creation) { found = found || made == creation{m, m.life.Load()} })
		}
	}
	return found
}
