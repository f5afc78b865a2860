package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
)

// This file deals with a failure that came after other executions, and does not recur as the first in a process.
// It is no fault only if running the test again and again is enough to bring one about.

func (e *explorer) confirmLate(r *plan.Result) {
	if e.repeatInOrder(r, 2) == wearsOut {
		e.isolate()
		return
	}
	if again := e.recur(r, true); again != nil {
		e.report(again, record.Error, "The test runs once before this schedule, which does not fail as the first in a process.")
		return
	}
	repeated := e.repeatInOrder(r, 2*r.Begun)
	if repeated == wearsOut {
		e.isolate()
		return
	}
	race := r.Failure.Kind == record.Race // the detector is never wrong
	unsure := !race && (r.Disturbed || repeated == tooSlow)
	if !unsure && e.recursAfterPast(r) || !race && e.wasJostled(r) {
		return
	}
	if unsure || mayHaveOutrun(r) {
		e.stray = r
		e.isolate()
		return
	}
	e.publish(r, record.Error, inexact(r))
}

func (e *explorer) isolate() { e.isolated, e.stateful = true, false }

// A repetition is what comes of running a test many times in one process, with no preemption.
type repetition uint8

const (
	holds    repetition = iota // it passes, or fails by chance
	wearsOut                   // it fails, and always after as many runs
	tooSlow
)

func (e *explorer) repeatInOrder(r *plan.Result, times int) repetition {
	j := e.inOrder(e.target, r)
	j.Count, j.Time = times, patientTime
	first := e.runOne(j)
	if passes(first) {
		if first.Executions < times {
			return tooSlow
		}
	} else if second := e.runOne(j); !passes(second) && second.Executions == first.Executions {
		return wearsOut
	}
	return holds
}

// recursAfterPast reports a failure that recurs after the samples which its process had taken.
func (e *explorer) recursAfterPast(r *plan.Result) bool {
	if e.past.Count == 0 {
		return false
	}
	s := r.Schedule
	s.Warm, s.Past = false, e.past
	again := e.follow(&s)
	if again.Failure.Kind != r.Failure.Kind {
		return false
	}
	e.report(again, record.Error, "It fails after "+count(s.Past.Count, "other schedule")+" in the same process, through something that they leave behind.")
	return true
}
