package dpor

import (
	"github.com/heddle/heddle/runtime/sched"
)

// A reversal looks for the schedules that put an operation, or an exchange between two, before a rival: an
// earlier free step that conflicts with it.
//
// The past of such a head has what its tasks had seen when they came to it, and any of the events that
// conflict with it and do not depend on the rival. Each choice of those is another schedule.
type reversal struct {
	*Search
	own, other  *side // other is nil unless the head is an exchange
	at, otherAt int   // their events; otherAt is not the later
	uses        []access
	rival       int
	heads       []int // of this execution, after the rival
	optional    []int
	found       int // schedules, with those that the lead skips
	moves       int // in the branches
	full        bool
}

// One execution can show more schedules than it has events. It gives so many at a time, and is run again
// for the rest.
const (
	maxBranches = 1024
	maxMoves    = 1 << 16
)

func (r *reversal) forget() { clear(r.uses[:cap(r.uses)]) }

func (r *reversal) isDone() bool { return r.full || r.work > maxWork }

// reverseAll finds the branches below this execution. Operations up to its last head have none: a schedule
// for one of them could not hold that head.
func (x *Search) reverseAll(s *sched.Scheduler) {
	r := &x.reversal
	r.Search, r.found, r.moves, x.work, r.full = x, 0, 0, 0, false
	first := len(x.events)
	for first > 0 && x.events[first-1].role != Head {
		first--
	}
	for r.at = first; r.at < len(x.events) && !r.isDone(); r.at++ {
		e := &x.events[r.at]
		for n := range e.parts() {
			if r.own = &e.sides[n]; e.sort == noted || r.own.idle {
				continue
			}
			r.other, r.otherAt = nil, r.at
			if r.againstAll(); r.own.kind == sched.Comm && e.key.Case != sched.Park {
				r.withPartners(n)
			}
		}
	}
	if r.work > maxWork {
		s.Doubts |= sched.TooLong
	} else if r.full {
		x.branches = append(x.branches, Branch{Keep: len(x.path), Skip: r.found})
		last := len(x.branches) - 1
		x.branches[0], x.branches[last] = x.branches[last], x.branches[0]
	}
}

// withPartners tries exchanges with the operations before side n of the event.
func (r *reversal) withPartners(n int) {
	e := &r.events[r.at]
	for r.otherAt = r.at; r.otherAt >= int(e.base); r.otherAt-- {
		o := &r.events[r.otherAt]
		if r.work++; o.mask&e.mask == 0 || o.sides[0].kind != sched.Comm || o.sort == noted || r.sees(r.own.arrival, r.otherAt) {
			continue
		}
		for m := range o.parts() {
			if r.other = &o.sides[m]; (o != e || m < n) && !r.other.idle && r.couldMeet() {
				r.againstAll()
			}
		}
	}
}

func (tr *trace) casesOf(sd *side) []access { return tr.accesses[sd.start : sd.start+sd.cases] }

func meet(a, b *access) bool { return a.sync && a.object == b.object && a.needs != b.needs }

func (r *reversal) couldMeet() bool {
	own, other := r.casesOf(r.own), r.casesOf(r.other)
	for i := range own {
		for k := range other {
			if meet(&own[i], &other[k]) {
				return !r.own.polls || !r.other.polls
			}
		}
	}
	return false
}

// againstAll tries each rival.
func (r *reversal) againstAll() {
	e, o := &r.events[r.at], &r.events[r.otherAt]
	r.uses, r.heads = append(r.uses[:0], r.accessesBy(r.own)...), r.heads[:0]
	var otherArrival vector
	if r.other != nil {
		r.uses, otherArrival = append(r.uses, r.accessesBy(r.other)...), r.other.arrival
	}
	bits := e.mask | o.mask
	for i := r.at; i >= int(e.base) && !r.isDone(); i-- {
		rival := &r.events[i]
		r.work++
		if rival.role == Head {
			if r.heads = append(r.heads, i); !r.sees(e.past, i) && !r.sees(o.past, i) {
				return
			}
		}
		if rival.mask&bits == 0 || rival.sort != stepped || i > r.otherAt || i == r.at && r.own.kind != sched.Comm || !conflict(r.accessesOf(rival), r.uses) {
			continue
		}
		if r.sees(r.own.arrival, i) || r.sees(otherArrival, i) {
			if covers(r.accessesOf(rival), r.uses) {
				return
			}
		} else if rival.level != noLevel && rival.role == Free {
			r.rival = i
			r.against(bits, otherArrival)
		}
	}
}

// against finds the schedules for one rival.
func (r *reversal) against(bits uint64, otherArrival vector) {
	rival := &r.events[r.rival]
	alone := covers(r.accessesOf(rival), r.uses) // all that conflicts with the head depends on the rival
	if alone && r.own.kind != sched.Comm && !r.isEnabled(nil) || r.own.kind == sched.WAcquire && rival.sides[0].kind == sched.RUnlock {
		return
	}
	if !alone || r.own.kind == sched.Wait {
		r.work += r.at - r.rival
	}
	past := r.vector(r.own.arrival)
	past.join(otherArrival)
	r.optional = r.optional[:0]
	for k := r.rival + 1; k < r.at && !alone; k++ {
		e := &r.events[k]
		if e.mask&bits == 0 || e.sort != stepped || r.sees(past, k) || !conflict(r.accessesOf(e), r.uses) {
			continue
		}
		awaited, late := r.own.kind == sched.WAcquire && e.sides[0].kind == sched.RUnlock, r.sees(e.past, r.rival) || r.sees(e.past, r.otherAt)
		if awaited && late {
			return
		} else if awaited {
			past.join(e.past)
		} else if !late {
			r.optional = append(r.optional, k)
		}
	}
	r.choosePast(past, len(r.optional))
	r.release(past)
}

// choosePast adds to a past each choice among the first n optional events.
func (r *reversal) choosePast(past vector, n int) {
	if r.work += n + 1; r.isDone() || !r.isPromising(past, r.optional[:n]) {
		return
	}
	for n > 0 && r.sees(past, r.optional[n-1]) {
		n--
	}
	if n == 0 {
		r.offerMoves(past)
		return
	}
	r.choosePast(past, n-1)
	more := r.vector(past)
	more.join(r.events[r.optional[n-1]].past)
	r.choosePast(more, n-1)
	r.release(more)
}

// isPromising reports whether a past, with some of the optional events, could make a schedule.
func (r *reversal) isPromising(past vector, optional []int) bool {
heads:
	for _, head := range r.heads {
		if r.sees(past, head) {
			continue
		}
		for _, k := range optional {
			if r.sees(r.events[k].past, head) {
				continue heads
			}
		}
		return false
	}
	if r.own.kind != sched.Wait {
		return true
	}
	least := r.counter(past)
	for _, k := range optional {
		if !r.sees(past, k) {
			least += min(r.addition(k, r.uses[0].object), 0)
		}
	}
	return least <= 0
}

// offer adds the branch of a schedule.
func (r *reversal) offer(past vector, head sched.Key) {
	rival := &r.events[r.rival]
	if r.full || head == rival.key && r.rival == r.at || r.isGuarded(past, head.Task) {
		return
	}
	if r.full = len(r.branches) >= maxBranches || r.moves >= maxMoves; r.full {
		return
	}
	if r.found++; r.found > r.lead.Skip {
		moves := append(r.keysIn(past, r.rival, r.at), head)
		r.branches, r.moves = append(r.branches, Branch{Keep: int(rival.level), Moves: moves}), r.moves+len(moves)
	}
}

// keysIn returns the moves of the steps between two events that are in a past, with room for one more.
func (tr *trace) keysIn(past vector, from, to int) []sched.Key {
	n := 1
	for k := from + 1; k < to; k++ {
		if tr.events[k].sort == stepped && tr.sees(past, k) {
			n++
		}
	}
	keys := make([]sched.Key, 0, n)
	for k := from + 1; len(keys) < n-1; k++ {
		if tr.events[k].sort == stepped && tr.sees(past, k) {
			keys = append(keys, tr.events[k].key)
		}
	}
	return keys
}

// isGuarded reports whether a guard from before the rival would hold the head back.
func (r *reversal) isGuarded(past vector, name sched.Name) bool {
guards:
	for i := range r.guards {
		g := &r.guards[i]
		if !r.concerns(g, r.rival, int(r.events[r.rival].base), name, r.uses) || r.seesAny(past, g.heads) {
			continue
		}
		for k := g.from; k < r.rival; k++ {
			if e := &r.events[k]; e.sort == stepped && conflict(r.accessesOf(e), r.uses) && r.seesAny(e.past, g.heads) {
				continue guards
			}
		}
		return true
	}
	return false
}
