package sched

import "unsafe"

// To list the moves of all tasks at each step would make a test with thousands of goroutines take hours. In a
// crowd only the tasks on the stage are listed. The stage is cast anew from the wings when it has no move left, and
// after a number of steps. A task that turns out to have no move is left alone until something may have given it one:
//
//   - One that waits for an object of package sync sits on that object's bench. Each operation that may free the
//     object calls the first from there, whose own operation calls the next.
//   - One that waits on channels joins their real queues, and one that sleeps has its alarm.
//   - One that is stuck in a loop is welcomed back when it no longer is.
//   - The outsiders are looked at whenever the stage is cast.
//
// An object can also be freed by code that is no task, so all benches are looked at now and then. All of this
// depends on the steps alone, and not on leases, so schedules replay.

// An execution is crowded with more than manyTasks, or with more than stageSize after manySteps.
const (
	manyTasks = 256
	manySteps = 20_000
	stageSize = 24
	castSize  = 8 // the tasks that stay when the stage is cast anew, and those that join them
	castSteps = 1024
	rollSteps = 8 // for each task, between two looks at the benches
)

type crowd struct {
	crowded bool
	castAt  int // in Steps
	rollAt  int // likewise
	stage   []*Task
	wings   []*Task // may also hold tasks that have left
	benches table[queue]
}

// A place is where a task is in a crowd.
type place uint8

const (
	offStage place = iota
	onStage
	inWings
	onBench
)

// list sets s.moves to the moves that are enabled, or in a crowd to some of them.
func (s *Scheduler) list() {
	if s.Steps >= s.castAt {
		s.cast(castSize)
	}
	if !s.crowded {
		s.listAll()
		return
	}
	if s.listStage(); s.canGoOn() {
		return
	}
	if s.cast(0); s.crowded && len(s.stage) == 0 && (s.Listening || s.nextEvent(s.due()) == 0) {
		s.callRoll()
	}
	if s.crowded {
		s.listStage()
	} else {
		s.listAll()
	}
}

func (s *Scheduler) listStage() {
	due := s.due()
	s.listTasks(s.stage, due)
	for _, t := range s.firstTimers() {
		if t != nil && t.place != onStage && (t.Timer || len(s.stage) < stageSize) {
			s.listTimer(t, due)
		}
	}
}

// canGoOn reports whether there is a move other than a timer's firing early.
func (s *Scheduler) canGoOn() bool {
	for i := range s.moves {
		if t := s.moves[i].Task; t.Op.Kind != Fire || t.When <= s.Now {
			return true
		}
	}
	return false
}

// cast keeps the tasks that came on stage last, and adds some that have a move. It also starts and ends a crowd.
func (s *Scheduler) cast(keep int) {
	n := s.goroutines.size()
	if s.castAt = s.Steps + castSteps; n <= stageSize || n <= manyTasks && (s.Steps < manySteps || !s.Running) {
		s.disperse()
		return
	}
	if !s.crowded {
		s.gather()
	} else if s.Steps >= s.rollAt {
		s.callRoll()
	}
	leaving := max(len(s.stage)-keep, 0)
	for _, t := range s.stage[:leaving] {
		s.sendToWings(t)
	}
	s.stage = s.stage[:copy(s.stage, s.stage[leaving:])]
	for _, t := range s.outsiders {
		if t.place == offStage && s.hasMove(t) {
			s.sendToWings(t)
		}
	}
	lots := Rand(Mix(s.Seed + uint64(s.Steps)))
	for size := len(s.stage) + castSize; len(s.stage) < size && len(s.wings) > 0; {
		at, last := lots.Below(len(s.wings)), len(s.wings)-1
		t := s.wings[at]
		if s.wings[at], s.wings = s.wings[last], s.wings[:last]; t.place != inWings {
			continue
		}
		if s.hasMove(t) {
			s.enter(t)
		} else {
			s.retire(t)
		}
	}
}

func (s *Scheduler) gather() {
	if s.crowded, s.rollAt = true, s.Steps+rollSteps*s.goroutines.size(); s.Running {
		s.Doubts |= TooLong
	}
	for _, t := range s.goroutines.all() {
		if t.status == pending {
			s.sendToWings(t)
		}
	}
	if t := s.Current; t != nil && t.status == pending {
		s.enter(t)
	}
}

func (s *Scheduler) disperse() {
	if !s.crowded {
		return
	}
	for _, t := range s.goroutines.all() {
		if t.place == onBench {
			t.queued = 0
		}
		t.place = offStage
	}
	s.crowd = crowd{castAt: s.castAt}
}

// hasMove overwrites s.moves.
func (s *Scheduler) hasMove(t *Task) bool {
	s.listTasks([]*Task{t}, s.due())
	return len(s.moves) > 0
}

// retire takes a task that has no move out of the wings.
func (s *Scheduler) retire(t *Task) {
	t.place = offStage
	if op := &t.Op; t.status == pending && !t.stuck && (op.Kind.OfSync() || op.Kind == Signalled) {
		var rank int64
		if t.place = onBench; op.Kind == Signalled { // tickets are called in order
			rank = int64(uint32(op.Delta))
		}
		if s.benches.add(op.Object).add(t, rank); op.Kind == Wait || op.Kind == Signalled {
			t.spin.rounds = 0 // it is in no loop that only reads
		}
	}
}

// Frees notes that an operation is about to be carried out which may let others that wait for its object go on.
func (s *Scheduler) Frees(object unsafe.Pointer) {
	bench := s.benches.find(object)
	if bench == nil {
		return
	}
	t := bench.first()
	if bench.remove(t); bench.first() == nil {
		s.benches.remove(object)
	}
	t.place = offStage
	s.welcome(t)
}

// callRoll looks for benches whose objects have been freed unnoticed.
func (s *Scheduler) callRoll() {
	s.rollAt = s.Steps + rollSteps*s.goroutines.size()
	for _, t := range s.goroutines.all() {
		if t.place == onBench && s.hasMove(t) {
			s.Frees(t.Op.Object)
		}
	}
}

// stageMove notes a move that is about to be taken in a crowd.
func (s *Scheduler) stageMove(m *Move) {
	if s.enter(m.Task); m.Partner != nil {
		s.enter(m.Partner)
	}
	switch op := &m.Task.Op; op.Kind {
	case Unlock, RLock, Once, OnceDone, Add, Wait, Notify, Signalled:
		s.Frees(op.Object)
	case Comm:
		if m.Case == Park { // a task that polls may have been found stuck while this one was off stage
			s.Offers(m.Task)
		}
	}
}

func (s *Scheduler) enter(t *Task) {
	if t.place != onStage && !t.Timer {
		t.place, s.stage = onStage, append(s.stage, t)
	}
}

func (s *Scheduler) sendToWings(t *Task) { t.place, s.wings = inWings, append(s.wings, t) }

// welcome makes room for a task that is new, or may have a move again.
func (s *Scheduler) welcome(t *Task) {
	switch {
	case !s.crowded:
		if s.goroutines.size() > manyTasks {
			s.castAt = 0
		}
	case t.place != offStage || t.status != pending:
	case len(s.stage) < stageSize:
		s.enter(t)
	default:
		s.sendToWings(t)
	}
}

// leaveStage is for a task that ends, or has to be woken. What it has read need no longer be watched.
func (s *Scheduler) leaveStage(t *Task) {
	if t.place == onStage {
		s.stage = without(s.stage, t)
	}
	t.place, t.spin.rounds = offStage, 0
}
