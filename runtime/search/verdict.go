package search

import (
	"github.com/heddle/heddle/runtime/library"
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// fewSchedules is the number of executions below which a search that used up its time says little.
const fewSchedules = 20

// conclude reports what has been held back, and words the verdict.
func (e *explorer) conclude() {
	if e.hurried != nil && !fails(e.Findings) {
		e.reportHurried()
	}
	if e.stray != nil && !fails(e.Findings) {
		e.publish(e.stray, record.Warning, inexact(e.stray))
	}
	for _, leak := range e.leaks {
		e.showLeak(leak, record.Warning, "It does so on every schedule that was tried.")
	}
	if e.Unchecked {
		return
	}
	if fails(e.Findings) {
		e.Verdict = "failed after " + count(e.Outcome.Executions, "schedule")
		return
	}
	e.Verdict = e.passed()
	if e.isolated && !e.target.Program {
		e.Verdict += "; each in a new process, because the test fails when it runs again in one"
	}
}

// passed words the verdict of a test that has not failed. Only prove may call it verified.
func (e *explorer) passed() string {
	w, all := e.walked, count(e.Outcome.Executions, "schedule")
	if e.choiceless {
		w.complete, w.classes = true, 1
	} else if library.OfPackage(e.target.Package) != library.Woven {
		e.doubts |= sched.Unseen // the standard library's own code has no yield points for plain memory
	}
	these := "all " + count(w.classes, "schedule")
	if w.classes == 1 && w.division == 0 {
		these = "its only schedule"
	}
	switch {
	case e.Skipped:
		return "skipped"
	case w.complete && e.Preemptions >= 0 && !e.choiceless:
		bound := " with at most " + count(e.Preemptions, "preemption") + e.part()
		if e.doubts != 0 {
			return "passed " + count(w.classes, "schedule") + bound + "; not verified even within that bound: " + e.doubtText()
		}
		return "passed " + these + bound + "; not verified beyond that bound"
	case w.complete && e.doubts != 0 && (e.choiceless || e.Strategy == plan.Exhaustive):
		return "passed " + all + e.part() + "; not verified: " + e.doubtText()
	case w.complete && e.doubts == 0:
		return e.prove(these)
	case w.diverged && e.doubts == 0:
		return "passed " + all + "; not verified: " + erratic
	case w.diverged:
		return "passed " + all + "; not verified: " + erratic + ", and " + e.doubtText()
	}
	verdict := "passed " + all
	if e.Strategy == plan.Exhaustive {
		verdict = "stopped after " + all + ", an estimated " + percent(w.covered) + " of the space" + e.part()
	}
	if e.doubts != 0 && (w.tried || e.Strategy == plan.Mix) {
		if e.Strategy == plan.Mix { // no proof was asked for, so one reason is enough
			e.doubts &= -e.doubts
		}
		verdict += "; not verified: " + e.doubtText()
	}
	if e.Outcome.Executions < fewSchedules && e.Budget != 0 && e.Elapsed >= e.Budget {
		verdict += "; the test is too large for more in " + plan.Duration(e.Budget)
	}
	return verdict
}

const erratic = "the test does not always do the same after the same steps"

// prove words the verdict of a search that is complete and has no doubts.
func (e *explorer) prove(these string) string {
	if e.hurried != nil {
		return "passed " + these + e.part() + "; not verified: it fails if one of its sleeps ends early"
	}
	var caveats string
	if e.caveats&sched.MapOrder != 0 {
		caveats = ", with one order for each map"
	}
	if e.caveats&sched.Alone != 0 {
		if !e.Only {
			return "passed " + these + e.part() + "; not verified: it calls t.Parallel, and the other tests did not run beside it"
		}
		caveats += ", when no other parallel test runs beside it"
	}
	if e.walked.division != 0 {
		e.Division = text.Itoa(int(e.walked.division >> 33))
		return "passed " + these + e.part() + plan.Pending + caveats
	}
	e.Exhaustive = true
	return "verified: " + these + caveats
}

func (e *explorer) part() string {
	if e.walked.division == 0 {
		return ""
	}
	return " of shard " + text.Itoa(e.Shard+1) + "/" + text.Itoa(e.Shards)
}

func (e *explorer) doubtText() (why string) {
	for _, d := range []struct {
		sched.Doubts
		why string
	}{
		{sched.Outside, "the test depends on events outside it (system calls, cgo, finalizers or signals)"},
		{sched.HiddenLock, "a goroutine waited for a lock inside the standard library, whose other uses are not seen"},
		{sched.HiddenLoop, "a loop that waits also counts its rounds, or depends on memory that is not woven"},
		{sched.Crowd, "more than 16 goroutines received from one channel"},
		{sched.Random, "the test draws random numbers"},
		{sched.Lingering, "a goroutine runs on long after the test"},
		{sched.Busy, "time passed while goroutines were busy"},
		{sched.Withheld, "more than 16 timers could fire while a goroutine is held up"},
		{sched.TooLong, "an execution has too many steps, goroutines or timers to analyse"},
		{sched.Underflow, "the counter of a sync.WaitGroup can drop below zero"},
		{sched.Unseen, "heddle cannot see what memory some code uses"},
		{sched.LooseRace, "goroutines use a map, a slice, a variable or something of the standard library in no fixed order"},
	} {
		if e.doubts&d.Doubts != 0 {
			why += ", and " + d.why
		}
	}
	if at := e.walked.suspect; at != "" && e.doubts&(sched.Unseen|sched.LooseRace) != 0 {
		why += " (" + at + ")"
	}
	_, why, _ = text.Cut(why, ", and ")
	return why
}

func percent(part float64) string {
	if part < 0.01 {
		return "under 1%"
	}
	return text.Itoa(min(int(part*100), 99)) + "%"
}

func count(n int, noun string) string { return plan.Count(n, noun) }
