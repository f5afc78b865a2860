package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/sched"
)

// This file tells leaks from background workers, and those on some schedules from those on all.

// Limits on the probe for leaks.
const (
	probeExecutions = 200
	probeTime       = 100 * sched.Millisecond
	spareWorkers    = 8 // background workers beyond those that the probe saw
)

// classify finds out which of the new sites of r leak. They depend on the schedule if others were spared.
func (e *explorer) classify(r *plan.Result, spared bool) {
	counted := &plan.Result{}
	if !e.isolated || e.stateful {
		j := e.following(&r.Schedule)
		j.Warm, j.Sites, j.Count, j.Time = false, r.Sites, probeExecutions, probeTime
		counted = e.runOne(j)
	}
	for _, site := range r.Sites {
		known, count := findSite(e.sites, site.Name), findSite(counted.Sites, site.Name)
		allowed := 0
		if count == nil && site.Owned { // the test cannot run again, to show whether their number grows
			allowed = site.Count
		} else if count != nil && known == nil && count.Count <= count.Before {
			allowed = count.Count + spareWorkers
		}
		if known == nil {
			e.sites = append(e.sites, plan.Site{Name: site.Name, Count: allowed})
		} else {
			if count != nil {
				spared = r.Executions > known.Count+1
			}
			known.Count = allowed
		}
		if allowed > 0 {
			continue
		}
		leak := *r
		leak.Spec, leak.Leak, leak.Failure.Kind = "", site.Name, record.Leak
		if e.leaks = append(e.leaks, &leak); spared {
			e.reportLeak(site.Name)
			return
		}
	}
}

// reportLeak reports a site that leaks on some schedules only.
func (e *explorer) reportLeak(site string) {
	for i, leak := range e.leaks {
		if leak.Leak != site {
			continue
		}
		if e.mayRelyOnPauses(leak) {
			e.respectPauses(leak)
			return
		}
		e.leaks = append(e.leaks[:i], e.leaks[i+1:]...)
		if !e.showLeak(leak, record.Error, "On other schedules it ends.") {
			findSite(e.sites, site).Count = 1 << 30 // it leaks only after other executions, or by chance
		}
		return
	}
}

func (e *explorer) showLeak(leak *plan.Result, severity record.Severity, advice string) bool {
	for _, warm := range []bool{false, true} {
		if again := e.recur(leak, warm); again != nil {
			if severity == record.Error {
				again = e.minimise(again)
			}
			e.tell(again, severity, advice)
			return true
		}
		if e.isolated {
			break
		}
	}
	return false
}
