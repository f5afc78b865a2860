package evolve

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/specs"
)

// unseen returns the entries that a run did not find: those that it may have missed, and those that are stale.
func (c *check) unseen(ctx context.Context, entries []baseline.Entry, r *report.Report, p *plan) (missed, stale []baseline.Place, err error) {
	tree := baseline.NewTree(c.project.Root)
	places := tree.Resolve(entries, baseline.Folders(r.Findings))
	places = slices.DeleteFunc(places, func(place baseline.Place) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return place.Covers(&f) })
	})
	passed, checked := p.passedInFull(r), specs.Names(p.specs)
	if !slices.ContainsFunc(places, func(place baseline.Place) bool {
		return place.File == "" || len(passed) > 0 && slices.Contains(checked, place.Entry.Spec)
	}) {
		return places, nil, nil
	}
	everywhere := c.job.Args
	modules, err := c.project.Modules()
	if err != nil {
		return nil, nil, err
	}
	everywhere.Packages = nil
	for _, m := range modules {
		everywhere.Packages = append(everywhere.Packages, filepath.Join(m.Dir, "..."))
	}
	listing, err := impact.List(ctx, everywhere)
	if err != nil {
		return nil, nil, err
	}
	for _, place := range c.relocate(tree, places, listing) {
		tests, seenIn := listing.Reaching(filepath.Join(c.project.Root, path.Dir(place.File))), place.Entry.SeenIn
		// The test that made the finding may have skipped itself, or may need a build tag that this run lacked.
		if place.File == "" || slices.Contains(checked, place.Entry.Spec) && listing.Builds(filepath.Join(c.project.Root, place.File)) &&
			!slices.ContainsFunc(tests, func(pkg *impact.Package) bool {
				return pkg.HasTests() && !passed[baseline.Test{Package: pkg.ImportPath}]
			}) &&
			(passed[seenIn] || !seenIn.Exists(c.project, modules, tree)) {
			stale = append(stale, place)
		} else {
			missed = append(missed, place)
		}
	}
	return missed, stale, nil
}

// relocate looks in every package for the entries whose statements seem to be gone.
func (c *check) relocate(tree *baseline.Tree, places []baseline.Place, listing *impact.Listing) []baseline.Place {
	var folders []string
	for _, p := range listing.Roots {
		folders = append(folders, c.project.Rel(p.Dir))
	}
	for i, place := range places {
		if place.File == "" {
			if moved := tree.Resolve([]baseline.Entry{place.Entry}, folders)[0]; path.Dir(moved.File) != path.Dir(place.Entry.File) {
				places[i] = moved
			}
		}
	}
	return places
}

// passedInFull returns the tests and packages that passed, unless flags chose among tests or objects.
func (p *plan) passedInFull(r *report.Report) map[baseline.Test]bool {
	passed := map[baseline.Test]bool{}
	for _, flag := range []string{"run", "skip", "short", "list"} {
		if _, ok := p.job.Args.Value(flag); ok || p.partial {
			return passed
		}
	}
	for _, o := range r.Outcomes {
		if o.Result == report.Passed {
			passed[baseline.Test{Package: o.Package, Name: o.Test}] = true
		}
	}
	return passed
}

// reportStale names the entries of the baseline that no longer stand for a finding. Where there is a baseline,
// it also marks the findings that it lacks as new.
func (c *check) reportStale(ctx context.Context, r *report.Report, p *plan) error {
	entries, err := baseline.Load(c.project)
	if err != nil || len(entries) == 0 {
		return err
	}
	for i := range r.Findings {
		r.Findings[i].New = new(!r.Findings[i].Old())
	}
	_, stale, err := c.unseen(ctx, entries, r, p)
	if len(stale) == 0 {
		return err
	}
	c.say("the baseline has %s, which heddle baseline would remove:", report.Plural(len(stale), "stale finding"))
	for _, place := range stale {
		e := place.Entry
		_, _ = fmt.Fprintf(c.job.Stderr, "    %s: %s: %s (%s)\n", e.File, e.Declaration, e.Statement, e.Spec)
	}
	return nil
}
