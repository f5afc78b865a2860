package plan

import (
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
)

// A Method is what a job does.
type Method uint8

// The methods.
const (
	Following Method = iota // the schedule, Count times if that is more than 1
	Sampling
	Reducing // all classes of schedules below Frontier
	Bounding // all schedules below Frontier with at most Bound preemptions
)

// A Job is the work of one worker process. A schedule file is a job too.
type Job struct {
	Schedule
	Method        Method
	Strategy      string // a sampler, or "" for all in turn
	First, Stride int    // the numbers of the samples
	Count         int    // the most executions; 0 for no limit
	Time          int64  // after which no execution is started; 0 for no limit
	Hang          int64  // how long one execution may take; 0 for no limit
	Longest       int    // the steps of the longest execution so far
	Bound         int
	Walk
	Narrate     bool
	NarrateFrom int // the step at which the story resumes after its opening
	// Vigilant makes the job stop at goroutines that outlive the test, unless Sites explains them.
	Vigilant bool
	Sites    []Site
	Reported []string // specs whose violations do not stop the job
}

// A Site is a go statement whose goroutines outlive the test.
type Site struct {
	Name string
	// In a job, Count is how many may be about as background workers, or 0 if they are known to leak. In a
	// result it is how many there are, and Before how many there were when half the job was done.
	Count, Before int
	// Owned is set in a result if they all wait for work from package-level state, or that has started them once.
	Owned bool
}

// A Result is what became of a job. Its schedule is that of the last execution.
type Result struct {
	Schedule
	Executions  int // complete ones, each of a new class if the job reduces
	Redundant   int
	Begun       int // executions of any sort
	Elapsed     int64
	Longest     int
	Slowest     int64 // of the executions that ended
	Steps       int   // of the last execution
	Timers      int   // likewise
	Preemptions int
	Preempted   []int // positions in Runs
	Doubts      sched.Doubts
	Choiceless  bool // the test has only one schedule
	Skipped     bool
	Diverged    bool // the same steps have had different effects
	Fits        bool // the schedule could be followed
	Expired     bool
	Hurried     bool // in the last execution a pause of the test ended early
	Repeated    bool // the last execution took the schedule of one that had passed
	Trespassed  bool // the process has changed a file outside its own temporary folder
	Disturbed   bool // goroutines or timers that earlier executions left have been stopped
	Walk
	Sites    []Site // the new ones
	Spared   string // a site that is known to leak, and did not
	Failure  record.Finding
	Warnings []record.Finding
	Story    []Row

	// Set by the Launcher.
	Lost        bool // the process ended without a result
	Unreached   bool // and did so before the test began
	Refused     bool // its exit status was not 0
	CalledAgain bool // TestMain called m.Run again after the job
	Output      string
}

// Failed reports whether the last execution failed.
func (r *Result) Failed() bool { return r.Failure.Kind != "" }

// A Row is one line of the story of an execution.
type Row struct {
	Lane, Line int
	File, What string
	Preempted  bool // the goroutine could have gone on
}

func (j *Job) code(c *codec) {
	j.Schedule.code(c)
	number(c, "method", &j.Method)
	words(c, "strategy", &j.Strategy)
	number(c, "first", &j.First)
	number(c, "stride", &j.Stride)
	number(c, "count", &j.Count)
	number(c, "time", &j.Time)
	number(c, "hang", &j.Hang)
	number(c, "longest", &j.Longest)
	number(c, "bound", &j.Bound)
	j.Walk.code(c)
	c.flag("narrate", &j.Narrate)
	number(c, "from", &j.NarrateFrom)
	c.flag("vigilant", &j.Vigilant)
	codeSites(c, &j.Sites)
	list(c, "reported", &j.Reported, func(spec *string) { last(c, spec); c.close() })
}

func (r *Result) code(c *codec) {
	r.Schedule.code(c)
	number(c, "executions", &r.Executions)
	number(c, "redundant", &r.Redundant)
	number(c, "begun", &r.Begun)
	number(c, "elapsed", &r.Elapsed)
	number(c, "longest", &r.Longest)
	number(c, "slowest", &r.Slowest)
	number(c, "steps", &r.Steps)
	number(c, "timers", &r.Timers)
	number(c, "preemptions", &r.Preemptions)
	list(c, "preempted", &r.Preempted, func(at *int) { value(c, at); c.close() })
	number(c, "doubts", &r.Doubts)
	c.flag("choiceless", &r.Choiceless)
	c.flag("skipped", &r.Skipped)
	c.flag("diverged", &r.Diverged)
	c.flag("fits", &r.Fits)
	c.flag("expired", &r.Expired)
	c.flag("hurried", &r.Hurried)
	c.flag("repeated", &r.Repeated)
	c.flag("trespassed", &r.Trespassed)
	c.flag("disturbed", &r.Disturbed)
	r.Walk.code(c)
	codeSites(c, &r.Sites)
	words(c, "spared", &r.Spared)
	codeFinding(c, &r.Failure)
	list(c, "warning", &r.Warnings, func(f *record.Finding) { c.close(); codeFinding(c, f) })
	list(c, "row", &r.Story, func(row *Row) {
		value(c, &row.Lane)
		value(c, &row.Line)
		last(c, &row.File)
		c.close()
		words(c, "what", &row.What)
		c.flag("interrupted", &row.Preempted)
	})
	done := true
	if c.flag("done", &done); !done {
		c.fail("the result is cut short")
	}
}

func codeSites(c *codec, sites *[]Site) {
	list(c, "site", sites, func(s *Site) {
		value(c, &s.Count)
		value(c, &s.Before)
		last(c, &s.Name)
		c.close()
		c.flag("owned", &s.Owned)
	})
}

func codeFinding(c *codec, f *record.Finding) {
	words(c, "kind", &f.Kind)
	words(c, "severity", &f.Severity)
	words(c, "spec", &f.Spec)
	words(c, "file", &f.File)
	number(c, "line", &f.Line)
	words(c, "function", &f.Function)
	words(c, "message", &f.Message)
	list(c, "step", &f.Trail, func(s *record.Step) {
		value(c, &s.Line)
		last(c, &s.File)
		c.close()
		words(c, "what", &s.What)
	})
	words(c, "detail", &f.Detail)
	words(c, "advice", &f.Advice)
}

func (j *Job) String() string {
	var c codec
	j.code(&c)
	return string(c.out)
}

// ParseJob reads what Job.String has written, or a schedule file.
func ParseJob(file string) (*Job, error) {
	c, j := newReader(file), new(Job)
	j.code(c)
	return j, c.finish()
}

func (r *Result) String() string {
	var c codec
	r.code(&c)
	return string(c.out)
}

// ParseResult reads what a worker has delivered.
func ParseResult(file string) *Result {
	c, r := newReader(file), new(Result)
	if r.code(c); c.finish() != nil {
		return &Result{Lost: true}
	}
	return r
}
