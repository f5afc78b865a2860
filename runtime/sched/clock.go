package sched

// Durations, in nanoseconds.
const (
	Millisecond = int64(1e6)
	Second      = int64(1e9)

	// DefaultStall is the default of Clock.Stall.
	DefaultStall = Millisecond
)

// What running costs in virtual time. Reading the clock always costs, so that no two readings are equal.
// Other operations cost only after busyAfter of them without a pause, and then about what they really
// do: a busy loop does not stop the clock, and no guard fires that a slow machine would not fire.
const (
	readingCost = 100
	stepCost    = 100
	lightCost   = 5
	busyAfter   = 5000
)

const unknown = -1

// A Clock keeps virtual time, in nanoseconds of the monotonic clock.
type Clock struct {
	Now int64
	// Stall is how far in all the clock may run ahead, between two moments at which no task can move, to
	// fire timers early.
	Stall int64

	stalled int64
}

// Read returns the time for a call of time.Now.
func (c *Clock) Read() int64 {
	c.Now += readingCost
	return c.Now
}

// due returns when the first timer is due, or 0.
func (s *Scheduler) due() int64 {
	if s.earliest == unknown {
		s.earliest = 0
		for _, tasks := range [][]*Task{s.Tasks, s.timers} {
			for _, t := range tasks {
				if t.When != 0 && t.Op.Kind == Fire && (s.earliest == 0 || t.When < s.earliest) {
					s.earliest = t.When
				}
			}
		}
	}
	return s.earliest
}

// nextEvent is due, with the deadlines of sockets.
func (s *Scheduler) nextEvent() int64 {
	next := s.due()
	for _, t := range s.Tasks {
		if t.When != 0 && t.Op.Kind == Poll && (next == 0 || t.When < next) {
			next = t.When
		}
	}
	return next
}

func (s *Scheduler) mayFire(t *Task) bool {
	return t.When <= s.Now || s.Running && t.Bubble == nil && t.When-s.Now <= s.Stall-s.stalled
}

func (s *Scheduler) stallUntil(when int64) {
	if when > s.Now {
		s.stalled += when - s.Now
		s.Now = when
	}
}

func (s *Scheduler) flow(k Kind) {
	if s.Now += lightCost; !k.Light() {
		s.Now += stepCost
		if s.due() != 0 {
			s.Doubts |= Busy
		}
	}
}
