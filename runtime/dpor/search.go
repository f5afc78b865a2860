// Package dpor searches all schedules of a test, one for each class of equivalent ones.
//
// [Search] is dynamic partial-order reduction with source sets and sleep sets, from Abdulla, Aronis,
// Jonsson and Sagonas, "Optimal Dynamic Partial Order Reduction", POPL 2014. It departs from the paper
// in these ways:
//
//   - It has no wakeup trees, whose size can be exponential. Each class is still completed exactly once,
//     but a branch can turn out to hold nothing new. Goroutines cannot be cut off, so such an execution
//     runs to its end, as [Redundant].
//   - Steps can disable each other. A race is reversed only if the later operation is enabled in the
//     reversed order, which is worked out from the recorded state of the objects. Operations that are
//     still blocked at the end take part in races too.
//   - A task can have several moves, and a move two tasks.
//
// All that outlasts an execution is a [Path], which has no addresses in it. A [Tree] shares paths out.
package dpor

import "github.com/heddle/heddle/runtime/sched"

// Limits on one execution. Its analysis takes time in the square of its events.
const (
	maxEvents = 20_000
	maxTasks  = 256
	maxRounds = 64 // of a loop that waits and counts
)

// Search is the exhaustive strategy.
type Search struct {
	stack
	trace
	world   sched.World
	asleep  []sched.Move // moves whose executions from here on are searched elsewhere
	scratch []access
	stopped bool // nothing more is recorded
	blocked bool // because every move was asleep
	queued  bool // a writer has waited for readers, and got its lock
	tried   bool // and someone could have noticed
}

// Begin implements [sched.Strategy].
func (x *Search) Begin(s *sched.Scheduler) {
	x.begin(s)
	x.reset()
	x.world, x.asleep = s.World, x.asleep[:0]
	x.stopped, x.blocked, x.queued, x.tried = false, false, false, false
}

// Pick implements [sched.Strategy].
func (x *Search) Pick(s *sched.Scheduler, moves []sched.Move) int {
	if !x.stopped && (len(x.events) >= maxEvents || s.Made > maxTasks || s.Steps > 4*maxEvents && !s.Grace && len(x.barriers) == 0) {
		x.stopped = true
		s.Doubts |= sched.TooLong
	}
	if x.stopped || s.Grace {
		return x.rest.Pick(s, moves)
	}
	// A task that starts or wakes goes straight on to its next operation, as part of what woke it.
	for i := range moves {
		if t := moves[i].Task; t.Op.Kind == sched.Resume || t.Op.Kind == sched.Yield && t.Rounds() < maxRounds {
			return i
		}
	}
	x.keepAsleep(moves)
	var take int
	level := -1
	if len(moves) > 1 && x.depth < x.replayed {
		level = x.depth
		take = x.replay(moves)
	} else if take = x.choose(s, moves); take < 0 {
		x.blocked = true
		x.probe(s)
	} else if len(moves) > 1 {
		level = x.depth
		x.push(moves, take)
	}
	if take < 0 {
		x.stopped = true
		return x.rest.Pick(s, moves)
	}
	x.step(moves, take, level)
	return take
}

func (x *Search) isAsleep(m *sched.Move) bool {
	for i := range x.asleep {
		if x.asleep[i] == *m {
			return true
		}
	}
	return false
}

// keepAsleep forgets the sleeping moves that are no longer on offer.
func (x *Search) keepAsleep(moves []sched.Move) {
	kept := x.asleep[:0]
	for _, m := range x.asleep {
		for i := range moves {
			if moves[i] == m {
				kept = append(kept, m)
				break
			}
		}
	}
	x.asleep = kept
}

// choose returns the position of a move that is awake, if possible of the running task, or -1.
func (x *Search) choose(s *sched.Scheduler, moves []sched.Move) int {
	take, best := -1, 0
	for i := range moves {
		m, rank := &moves[i], 3
		switch {
		case x.isAsleep(m):
			continue
		case len(moves) > 1 && isOverdoing(s, m):
			rank = 1
		case m.Task.Op.Kind == sched.Fire:
			rank = 2
		case m.Has(s.Current):
			rank = 4
		}
		if rank > best {
			take, best = i, rank
		}
	}
	return take
}

// isOverdoing reports whether a move is one more round of a loop that has waited long enough. Such a loop
// has no last round, so the search cannot be complete.
func isOverdoing(s *sched.Scheduler, m *sched.Move) bool {
	if m.Task.Rounds() < maxRounds {
		return false
	}
	s.Doubts |= sched.HiddenLoop
	return true
}

// step records the move, and wakes the moves that depend on it.
func (x *Search) step(moves []sched.Move, take, level int) {
	m := &moves[take]
	x.queued = x.queued || m.Task.Op.Kind == sched.WAcquire
	x.tried = x.tried || m.Task.Op.Kind == sched.TryRLock
	e := x.record(x.world, m, level)
	if level >= 0 {
		l := &x.levels[level]
		for i := range moves {
			other := &moves[i]
			key, asleep := other.Key(), x.isAsleep(other)
			if !asleep && holds(l.Done, key) {
				asleep, x.asleep = true, append(x.asleep, *other)
			}
			asleep = asleep || other.Task.Rounds() >= maxRounds
			x.offers = append(x.offers, offer{key, asleep})
			// No later race shows another case of the same select, or a timer that this step stops.
			if !asleep && level >= x.replayed-1 && (shareTask(m, other) || other.Task.Op.Kind == sched.Fire && x.dependsOn(other, e)) {
				l.add(key)
			}
		}
		e.offersEnd = int32(len(x.offers))
	}
	x.wake(func(other *sched.Move) bool { return shareTask(m, other) || x.dependsOn(other, e) })
}

func shareTask(a, b *sched.Move) bool { return a.Has(b.Task) || a.Has(b.Partner) }

func (x *Search) dependsOn(m *sched.Move, e *event) bool {
	x.scratch = footprint(x.scratch[:0], x.world, &m.Task.Op)
	if m.Partner != nil {
		x.scratch = footprint(x.scratch, x.world, &m.Partner.Op)
	}
	return conflict(x.scratch, x.accessesOf(e))
}

func (x *Search) wake(depends func(*sched.Move) bool) {
	kept := x.asleep[:0]
	for i := range x.asleep {
		if !depends(&x.asleep[i]) {
			kept = append(kept, x.asleep[i])
		}
	}
	x.asleep = kept
}

// Woke implements [sched.Observer]. Waking a select from a real queue takes it off its other channels,
// so the step that did it has used those too.
func (x *Search) Woke(t, by *sched.Task) {
	if x.stopped {
		return
	}
	x.causes = append(x.causes, cause{int32(len(x.events)), int32(t.Index), int32(by.Index)})
	if len(x.events) == 0 || t.Op.Kind != sched.Comm || t.Case != sched.Park {
		return
	}
	e := &x.events[len(x.events)-1]
	x.accesses = footprint(x.accesses, x.world, &t.Op)
	for i := int(e.end); i < len(x.accesses); i++ {
		a := &x.accesses[i]
		a.state |= (sched.CanTake | sched.CanGive) &^ a.needs // it was waiting there
	}
	e.end = int32(len(x.accesses))
	x.wake(func(other *sched.Move) bool { return x.dependsOn(other, e) })
}

// Idle implements [sched.Observer].
func (x *Search) Idle(s *sched.Scheduler) {
	if !x.stopped && len(x.events) > x.lastBarrier() {
		x.probe(s)
		x.barriers, x.asleep = append(x.barriers, len(x.events)), x.asleep[:0]
	}
}

// probe records the operations that are blocked.
func (x *Search) probe(s *sched.Scheduler) {
	for _, t := range s.Tasks {
		if k := t.Op.Kind; !t.Parked() && !t.Away() && !t.Spinning() && (k == sched.Comm || k == sched.Signalled || k.Needs() != 0) {
			x.record(x.world, &sched.Move{Task: t}, -1).probe = true
		}
	}
}

// End implements [Walk].
func (x *Search) End(s *sched.Scheduler) Outcome {
	if x.hasDiverged() {
		return Diverged
	}
	if x.analyse(x.levels, x.replayed-1) {
		s.Doubts |= sched.LooseRace
	}
	clear(x.accesses) // the monitors wait for objects to die
	clear(x.scratch)
	// A writer that waited and then got its lock might as well have come later.
	if x.blocked || x.queued && !x.tried {
		return Redundant
	}
	return Fresh
}
