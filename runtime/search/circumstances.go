package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// This file tells a test's faults from those of the way in which heddle runs it: alone, many times over, in
// several processes at once, slowly, on a virtual clock, and with a limit on its timers.

type circumstances struct {
	needs       *plan.Target // with which the search must start again
	together    bool         // the latest round had more than one process
	trespassed  bool         // the test changes files that all its processes share
	calledAgain bool         // TestMain calls m.Run again
	slowest     int64        // of the executions that ended
	past        plan.Samples // what the process of the latest result had run before its last execution
	notes       string       // for the end of the verdict
}

func (e *explorer) note(words string) { e.notes += "; " + words }

func (e *explorer) restart(with plan.Target) { e.needs, e.stopped = &with, true }

// inOrder returns the job that runs a target with no preemption, on the date of r.
func (e *explorer) inOrder(target plan.Target, r *plan.Result) *plan.Job {
	return e.following(&plan.Schedule{Target: target, Seed: e.Seed, Date: r.Date})
}

func passes(r *plan.Result) bool { return !r.Failed() && !r.Lost }

// mayRelyOnPauses reports whether what r shows may come only from a sleep of the test that ended before the other
// goroutines had got anywhere. That is a fault only if the user has asked for such stalls.
func (e *explorer) mayRelyOnPauses(r *plan.Result) bool { return r.Hurried && !e.StallSet }

// isMisuse reports whether a failure is a fault of the code, whatever order the test has counted on.
func isMisuse(f *record.Finding) bool {
	switch f.Kind {
	case record.Panic, record.Deadlock, record.Livelock:
		return !text.HasSuffix(f.File, "_test.go")
	}
	return f.Kind == record.Race
}

// respectPauses starts the search again, with no pause ending early. It keeps the failure that one has caused, if any.
func (e *explorer) respectPauses(failure *plan.Result) {
	target := e.target
	target.Restless, e.hurried = false, failure
	e.restart(target)
}

const hurriedAdvice = "The test counts on other goroutines getting somewhere while it sleeps, which a busy machine does not ensure. " +
	"Wait for them instead. With --stall 1ms this is an error, and with --stall 0 no sleep ends early."

// reportHurried warns of that failure. It is an error if it turns out to need no pause to end early.
func (e *explorer) reportHurried() {
	r := e.hurried
	if r.Leak != "" {
		e.showLeak(r, record.Warning, hurriedAdvice)
		return
	}
	if again := e.recur(r, false); again != nil {
		r = again
	}
	if r = e.minimise(r); r.Hurried {
		e.tell(r, record.Warning, hurriedAdvice)
	} else {
		e.tell(r, record.Error, "")
	}
}

// narrowTime limits the search for the fewest earlier tests that a test needs.
const narrowTime = 5 * sched.Second

// needsEarlierTests reports whether the test fails alone and passes after those that come before it. The search then
// starts again, after as few of them as will do.
func (e *explorer) needsEarlierTests(r *plan.Result) bool {
	target := e.target
	if r.Spec != "" || r.Failure.Kind == record.Race || len(target.After) > 0 || len(e.Earlier()) == 0 || passes(e.runOne(e.inOrder(target, r))) {
		return false
	}
	suffice := func(tests []string) bool {
		tried := target
		tried.After = tests
		if result := e.runOne(e.inOrder(tried, r)); !passes(result) || result.Skipped {
			return false
		}
		target = tried
		return true
	}
	if !suffice(e.Earlier()) {
		return false
	}
	deadline := e.Now() + narrowTime
	for size := len(target.After) / 2; size > 0; size /= 2 {
		for end := len(target.After); end > 0 && len(target.After) > 1 && e.Now() < deadline; end -= size {
			start := max(end-size, 0)
			suffice(append(target.After[:start:start], target.After[end:]...))
		}
	}
	e.restart(target)
	return true
}

// noteTarget puts into the verdict what the test has turned out to need.
func (e *explorer) noteTarget() {
	if !e.target.Restless && e.hurried == nil {
		e.note("with none of its sleeps ending early")
	}
	if e.target.Paced {
		e.note("in real time, which it relies on")
	}
	switch after := e.target.After; len(after) {
	case 0:
	case 1:
		e.note("after " + after[0] + ", which it relies on")
	default:
		e.note("after " + count(len(after), "earlier test") + ", which it relies on")
	}
}

// patientTime limits an execution that is given full patience, or real time.
const patientTime = 10 * sched.Second

// needsPatience reports whether the test has failed only because its timers were taken to go on for ever. The
// search then starts again with room for them.
func (e *explorer) needsPatience(r *plan.Result) bool {
	if r.Timers < max(e.target.Patience, sched.SomePatience) || e.target.Patience >= sched.FullPatience {
		return false
	}
	j := e.following(&r.Schedule)
	j.Patience, j.Hang = sched.FullPatience, min(e.Hang, patientTime)
	patient := e.runOne(j)
	if patient.Lost || patient.Expired || patient.Timers >= sched.FullPatience {
		return false
	}
	target := e.target
	target.Patience = min(4*max(patient.Timers, r.Timers), sched.FullPatience)
	e.restart(target)
	return true
}

// needsRealTime reports whether the test has failed because the world outside does not follow the virtual clock, as
// when it sleeps so that a file gets a later time. The search then starts again at the real pace.
func (e *explorer) needsRealTime(r *plan.Result) bool {
	if k := r.Failure.Kind; k != record.Assertion && k != record.Panic || r.Doubts&sched.Outside == 0 || r.Timers == 0 || e.target.Paced {
		return false
	}
	j := e.following(&r.Schedule)
	j.Paced, j.Warm, j.Hang = true, false, min(e.Hang, patientTime)
	for range 2 {
		if !passes(e.runOne(j)) {
			return false
		}
	}
	target := e.target
	target.Paced = true
	e.restart(target)
	return true
}

// isSpent reports whether a test, which has passed once, has left something outside its process that fails every
// later run: the same schedule now fails each time.
func (e *explorer) isSpent(r *plan.Result) bool {
	if !r.Repeated || r.Spec != "" || r.Failure.Kind == record.Race || e.doubts&sched.Outside == 0 {
		return false
	}
	for range 4 {
		if e.recur(r, false) == nil {
			return false
		}
	}
	e.Outcome.Executions--
	e.stopped = true
	e.note("it cannot run again, because of something that it leaves outside its process")
	return true
}

// wasJostled reports whether a failure that does not recur may come from two processes that want one port or file.
// From then on only one runs at a time.
func (e *explorer) wasJostled(r *plan.Result) bool {
	if !e.together || !r.Lost && r.Doubts&sched.Outside == 0 {
		return false
	}
	if r.Failed() && !e.trespassed && !text.Contains(r.Output, "already in use") && !text.Contains(r.Output, "file exists") {
		e.stray = r
	}
	if e.Workers > 1 {
		e.Workers = 1
		e.note("one process at a time, since one failed beside another and not alone")
	}
	return true
}

// mourn deals with a process that has ended without a result.
func (e *explorer) mourn(r *plan.Result) {
	switch {
	case r.Unreached && !r.Refused && e.Outcome.Executions == 0:
		e.stopped, e.Skipped, e.Output = true, true, "TestMain does not run the test.\n"+tidyOutput(r.Output)
	case e.wasJostled(r):
	case r.Unreached:
		e.giveUp("the process ended in TestMain or an init function, before the test began", r.Output)
	default:
		e.giveUp("the test's process ended without a result", r.Output)
	}
}

// slowFactor is how many times as long as any other an execution must take to count as one that does not end.
const slowFactor = 20

// judgeSlowness deals with an execution that has used up its real time.
func (e *explorer) judgeSlowness(r *plan.Result) {
	limit := plan.Duration(e.Hang)
	switch {
	case e.longest > 0 && e.slowest < e.Hang/slowFactor:
		if !passes(e.follow(&r.Schedule)) {
			e.publish(r, record.Error, "")
		} else if !r.Disturbed {
			e.recursAfterPast(r) // or else the process was held up
		}
	case e.longest > 0:
		e.publish(r, record.Warning, "")
		e.giveUp("one execution was cut off after "+limit+", and others took up to "+plan.Duration(e.slowest)+"; raise hang if it is only slow", "")
	case e.PassesPlain(e.Hang):
		e.giveUp("one execution takes more than "+limit+" under heddle's scheduler; raise hang, or opt out with //heddle:explore off", "")
	default:
		e.publish(r, record.Warning, "")
		e.giveUp("one execution takes more than "+limit+", and the test does not pass in that time on the ordinary scheduler either; raise hang if it is only slow", "")
	}
}
