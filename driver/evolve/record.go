package evolve

import (
	"context"
	"errors"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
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
		return 0, errors.New("the baseline was not written, because some packages could not be checked; mend them, or name only the others")
	}
	tree := baseline.NewTree(c.project.Root)
	var entries []baseline.Entry
	for _, f := range r.Findings {
		e := tree.Describe(&f)
		e.SeenIn = baseline.Test{Package: f.Package, Name: topLevel(f.Test)}
		entries = append(entries, e)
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
