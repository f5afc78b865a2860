// Package sched decides which goroutine of a test runs next.
//
// One task runs at a time. Before each operation that another task could notice, it describes the
// operation and stops. The scheduler lists the moves that are possible, asking its [World] about the
// real objects, so an operation that would block is disabled and not an event. A [Strategy] picks one.
// When no move is left, virtual time passes or the execution gets its verdict.
//
// Nothing here is synchronised: only the one thread that holds the turn may call it.
package sched

import "unsafe"

// A World is the real program.
type World interface {
	// State looks at an object of the sort that operations of a kind work on. For Close it is not 0 if
	// the channel is closed and empty, and for OnceDone if the sync.Once has run.
	State(kind Kind, object unsafe.Pointer) State
	// Fire runs a timer, and returns when it is due next, or 0.
	Fire(t *Task) int64
	// Fingerprint digests the stack of a task.
	Fingerprint(t *Task) uint64
	// RealTime reads the machine's monotonic clock.
	RealTime() int64
}

// A Strategy chooses among moves.
type Strategy interface {
	// Begin starts an execution.
	Begin(s *Scheduler)
	// Pick returns the position of the next move. It may set s.Lease.
	Pick(s *Scheduler, moves []Move) int
}

// An Observer is a Strategy that also needs to know what causes what.
type Observer interface {
	// Woke says that the latest step of by has made t, or has woken it. t.Op is what t waited for.
	Woke(t, by *Task)
	// Idle says that no task can move, so all that follows comes after all that went before.
	Idle(s *Scheduler)
}

// A Witness is told of each step, just before it is taken.
type Witness interface {
	Saw(s *Scheduler, m *Move)
}

// A Scheduler runs the tasks of one process.
type Scheduler struct {
	World   World
	Witness Witness
	Current *Task // the task that took the last step
	Clock

	// Lease is how many light operations Current may carry out before the strategy is asked again.
	Lease int
	// Stays is the same for operations of package sync that need not wait.
	Stays int
	// Hasty gives up early on goroutines that run on after the test.
	Hasty bool
	// Patience is how many timers must fire before they can be taken to go on for ever, if more than SomePatience.
	Patience int

	Execution

	Epoch      uint32 // counts executions
	harness    *Task
	goroutines roster
	outsiders  []*Task // those of them that are away, or wait for something that is no step
	bubbled    int     // how many are in a Bubble
	fallback   InOrder
	moves      []Move
	lone       Move // one that is taken without being listed; a local would be put on the heap
	matcher    matcher
	second     *Task // the second half of an exchange
	watching   []*Task
	watched    uint64 // has the marks of all that they watch
	refused    bool   // one of them may have tried a lock in vain
	store      store
	timers
	crowd

	spare, retired []*Task
}

// An Execution is one run of a test.
type Execution struct {
	Running bool
	Seed    uint64
	Limit   int // on Steps
	Main    *Task
	Ended   bool // Main has
	Verdict Verdict
	Doubts  Doubts
	// Hurried is set if a pause of the test has ended early.
	Hurried bool
	// Blurred is set if a loop may have been found stuck later than on another run of the same steps.
	Blurred bool
	// Program is set if Main is a program's main function, whose end stops the clock.
	Program bool
	// Expired may be set from any thread, when the execution has taken too much real time.
	Expired bool
	// Glides is set by a strategy that does without the switches that seldom matter.
	Glides bool
	// Grace is set while tasks that seem stuck in a loop get the chance to prove otherwise.
	Grace bool
	// Listening is set by the host when finalizers or signals may be on their way, and Foreign when
	// another process is at work.
	Listening, Foreign bool

	Steps       int
	Made        int // tasks
	Choices     int // steps at which there was more than one move
	Preemptions int
	Shape       uint32 // digests the steps that are not light
	Runs        []Run

	strategy Strategy
	observer Observer
	shared   bool // more than one task has been able to run
	spawned  int  // goroutines, other than those of tests that have ended
	own      int  // goroutines of this execution that have not ended
	endedAt  int
	shelter  int            // light operations that Current may carry out besides its Lease
	added    unsafe.Pointer // the sync.WaitGroup of its last step
	idleness
}

// Begin starts an execution. The next task that the harness spawns is its main one.
func (s *Scheduler) Begin(harness *Task, strategy Strategy, seed uint64, limit int) {
	s.Epoch++
	s.Execution = Execution{Running: true, Seed: seed, Limit: limit, Runs: s.Runs[:0], strategy: strategy}
	s.observer, _ = strategy.(Observer)
	s.disperse()
	s.castAt = manySteps
	s.harness, s.Lease, s.stalled, s.early = harness, 0, 0, 0
	s.spare, s.retired = append(s.spare, s.retired...), s.retired[:0]
	s.forgetLoops()
	s.enrol(harness)
	for _, tasks := range [][]*Task{s.goroutines.all(), s.armed.all()} {
		for _, t := range tasks {
			if t.Resident = true; t != harness {
				s.enrol(t)
			}
		}
	}
	strategy.Begin(s)
}

// Goroutines returns those that have not ended, in the order of their creation.
func (s *Scheduler) Goroutines() []*Task { return s.goroutines.all() }

// Outsiders returns the goroutines that are away, or wait for a file or for the rest of their Bubble.
func (s *Scheduler) Outsiders() []*Task { return s.outsiders }

// Survivors returns the goroutines of the finished execution that have not ended.
func (s *Scheduler) Survivors() (tasks []*Task) {
	for _, t := range s.goroutines.all() {
		if !t.Resident {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// Abandon takes a survivor out of all later executions.
func (s *Scheduler) Abandon(t *Task) {
	s.disperse()
	s.dismiss(t)
	s.alarms.remove(t)
	s.outsiders, s.earliest, s.castAt = without(s.outsiders, t), unknown, 0
	s.own--
}

// Choiceless reports whether the execution is the only one that the test has. With goroutines, random
// numbers count as a choice.
func (s *Scheduler) Choiceless() bool {
	return s.Choices == 0 && (s.Doubts&Random == 0 || s.spawned == 0)
}

// Shared reports whether light operations are steps yet. They are not while only one task has ever run.
func (s *Scheduler) Shared() bool { return s.shared && s.Running }

// Proceed reports whether the running task may carry out its light operation without stopping.
func (s *Scheduler) Proceed(t *Task) bool {
	switch {
	case s.Steps >= s.castAt || t.spin.isAnchor(t):
		return false
	case s.shelter > 0:
		s.shelter--
	case s.Lease > 0:
		s.Lease--
	default:
		return false
	}
	s.settleStore()
	s.arrive(t)
	s.Runs[len(s.Runs)-1].Lights++
	s.Steps++
	s.perform(t)
	return true
}

// Continue is Proceed for an operation of package sync.
func (s *Scheduler) Continue(t *Task) bool {
	op := &t.Op
	switch needs := op.Kind.Needs(); {
	case !s.Running || op.Hidden || s.Steps >= s.castAt || t.spin.isAnchor(t):
		return false
	case s.Glides && (op.Kind == Unlock || op.Kind == RUnlock || op.Kind == Add && (op.Delta < 0 || op.Object == s.added)):
	case s.Stays > 0 && op.Kind != WLock && (needs == 0 || s.World.State(op.Kind, op.Object)&needs != 0):
		s.Stays--
	default:
		return false
	}
	s.settleStore()
	s.arrive(t)
	s.lone.Task = t
	s.take(&s.lone)
	return true
}

// sheltered is how many light operations a task that glides may carry out after it has taken a lock.
const sheltered = 32

// glide lets the step that t takes run into the next one, where a switch is seldom of any use: at the start of a
// goroutine, inside a lock, before an unlock or a Done, and between the Adds of a loop.
func (s *Scheduler) glide(t *Task) {
	s.shelter, s.added = 0, nil
	switch op := &t.Op; op.Kind {
	case Resume:
		s.Stays = max(s.Stays, 1)
	case Lock, WLock, WAcquire:
		s.shelter = sheltered
	case Add:
		s.added = op.Object
	}
}

// Stop notes that the running task has set its Op, and waits for its turn.
func (s *Scheduler) Stop(t *Task) {
	s.settleStore()
	if t.Op.Kind == Fire {
		s.alarms.add(t, t.When)
	} else if t.Op.Kind.isOutsider() {
		s.outsiders = append(s.outsiders, t)
	}
	if t.Op.Kind == Fire || t.Op.Kind == Poll {
		s.earliest, s.shared = unknown, true
	}
	if t.Op.Hidden {
		s.Doubts |= HiddenLock
	}
	if s.Running {
		s.arrive(t)
	}
}

// Next returns the goroutine to run. It returns nil if real time must pass first.
func (s *Scheduler) Next() *Task {
	s.settleStore()
	s.Lease, s.Stays, s.shelter, s.added = 0, 0, 0, nil
	if t := s.second; t != nil {
		s.second, s.Current = nil, t
		return t
	}
	for {
		if s.Running {
			if s.Steps >= s.Limit || s.Expired || s.Ended && s.Steps-s.endedAt >= s.hastily(afterSteps) {
				s.overrun()
			}
			if s.Verdict != Undecided {
				return s.finish()
			}
		}
		s.list()
		if len(s.moves) == 0 {
			if !s.idle() {
				return nil
			}
			if len(s.moves) == 0 {
				continue
			}
		}
		s.stopWaiting(true)
		m := &s.moves[s.pick()]
		s.take(m)
		if t := m.Task; t.Timer {
			s.SetTimer(t, s.World.Fire(t))
		} else if m.Partner == nil {
			return t
		} else if m.Partner.Op.Polls { // the one that can wait goes first, and is found waiting
			s.second, s.Current = m.Partner, t
			return t
		} else {
			s.second, s.Current = t, m.Partner
			return m.Partner
		}
	}
}

func (s *Scheduler) finish() *Task {
	s.Running, s.observer, s.Current = false, nil, s.harness
	s.closeRun()
	s.forgetLoops()
	s.harness.Op.Kind = Resume
	s.disperse()
	s.castAt = 0
	return s.harness
}

func (s *Scheduler) pick() int {
	if !s.Running {
		return s.fallback.Pick(s, s.moves)
	}
	if len(s.moves) > 1 {
		s.Choices++
		s.shared = true
	}
	if s.withholds() && s.moves[0].Case != Park {
		s.Doubts |= Withheld
	}
	return s.strategy.Pick(s, s.moves)
}

// Preempts reports whether m, one of moves, takes the turn from a task that could and would go on.
func (s *Scheduler) Preempts(m *Move, moves []Move) bool {
	t := s.Current
	if t == nil || m.Has(t) || t.Timer || t.Op.Kind == Yield || t.Op.Kind == Fire || m.Case == Park {
		return false
	}
	for i := range moves {
		if moves[i].Has(t) {
			return true
		}
	}
	return false
}

// Preempting is Preempts for the move that a [Witness] is told of.
func (s *Scheduler) Preempting(m *Move) bool { return len(s.Runs) > 0 && s.Preempts(m, s.moves) }

func (s *Scheduler) take(m *Move) {
	t := m.Task
	if s.Running {
		if s.Witness != nil {
			s.Witness.Saw(s, m)
		}
		if s.record(m); s.Glides {
			s.glide(t)
		}
	}
	if s.Steps++; s.crowded {
		s.stageMove(m)
	}
	if t.Op.Kind.isOutsider() {
		s.outsiders = without(s.outsiders, t)
	}
	t.Case, s.Current = m.Case, t
	if m.Partner != nil {
		m.Partner.Case = m.PartnerCase
		s.perform(m.Partner)
	}
	s.perform(t)
}

// perform does the bookkeeping for the operation that t is about to carry out.
func (s *Scheduler) perform(t *Task) {
	op := &t.Op
	if t.Test {
		s.testMovedAt = s.jumps
	}
	if s.busy++; s.busy > busyAfter && t.Bubble == nil && !s.Grace {
		s.flow(op.Kind)
	}
	switch op.Kind {
	case Write, LooseWrite, Notify, Enlist, Close, Add, Arm, Rearm, Poll, Now, Rest, Join:
		s.effect(t, op.Object, op.Size)
	case Once:
		if t.once == nil && s.World.State(OnceDone, op.Object) == 0 {
			t.once = op.Object
		}
	case OnceDone:
		if s.effect(t, op.Object, 0); t.once == op.Object {
			t.once = nil
		}
	case Store:
		s.beginStore(t)
	case Lock, RLock, WLock:
		t.held++
	case TryLock, TryRLock:
		if state := s.World.State(op.lockKind(), op.Object); state&CanTake != 0 || op.Kind == TryRLock && state != 0 {
			t.held, t.spin.refused = t.held+1, false
		} else {
			t.spin.refused, s.refused = true, true
		}
	case Unlock, RUnlock:
		if t.held--; s.refused {
			s.released(t)
		}
	case Comm:
		if t.Case >= 0 {
			if c := &op.Cases[t.Case]; c.Send || s.World.State(Close, c.Chan) == 0 {
				s.effect(t, c.Chan, 0)
			}
			s.receives(op.Cases[t.Case].Chan)
		}
	case Fire:
		s.Hurried = s.Hurried || t.patient && t.When > s.Now
		s.stallUntil(t.When)
		s.effect(t, op.Object, 0)
	}
	if !t.Timer && t.When != 0 {
		s.alarms.remove(t)
		t.When, t.patient, s.earliest = 0, false, unknown
	}
}
