// Package dpor searches all schedules of a test, one for each class of equivalent ones.
//
// [Search] follows parsimonious optimal DPOR (Abdulla, Atig, Das, Jonsson and Sagonas, CAV 2024). Where an
// execution freely took a move, every other class below that point has an event that conflicts with the
// move and comes before it. Such an event is a head, and with all that it depends on it is a schedule.
// Each schedule is a branch of the search, and two rules give each class to exactly one:
//
//   - A schedule is taken only from the one execution in which it holds all heads that came after the move
//     (reversal.go). So nothing need be remembered of the branches that have been searched.
//   - A class that has several heads against one move belongs to that of the first task (guard.go).
//
// It departs from the paper in these ways:
//
//   - Operations block, a task can have several moves, and a move two tasks. So a head is not reached by
//     reversing one race after another, which could pass through orders in which it is disabled. Every past
//     that it can have is listed at once, and the recorded state of its objects says whether it is enabled.
//   - Guards stand in for the paper's sleep sets of read schedules, and work for any operations that commute.
//   - Whether a timer can fire is found out by trying. An execution in which it cannot, or in which guards
//     hold back every move, is abandoned. Goroutines cannot be cut off, so it runs to its end as [Redundant].
//
// All that outlasts an execution is a [Frontier]. Its branches have no addresses in them and need nothing of
// each other, so any process can search any of them.
package dpor

import "github.com/heddle/heddle/runtime/sched"

// Limits on one execution. Its analysis takes time in the square of its events.
const (
	maxSteps  = 20_000
	maxTasks  = 256
	maxWork   = 1 << 24 // pairs of events, while it runs and again afterwards
	maxRounds = 64      // of a loop that waits and counts
)

// Search is the exhaustive strategy.
type Search struct {
	follower
	trace
	audit
	memory   memory
	guards   []guard
	reversal reversal
	counters counters
	steps    int
	stopped  bool // nothing more is recorded
	blocked  bool // because guards held back every move
	queued   bool // a writer has waited for readers, and got its lock
	tried    bool // and someone could have noticed
}

// Begin implements [sched.Strategy].
func (x *Search) Begin(s *sched.Scheduler) {
	x.follower.begin(s)
	x.trace.begin(s)
	x.audit.begin(s)
	x.memory.begin(x.inspector)
	x.guards, x.steps = x.guards[:0], 0
	x.stopped, x.blocked, x.queued, x.tried = false, false, false, false
}

// Pick implements [sched.Strategy].
func (x *Search) Pick(s *sched.Scheduler, moves []sched.Move) int {
	if !x.stopped && (x.steps >= maxSteps || x.work > maxWork || s.Made > maxTasks || s.Steps > 4*maxSteps && !s.Grace && x.base == 0) {
		x.stopped = true
		s.Doubts |= sched.TooLong
	}
	if x.stopped || s.Grace {
		return x.rest.Pick(s, moves)
	}
	if t := s.Current; t != nil && t.Spinning() {
		x.of(t).stuck = true
	}
	// A task that starts or wakes goes straight on to its next operation, as part of what woke it.
	for i := range moves {
		if t := moves[i].Task; t.Op.Kind == sched.Resume || t.Op.Kind == sched.Yield && t.Rounds() < maxRounds {
			return i
		}
	}
	take, level := 0, noLevel
	if x.following() && (len(moves) > 1 || x.depth > x.lead.Keep) {
		level = x.depth
		take = x.follow(s, moves)
	} else if take = x.choose(s, moves); take < 0 {
		x.blocked = true
		x.probe(s)
	} else if len(moves) > 1 {
		level = x.depth
		x.extend(moves, take)
	}
	if take < 0 {
		x.stopped = true
		return x.rest.Pick(s, moves)
	}
	x.step(s, moves, &moves[take], level)
	return take
}

// choose returns the position of a move that no guard holds back, if possible of the running task, or -1.
func (x *Search) choose(s *sched.Scheduler, moves []sched.Move) int {
	take, best := -1, 0
	for i := range moves {
		m, rank := &moves[i], 3
		switch {
		case len(moves) > 1 && isOverdoing(s, m):
			rank = 1
		case m.Task.Op.Kind == sched.Fire:
			rank = 2
		case m.Has(s.Current):
			rank = 4
		}
		if rank > best && !x.holdsBack(m) {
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

// step records a move that is about to be taken.
func (x *Search) step(s *sched.Scheduler, moves []sched.Move, m *sched.Move, level int) {
	op := &m.Task.Op
	x.steps++
	x.queued = x.queued || op.Kind == sched.WAcquire
	x.tried = x.tried || op.Kind == sched.TryRLock
	if level != noLevel && x.path[level].Role == Head {
		x.raiseGuard(moves, &x.path[level])
	}
	if x.noteDue(moves); op.Kind == sched.Now || op.Kind == sched.Rearm || op.Kind == sched.Fire {
		x.watchTimers(s)
	}
	x.memory.check(op)
	e := x.record(m)
	if e.level = int32(level); level != noLevel {
		e.role = x.path[level].Role
	}
	x.updateGuards(e)
	if x.reopen(m.Task); m.Partner != nil {
		x.reopen(m.Partner)
	}
}

// Woke implements [sched.Observer].
func (x *Search) Woke(t, by *sched.Task) {
	if !x.stopped {
		x.cause(t, by)
	}
}

// Idle implements [sched.Observer]. Tasks join the real wait queues one by one, and their order counts.
func (x *Search) Idle(s *sched.Scheduler) {
	if x.stopped || len(x.events) == x.base || x.events[len(x.events)-1].key.Case == sched.Park && someoneCanPark(s) {
		return
	}
	x.probe(s)
	x.barrier(s)
}

func someoneCanPark(s *sched.Scheduler) bool {
	for _, t := range s.Goroutines() {
		if isWaiting(t) && t.Op.Kind == sched.Comm && !t.Op.Polls && len(t.Op.Cases) > 0 {
			return true
		}
	}
	return false
}

// End implements [Walk].
func (x *Search) End(s *sched.Scheduler) (Outcome, Fork) {
	defer x.forget()
	x.judge(s)
	switch {
	case x.lead.Trial || x.infeasible:
		return Redundant, Fork{}
	case x.hasDiverged() || x.memory.changed:
		return Diverged, Fork{}
	}
	x.reverseAll(s)
	if x.lead.Skip == 0 {
		x.tryUnderflow(s)
	}
	// A writer that waited and then got its lock might as well have come later.
	if x.blocked || x.lead.Skip > 0 || x.queued && !x.tried {
		return Redundant, x.fork()
	}
	return Fresh, x.fork()
}

// forget drops all pointers to the test's objects. The monitors wait for those to die.
func (x *Search) forget() {
	clear(x.accesses[:min(x.most, cap(x.accesses))])
	clear(x.links[:cap(x.links)])
	clear(x.near[:cap(x.near)])
	x.reversal.forget()
}
