package sched

import "unsafe"

// A Task is a goroutine or a timer that the scheduler controls.
type Task struct {
	// To list the moves is to look at these of each task, so they lie close together.
	status  status
	stuck   bool // in a loop; see spin
	mayPark bool // at a select: it would wait, as one side of an exchange must
	Op      Op

	Name     Name
	Index    int            // dense within one execution, in the order of creation
	Steps    int32          // operations other than light ones, in this execution
	Priority uint32         // for the strategy; 0 at first
	Case     int32          // what the last move chose: a position in Op.Cases, Default, Park or Announce
	Born     uintptr        // the site that made it
	BornIn   unsafe.Pointer // the sync.Once whose function made it, or nil
	Timer    bool
	Test     bool // it runs a test or a subtest
	Resident bool // it is older than this execution
	Bubble   *Bubble
	Period   int64 // of a ticker
	When     int64 // the time of a Fire, or the deadline of a Poll; 0 for none

	// For the host.
	Host        unsafe.Pointer // the goroutine or the timer
	Frame       uintptr        // where the stack of the code at Op.Site ends
	Muted       int            // while positive, operations that need not wait are no steps
	Internal    bool           // its latest channel operation is the Go runtime's own
	Interrupted bool           // the Go runtime has preempted it, which leaves registers on its stack

	place    place
	at       int    // in its roster
	patient  bool   // its sleep, or the timer, is a pause of the test
	queued   int    // one more than its position in a queue
	dormant  bool   // a ticker whose last tick has not been received
	epoch    uint32 // the execution in which Index is valid
	children uint32
	held     int
	once     unsafe.Pointer // the outermost sync.Once whose function it is in
	random   Rand
	drawnAt  int32
	spin     spin
}

type status uint8

const (
	pending status = iota // running, or waiting for its turn to carry out Op
	parked                // in a real wait queue
	away                  // in a system call, and no longer holding up the others
	gone
)

// Parked reports whether the task is in a real wait queue.
func (t *Task) Parked() bool { return t.status == parked }

// Away reports whether the task is in a system call that has taken long.
func (t *Task) Away() bool { return t.status == away }

// Gone reports whether the task has ended, or has been abandoned.
func (t *Task) Gone() bool { return t.status == gone }

// Spinning reports whether the task is in a loop that only another task can end.
func (t *Task) Spinning() bool { return t.stuck }

// Rounds returns how often the task has gone round a loop in which neither it nor what it read has changed
// anything but its own variables.
func (t *Task) Rounds() int { return t.spin.rounds }

// A Bubble holds the tasks of one call of synctest.Test. They have a clock of their own, which stands
// still while any task can run.
type Bubble struct {
	Main  *Task
	Start int64 // the scheduler's time when it was made
	Alive int   // goroutines
}

// Spawn makes a task. Parent is nil for the first one.
func (s *Scheduler) Spawn(parent *Task, host unsafe.Pointer, born uintptr, timer bool) *Task {
	var t *Task
	if n := len(s.spare); n > 0 && !timer {
		t, s.spare = s.spare[n-1], s.spare[:n-1]
		*t = Task{Op: Op{Cases: t.Op.Cases[:0]}, spin: spin{watched: t.spin.watched[:0]}}
	} else {
		t = new(Task)
	}
	t.Op.Kind, t.Host, t.Born, t.Timer, t.Index, t.drawnAt, t.epoch = Resume, host, born, timer, s.Made, -1, s.Epoch
	s.Made++
	if parent != nil {
		parent.children++
		t.Name = Name(Mix(uint64(parent.Name)<<32|uint64(parent.children))) | 1
		t.Bubble, t.BornIn = parent.Bubble, parent.once
		s.effect(parent, nil, 0)
	}
	t.Resident = !s.Running || timer && parent.Resident && parent != s.harness
	if timer {
		t.Op.Kind, t.status = Fire, gone
	} else {
		s.admit(t)
	}
	s.woke(t, parent)
	return t
}

func (s *Scheduler) admit(t *Task) {
	s.goroutines.add(t)
	s.welcome(t)
	if t.Bubble != nil {
		if s.bubbled++; t.Bubble.Main == nil {
			t.Bubble.Main = t
		}
		t.Bubble.Alive++
	}
	if s.Running && s.Main == nil {
		s.Main, t.Test = t, true
	} else {
		s.shared = true
	}
	if !t.Resident {
		s.own++
		s.spawned++
	}
}

// Exit ends a task.
func (s *Scheduler) Exit(t *Task) {
	s.settleStore()
	t.Host, t.BornIn, t.Op.Object, t.spin.object = nil, nil, nil, nil // the monitors wait for objects to die
	clear(t.spin.watched)
	s.dismiss(t)
	if !t.Resident {
		if s.own--; t.Test {
			s.spawned--
		}
		if t.Bubble == nil && len(s.retired) < maxSpare {
			s.retired = append(s.retired, t)
		}
	}
	if t == s.Main {
		s.End()
	}
}

// dismiss takes a goroutine out of the schedule.
func (s *Scheduler) dismiss(t *Task) {
	t.status = gone
	s.goroutines.remove(t)
	if s.leaveStage(t); t.Bubble != nil {
		s.bubbled--
		t.Bubble.Alive--
	}
}

// End notes that the test has returned, or that the program has exited.
func (s *Scheduler) End() {
	s.Ended, s.endedAt, s.endedAfter = true, s.Steps, s.jumps
	s.jumps, s.silence = 0, 0
}

const maxSpare = 1024

// Park notes that the running task has joined a real wait queue.
func (s *Scheduler) Park(t *Task) {
	t.status = parked
	s.leaveStage(t)
}

// Leave notes that the running task stays in a system call, and that the others go on without it.
func (s *Scheduler) Leave(t *Task) {
	t.status, s.outsiders = away, append(s.outsiders, t)
	s.leaveStage(t)
	s.Doubts |= Outside
}

// Wake makes a parked task, or one that was away, able to run. By is nil for a cause outside the scheduler.
func (s *Scheduler) Wake(t, by *Task) {
	if t.status == gone { // abandoned in an earlier execution
		return
	}
	if by == nil {
		s.Doubts |= Outside
		s.Heard()
	}
	if t.status == away {
		s.outsiders = without(s.outsiders, t)
	}
	t.status, s.shared = pending, true
	s.welcome(t)
	s.woke(t, by)
	if t.Op.Kind == WLock {
		t.Op.Kind = WAcquire
	} else {
		t.Op.Kind = Resume
	}
}

func (s *Scheduler) woke(t, by *Task) {
	if s.observer != nil && by != nil {
		s.observer.Woke(t, by)
	}
}

// enrol gives a task from before this execution its name and index.
func (s *Scheduler) enrol(t *Task) {
	t.Index, t.Name = s.Made, Name(Mix(uint64(s.Made)+1))|1
	t.Steps, t.Priority, t.children, t.drawnAt, t.epoch = 0, 0, 0, -1, s.Epoch
	s.Made++
}

// Random returns the next of the task's random numbers. They depend on the seed, the task and its
// progress, so they are the same whatever the other tasks do, and whatever earlier executions have cached.
func (s *Scheduler) Random(t *Task) uint64 {
	if t.drawnAt != t.Steps {
		t.drawnAt, t.random = t.Steps, Rand(Mix(s.Seed^uint64(t.Name)<<32^uint64(t.Steps)))
	}
	return t.random.Next()
}
