package search

import (
	"github.com/heddle/heddle/runtime/dpor"
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/sched"
)

// Limits on minimising.
const (
	minimiseTime = 2 * sched.Second
	boundTime    = 150 * sched.Millisecond // for each number of preemptions
	maxBound     = 3
)

// minimise returns a failure like r with as few preemptions as it can find. For a small test that is the
// fewest there are, because it searches all schedules with 0, 1, 2 and 3 in turn. Otherwise it drops
// preempted runs while the failure stays.
func (e *explorer) minimise(r *plan.Result) *plan.Result {
	deadline := e.Now() + minimiseTime
	better := func(s plan.Schedule) bool {
		s.Spec, s.Leak, s.Warm, s.Past = r.Spec, r.Leak, r.Warm, r.Past
		tried := e.follow(&s)
		ok := sameFault(&tried.Failure, &r.Failure) && (r.Hurried || !tried.Hurried) &&
			(tried.Preemptions < r.Preemptions || tried.Preemptions == r.Preemptions && len(tried.Runs) < len(r.Runs))
		if ok {
			r = tried
		}
		return ok
	}
	proven := !e.isolated
	for bound := 0; bound < r.Preemptions && bound <= maxBound && !e.isolated && r.Steps < 2000; bound++ {
		j := e.job(plan.Bounding)
		j.Target, j.Seed, j.Spec, j.Leak, j.Bound, j.Time, j.Frontier = r.Target, r.Seed, r.Spec, r.Leak, bound, boundTime, dpor.Whole()
		found := e.runOne(j)
		if found.Failed() && better(found.Schedule) && proven {
			return r
		}
		proven = proven && !found.Failed() && found.Elapsed < boundTime
	}
	for size := len(r.Preempted); size > 0; size /= 2 {
		for at := len(r.Preempted); at > 0 && e.Now() < deadline; at = min(at-size, len(r.Preempted)) {
			chunk := r.Preempted[max(at-size, 0):at]
			if !better(dropRuns(r.Schedule, chunk)) && size == 1 {
				better(extendRun(r.Schedule, chunk[0]))
			}
		}
	}
	return r
}

// dropRuns returns the schedule without some runs. Their tasks catch up in their next ones.
func dropRuns(s plan.Schedule, positions []int) plan.Schedule {
	runs := make([]sched.Run, 0, len(s.Runs))
	for i, run := range s.Runs {
		if len(positions) > 0 && positions[0] == i {
			positions = positions[1:]
		} else {
			runs = append(runs, run)
		}
	}
	s.Runs = runs
	return s
}

// extendRun returns the schedule with one run going on for as long as its task can.
func extendRun(s plan.Schedule, at int) plan.Schedule {
	s.Runs = append([]sched.Run(nil), s.Runs...)
	s.Runs[at].Until, s.Runs[at].Lights = 1<<30, sched.AllLights
	return s
}
