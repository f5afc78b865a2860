package search

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/dpor"
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/strategy"
	"github.com/heddle/heddle/runtime/text"
)

// A Machine runs a test in a worker process.
type Machine interface {
	// Select chooses the test for the executions to come, and reports whether there is one of that name.
	Select(test string) bool
	// Execute runs the test once, until the scheduler has its verdict.
	Execute(strategy sched.Strategy, seed uint64, limit int, date int64) Execution
	// Violations returns what the monitors have found in the execution that has just ended.
	Violations() []record.Finding
	// Clocks returns the real date and the real monotonic time.
	Clocks() (date, mono int64)
	// Dismissed reports whether the supervisor no longer wants the result.
	Dismissed() bool
	// Memory returns how much memory the process holds.
	Memory() uint64
	// Failing reports whether the test has been marked as failed in this execution.
	Failing() bool
	// Panicking reports whether a goroutine runs its deferred calls for a panic.
	Panicking(t *sched.Task) bool
	// Trespassed reports whether the process has changed a file outside its own temporary folder.
	Trespassed() bool
	// Deadline sets the real time at which the next execution expires, or none.
	Deadline(mono int64)
	// Stack stores the return addresses of a goroutine.
	Stack(t *sched.Task, pcs []uintptr) int
	// WaitReason says what a goroutine waits for.
	WaitReason(t *sched.Task) string
	// Owned returns the function that reports whether package-level variables lead to an object.
	Owned() func(object unsafe.Pointer) bool
	// Deliver hands over the result. It must work while the process crashes.
	Deliver(result string)
}

// An Execution is what package testing knows about one run of a test.
type Execution struct {
	Failed, Skipped, Raced bool
	Message                string // the last that was logged before the first failure
	At                     host.Frame
	Subtest                string // that failed first, if any did
}

// A Worker carries out one job. It stops at the first failure, after which its process is not to be trusted.
type Worker struct {
	Machine   Machine
	Scheduler *sched.Scheduler
	Job       *plan.Job

	result    plan.Result
	follow    strategy.Follow
	began     int64
	now, date int64
	askedAt   int64
	abandoned int
	memory    uint64 // after the first execution
	again     bool   // the sample is the one that repeats the first
	names     []siteName
	narrator  *narrator
}

// A worker makes way for a new one when so many goroutines have leaked, or its memory has grown by so much since
// its first execution.
const (
	maxAbandoned = 10_000
	maxGrowth    = 256 << 20
)

// An execution is cut off when it has taken stepFactor times the steps of the longest that ended, and at
// least minStepLimit. Until one has ended, only real time limits it.
const (
	stepFactor   = 50
	minStepLimit = 2_000_000
	noStepLimit  = 1 << 28
)

// Run carries out the job and delivers the result.
func (w *Worker) Run() {
	s := w.Scheduler
	s.Stall, s.Restless, s.Paced, s.Patience = w.Job.Stall, w.Job.Restless, w.Job.Paced, w.Job.Patience
	w.result.Target, w.result.Longest = w.Job.Target, w.Job.Longest
	w.prepare()
	// What only seems to leak in a search is found out when the schedule is followed.
	s.Hasty = w.Job.Method != plan.Following
	w.date, w.began = w.Machine.Clocks()
	w.now, w.askedAt = w.began, w.began
	switch w.Job.Method {
	case plan.Following:
		w.repeat()
	case plan.Sampling:
		w.sample()
	case plan.Reducing:
		w.search(new(dpor.Search))
	case plan.Bounding:
		w.search(&dpor.Bounded{Preemptions: w.Job.Bound})
	}
	w.deliver()
	for _, t := range s.Survivors() {
		if w.result.Failed() {
			s.Abandon(t)
		}
	}
}

// prepare runs the tests that the job's own relies on, in the same way for every job. What they leave stays, and
// what they find is for their own searches.
func (w *Worker) prepare() {
	w.Scheduler.Hasty = true
	for _, test := range w.Job.After {
		if date, now := w.Machine.Clocks(); w.Machine.Select(test) {
			if w.Job.Hang != 0 {
				w.Machine.Deadline(now + w.Job.Hang)
			}
			if w.Job.Date != 0 {
				date = w.Job.Date
			}
			w.Machine.Execute(new(sched.InOrder), plan.DefaultSeed, noStepLimit, date)
			w.Machine.Deadline(0)
			w.Machine.Violations()
		}
	}
	w.Machine.Select(w.Job.Test)
}

// Failure returns how the last execution failed, or nil.
func (w *Worker) Failure() *record.Finding {
	if !w.result.Failed() {
		return nil
	}
	return &w.result.Failure
}

// askEvery is how often a worker asks whether it has been dismissed.
const askEvery = 20 * sched.Millisecond

// more reports whether the job has room for another execution.
func (w *Worker) more() bool {
	j := w.Job
	if w.now-w.askedAt > askEvery && w.result.Begun > 0 {
		if w.Machine.Dismissed() {
			return false
		}
		w.askedAt = w.now
	}
	return w.result.Begun == 0 || (j.Count == 0 || w.result.Executions+w.result.Redundant < j.Count) &&
		(j.Time == 0 || w.now-w.began < j.Time) && w.abandoned < maxAbandoned && w.Scheduler.Now < 1<<61 &&
		w.Machine.Memory() < w.memory+maxGrowth
}

func (w *Worker) run(st sched.Strategy, seed uint64, date int64) Execution {
	limit := noStepLimit
	if w.result.Longest > 0 {
		limit = min(max(minStepLimit, w.result.Longest*stepFactor), noStepLimit)
	}
	if w.Job.Hang != 0 {
		w.Machine.Deadline(w.now + w.Job.Hang)
	}
	w.result.Seed, w.result.Date, w.result.Warm = seed, date, w.result.Begun > w.Job.Past.Count
	w.result.Repeated = w.again || st == &w.follow && w.Job.Method != plan.Following
	w.result.Begun++
	e := w.Machine.Execute(st, seed, limit, date)
	w.Machine.Deadline(0)
	if w.result.Begun == 1 {
		w.memory = w.Machine.Memory()
	}
	began := w.now
	if w.date, w.now = w.Machine.Clocks(); !w.Scheduler.Expired {
		w.result.Slowest = max(w.result.Slowest, w.now-began)
	}
	return e
}

// judge looks at the execution that has ended, and reports whether the job may go on.
func (w *Worker) judge(e Execution) bool {
	s, r := w.Scheduler, &w.result
	r.Doubts |= s.Doubts
	violation := w.violation()
	switch {
	case violation.Kind != "" && violation.Spec == w.Job.Spec:
		r.Failure = violation
	case e.Raced:
		r.Failure = record.Finding{Kind: record.Race, Message: "data race"}
	case e.Failed:
		if r.Failure = finding(record.Assertion, e.At, e.Message); e.Subtest != "" {
			r.Failure.Advice = "The failure is in " + e.Subtest + "."
		}
	case s.Verdict != sched.Finished:
		r.Failure, r.Expired = w.describeStandstill(), s.Expired
	default:
		r.Longest, r.Skipped = max(r.Longest, s.Steps), e.Skipped
		goOn := w.reviewSurvivors(e.Skipped)
		if !r.Failed() {
			r.Failure = violation
		}
		return goOn && !r.Failed()
	}
	return false
}

// violation keeps the monitors' warnings, and returns an error of theirs that is news, if there is one.
func (w *Worker) violation() (news record.Finding) {
	for _, f := range w.Machine.Violations() {
		reported := false
		for _, spec := range w.Job.Reported {
			reported = reported || spec == f.Spec
		}
		if !f.Fails() {
			w.result.Warnings = addDistinct(w.result.Warnings, f)
		} else if f.Spec == w.Job.Spec || !reported && news.Kind == "" {
			news = f
		}
	}
	return news
}

func addDistinct(findings []record.Finding, f record.Finding) []record.Finding {
	for i := range findings {
		if sameFault(&findings[i], &f) {
			return findings
		}
	}
	return append(findings, f)
}

func sameFault(a, b *record.Finding) bool {
	return a.Kind == b.Kind && a.Spec == b.Spec && a.File == b.File && a.Line == b.Line
}

func (w *Worker) repeat() {
	j := w.Job
	if j.Paced { // the date of files, and of other processes, is the real one
		j.Date = w.date
	}
	if w.relive(&j.Past); j.Warm && !w.judge(w.run(new(sched.InOrder), j.Seed, j.Date)) && w.result.Failure.Kind != record.Leak {
		return
	}
	w.result.Failure = record.Finding{}
	if j.Narrate {
		w.narrator = &narrator{worker: w}
		w.Scheduler.Witness = w.narrator
	}
	// If the schedule is repeated, the result says how many goroutines each of the job's sites has, and had half way.
	var counts [][]plan.Site
	for w.follow.Runs = j.Runs; ; {
		e := w.run(&w.follow, j.Seed, j.Date)
		w.result.Executions++
		w.result.Fits = w.follow.Fits() && w.Scheduler.Shape == j.Shape
		if !w.judge(e) || j.Count <= 1 {
			return
		}
		if counts = append(counts, w.census()); len(counts) >= minRepeats && !w.more() {
			break
		}
	}
	w.result.Sites = counts[len(counts)-1]
	for i, earlier := range counts[len(counts)/2-1] {
		w.result.Sites[i].Before = earlier.Count
	}
}

const minRepeats = 2

func (w *Worker) deliver() {
	s, r := w.Scheduler, &w.result
	_, now := w.Machine.Clocks()
	r.Elapsed, r.Steps, r.Timers, r.Preemptions, r.Shape = now-w.began, s.Steps, s.Timers(), s.Preemptions, s.Shape
	if r.Doubts, r.Hurried, r.Trespassed = r.Doubts|s.Doubts, s.Hurried, w.Machine.Trespassed(); r.Failed() {
		r.Shows, r.Spec, r.Failure.Severity = r.Failure.Kind, r.Failure.Spec, record.Error
	}
	if r.Failed() || len(r.Sites) > 0 {
		r.Runs = s.Runs[:min(len(s.Runs), sched.MaxRuns)]
		for i := range r.Runs {
			if r.Runs[i].Preempted {
				r.Preempted = append(r.Preempted, i)
			}
		}
	}
	if w.narrator != nil {
		r.Story = w.narrator.rows
	}
	w.Machine.Deliver(r.String())
}

// Crashed delivers the result of a process that a panic or a fatal error is ending.
func (w *Worker) Crashed() {
	if w.narrator != nil {
		w.narrator.endAtPanic(w.Scheduler.Current)
	}
	w.abort(record.Panic, "panic")
}

// Exited delivers the result of a process that calls os.Exit.
func (w *Worker) Exited(code int) {
	w.abort(record.Assertion, "the process exits with status "+text.Itoa(code))
}

// Hung delivers the result of a process whose running task comes to no yield point.
func (w *Worker) Hung() {
	w.result.Expired = true
	w.abort(record.Livelock, "a goroutine runs on without touching anything that it shares")
}

func (w *Worker) abort(kind record.Kind, message string) {
	w.result.Executions++
	w.result.Failure = finding(kind, w.where(w.Scheduler.Current), message)
	if n := len(w.Scheduler.Runs); n > 0 {
		w.Scheduler.Runs[n-1].Lights = sched.AllLights
	}
	w.deliver()
}
