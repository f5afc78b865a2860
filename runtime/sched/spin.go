package sched

import "unsafe"

// spin finds out that a task is in a loop which only another task can end: it has come back to the same
// operation with the same stack, has changed nothing on the way, and nothing that it read has changed.
// Such a task has no moves until something that it read does change. That is the fairness rule.
//
// The operation to come back to, the anchor, is chosen as in Brent's algorithm for finding cycles.
type spin struct {
	site        uintptr
	object      unsafe.Pointer
	held        int
	age, period int
	rounds      int
	excused     int // rounds that it may run before it counts as stuck again
	print       uint64
	watched     []span // what it has read in this round
	marks       uint64 // of those
	listed      bool   // in Scheduler.watching
	refused     bool   // it has tried a lock in vain
	blurred     bool   // it was interrupted in the round before print
}

type span struct {
	start unsafe.Pointer
	size  uintptr
}

const allMarks = ^uint64(0)

// marks returns bits of which spans that overlap have one in common.
func (w span) marks() uint64 {
	word := uint64(uintptr(w.start)) >> 3
	if uintptr(w.start)&7+w.size > 8 {
		return allMarks
	}
	return 1 << (word * 0x9e3779b97f4a7c15 >> 58)
}

// maxWatched is the number of reads above which any change counts.
const maxWatched = 64

// Overlap reports whether two stretches of memory share a byte. A size of 0 stands for an object.
func Overlap(a unsafe.Pointer, aSize uintptr, b unsafe.Pointer, bSize uintptr) bool {
	return uintptr(a) < uintptr(b)+max(bSize, 1) && uintptr(b) < uintptr(a)+max(aSize, 1)
}

func (sp *spin) isAnchor(t *Task) bool {
	return t.Op.Site == sp.site && t.Op.Object == sp.object && t.held == sp.held
}

func (s *Scheduler) arrive(t *Task) {
	sp := &t.spin
	if sp.isAnchor(t) {
		s.endRound(t)
	} else if sp.age++; sp.age > sp.period || t.held < sp.held { // a task is never stopped inside a lock that it took in the loop
		if sp.age > sp.period {
			sp.period = 2*sp.period + 1
		}
		sp.site, sp.object, sp.held, sp.age, sp.rounds = t.Op.Site, t.Op.Object, t.held, 0, 0
		t.Interrupted = false
	}
	if sp.rounds == 0 || len(sp.watched) > maxWatched {
		return
	}
	if t.Op.Kind != Comm {
		s.watch(sp, span{t.Op.Object, t.Op.Size})
		return
	}
	for i := range t.Op.Cases {
		if c := &t.Op.Cases[i]; !c.Sync || s.World.State(Close, c.Chan) != 0 || !s.isAwaited(c) {
			s.watch(sp, span{c.Chan, 0})
		} else {
			sp.rounds = 0
		}
	}
}

func (s *Scheduler) watch(sp *spin, w span) {
	if len(sp.watched) == 0 {
		sp.marks = 0
	}
	if sp.watched, sp.marks = append(sp.watched, w), sp.marks|w.marks(); len(sp.watched) > maxWatched {
		sp.marks = allMarks
	}
	s.watched |= sp.marks
}

// isAwaited reports whether a task is ready for an exchange with the case.
func (s *Scheduler) isAwaited(c *Case) bool {
	tasks := s.stage
	if !s.crowded {
		tasks = s.goroutines.all()
	}
	for _, t := range tasks {
		if t.Op.Kind == Comm && t.status == pending && !t.Op.Polls {
			for i := range t.Op.Cases {
				if other := &t.Op.Cases[i]; other.Chan == c.Chan && other.Send != c.Send {
					return true
				}
			}
		}
	}
	return false
}

// earlyRounds is how many rounds have their stacks compared without a gap.
const earlyRounds = 5

// endRound compares stacks in the first rounds, and then ever more rarely, since most loops count. Nothing says
// which words of a stack are dead, so what an interruption has left in one looks like progress.
func (s *Scheduler) endRound(t *Task) {
	sp := &t.spin
	sp.age = 0
	if sp.excused > 0 {
		sp.excused--
		sp.watched = sp.watched[:0]
		return
	}
	sp.rounds++
	if n := sp.rounds; n&(n-1) == 0 || (n-1)&(n-2) == 0 {
		print := s.World.Fingerprint(t)
		if n > 1 && print == sp.print && !s.hasOtherCase(t) {
			t.stuck = true
			return
		}
		if n > 1 && n <= earlyRounds && print != sp.print && (t.Interrupted || sp.blurred) {
			s.Blurred = true
		}
		sp.print, sp.blurred, t.Interrupted = print, t.Interrupted, false
	}
	sp.watched = sp.watched[:0]
	if !sp.listed {
		sp.listed, s.watching = true, append(s.watching, t)
	}
}

// hasOtherCase reports whether t is at a select in which it has passed over a case that would do something.
func (s *Scheduler) hasOtherCase(t *Task) bool {
	if t.Op.Kind != Comm {
		return false
	}
	for i := range t.Op.Cases {
		c := &t.Op.Cases[i]
		if s.World.State(Comm, c.Chan)&c.Needs() != 0 && int32(i) != t.Case || c.Sync && s.isAwaited(c) {
			return true
		}
	}
	return false
}

// Offers notes that t is about to wait on its cases, which may end the loop of a task that polls them.
func (s *Scheduler) Offers(t *Task) {
	if len(s.watching) > 0 && !t.Op.Polls {
		for i := range t.Op.Cases {
			if c := &t.Op.Cases[i]; c.Sync {
				s.disturb(t, c.Chan, 0)
			}
		}
	}
}

// effect notes that t changes something.
func (s *Scheduler) effect(t *Task, object unsafe.Pointer, size uintptr) {
	sp := &t.spin
	if sp.excused > 0 && s.Grace {
		s.Doubts |= HiddenLoop
		s.Grace = false
	}
	sp.site, sp.age, sp.period, sp.rounds, sp.excused = 0, 0, 0, 0, 0
	if s.watched&(span{object, size}).marks() != 0 && object != nil {
		s.disturb(t, object, size)
	}
}

// Touched notes that the running task has changed something outside the scheduler's sight.
func (s *Scheduler) Touched(t *Task) { s.effect(t, nil, 0) }

func (s *Scheduler) disturb(by *Task, object unsafe.Pointer, size uintptr) {
	kept, marks := s.watching[:0], uint64(0)
	for _, t := range s.watching {
		sp := &t.spin
		if t != by && sp.watches(object, size) {
			sp.rounds, sp.excused = 0, 0
			s.unstick(t)
		}
		if sp.listed = sp.rounds > 0; sp.listed {
			kept, marks = append(kept, t), marks|sp.marks
		}
	}
	s.watching, s.watched = kept, marks
}

// released notes that t unlocks something. That ends the loop of a task which has tried the lock in vain, but
// not that of one which only takes it to look at something.
func (s *Scheduler) released(t *Task) {
	for _, other := range s.watching {
		if sp := &other.spin; other != t && sp.refused && sp.watches(t.Op.Object, 0) {
			sp.rounds, sp.excused, sp.refused = 0, 0, false
			s.unstick(other)
		}
	}
}

func (s *Scheduler) unstick(t *Task) {
	if t.stuck {
		t.stuck = false
		s.welcome(t)
	}
}

func (sp *spin) watches(object unsafe.Pointer, size uintptr) bool {
	for _, w := range sp.watched {
		if Overlap(w.start, w.size, object, size) {
			return true
		}
	}
	return len(sp.watched) > maxWatched
}

// excuseLoops lets stuck tasks run some more rounds before the clock jumps by gap, because a loop may
// depend on memory that is not woven.
func (s *Scheduler) excuseLoops(gap int64) bool {
	if s.graced {
		return false
	}
	for _, t := range s.watching {
		if sp := &t.spin; t.stuck {
			sp.rounds, sp.excused, s.Grace = 1, shortGrace, true
			s.unstick(t)
			if gap == never || gap >= Second && s.jumps == 0 {
				sp.excused = longGrace
			}
		}
	}
	s.graced = s.Grace
	return s.Grace
}

func (s *Scheduler) forgetLoops() {
	for _, t := range s.watching {
		s.unstick(t)
		t.spin = spin{watched: t.spin.watched[:0]}
	}
	s.watching, s.watched = s.watching[:0], 0
}

// A store is an atomic operation whose effect is not known yet. One that leaves the value as it was, as a
// failed compare-and-swap does, has none.
type store struct {
	by     *Task
	object unsafe.Pointer
	size   uintptr
	before uint64
}

func (st *store) value() uint64 {
	if st.size == 4 {
		return uint64(*(*uint32)(st.object))
	}
	return *(*uint64)(st.object)
}

func (s *Scheduler) beginStore(t *Task) {
	if op := &t.Op; op.Size != 4 && op.Size != 8 {
		s.effect(t, op.Object, op.Size)
	} else {
		s.store = store{by: t, object: op.Object, size: op.Size}
		s.store.before = s.store.value()
	}
}

func (s *Scheduler) settleStore() {
	if s.store.by != nil {
		s.endStore()
	}
}

func (s *Scheduler) endStore() {
	st := &s.store
	if st.value() != st.before {
		s.effect(st.by, st.object, st.size)
	}
	*st = store{}
}
