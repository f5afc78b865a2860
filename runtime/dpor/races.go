package dpor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/sched"
)

// analyse adds to the levels the branches that reverse the races of the execution. Operations before the
// level branch were analysed with an earlier execution. It reports whether a race was on a loose access.
func (tr *trace) analyse(levels Path, branch int) (loose bool) {
	tr.order()
	r := race{trace: tr, levels: levels}
	fresh, barriers := branch < 0, tr.barriers
	for r.j = range tr.events {
		if len(barriers) > 0 && barriers[0] == r.j {
			r.base, barriers = r.j, barriers[1:]
		}
		if r.limit = len(tr.events); len(barriers) > 0 {
			r.limit = barriers[0]
		}
		e := &tr.events[r.j]
		if fresh = fresh || int(e.level) == branch; !fresh {
			continue
		}
		for r.n = range e.parts() {
			r.op = &e.sides[r.n]
			loose = r.reverseAll() || loose
		}
	}
	return loose
}

// A race is between event i and a later operation, side n of event j. To reverse it, the search goes back
// to before i, keeps the events up to j that do not depend on i, and lets the operation come next.
type race struct {
	*trace
	levels      Path
	base, limit int // the events between the barriers on either side
	i, j, n     int
	op          *side
}

// kept reports whether event k, from i to j, is one of those.
func (r *race) kept(k int) bool { return !r.events[k].probe && !r.sees(r.past(k), r.i) }

// reverseAll reverses the races of the operation. An event that it cannot come before hides no earlier one.
func (r *race) reverseAll() (loose bool) {
	own := r.accessesBy(r.op)
	bits, covered := mask(own), r.vector(0)
	copy(covered, r.arrival(r.j, r.n))
	for r.i = r.j - 1; r.i >= r.base; r.i-- {
		e := &r.events[r.i]
		if e.mask&bits == 0 || r.sees(covered, r.i) {
			continue
		}
		if r.op.kind == sched.Add && e.sides[0].kind == sched.Add {
			r.tryUnderflow(&e.sides[0])
		} else if conflict(r.accessesOf(e), own) {
			loose = loose || isLoose(r.op.kind) || isLoose(e.sides[0].kind)
			if r.try() {
				covered.join(r.past(r.i))
			}
		}
	}
	return loose
}

func isLoose(k sched.Kind) bool { return k == sched.LooseRead || k == sched.LooseWrite }

// try reverses the race if the operation can come next, and reports whether it is sure that it can.
func (r *race) try() bool {
	own := r.accessesBy(r.op)
	switch kind := r.op.kind; {
	case kind == sched.Comm && r.events[r.j].key.Case == sched.Park:
		return r.reverse(sched.Key{Task: r.op.name, Case: sched.Park}, 0, 0)
	case kind == sched.Comm:
		return r.tryCases(own)
	case kind == sched.WAcquire && r.events[r.i].sides[0].kind == sched.RUnlock:
		return false // it has waited for that reader
	case kind == sched.Wait:
		return r.tryWait(&own[0])
	case kind == sched.Signalled && !sched.Called(r.op.delta, uint32(r.before(&own[0]).count)):
		return false
	case kind.Needs() != 0 && own[0].known && r.before(&own[0]).state&kind.Needs() == 0:
		return false
	}
	// Whether a timer can fire depends on all the others, and whether a writer has its lock on all the readers.
	return r.reverse(sched.Key{Task: r.op.name}, 0, 0) && r.op.kind != sched.Fire && r.op.kind != sched.WAcquire
}

// before returns an access that shows the object of a as it is after the kept events.
func (r *race) before(a *access) *access {
	for k := r.i; k < r.j; k++ {
		if e := &r.events[k]; !e.probe && !r.kept(k) {
			for i := e.start; i < e.end; i++ {
				if b := &r.accesses[i]; b.object == a.object && b.known {
					return b
				}
			}
		}
	}
	return a
}

func (r *race) tryCases(cases []access) (possible bool) {
	ready := false
	for position := range cases {
		if c := &cases[position]; r.before(c).state&c.needs != 0 {
			ready = true
			possible = r.reverse(sched.Key{Task: r.op.name, Case: int32(position)}, 0, 0) || possible
		} else if c.sync {
			possible = r.tryExchanges(c, int32(position)) || possible
		}
	}
	if r.op.polls && !ready {
		possible = r.reverse(sched.Key{Task: r.op.name, Case: sched.Default}, 0, 0) || possible
	}
	return possible
}

// tryExchanges tries the case with each task that waits at its other end after the kept events.
func (r *race) tryExchanges(c *access, position int32) (possible bool) {
	for k := r.i; k < r.limit; k++ {
		e := &r.events[k]
		if e.sides[0].kind != sched.Comm || k < r.j && r.kept(k) {
			continue
		}
		for n := range e.parts() {
			other := &e.sides[n]
			if other.task == r.op.task || other.polls && r.op.polls || int(other.latest) >= r.j || r.sees(r.arrival(k, n), r.i) {
				continue
			}
			for at, d := range r.accessesBy(other) {
				if d.object != c.object || d.needs == c.needs {
					continue
				}
				key := sched.Key{Task: r.op.name, Case: position, Partner: other.name, PartnerCase: int32(at)}
				if c.needs == sched.CanTake {
					key = sched.Key{Task: other.name, Case: int32(at), Partner: r.op.name, PartnerCase: position}
				}
				possible = r.reverse(key, k, n) || possible
			}
		}
	}
	return possible
}

// counts returns what the counter of a sync.WaitGroup is after the kept events, the least that it can be
// after some of them, and what it is after only those that the operation needs.
func (r *race) counts(a *access) (kept, least, needed int) {
	kept, least, needed = int(a.count), int(a.count), int(a.count)
	arrival := r.arrival(r.j, r.n)
	for k := r.base; k < r.j; k++ {
		delta := r.addition(k, a.object)
		if delta == 0 || r.sees(arrival, k) {
			continue
		}
		needed -= delta
		dropped := k >= r.i && !r.kept(k)
		if dropped {
			kept -= delta
		}
		if dropped || delta > 0 {
			least -= delta
		}
	}
	return kept, least, needed
}

func (r *race) addition(k int, counter unsafe.Pointer) int {
	if e := &r.events[k]; e.sides[0].kind == sched.Add && r.accesses[e.start].object == counter {
		return e.sides[0].delta
	}
	return 0
}

// tryWait tries a Wait before an Add. If it would need other Adds to wait too, every move is tried.
func (r *race) tryWait(a *access) bool {
	kept, least, _ := r.counts(a)
	if kept == 0 {
		r.reverse(sched.Key{Task: r.op.name}, 0, 0)
	} else if least <= 0 && r.addition(r.i, a.object) > 0 {
		r.branchAll()
	}
	return false
}

// tryUnderflow tries a Done before an Add. They commute, unless the counter would drop below zero.
func (r *race) tryUnderflow(add *side) {
	a := &r.accessesBy(r.op)[0]
	if r.op.delta >= 0 || add.delta <= 0 || r.addition(r.i, a.object) == 0 {
		return
	}
	if kept, _, needed := r.counts(a); kept+r.op.delta < 0 {
		r.reverse(sched.Key{Task: r.op.name}, 0, 0)
	} else if needed+r.op.delta < 0 {
		r.branchAll()
	}
}

// reverse sees to it that the search, before event i, takes a move that can start the kept events
// followed by the move with the given key. For an exchange, the partner is side n of event k.
func (r *race) reverse(key sched.Key, k, n int) bool {
	e := &r.events[r.i]
	if e.level < 0 {
		return false
	}
	// What the move has to wait for among the kept events.
	own, arrival := r.accessesBy(r.op), r.arrival(r.j, r.n)
	var partner []access
	partnerArrival := arrival
	if key.Partner != 0 {
		partner, partnerArrival = r.accessesBy(&r.events[k].sides[n]), r.arrival(k, n)
	}
	needed := -1
	for at := r.i + 1; at < r.j && needed < 0; at++ {
		if !r.kept(at) {
			continue
		}
		if used := r.accessesOf(&r.events[at]); r.sees(arrival, at) || r.sees(partnerArrival, at) || conflict(used, own) || conflict(used, partner) {
			needed = at
		}
	}
	level := &r.levels[e.level]
	var chosen *offer
	if needed < 0 {
		if chosen = r.find(key, r.op.kind != sched.Comm); chosen == nil {
			return false // a timer that is not due, or a task that is stuck in a loop
		} else if chosen.asleep || level.has(chosen.key) {
			return true
		}
	}
	for at := r.i + 1; at < r.j; at++ {
		first := &r.events[at]
		if first.probe || int(first.latest) >= r.i {
			continue
		}
		o := r.find(first.key, false)
		if o != nil && (o.asleep || level.has(o.key)) {
			return true
		}
		if o != nil && needed >= 0 && (chosen == nil || r.sees(r.past(needed), at)) {
			chosen = o
		}
	}
	if chosen == nil {
		r.branchAll()
	} else {
		level.add(chosen.key)
	}
	return true
}

// find returns the offer of a move before event i, or of any move of its task.
func (r *race) find(key sched.Key, anyCase bool) *offer {
	e := &r.events[r.i]
	for i := e.offersAt; i < e.offersEnd; i++ {
		if o := &r.offers[i]; o.key == key || anyCase && o.key.Task == key.Task {
			return o
		}
	}
	return nil
}

func (r *race) branchAll() {
	e := &r.events[r.i]
	for _, o := range r.offers[e.offersAt:e.offersEnd] {
		if !o.asleep {
			r.levels[e.level].add(o.key)
		}
	}
}
