package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// fewSchedules is the number of executions below which a search that used up its time says little.
const fewSchedules = 20

// conclude reports what has been held back, and words the verdict.
func (e *explorer) conclude() {
	if e.stray != nil && !e.stopped {
		e.publish(e.stray, record.Warning, inexact(e.stray))
	}
	for _, leak := range e.leaks {
		e.showLeak(leak, record.Warning, "It does so on every schedule that was tried.")
	}
	if e.Unchecked {
		return
	}
	for _, f := range e.Findings {
		if f.Fails() {
			e.Verdict = "failed after " + count(e.Outcome.Executions, "schedule")
			return
		}
	}
	e.Verdict = e.passed()
	if e.parallel && e.Exhaustive {
		e.Verdict += ", when no other parallel test runs beside it"
	}
	if e.isolated && !e.target.Program {
		e.Verdict += "; each in a new process, because the test fails when it runs twice in one"
	}
}

func (e *explorer) passed() string {
	w, all := e.walked, e.Outcome.Executions
	if e.choiceless {
		w.complete, w.classes = true, 1
	}
	these := "all " + count(w.classes, "schedule")
	if w.classes == 1 {
		these = "its only schedule"
	}
	switch {
	case e.Skipped:
		return "skipped"
	case w.complete && e.Preemptions >= 0 && !e.choiceless:
		return "passed " + these + " with at most " + count(e.Preemptions, "preemption") + e.part() + "; not verified beyond that bound"
	case w.complete && e.doubts != 0 && (e.choiceless || e.Strategy == plan.Exhaustive):
		return "passed " + count(all, "schedule") + "; not verified: " + doubtText(e.doubts)
	case w.complete && e.doubts == 0 && e.part() != "" && !e.choiceless:
		return "passed " + these + e.part() + "; verified if the other shards say the same"
	case w.complete && e.doubts == 0:
		e.Exhaustive = true
		return "verified: " + these
	case w.diverged:
		return "passed " + count(all, "schedule") + "; not verified: the test does not always do the same after the same steps"
	}
	verdict := "passed " + count(all, "schedule")
	if e.Strategy == plan.Exhaustive {
		verdict = "stopped after " + count(all, "schedule") + ", an estimated " + percent(w.covered) + " of the space" + e.part()
	}
	if e.doubts != 0 && (w.tried || e.Strategy == plan.Mix) {
		verdict += "; cannot be verified: " + doubtText(e.doubts)
	}
	if all < fewSchedules && e.Budget != 0 && e.Elapsed >= e.Budget {
		verdict += "; the test is too large for more in " + plan.Duration(e.Budget)
	}
	return verdict
}

func (e *explorer) part() string {
	if e.Shards < 2 || e.Strategy != plan.Exhaustive {
		return ""
	}
	return " of shard " + text.Itoa(e.Shard+1) + "/" + text.Itoa(e.Shards)
}

func doubtText(doubts sched.Doubts) (why string) {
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
		{sched.LooseRace, "there is a data race on a map, a slice, a buffer or a variable (-race shows where)"},
		{sched.TooLong, "an execution has more than 20,000 steps or 256 goroutines and timers"},
	} {
		if doubts&d.Doubts != 0 {
			why += ", and " + d.why
		}
	}
	return why[len(", and "):]
}

func percent(part float64) string {
	if part < 0.01 {
		return "under 1%"
	}
	return text.Itoa(min(int(part*100), 99)) + "%"
}

func count(n int, noun string) string {
	digits := text.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n == 1 {
		return "1 " + noun
	}
	return digits + " " + noun + "s"
}
