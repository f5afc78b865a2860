package plan

import (
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// ScheduleVersion is the version of the format of schedule files.
const ScheduleVersion = 1

// MaxScheduleSize is the size in bytes above which a file is not read as a schedule.
const MaxScheduleSize = 256 << 20

// A Target says which test to run, and how.
type Target struct {
	Package, Test string
	Program       bool     // the test stands for the package's main function
	Built         []string // flags of the go command
	Run, Skip     string   // the patterns that choose subtests
	Short         bool
	Stall         int64
	Restless      bool     // the stall holds for the test's own pauses too
	Patience      int      // the timers that the test may need, if those are many
	Paced         bool     // timers take their real time
	Started       int64    // the date at which the process starts
	Call          int      // the call of m.Run in which the test runs, from 0
	After         []string // tests that must run first
}

// A Schedule is one execution of a test, as a file holds it.
type Schedule struct {
	Target
	Shows record.Kind
	Spec  string  // for a violation
	Leak  string  // for a leak, the go statement
	Warm  bool    // the test runs once before, to fill its caches
	Past  Samples // or else these do
	Seed  uint64  // of random numbers and the order of maps
	Date  int64   // of the clock at the start, in nanoseconds since 1970
	Shape uint32
	Runs  []sched.Run
}

// Samples name some executions of a search by their numbers.
type Samples struct {
	Seed                 uint64
	First, Stride, Count int
	Strategy             string // a sampler, or "" for all in turn
}

func (s *Schedule) code(c *codec) {
	version := ScheduleVersion
	if !c.open("heddle-schedule", true) {
		c.fail("this is no schedule file: it does not start with heddle-schedule")
		return
	}
	if value(c, &version); version != ScheduleVersion {
		c.fail("the file has format " + text.Itoa(version) + ", and this heddle reads format " + text.Itoa(ScheduleVersion))
	}
	c.close()
	words(c, "package", &s.Package)
	words(c, "test", &s.Test)
	c.flag("program", &s.Program)
	list(c, "built", &s.Built, func(flag *string) { last(c, flag); c.close() })
	words(c, "only", &s.Run)
	words(c, "skip", &s.Skip)
	c.flag("short", &s.Short)
	number(c, "stall", &s.Stall)
	c.flag("restless", &s.Restless)
	number(c, "patience", &s.Patience)
	c.flag("paced", &s.Paced)
	number(c, "started", &s.Started)
	number(c, "call", &s.Call)
	list(c, "after", &s.After, func(test *string) { last(c, test); c.close() })
	words(c, "shows", &s.Shows)
	words(c, "spec", &s.Spec)
	words(c, "leak", &s.Leak)
	c.flag("warm", &s.Warm)
	if past := &s.Past; c.open("past", past.Count != 0) {
		if value(c, &past.Count); past.Count <= 0 {
			c.fail("past needs a number of executions above 0")
		}
		value(c, &past.First)
		value(c, &past.Stride)
		value(c, &past.Seed)
		c.close()
		words(c, "sampler", &past.Strategy)
	}
	number(c, "seed", &s.Seed)
	number(c, "date", &s.Date)
	number(c, "shape", &s.Shape)
	list(c, "run", &s.Runs, func(r *sched.Run) {
		value(c, &r.Task)
		value(c, &r.Until)
		if value(c, &r.Lights); c.reading && c.line != "" || r.Key != (sched.Key{Task: r.Task}) {
			value(c, &r.Case)
			value(c, &r.Partner)
			value(c, &r.PartnerCase)
		}
		c.close()
	})
	if !c.open("end", true) {
		if c.finish() == nil {
			c.fail("the file is cut short")
		}
		return
	}
	c.close()
}

// String returns the text of the schedule's file.
func (s *Schedule) String() string {
	var c codec
	s.code(&c)
	return string(c.out)
}

// ParseSchedule reads the text of a schedule file.
func ParseSchedule(file string) (*Schedule, error) {
	c, s := newReader(file), new(Schedule)
	if s.code(c); c.finish() == nil && (s.Package == "" || s.Test == "") {
		return nil, Error("the file names no package or no test")
	}
	return s, c.err
}

// Extension ends the name of a schedule file.
const Extension = ".schedule"

// FileName returns the path of the schedule below the folder of stored state. A later run that finds the
// same fault uses the same name.
func (s *Schedule) FileName() string {
	name := "schedules/" + safe(s.Package) + "/" + safe(s.Test) + "-" + string(s.Shows)
	if s.Spec != "" {
		name += "-" + safe(s.Spec)
	} else if s.Leak != "" {
		name += "-" + text.Itoa(int(hash(s.Leak)%10000))
	}
	return name + Extension
}

func safe(name string) string {
	b := []byte(name)
	for i, c := range b {
		if c < 0x80 && !text.Contains("abcdefghijklmnopqrstuvwxyz0123456789-_./", text.Lower(name[i:i+1])) {
			b[i] = '_'
		}
	}
	return string(b)
}

func hash(s string) (h uint64) {
	for _, c := range []byte(s) {
		h = sched.Mix(h + uint64(c))
	}
	return h
}
