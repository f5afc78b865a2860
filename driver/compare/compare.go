// Package compare tells whether a change preserves behaviour, by running the old and the new version of
// each function that it affects on the same generated inputs.
//
// Package changes finds those functions, program builds each version with the harness of inject inside it,
// search looks for a difference while sandbox confines the programs, and witness writes it as a test.
// Package guard reads and writes ChangeGuard's files.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/driver/compare/program"
	"github.com/heddle/heddle/driver/compare/search"
	"github.com/heddle/heddle/driver/compare/witness"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/scratch"
)

// Options say how to compare.
type Options struct {
	Args    gotool.Args // the user's build flags and packages
	Shard   report.Shard
	Seed    uint64
	Inputs  int           // see search.Job
	Budget  time.Duration // the longest that a version may work or sleep in one function
	Callers int           // see changes.Scope
	// Launcher is the command that confines a program; see sandbox.Start. Without one, NoLauncher says why,
	// and functions that can reach an effect are run only if Unconfined is set.
	Launcher   []string
	NoLauncher error
	Unconfined bool
	// RecordTests runs the package's own tests, and uses the arguments that they lead to.
	RecordTests bool
	Entries     bool      // fills Outcome.Entries
	Witnesses   string    // the folder for them; "" for .heddle/compare
	Progress    io.Writer // may be nil
}

// The defaults of Options.
const (
	DefaultInputs  = 4000
	DefaultBudget  = 30 * time.Second
	DefaultCallers = 3
)

// A session is one run of the command.
type session struct {
	Options
	scratch  string
	remove   func() // the scratch folder
	progress *progress
	swept    map[string]bool // the folders that this run has written witnesses to
}

func newSession(o Options) (*session, error) {
	if _, ok := o.Args.Value("overlay"); ok {
		return nil, errors.New("compare builds through an overlay of its own, and cannot take -overlay")
	}
	// What these add would only slow the programs down, or not fit in their memory.
	o.Args = o.Args.BuildOnly().Without("race", "msan", "asan", "cover", "covermode", "coverpkg", "n", "a", "buildmode")
	dir, remove, err := scratch.Dir("", "compare")
	if err != nil {
		return nil, err
	}
	return &session{o, dir, remove, startProgress(o.Progress), map[string]bool{}}, nil
}

func (s *session) close() {
	s.progress.stop()
	s.remove()
}

// A trial is the comparison of one function.
type trial struct {
	*changes.Target
	search.Result
	unit   *program.Unit
	wanted int // the fewest inputs to try
	wave   int // trials of one wave may run at once
	ran    bool
	err    error // why it could not be built or started
}

// changes returns the function's own change, which may be none, and the others that it reaches.
func (t *trial) changes() []*changes.Change {
	return append([]*changes.Change{&t.Change}, t.Through...)
}

// A batch is the trials of one set of changes.
type batch struct {
	set      *changes.Set
	programs *program.Programs
	trials   []*trial
	enough   int // inputs for a changed statement
	byKey    map[changes.Key]*trial
	reaching map[changes.Key][]*trial // for each change, its own trial and those that lead to it
}

// prepare builds the programs for some targets.
func (s *session) prepare(ctx context.Context, set *changes.Set, targets []*changes.Target, together bool) (*batch, error) {
	programs, err := program.Plan(set, targets)
	if err != nil {
		return nil, err
	}
	b := &batch{set: set, enough: min(1+s.Inputs/400, 10), programs: programs, byKey: map[changes.Key]*trial{}, reaching: map[changes.Key][]*trial{}}
	for _, u := range programs.Units {
		for v := 0; v < 2 && s.Launcher == nil && !s.Unconfined; v++ {
			if effect := set.Versions[v].Effect(set.Versions[v].Packages[u.Package.ImportPath], u.Roots); effect != "" {
				u.Err = &unconfinedError{effect, s.NoLauncher}
			}
		}
	}
	s.progress.say("building")
	if err := programs.Build(ctx, s.scratch, together && (s.Launcher != nil || s.Unconfined)); err != nil {
		return nil, err
	}
	for _, target := range targets {
		t := &trial{Target: target, unit: programs.Units[target.Package]}
		if target.Obstacle == "" {
			t.err = t.unit.Err
		}
		b.trials, b.byKey[t.Key] = append(b.trials, t), t
		for _, c := range t.changes() {
			b.reaching[c.Key] = append(b.reaching[c.Key], t)
		}
	}
	return b, nil
}

// An unconfinedError says that code was not run because nothing would have kept it from doing harm.
type unconfinedError struct {
	effect string
	cause  error
}

func (e *unconfinedError) Error() string {
	return fmt.Sprintf("it can reach %s, and %v; --unconfined runs it all the same", e.effect, e.cause)
}

// run carries out the trials, several at a time where there are processors for that. If ctx ends, it
// leaves those that are not over unchecked.
func (s *session) run(ctx context.Context, b *batch) error {
	var running sync.WaitGroup
	slots := make(chan struct{}, max(runtime.GOMAXPROCS(0)/2, 1))
	recorded, err := s.record(ctx, b)
	if err != nil {
		return fmt.Errorf("recording the tests: %w", err)
	}
	order := b.schedule()
	var changing atomic.Int64
	for i, t := range order {
		if i > 0 && order[i-1].wave != t.wave {
			running.Wait()
		}
		if slots <- struct{}{}; ctx.Err() != nil {
			t.err = errInterrupted
			<-slots
			continue
		}
		job := s.job(b, t, recorded[t.Key])
		job.Progress = func(tried int, spent time.Duration) {
			s.progress.say(fmt.Sprintf("comparing %s, %d of %d (%s, %.0fs of %s); %d changing so far",
				t.Name, i+1, len(order), report.Plural(tried, "input"), spent.Seconds(), job.Budget.Round(time.Second), changing.Load()))
		}
		t.wanted = job.Inputs
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.err = fmt.Errorf("internal error: %v", cause)
				}
				<-slots
			}()
			if t.Result, t.err = search.Run(ctx, job); t.Difference != nil {
				t.err = nil // it stands, whatever came after
				changing.Add(1)
			} else if ctx.Err() != nil {
				t.Result, t.err = search.Result{}, errInterrupted
			}
			t.ran = t.err == nil
		})
	}
	running.Wait()
	return nil
}

var errInterrupted = errors.New("heddle was interrupted")

func (s *session) record(ctx context.Context, b *batch) (map[changes.Key][]tape.Row, error) {
	var targets []*changes.Target
	for _, t := range b.trials {
		if s.RecordTests && t.Obstacle == "" && t.err == nil {
			targets = append(targets, t.Target)
		}
	}
	if targets == nil {
		return nil, nil
	}
	s.progress.say("running the tests")
	return b.programs.Record(ctx, targets, s.scratch)
}

// conclude gives each trial its verdict. For a witness it asks folder where to write.
func (s *session) conclude(b *batch, folder func(*changes.Package) (string, error)) []Verdict {
	var verdicts []Verdict
	supported := map[*program.Unit]bool{}
	changed := slices.DeleteFunc(slices.Clone(b.trials), func(t *trial) bool { return !t.Direct })
	callers := slices.DeleteFunc(slices.Clone(b.trials), func(t *trial) bool { return t.Direct })
	for _, t := range append(changed, callers...) {
		v := b.judge(t)
		if t.Difference != nil {
			w := witness.Witness{Difference: t.Difference, Target: t.Target, Unit: t.unit}
			dir, err := folder(t.unit.Package)
			if err == nil && !supported[t.unit] {
				err = witness.WriteSupport(dir, t.unit)
			}
			if supported[t.unit] = err == nil; err == nil {
				v.Witness, err = w.Write(dir)
			}
			v.Story, v.Unwritten = w.Story(), err
		}
		verdicts = append(verdicts, v)
	}
	slices.SortStableFunc(verdicts, func(a, b Verdict) int { return cmp.Compare(a.Package, b.Package) })
	return verdicts
}
