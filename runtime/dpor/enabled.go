package dpor

import (
	"github.com/heddle/heddle/runtime/sched"
	"unsafe"
)

// This file works out which moves a head has after a past, from the recorded states of its objects.

// counter returns that of the sync.WaitGroup of a Wait, after a past.
func (r *reversal) counter(past vector) int {
	n := int(r.uses[0].count)
	for k := r.rival; k < r.at; k++ {
		if delta := r.addition(k, r.uses[0].object); delta != 0 && !r.sees(past, k) {
			n -= delta
		}
	}
	return n
}

// after returns an access that shows the object of a as it is after a past.
func (r *reversal) after(past vector, a *access) *access {
	for k := r.rival; k < r.at; k++ {
		if e := &r.events[k]; e.sort == stepped && !r.sees(past, k) {
			for i := e.start; i < e.end; i++ {
				if b := &r.accesses[i]; b.object == a.object && b.known && b.mode == writing {
					return b
				}
			}
		}
	}
	return a
}

// isEnabled reports whether an operation that has only one move may be enabled after a past.
func (r *reversal) isEnabled(past vector) bool {
	switch a, kind := &r.uses[0], r.own.kind; kind {
	case sched.Wait:
		return past == nil || r.counter(past) == 0
	case sched.Signalled:
		return sched.Called(r.own.delta, uint32(r.after(past, a).count))
	case sched.Fire:
		return past == nil || r.couldFire(past)
	default:
		return kind.Needs() == 0 || !a.known || r.after(past, a).state&kind.Needs() != 0
	}
}

// couldFire reports whether a timer may be due after a past. Unless that sets it, or moves the clock or another
// timer out of its way, it must have been due at the rival.
func (r *reversal) couldFire(past vector) bool {
	for i := len(r.due) - 1; i >= 0 && r.due[i].event >= r.rival; i-- {
		if r.due[i] == (due{r.rival, r.own.name}) {
			return true
		}
	}
	time := []access{{object: unsafe.Pointer(&clock)}}
	for k := r.rival + 1; k < r.at; k++ {
		if e := &r.events[k]; e.sort == stepped && r.sees(past, k) && conflict(r.accessesOf(e), time) &&
			(e.sides[0].kind != sched.Arm || r.sees(r.own.arrival, k)) {
			return true
		}
	}
	return false
}

func (r *reversal) isReady(past vector, c *access) bool { return r.after(past, c).state&c.needs != 0 }

func (r *reversal) wouldWait(past vector, sd *side) bool {
	cases := r.casesOf(sd)
	for i := range cases {
		if r.isReady(past, &cases[i]) {
			return false
		}
	}
	return true
}

// offerMoves makes a schedule of each move that the scheduler would list after a past.
func (r *reversal) offerMoves(past vector) {
	key, cases := sched.Key{Task: r.own.name}, r.casesOf(r.own)
	switch {
	case r.own.kind != sched.Comm:
		if r.isEnabled(past) {
			r.offer(past, key)
		}
	case r.events[r.at].key.Case == sched.Park:
		key.Case = sched.Park
		r.offer(past, key)
	case r.other != nil:
		r.offerExchanges(past)
	default:
		for i := range cases {
			if key.Case = int32(i); r.isReady(past, &cases[i]) {
				r.offer(past, key)
			}
		}
		if key.Case = sched.Default; r.own.polls && r.wouldWait(past, r.own) {
			r.offer(past, key)
		}
	}
}

func (r *reversal) offerExchanges(past vector) {
	if (r.own.polls || !r.wouldWait(past, r.own)) && (r.other.polls || !r.wouldWait(past, r.other)) {
		return
	}
	own, other := r.casesOf(r.own), r.casesOf(r.other)
	for i := range own {
		for k := range other {
			if !meet(&own[i], &other[k]) || r.isReady(past, &own[i]) || r.isReady(past, &other[k]) {
				continue
			}
			if own[i].needs == sched.CanGive {
				r.offer(past, sched.Key{Task: r.own.name, Case: int32(i), Partner: r.other.name, PartnerCase: int32(k)})
			} else {
				r.offer(past, sched.Key{Task: r.other.name, Case: int32(k), Partner: r.own.name, PartnerCase: int32(i)})
			}
		}
	}
}
