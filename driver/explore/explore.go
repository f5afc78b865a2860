// Package explore runs heddle explore and heddle replay.
//
// The search itself happens in the test binaries, so that it also works under go test -toolexec. This
// package shares out cores and time, makes a test of each program, and reads what the binaries report.
package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/scratch"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/plan"
)

// Weaves is what is woven into a program that is explored.
func Weaves() weave.Plan { return weave.Plan{Weaves: []string{weave.Monitor, weave.Explore}} }

// Run explores the packages of a job. With programs it explores the main function of each main package;
// without, only of those that have no tests.
func Run(ctx context.Context, job *woven.Job, programs bool) (*report.Report, error) {
	list, err := job.Settled()
	if err != nil {
		return nil, err
	}
	settings, err := plan.ReadSettings(list)
	if err != nil {
		return nil, err
	}
	packages, cleanUp, err := prepare(ctx, job, programs)
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	rounds := shareOut(job, settings, packages)
	if settings.RandomSeed {
		settings.Seed = uint64(rand.Int32())
		_, _ = fmt.Fprintf(job.Stderr, "heddle: --seed %d\n", settings.Seed)
		job.Options = job.Options.With(options.Seed, strconv.FormatUint(settings.Seed, 10))
	}
	var r *report.Report
	if settings.Endless {
		r, err = untilFailure(ctx, job, settings, rounds)
	} else {
		allow(job, time.Duration(settings.Total), rounds)
		r, err = test(ctx, job)
	}
	if err == nil && settings.Shards > 0 {
		r.Shard = report.Shard{Index: settings.Shard + 1, Count: settings.Shards}
	}
	return r, err
}

// shareOut divides the cores among the packages that go runs at once, and returns in how many rounds it runs them.
func shareOut(job *woven.Job, settings plan.Settings, packages int) (rounds int) {
	cores := runtime.GOMAXPROCS(0)
	if p, ok := job.Args.Value("p"); ok {
		if n, err := strconv.Atoi(p); err == nil && n > 0 { // go rejects any other
			cores = n
		}
	}
	atOnce := max(min(cores, packages), 1)
	if settings.Workers == 0 {
		job.Options = job.Options.With(options.Workers, strconv.Itoa(cores/atOnce))
	}
	return max((packages+atOnce-1)/atOnce, 1)
}

// allow gives each package its part of a total budget, if there is one.
func allow(job *woven.Job, total time.Duration, rounds int) {
	if total != 0 {
		job.Options = job.Options.With(options.TotalBudget, (total/time.Duration(rounds) + 1).String())
	}
}

// untilFailure goes through all tests again and again, each time with a new seed and twice the budget, so
// that no test keeps the others waiting. It also ends when no test has more to try, or the total is spent.
func untilFailure(ctx context.Context, job *woven.Job, settings plan.Settings, rounds int) (*report.Report, error) {
	left, base := time.Duration(settings.Total), job.Options.With(options.UntilFailure, "false")
	for pass, budget := uint64(0), time.Second; ; pass, budget = pass+1, min(2*budget, 10*time.Minute) {
		job.Options = base.With(options.Seed, strconv.FormatInt(int64(settings.Seed+pass), 10)).With(options.Budget, budget.String())
		allow(job, left, rounds)
		began := time.Now()
		r, err := test(ctx, job)
		if err != nil || r.ExitCode() != report.ExitOK {
			return r, err
		}
		took, searched, more := time.Since(began), time.Duration(0), false
		for _, t := range r.Tests {
			spent := time.Duration(t.Seconds * float64(time.Second))
			// One execution is all that a test has, unless it left no time for another.
			searched, more = searched+spent, more || !t.Exhaustive && (t.Executions > 1 || spent >= budget)
		}
		if pass == 0 {
			took = min(took, searched) // building is not searching
		}
		if settings.Total != 0 {
			left -= took
			more = more && left > 0
		}
		if !more {
			return r, nil
		}
	}
}

// explored is the record of one test.
type explored struct {
	report.Test
	Skipped, Unchecked, Stale, Trivial bool
}

// test runs go test, and prints what became of each test that has more than one schedule.
func test(ctx context.Context, job *woven.Job) (*report.Report, error) {
	run, stdout := job.NewTestRun(), terminal.Writer(job.Stdout)
	inline, summary := job.Args.Bool("v") || job.Args.Bool("json"), report.Summary{Unit: "test"}
	searched := map[[2]string]bool{}
	var stale error
	trivial := 0
	run.Records = map[string]func(gotool.Event, []byte) (string, error){
		plan.ProgressRecord: func(e gotool.Event, data []byte) (string, error) {
			terminal.Status(fmt.Sprintf("%s done; %s %s: %s schedules", report.Plural(summary.Checked, "test"), e.Package, e.Test, data[:len(data)-1]))
			return "", nil
		},
		plan.TestRecord: func(e gotool.Event, data []byte) (string, error) {
			var t explored
			if err := json.Unmarshal(data, &t); err != nil {
				return "", err
			}
			t.Package, searched[[2]string{e.Package, t.Test.Test}] = e.Package, true
			line := fmt.Sprintf("%s (%s)\n", t.Verdict, plan.Duration(int64(t.Seconds*1e9)))
			switch failed := slices.ContainsFunc(run.Report.Findings, func(f report.Finding) bool {
				return f.Package == t.Package && f.Test == t.Test.Test && f.Fails()
			}); {
			case t.Stale:
				stale = errors.New(t.Verdict)
				return "", nil
			case t.Skipped:
				summary.Skipped++
				return "", nil
			case t.Unchecked:
				summary.Unchecked++
				return t.Verdict + "\n", nil
			case t.Trivial && !inline:
				trivial++
			case !failed && !inline:
				_, _ = fmt.Fprintf(stdout, "    %s %s: %s", t.Package, t.Test.Test, line)
			}
			summary.Checked++
			run.Report.Tests = append(run.Report.Tests, t.Test)
			return line, nil
		},
	}
	if err := job.Test(ctx, run); err != nil {
		return nil, err
	} else if stale != nil {
		return nil, stale
	}
	for _, o := range run.Report.Outcomes {
		if strings.HasPrefix(o.Test, "Test") && !searched[[2]string{o.Package, o.Test}] {
			summary.Skipped++ // it ran on the ordinary scheduler
		}
	}
	run.ShowRest(job.Stdout)
	if trivial > 0 {
		_, _ = fmt.Fprintf(job.Stderr, "heddle: %s had no choice of schedule, and ran once\n", report.Plural(trivial, "test"))
	}
	summary.Failed, summary.Unchecked = run.Report.Summary.Failed, summary.Unchecked+run.Report.Summary.Unchecked
	run.Report.Summary = summary
	return run.Report, nil
}

// prepare sets what every run of the job needs, and returns the number of packages that have something to run.
func prepare(ctx context.Context, job *woven.Job, programs bool) (packages int, cleanUp func(), err error) {
	proj, err := job.Project()
	if err != nil {
		return 0, nil, err
	}
	job.Options = job.Options.With(options.Schedules, proj.Root)
	for _, name := range []string{"tags", "race"} {
		if value, ok := job.Args.Value(name); ok {
			job.Options = job.Options.With(options.Built, gotool.Flag{Name: name, Value: value}.String())
		}
	}
	if _, ok := job.Args.Value("timeout"); !ok {
		job.Args = job.Args.With("timeout", "0") // each execution has a limit of its own
	}
	dir, cleanUp, err := scratch.Dir("", "explore")
	if err != nil {
		return 0, nil, err
	}
	if packages, err = addProgramTests(ctx, job, programs, dir); err != nil {
		cleanUp()
	}
	return packages, cleanUp, err
}
