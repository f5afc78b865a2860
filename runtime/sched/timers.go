package sched

import "unsafe"

// timers knows what is due when.
type timers struct {
	armed    roster       // the timers that are set
	alarms   queue        // those of them that fire once, and the goroutines that sleep
	ticks    queue        // the tickers, but not those whose next tick would be dropped
	tickers  table[*Task] // all of them, by their channels
	changed  []*Task      // tickers whose channels may have been filled or emptied
	earliest int64        // when the first is due, 0 if there is none, or unknown
}

const unknown = -1

// Armed returns the timers that are set.
func (s *Scheduler) Armed() []*Task { return s.armed.all() }

// SetTimer makes a timer fire at a time, or never if that is 0.
func (s *Scheduler) SetTimer(t *Task, when int64) {
	if t.status == gone && when != 0 {
		if t.epoch != s.Epoch {
			s.enrol(t)
		}
		t.status = pending
		if s.armed.add(t); t.Period != 0 {
			*s.tickers.add(t.Op.Object) = t
		}
	} else if t.status != gone && when == 0 {
		t.status = gone
		if s.armed.remove(t); t.Period != 0 {
			s.tickers.remove(t.Op.Object)
		}
	}
	t.When, t.dormant, t.patient, s.earliest = when, false, false, unknown
	q := &s.alarms
	if t.Period != 0 {
		q, s.changed = &s.ticks, append(s.changed, t)
	}
	if q.remove(t); when != 0 {
		q.add(t, when)
	}
}

// Ticks reports whether a channel is that of a running ticker.
func (s *Scheduler) Ticks(channel unsafe.Pointer) bool { return s.tickers.find(channel) != nil }

// receives notes that a task is about to use a channel, which may be a ticker's.
func (s *Scheduler) receives(channel unsafe.Pointer) {
	if t := s.tickers.find(channel); t != nil {
		s.changed, s.earliest = append(s.changed, *t), unknown
	}
}

// due returns when the first timer is due, or 0.
func (s *Scheduler) due() int64 {
	if s.earliest == unknown {
		s.findEarliest()
	}
	return s.earliest
}

func (s *Scheduler) findEarliest() {
	for i, t := range s.changed {
		if s.changed[i] = nil; t.status != gone {
			s.review(t)
		}
	}
	s.changed, s.earliest = s.changed[:0], 0
	for _, t := range s.firstTimers() {
		if t != nil && (s.earliest == 0 || t.When < s.earliest) {
			s.earliest = t.When
		}
	}
}

// firstTimers returns the first alarm and the first ticker. Either may be nil.
func (s *Scheduler) firstTimers() [2]*Task { return [2]*Task{s.alarms.first(), s.ticks.first()} }

// review keeps a ticker from firing while its ticks would be dropped.
func (s *Scheduler) review(t *Task) {
	full := s.World.State(Comm, t.Op.Object)&CanGive == 0
	if full {
		s.ticks.remove(t)
	} else if t.dormant {
		if t.When <= s.Now {
			t.When += ((s.Now-t.When)/t.Period + 1) * t.Period
		}
		s.ticks.add(t, t.When)
	}
	t.dormant = full
}

// nextEvent returns the earlier of a time and the first deadline of a socket. All use 0 for none.
func (s *Scheduler) nextEvent(next int64) int64 {
	for _, t := range s.outsiders {
		if t.When != 0 && t.Op.Kind == Poll && (next == 0 || t.When < next) {
			next = t.When
		}
	}
	return next
}

// nextOnce returns when the first timer or deadline that is no ticker is due, or never.
func (s *Scheduler) nextOnce() int64 {
	if t := s.alarms.first(); t != nil {
		return s.nextEvent(t.When)
	}
	return s.nextEvent(never)
}

// Tidy ends the timers of the finished execution, unless one of its goroutines may still need them. It reports
// whether any would have called a function.
func (s *Scheduler) Tidy() (calls bool) {
	if s.own > 0 {
		return false
	}
	for _, t := range s.armed.all() {
		if !t.Resident {
			calls = calls || t.Op.Object == nil
			s.SetTimer(t, 0)
		}
	}
	return calls
}
