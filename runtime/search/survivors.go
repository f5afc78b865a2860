package search

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// Goroutines that outlive a test are told apart by their go statement. They leak if their number grows
// when the same schedule runs again and again. If it does not, package-level state owns them. Where a test cannot
// run again, that is judged by what they wait for.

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
	for _, t := range w.Scheduler.Goroutines() {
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
		r.Sites = w.newSites(survivors)
	}
	for _, t := range survivors {
		if site := findSite(j.Sites, w.siteOf(t)); skipped || site != nil && site.Count == 0 {
			s.Abandon(t)
			w.abandoned++
		}
	}
	r.Disturbed = s.Tidy() || r.Disturbed || w.abandoned > 0
	return len(r.Sites) == 0 && r.Spared == ""
}

// newSites returns the sites of the survivors that the job does not explain.
func (w *Worker) newSites(survivors []*sched.Task) (sites []plan.Site) {
	var explained []plan.Site
	var isOwned func(unsafe.Pointer) bool
	for _, t := range survivors {
		name := w.siteOf(t)
		site := findSite(sites, name)
		if site == nil {
			if findSite(explained, name) != nil {
				continue
			}
			known, count := findSite(w.Job.Sites, name), w.count(name)
			if known != nil && (known.Count == 0 || count <= known.Count) {
				explained = append(explained, *known)
				continue
			}
			if isOwned == nil {
				isOwned = w.Machine.Owned()
			}
			sites = append(sites, plan.Site{Name: name, Count: count, Owned: true})
			site = &sites[len(sites)-1]
		}
		site.Owned = site.Owned && serves(t, isOwned)
	}
	return sites
}

// serves reports whether a goroutine waits for work from an object that is owned, or comes from such a sync.Once.
func serves(t *sched.Task, isOwned func(unsafe.Pointer) bool) bool {
	if t.Op.Kind == sched.Comm {
		for _, c := range t.Op.Cases {
			if !c.Send && isOwned(c.Chan) {
				return true
			}
		}
	}
	return isOwned(t.BornIn) || t.Op.Kind == sched.Signalled && isOwned(t.Op.Object)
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
