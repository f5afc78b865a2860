package monitor

import "github.com/heddle/heddle/runtime/host"

// Most events are on one object, and find no monitor, or one that stays as it is or takes a plain step. This file
// deals with them without a Call.

// An Outcome is what has become of an event.
type Outcome uint8

// The outcomes.
const (
	Undecided Outcome = iota // it takes a Call
	Missed                   // no monitor is concerned
	Reached
	Moves // it goes to a single monitor, and Move may be enough
)

// Final reports whether the event has been dealt with.
func (o Outcome) Final() bool { return o == Missed || o == Reached }

// A Pointer is an object as a hook passes it, before its identity has been worked out.
type Pointer struct {
	Address, Type uintptr
	StackTop      uintptr // an address on the stack means another object once the stack has moved
}

// A memo says that an event on an object has no effect, for as long as two numbers stay as they are: the
// version of its shard, and the state of its monitor.
type memo struct {
	Pointer
	event            host.Ref[Event]
	version, state   host.Ref[host.Count]
	version0, state0 int32
	_                uint64
}

// Idles reports whether the goroutine's last glance for the event found nothing to do for the object, and would again.
func (e *Event) Idles(g *Goroutine, p Pointer) bool {
	m := &g.memos[e.slot%8]
	return m.Pointer == p && m.event.Load() == e && m.version.Load().Load() == m.version0 && m.state.Load().Load() == m.state0
}

// A Sighting is what Glance has learnt about an event that it could not deal with.
type Sighting struct {
	Pointer // from the caller, if the object is passed as one
	Place
	glimpse
}

// Glance deals with an event on one object, if it has no effect. It takes no lock, and writes nothing that is shared.
func (e *Event) Glance(g *Goroutine, id ID, s *Sighting) Outcome {
	if id == 0 || e.Holding != 0 && !e.mayMeetHeld(g, id) {
		return Missed
	} else if e.shortcut == 0 {
		return Undecided
	}
	home, outcome := g.home(id), Missed
	if home == nil && e.Kind == Plain {
		return Missed
	} else if home == nil {
		return Undecided
	}
	seen := home.peek(id.key(e.shortcut), &s.glimpse)
	watched, state := &home.version, s.version
	switch {
	case seen == marked || seen == none && e.Kind == Plain:
	case seen != single:
		return Undecided
	case e.idle>>uint32(s.state)&1 != 0 && (id.place() != onStack || e.Kind == Plain && e.Results == 0 && g.isSettled(id)):
		watched, state, outcome = &s.monitor.Load().state, s.state, Reached
	case e.Apply == nil && !e.Noted:
		return Moves
	default:
		return Undecided
	}
	// The next local at that place may have another home.
	if s.Address != 0 && g.muted == 0 && !e.Asked && (outcome == Reached || id.place() != onStack) {
		m := &g.memos[e.slot%8]
		m.event.Store(e)
		m.version.Store(&home.version)
		m.state.Store(watched)
		m.Pointer, m.version0, m.state0 = s.Pointer, s.version, state
	}
	return outcome
}

// Move takes an ordinary step of the single monitor that Glance has found. The goroutine is pinned.
func (e *Event) Move(g *Goroutine, o Object, stack host.Stack, s *Sighting) Outcome {
	if g.muted > 0 || o.ID.place() == onStack && (e.Results != 0 || !g.stillLocal(o, stack)) {
		return Undecided
	}
	next := int32(e.spec.Machine.Next[int(s.state)*len(e.spec.Symbols)+int(e.Symbol)])
	if next == s.state && !e.Asked {
		return Reached
	} else if next == s.state || next&Violates != 0 {
		return Undecided
	}
	if s.spot == nil {
		s.spot = e.locate(stack)
	}
	if !s.spot.inReach {
		return Missed
	}
	m, outcome := s.monitor.Load(), Undecided
	m.lock.Lock()
	if m.life.Load() == s.life && m.state.Load() == s.state {
		m.enter(next)
		m.work(s.spot, g)
		outcome = Reached
	}
	m.lock.Unlock()
	return outcome
}
