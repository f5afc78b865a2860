package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// This file turns a failure into a finding: it sees that it recurs in a new process, and has its story told.

func (e *explorer) following(s *plan.Schedule) *plan.Job {
	j := e.job(plan.Following)
	j.Schedule = *s
	return j
}

func (e *explorer) runOne(j *plan.Job) *plan.Result {
	r := e.Run([]*plan.Job{j})[0]
	explain(r)
	return r
}

func (e *explorer) follow(s *plan.Schedule) *plan.Result { return e.runOne(e.following(s)) }

// recur follows the schedule of r in a new process, and returns the result if that fails in the same way.
func (e *explorer) recur(r *plan.Result, warm bool) *plan.Result {
	s := r.Schedule
	s.Warm = warm
	if again := e.follow(&s); again.Failure.Kind == r.Failure.Kind {
		return again
	}
	return nil
}

// confirm reports a failure, unless it comes from the way in which heddle runs the test.
func (e *explorer) confirm(r *plan.Result) {
	explain(r)
	if ownFault(r.Output) != "" {
		e.giveUp("", r.Output)
		return
	}
	if e.mayRelyOnPauses(r) && !isMisuse(&r.Failure) && !r.Expired {
		s := r.Schedule
		s.Restless = false
		calm := e.follow(&s)
		if calm.Lost {
			e.mourn(calm)
			return
		} else if !calm.Failed() {
			e.respectPauses(r)
			return
		}
		calm.Repeated, calm.Disturbed, calm.Begun, r = r.Repeated, r.Disturbed, r.Begun, calm
	}
	if r.Expired {
		e.judgeSlowness(r)
		return
	}
	if e.needsPatience(r) {
		return
	}
	if again := e.recur(r, false); again != nil {
		if !e.needsEarlierTests(r) && !e.needsRealTime(r) && !e.isSpent(r) {
			e.report(again, record.Error, e.unscheduled(r))
		}
		return
	}
	if r.Warm {
		e.confirmLate(r)
		return
	}
	if r.Failure.Kind != record.Race && e.wasJostled(r) { // the detector does not always repeat itself, and is never wrong
		return
	} else if mayHaveOutrun(r) {
		e.stray = r
	} else {
		e.publish(r, record.Error, inexact(r))
	}
}

// mayHaveOutrun reports whether a failure that does not recur may be due to a virtual clock that ran ahead of the system.
func mayHaveOutrun(r *plan.Result) bool {
	return r.Failure.Kind != record.Race && r.Doubts&sched.Outside != 0 && r.Timers > 0
}

// unscheduled returns the advice for a failure in which no interleaving has a part.
func (e *explorer) unscheduled(r *plan.Result) string {
	if k := r.Failure.Kind; e.target.Program || k != record.Assertion && k != record.Panic || r.Warm || !r.Choiceless && len(r.Runs) > 1 {
		return ""
	}
	return "No interleaving is to blame."
}

func inexact(r *plan.Result) string {
	if r.Doubts&sched.Outside != 0 {
		return "Replay is inexact: the test depends on the operating system, and the failure did not recur."
	}
	return "Replay is inexact: the test does not always do the same after the same steps, and the failure did not recur."
}

// report minimises a failure that is known to recur, and tells its story.
func (e *explorer) report(r *plan.Result, severity record.Severity, advice string) {
	e.tell(e.minimise(r), severity, advice)
}

func (e *explorer) tell(r *plan.Result, severity record.Severity, advice string) {
	if told := e.narrate(&r.Schedule, r.Steps); told.Failure.Kind == r.Failure.Kind {
		if r = told; r.Doubts&sched.Outside != 0 {
			advice = join(advice, "The test uses the operating system, so replay may be inexact.")
		}
	} else {
		advice = join(advice, "Replay is inexact: the failure recurs only at times.")
	}
	e.publish(r, severity, advice)
}

// narrated is how many of an execution's first steps, and of its last, are looked at for its story.
const narrated = 1500

func (e *explorer) narrate(s *plan.Schedule, steps int) *plan.Result {
	j := e.following(s)
	j.Narrate, j.NarrateFrom = true, max(steps-narrated, 0)
	r := e.runOne(j)
	for i := range r.Story {
		if row := &r.Story[i]; text.HasPrefix(text.TrimSpace(e.Source(row.File, row.Line)), "}") && text.HasSuffix(row.What, "unlock") {
			row.What = "deferred " + row.What
		}
	}
	return r
}

func (e *explorer) publish(r *plan.Result, severity record.Severity, advice string) {
	f := r.Failure
	f.Severity, f.Advice, f.Interleaving = severity, join(f.Advice, advice), interleaving(r)
	if f.Fails() || f.Kind != record.Leak || r.Hurried && !e.target.Restless { // a leak on every schedule needs none shown
		f.Detail += e.story(r) + tidyOutput(r.Output)
	}
	if f.Fails() && f.Spec == "" {
		e.stopped = true
	} else if f.Fails() {
		e.reported = append(e.reported, f.Spec)
	}
	schedule := r.Schedule
	e.add(Found{f, &schedule})
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}

// Replay follows a schedule once. The verdict says whether it still fits the code.
func Replay(l Launcher, s plan.Settings, schedule *plan.Schedule) Outcome {
	e := &explorer{Launcher: l, Settings: s, target: schedule.Target}
	r := e.follow(schedule)
	e.Outcome.Executions, e.Elapsed = 1, r.Elapsed
	switch {
	case r.Lost:
		e.mourn(r)
	case r.Failed():
		if told := e.narrate(schedule, r.Steps); told.Failed() {
			r = told
		}
		e.publish(r, record.Error, "")
		if e.Findings[0].Schedule, e.Verdict = nil, "the failure recurs"; r.Failure.Kind != schedule.Shows {
			e.Verdict = "the schedule now fails in another way"
		}
	case r.Fits:
		e.Verdict = "the schedule fits the code, and passes"
	default:
		e.Stale, e.Verdict = true, "the schedule no longer fits the code. Followed as far as it goes, it passes; heddle explore searches anew"
	}
	return e.Outcome
}
