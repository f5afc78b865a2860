package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// A Scope is what the generated code of a condition or an action sees. Its methods are the spec
// language's built-in names.
type Scope struct {
	Vars *[MaxVars]int64
	Args *[MaxArgs]int64

	call    *Call
	monitor *monitor
}

// applies runs the event's condition and actions on m.
func (c *Call) applies(m *monitor) bool { return c.Event.Apply == nil || c.evaluate(c.Event.Apply, m) }

func (c *Call) evaluate(f func(*Scope) bool, m *monitor) bool {
	scope := Scope{&m.vars, &c.Args, c, m}
	return f((*Scope)(host.NoEscape(unsafe.Pointer(&scope)))) // generated code keeps no pointer
}

// Int returns 1 for true and 0 for false.
func Int(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Is reports whether the current event has the symbol.
func (s *Scope) Is(symbol uint8) bool { return s.call.Event.Symbol == symbol }

// Abandoned reports whether the function that made the object has returned an error or panicked.
func (s *Scope) Abandoned() bool { return s.monitor.abandoned(s.call) }

// Reachable reports whether an end event comes from the end of the process, not the object's death.
func (s *Scope) Reachable() bool { return s.call.ending == reachable }

// Lasting reports whether the object is meant to live as long as the process.
func (s *Scope) Lasting() bool { return s.monitor.lasting || s.Reachable() && s.monitor.test == nil }

// TestFile reports whether the event, or for an end event the monitor's first, is in a test file.
func (s *Scope) TestFile() bool { return s.blamed() != nil && s.blamed().testFile }

// Fact reports whether the compiler noted the fact about the line that TestFile looks at.
func (s *Scope) Fact(name string) bool { return s.blamed() != nil && noted(name, s.blamed()) }

func (s *Scope) blamed() *frame {
	if s.call.Event.Kind != End {
		return s.call.where().at
	}
	if first := s.monitor.first.Load(); first != nil {
		return first.at
	}
	return nil
}

// Self identifies the goroutine.
func (s *Scope) Self() int64 { return int64(s.call.G.id) }

// Parent identifies the goroutine that started this one.
func (s *Scope) Parent() int64 { return int64(s.call.G.parent) }

// Birth is the place of the goroutine among its parent's children, from 1.
func (s *Scope) Birth() int64 { return int64(s.call.G.birth) }

// Spawned is the number of goroutines that this one has started.
func (s *Scope) Spawned() int64 { return int64(s.call.G.spawned) }

// Others has a bit set for each other object that the goroutine holds. Objects may share a bit.
func (s *Scope) Others() int64 { return s.call.others }
