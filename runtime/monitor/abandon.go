package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// An attempt is one call of a function that makes a writer. The output of all that is made during the call
// is abandoned if the function returns an error, or a panic unwinds it.
type attempt struct {
	outer  *attempt
	users  host.Int32 // the call while it runs, the attempts within it, and the monitors
	failed host.Int32

	// While the call runs: its goroutine, and the depth of its error result if that is on the stack.
	running host.Word
	result  uintptr
}

// Attempt notes that such a function has started.
func (g *Goroutine) Attempt(resultDepth uintptr) {
	a := depotOf(host.Pin()).attempts.get()
	host.Unpin()
	a.outer, a.result = g.attempt.use(), resultDepth
	a.running.Store(g.id)
	a.failed.Store(0)
	a.users.Store(1)
	g.attempt = a
}

// Conclude notes that it has ended. The stack is that of its deferred call.
func (g *Goroutine) Conclude(returnedError, panicking bool, stack host.Stack) {
	a := g.attempt
	if returnedError || panicking && !returning.locate(stack).inReach {
		a.failed.Store(1)
	}
	a.running.Store(0)
	g.attempt = a.outer
	host.Pin()
	a.release()
	host.Unpin()
}

// Fail makes the running attempt count as failed, whatever it returns. Unless that lies within another, so does the
// one that started the goroutine, perhaps to fill a writer of its own.
func (g *Goroutine) Fail() {
	if g.attempt != nil {
		g.attempt.failed.Store(1)
	}
	if g.startedIn != nil && (g.attempt == nil || g.attempt.outer == nil) {
		g.startedIn.failed.Store(1)
	}
}

// GiveUp abandons the output of an object: a function that was working on it has failed.
func (g *Goroutine) GiveUp(id ID) {
	host.Pin()
	for _, s := range installed {
		for i := 0; s.Abandons && s.armed.Load() != 0 && i < len(s.domains); i++ {
			g.home(id).visit(id.key(index{s, s.domains[i], 1}.seed()), func(m *monitor) { m.givenUp = true })
		}
	}
	host.Unpin()
}

// returning is in reach of a deferred call only if its function is returning normally.
var returning = Event{Returned: true}

func init() { returning.start.event, returning.start.inReach = &returning, true }

func (a *attempt) use() *attempt {
	if a != nil {
		a.users.Add(1)
	}
	return a
}

// release undoes use.
func (a *attempt) release() {
	for a != nil && a.users.Add(-1) == 0 {
		outer := a.outer
		giveBack(a)
		a = outer
	}
}

// abandoned reports whether a function during which the monitor was made has failed. So has one that has set
// its error and is running its deferred calls, one of which raises the event.
func (m *monitor) abandoned(c *Call) bool {
	for a := m.attempt; a != nil; a = a.outer {
		if a.failed.Load() != 0 {
			return true
		}
		if c.Event.Kind != End && a.result != 0 && a.running.Load() == c.G.id && *(*unsafe.Pointer)(c.Stack.At(a.result)) != nil {
			return true
		}
	}
	return m.givenUp
}
