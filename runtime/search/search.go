// Package search explores the schedules of one test, in many processes.
//
// The test binary that the go command starts is the supervisor. It runs no test itself: [Explore] plans
// the search and has a [Launcher] start copies of the binary, each with one [Job] for a [Worker]. So a crash
// or a hang loses nothing but one process, memory stays flat, and what is reported has been seen to recur
// in a new process.
package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
)

// A Launcher starts workers.
type Launcher interface {
	// Run carries out the jobs side by side. Once one has failed it may stop the later ones, whose results are then nil.
	Run(jobs []*plan.Job) []*plan.Result
	// Earlier returns the tests that go test would have run before this one, apart from those that failed.
	Earlier() []string
	// PassesPlain reports whether the test passes on the ordinary scheduler within some time.
	PassesPlain(limit int64) bool
	// Source returns a line of a source file, or "".
	Source(file string, line int) string
	// Now reads the monotonic clock.
	Now() int64
	// Date reads the wall clock.
	Date() int64
	// Progress is told from time to time how many executions there have been.
	Progress(executions int)
}

// An Outcome is the result of searching one test.
type Outcome struct {
	Executions int
	Elapsed    int64 // without what it took to confirm and minimise findings
	Exhaustive bool
	Division   string // if a shard has completed its part of a proof, a digest of what the shards divided
	Verdict    string
	Skipped    bool
	Trivial    bool   // the test has only one schedule, and needed nothing of heddle
	Stale      bool   // a schedule that was replayed no longer fits the code
	Objected   bool   // the test passed, and TestMain then failed
	Unchecked  bool   // heddle could not do its job; the verdict says why
	Output     string // of a test that was skipped or could not be checked
	Findings   []Found
}

// Found is a finding with the schedule that shows it, if there is one.
type Found struct {
	record.Finding
	Schedule *plan.Schedule
}

// How a budget is spent. The mix samples first, since most faults show early, then tries to search all
// schedules, and samples again with what is left.
const (
	openingExecutions = 200
	openingShare      = 4 // the divisors of the budget
	walkShare         = 4
	coldShare         = 4
	unboundedOpening  = plan.DefaultBudget / openingShare

	firstSlice = 50 * sched.Millisecond // of one worker process
	lastSlice  = 6 * sched.Second
)

type explorer struct {
	Launcher
	plan.Settings
	target plan.Target
	Outcome

	stopped    bool
	isolated   bool // every execution needs a new process
	stateful   bool // the first execution in a process differs from later ones
	choiceless bool
	caveats    sched.Doubts
	doubts     sched.Doubts
	longest    int
	overhead   int64 // what it takes to start a worker
	next       int   // the number of the next sample
	sites      []plan.Site
	leaks      []*plan.Result // of the sites that have leaked in every execution so far
	reported   []string       // specs that have been violated; the search goes on for other faults
	stray      *plan.Result   // a failure that did not recur
	hurried    *plan.Result   // one that needs a pause of the test to end early
	walked     walked
	circumstances
}

// Explore searches the schedules of a test. It first tries those that were saved as regression tests.
func Explore(l Launcher, s plan.Settings, target plan.Target, saved []*plan.Schedule) Outcome {
	target.Stall, target.Restless, target.Started = s.Stall, true, l.Date()
	e := search(l, s, target, saved)
	all := e.Outcome
	for e.calledAgain && !e.Unchecked && !fails(e.Findings) {
		target.Call++
		e = search(l, s, target, nil)
		all.join(&e.Outcome)
	}
	return all
}

// join adds the outcome of the test in the next call of m.Run.
func (o *Outcome) join(next *Outcome) {
	o.Executions, o.Elapsed, o.Findings = o.Executions+next.Executions, o.Elapsed+next.Elapsed, append(o.Findings, next.Findings...)
	o.Exhaustive, o.Skipped, o.Trivial = o.Exhaustive && next.Exhaustive, o.Skipped && next.Skipped, o.Trivial && next.Trivial
	o.Unchecked, o.Objected, o.Output = next.Unchecked, o.Objected || next.Objected, next.Output
	if o.Division == "" || next.Division == "" {
		o.Division = ""
	} else {
		o.Division += "." + next.Division
	}
	o.Verdict += plan.NextCall + next.Verdict
}

func fails(findings []Found) bool {
	for i := range findings {
		if findings[i].Fails() {
			return true
		}
	}
	return false
}

// search starts again whenever it learns what the test needs.
func search(l Launcher, s plan.Settings, target plan.Target, saved []*plan.Schedule) *explorer {
	for before := new(explorer); ; target = *before.needs {
		e := &explorer{Launcher: l, Settings: s, target: target, isolated: target.Program, reported: before.reported}
		e.stray, e.hurried = before.stray, before.hurried
		if e.Objected = before.Objected; fails(before.Findings) {
			e.Findings = before.Findings
		}
		e.noteTarget()
		e.regress(saved)
		if e.spend(); e.needs == nil {
			e.conclude()
		}
		if e.Elapsed += before.Elapsed; e.needs == nil {
			e.Verdict, e.Trivial = e.Verdict+e.notes, e.choiceless && e.notes == "" && len(e.Findings) == 0
			return e
		}
		before = e
	}
}

// regress follows the schedules that were saved as regression tests.
func (e *explorer) regress(saved []*plan.Schedule) {
	stale := 0
	for _, schedule := range saved {
		if r := e.follow(schedule); r.Lost {
			e.mourn(r)
		} else if r.Failed() && !e.stopped {
			e.Outcome.Executions++
			e.report(r, record.Error, "")
		} else if !r.Failed() && !r.Fits {
			stale++
		}
	}
	if stale > 0 {
		e.note("no longer fitting the code, and followed only in part: " + count(stale, "saved schedule"))
	}
}

// spend shares out the budget among the strategies.
func (e *explorer) spend() {
	s := &e.Settings
	share := func(divisor int64, unbounded int64) int64 {
		if e.Budget == 0 {
			return e.Elapsed + unbounded
		}
		return e.Elapsed + e.Budget/divisor
	}
	switch s.Strategy {
	case plan.Exhaustive:
		e.walk(e.Budget)
	case plan.Mix:
		e.open(share)
	}
	if e.stateful && !e.isolated && s.Strategy != plan.Exhaustive {
		e.isolated = true
		e.sample(share(coldShare, plan.DefaultBudget/coldShare), e.Settings.Executions/coldShare+1)
		e.isolated = false
	}
	if s.Strategy != plan.Exhaustive || e.walked.diverged {
		e.sample(e.Budget, 0)
	}
}

// open is the start of the mix. A few samples come first, so that a small test is verified at little cost.
func (e *explorer) open(share func(divisor, unbounded int64) int64) {
	most := openingExecutions
	if e.Settings.Executions != 0 {
		most = min(most, e.Settings.Executions/walkShare+2)
	}
	e.sample(share(openingShare, unboundedOpening), most)
	if e.doubts == 0 && e.longest < 5000 {
		e.walk(share(walkShare, plan.DefaultBudget/walkShare))
	}
}

// room returns how many more executions there may be before a time, 0 for any number, and whether there may be one.
func (e *explorer) room(until int64) (n int, ok bool) {
	if e.stopped || until != 0 && e.Elapsed >= until || e.Budget != 0 && e.Elapsed >= e.Budget {
		return 0, false
	}
	if limit := e.Settings.Executions; limit != 0 {
		return limit - e.Outcome.Executions, e.Outcome.Executions < limit
	}
	return 0, true
}

func (e *explorer) job(method plan.Method) *plan.Job {
	return &plan.Job{Schedule: plan.Schedule{Target: e.target, Seed: e.Seed}, Method: method, Hang: e.Hang, Longest: e.longest, Sites: e.sites, Reported: e.reported}
}

// jobs returns the jobs of one round, which share out the executions that there is room for.
func (e *explorer) jobs(method plan.Method, workers, room int, slice, until int64) (jobs []*plan.Job) {
	if slice = max(slice, 5*e.overhead); until != 0 {
		slice = max(min(slice, until-e.Elapsed), 1)
	}
	if room != 0 {
		workers = min(workers, room)
	}
	for i := range workers {
		j := e.job(method)
		j.Time, j.Vigilant, j.Count = slice, true, (room+workers-1-i)/workers
		if e.isolated {
			j.Count = 1
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// round runs jobs, and accounts for the time.
func (e *explorer) round(jobs []*plan.Job) []*plan.Result {
	began := e.Now()
	results := e.Run(jobs)
	e.together, e.past = len(jobs) > 1, plan.Samples{}
	took, worked := e.Now()-began, int64(0)
	for _, r := range results {
		if r != nil {
			worked, e.trespassed = max(worked, r.Elapsed), e.trespassed || r.Trespassed
		}
	}
	if e.trespassed {
		e.Workers = 1
	}
	if e.overhead = max(took-worked, 0); jobs[0].Count == 1 {
		worked = took
	}
	e.Elapsed += max(worked, 1)
	return results
}

// sample takes samples until a time, and at most so many if most is not 0.
func (e *explorer) sample(until int64, most int) {
	limit := e.Outcome.Executions + most
	for slice := firstSlice; most == 0 || e.Outcome.Executions < limit; slice = min(8*slice, lastSlice) {
		room, ok := e.room(until)
		if !ok {
			return
		}
		if most != 0 && (room == 0 || room > limit-e.Outcome.Executions) {
			room = limit - e.Outcome.Executions
		}
		workers := e.Workers
		if e.next == 0 {
			workers = 1
		}
		e.target.Started = e.Date()
		jobs := e.jobs(plan.Sampling, workers, room, slice, until)
		for i, j := range jobs {
			if j.First, j.Stride = e.next+i, len(jobs); e.Strategy != plan.Mix && e.Strategy != plan.Exhaustive {
				j.Strategy = e.Strategy
			}
		}
		for i, r := range e.round(jobs) {
			if r != nil && !e.stopped {
				e.next = max(e.next, jobs[i].First+max(r.Executions-1, 0)*len(jobs)+1)
				e.stateful = e.stateful || r.Diverged
				e.past = plan.Samples{Seed: e.Seed, First: jobs[i].First, Stride: len(jobs), Count: max(r.Begun-1, 0), Strategy: jobs[i].Strategy}
				e.absorb(r)
			}
		}
	}
}

// absorb takes in the result of a job of the search.
func (e *explorer) absorb(r *plan.Result) {
	earlier := e.Outcome.Executions + r.Executions + r.Redundant - 1
	e.Outcome.Executions += r.Executions
	e.doubts, e.caveats = e.doubts|r.Doubts&^sched.Caveats, e.caveats|r.Doubts&sched.Caveats
	e.longest, e.slowest = max(e.longest, r.Longest), max(e.slowest, r.Slowest)
	e.calledAgain, e.Objected = e.calledAgain || r.CalledAgain, e.Objected || r.Refused && !r.Lost && !r.Failed()
	e.Progress(e.Outcome.Executions)
	for _, f := range r.Warnings {
		e.add(Found{Finding: f})
	}
	switch {
	case r.Lost:
		e.mourn(r)
	case r.Failed():
		e.confirm(r)
	}
	switch {
	case e.stopped:
	case r.Spared != "" && e.mayRelyOnPauses(r):
		e.respectPauses(nil)
	case r.Spared != "":
		e.reportLeak(r.Spared)
	case len(r.Sites) > 0:
		e.classify(r, earlier > 0)
	}
	if r.Choiceless && e.needs == nil && (!r.Failed() || r.Spec != "" && !e.isolated) {
		e.choiceless, e.stopped = true, true
		if e.Skipped = r.Skipped; r.Skipped {
			e.Output = r.Output
		}
	}
}

func (e *explorer) giveUp(why, output string) {
	if at := ownFault(output); at != "" {
		why, output = "heddle's scheduler has crashed at "+at+". This is a fault in heddle; please report it", ""
	}
	e.stopped, e.Unchecked, e.Verdict, e.Output = true, true, "not checked: "+why, tidyOutput(output)
}

func (e *explorer) add(f Found) {
	for i := range e.Findings {
		if sameFault(&e.Findings[i].Finding, &f.Finding) {
			return
		}
	}
	f.Package, f.Test, f.Count = e.target.Package, e.target.Test, 1
	e.Findings = append(e.Findings, f)
}
