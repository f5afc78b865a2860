package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// Goroutines that outlive a test are told apart by their go statement. They leak if their number grows
// when the same schedule runs again and again. If it does not, package-level state owns them.

type siteName struct {
	pc   uintptr
	name string
}

// siteOf names the go statement of a task: its function, a colon and its line.
func (w *Worker) siteOf(t *sched.Task) string {
	for _, n := range w.names {
		if n.pc == t.Born {
			return n.name
		}
	}
	f := nearest([]uintptr{t.Born})
	w.names = append(w.names, siteName{t.Born, f.Function + ":" + text.Itoa(f.Line)})
	return w.names[len(w.names)-1].name
}

func findSite(sites []plan.Site, name string) *plan.Site {
	for i := range sites {
		if sites[i].Name == name {
			return &sites[i]
		}
	}
	return nil
}

func (w *Worker) count(site string) (n int) {
	for _, t := range w.Scheduler.Tasks {
		if w.siteOf(t) == site {
			n++
		}
	}
	return n
}

func (w *Worker) census() (sites []plan.Site) {
	for _, s := range w.Job.Sites {
		sites = append(sites, plan.Site{Name: s.Name, Count: w.count(s.Name)})
	}
	return sites
}

// reviewSurvivors deals with the goroutines that are left, and reports whether the job may go on.
func (w *Worker) reviewSurvivors(skipped bool) bool {
	s, j, r := w.Scheduler, w.Job, &w.result
	if j.Program {
		return true
	}
	survivors := s.Survivors()
	if leaked := w.wantedLeak(survivors); len(leaked) > 0 && !skipped {
		r.Failure, r.Leak = w.describeLeak(leaked), j.Leak
		return false
	}
	if j.Vigilant && !skipped {
		for _, site := range j.Sites {
			if site.Count == 0 && w.count(site.Name) == 0 {
				r.Spared = site.Name
			}
		}
		for _, t := range survivors {
			name := w.siteOf(t)
			if site := findSite(j.Sites, name); (site == nil || site.Count > 0 && w.count(name) > site.Count) && findSite(r.Sites, name) == nil {
				r.Sites = append(r.Sites, plan.Site{Name: name})
			}
		}
	}
	for _, t := range survivors {
		if site := findSite(j.Sites, w.siteOf(t)); skipped || site != nil && site.Count == 0 && (j.Method != plan.Following || j.Count <= 1) {
			s.Abandon(t)
			w.abandoned++
		}
	}
	s.Tidy()
	return len(r.Sites) == 0 && r.Spared == ""
}

// wantedLeak returns the survivors of the site that the job is to show. If the code has been edited and
// the function has no go statement on that line, any in the function counts.
func (w *Worker) wantedLeak(survivors []*sched.Task) []*sched.Task {
	if w.Job.Leak == "" {
		return nil
	}
	var exact, near []*sched.Task
	wanted, _ := text.CutLast(w.Job.Leak, ':')
	for _, t := range survivors {
		name := w.siteOf(t)
		if function, _ := text.CutLast(name, ':'); name == w.Job.Leak {
			exact = append(exact, t)
		} else if function == wanted && w.Job.Method == plan.Following && w.Job.Longest == 0 {
			near = append(near, t)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return near
}
