package sched

import "unsafe"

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

// latency is how late the clock is after a jump, as a sleeping machine is.
const latency = 20_000

const unknown = -1

// A Clock keeps virtual time, in nanoseconds of the monotonic clock.
type Clock struct {
	Now int64
	// Stall is how far in all the clock may run ahead, between two of its jumps, to fire timers early.
	Stall int64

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

// due returns when the first timer is due, or 0.
func (s *Scheduler) due() int64 {
	if s.earliest == unknown {
		s.earliest = 0
		for _, tasks := range [][]*Task{s.Tasks, s.timers} {
			for _, t := range tasks {
				if t.Period != 0 && t.Op.Object != nil {
					s.review(t)
				}
				if t.When != 0 && t.Op.Kind == Fire && !t.dormant && (s.earliest == 0 || t.When < s.earliest) {
					s.earliest = t.When
				}
			}
		}
	}
	return s.earliest
}

// Ticks reports whether a channel is that of a running ticker.
func (s *Scheduler) Ticks(channel unsafe.Pointer) bool {
	for _, t := range s.timers {
		if t.Period != 0 && t.Op.Object == channel {
			return true
		}
	}
	return false
}

// review keeps a ticker from firing while its ticks would be dropped.
func (s *Scheduler) review(t *Task) {
	full := s.World.State(Comm, t.Op.Object)&CanGive == 0
	if t.dormant && !full && t.When <= s.Now {
		t.When += ((s.Now-t.When)/t.Period + 1) * t.Period
	}
	t.dormant = full
}

// nextOnce returns when the first timer that is no ticker is due, or never.
func (s *Scheduler) nextOnce() int64 {
	next := never
	for _, tasks := range [][]*Task{s.Tasks, s.timers} {
		for _, t := range tasks {
			if t.When != 0 && t.Period == 0 {
				next = min(next, t.When)
			}
		}
	}
	return next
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
	return !t.dormant && (t.When <= s.Now || s.Running && t.Bubble == nil && t.When-s.Now <= s.Stall-s.stalled && s.early < maxEarly)
}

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
		if s.due() != 0 {
			s.Doubts |= Busy
		}
	}
}
