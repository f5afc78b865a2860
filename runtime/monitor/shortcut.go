package monitor

import "github.com/heddle/heddle/runtime/host"

// A sieve has a mark for each object that has ever had a monitor of one spec. Objects share marks. Most specs
// watch few objects, and so can dismiss an event on any other without a look at the table.
type sieve [1 << 13]bool

func (s *sieve) mark(id ID) *bool { return &s[uint64(id)*0x9e3779b97f4a7c15>>51] }

// Misses reports whether an event on one object certainly concerns no monitor.
func (e *Event) Misses(id ID) bool {
	seen := e.spec.seen.Load()
	return e.Kind == Plain && e.Goroutine == 0 && seen != nil && !*seen.mark(id)
}

// An Outcome is what Try made of an event.
type Outcome uint8

// The outcomes.
const (
	Undecided Outcome = iota // it takes a Call
	Missed                   // no monitor is concerned
	Reached
)

// Try deals with the usual event: on one object, which has no monitor or a single one that takes an
// ordinary step. If the state stays, it takes no lock and writes nothing. The goroutine is not panicking.
func (e *Event) Try(g *Goroutine, o Object, stack host.Stack) Outcome {
	var at *spot
	if e.Reach != Anywhere {
		if at = e.locate(stack); !at.inReach {
			return Missed
		}
	}
	switch {
	case g.muted > 0 || o.ID == 0:
		return Undecided
	case e.Kind == Hold || e.Kind == Release:
		g.changeHolds(e, o.ID)
		return Reached
	case e.shortcut == 0:
		return Undecided
	}
	seen, m, life, state := shards[o.ID.shard()].peek(o.ID.key(e.shortcut))
	if seen == none && e.Kind == Plain {
		return Missed
	}
	if seen != single || e.Apply != nil || e.Noted || o.ID.place() == onStack && (e.Results != 0 || !g.stillLocal(o, stack)) {
		return Undecided
	}
	next := int32(e.spec.Machine.Next[int(state)*len(e.spec.Symbols)+int(e.Symbol)])
	if next == state {
		return Reached
	} else if next&Violates != 0 {
		return Undecided
	} else if at == nil {
		at = e.locate(stack)
	}
	outcome := Undecided
	host.Pin()
	m.lock.Lock()
	if m.life.Load() == life && m.state.Load() == state {
		m.enter(next)
		m.work(at, g)
		outcome = Reached
	}
	m.lock.Unlock()
	host.Unpin()
	return outcome
}
