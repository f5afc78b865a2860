package evolve

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

// Record runs the tests, and writes their findings to heddle/baseline.json. Entries that this run could not
// have found again stay. It returns the exit code.
func Record(ctx context.Context, job *woven.Job) (int, error) {
	c, err := begin(ctx, job, Options{}, false)
	if err != nil {
		return 0, err
	}
	before, err := baseline.Load(c.project)
	if err != nil {
		return 0, err
	}
	p := &plan{job: c.job, specs: c.enabled}
	p.job.Options = p.job.Options.With(options.Tolerate, "1")
	run := p.job.NewTestRun()
	run.Hold = true
	if err := p.job.Test(ctx, run); err != nil {
		return 0, err
	}
	r := run.Report
	if r.Summary.Unchecked > 0 {
		return 0, errors.New("the baseline was not written, because some packages could not be checked")
	}
	tree := baseline.NewTree(c.project.Root)
	var entries []baseline.Entry
	for i := range r.Findings {
		entries = append(entries, tree.Describe(&r.Findings[i]))
	}
	places, gone, err := c.unseen(ctx, before, r, p)
	if err != nil {
		return 0, err
	}
	for _, place := range places {
		entries = append(entries, place.Now(place.Entry.Severity))
	}
	entries = baseline.Distinct(entries)
	name, err := baseline.Save(c.project, entries)
	if err != nil {
		return 0, err
	}
	c.say("wrote %s to %s, and removed %d; commit that file", report.Plural(len(entries), "finding"), name, len(gone))
	if r.Summary.Failed > 0 {
		c.say("some tests failed, so they may have further findings")
		return report.ExitFindings, nil
	}
	return report.ExitOK, nil
}

// unseen returns the entries that a run did not find: those that it may have missed, and those that are stale.
func (c *check) unseen(ctx context.Context, entries []baseline.Entry, r *report.Report, p *plan) (missed, stale []baseline.Place, err error) {
	places := baseline.NewTree(c.project.Root).Resolve(entries, baseline.Folders(r.Findings))
	places = slices.DeleteFunc(places, func(place baseline.Place) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return place.Covers(&f) })
	})
	passed, checked := p.wholePackages(r), specs.Names(p.specs)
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
	places = c.relocate(places, listing)
	for _, place := range places {
		tests := listing.Reaching(filepath.Join(c.project.Root, path.Dir(place.File)))
		if place.File == "" || slices.Contains(checked, place.Entry.Spec) && listing.Builds(filepath.Join(c.project.Root, place.File)) &&
			!slices.ContainsFunc(tests, func(pkg *impact.Package) bool { return pkg.HasTests() && !passed[pkg.ImportPath] }) {
			stale = append(stale, place)
		} else {
			missed = append(missed, place)
		}
	}
	return missed, stale, nil
}

// relocate looks in every package for the entries whose statements seem to be gone.
func (c *check) relocate(places []baseline.Place, listing *impact.Listing) []baseline.Place {
	var folders []string
	for _, p := range listing.Roots {
		folders = append(folders, c.project.Rel(p.Dir))
	}
	tree := baseline.NewTree(c.project.Root)
	for i, place := range places {
		if place.File == "" {
			if moved := tree.Resolve([]baseline.Entry{place.Entry}, folders)[0]; path.Dir(moved.File) != path.Dir(place.Entry.File) {
				places[i] = moved
			}
		}
	}
	return places
}

// wholePackages returns those that ran and passed with all their tests, and with all objects tracked.
func (p *plan) wholePackages(r *report.Report) map[string]bool {
	passed := map[string]bool{}
	for _, flag := range []string{"run", "skip", "short", "list"} {
		if _, ok := p.job.Args.Value(flag); ok || p.partial {
			return passed
		}
	}
	for _, o := range r.Outcomes {
		if o.Test == "" && o.Result == report.Passed {
			passed[o.Package] = true
		}
	}
	return passed
}

// checkOrigins takes back the excuse of findings that heddle/baseline.json has only for objects from elsewhere.
// A woven program compares just the statements.
func (c *check) checkOrigins(findings []report.Finding) error {
	entries, err := baseline.Load(c.project)
	places := baseline.NewTree(c.project.Root).Resolve(entries, baseline.Folders(findings))
	for i := range findings {
		f := &findings[i]
		if slices.ContainsFunc(places, func(p baseline.Place) bool { return p.Holds(f) }) &&
			!slices.ContainsFunc(places, func(p baseline.Place) bool { return p.Covers(f) }) {
			f.New = nil
		}
	}
	return err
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
