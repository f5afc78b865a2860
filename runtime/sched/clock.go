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

// latency is how late the clock is after a jump, as a sleeping machine is, and crowdLatency how much later for
// each manyTasks.
const (
	latency      = 20_000
	crowdLatency = 25_000
)

// A Clock keeps virtual time, in nanoseconds of the monotonic clock.
type Clock struct {
	Now int64
	// Stall is how far in all the clock may run ahead, between two of its jumps, to fire timers early.
	Stall int64
	// Restless lets the pauses of a test end early too.
	Restless bool
	// Paced keeps the clock from running ahead of the real one while the test runs.
	Paced bool

	stalled int64
	early   int // timers that have fired so
}

// maxEarly keeps a fast ticker from filling the stall with ticks.
const maxEarly = 16

// Read returns the time for a call of time.Now.
func (c *Clock) Read() int64 {
	c.Now += readingCost
	return c.Now
}

func (s *Scheduler) mayFire(t *Task) bool {
	if t.When <= s.Now {
		return !t.dormant
	}
	return !t.dormant && s.Running && t.Bubble == nil && (!t.patient || s.Restless) && t.When-s.Now <= s.Stall-s.stalled && s.early < maxEarly
}

// withholds reports whether only maxEarly keeps the next timer from firing early.
func (s *Scheduler) withholds() bool {
	if s.early < maxEarly {
		return false
	}
	gap := s.due() - s.Now
	return gap > 0 && gap <= s.Stall-s.stalled && s.bubbled == 0
}

// shortestPause is the sleep below which no test can expect other goroutines to get anything done.
const shortestPause = 10_000

// Pauses notes that the code of a test is about to wait for nothing but t, which is its own sleep or a timer.
// A test does that to let the others get somewhere, so the wait ends early only if the clock is Restless.
func (s *Scheduler) Pauses(t *Task) { t.patient = t.Period == 0 && t.When-s.Now >= shortestPause }

func (s *Scheduler) stallUntil(when int64) {
	if when > s.Now {
		s.early++
		s.stalled += when - s.Now
		s.Now = when
	}
}

func (s *Scheduler) flow(k Kind) {
	if s.Now += lightCost; !k.Light() {
		s.Now += stepCost
		if s.Doubts&Busy == 0 && s.due() != 0 {
			s.Doubts |= Busy
		}
	}
}
