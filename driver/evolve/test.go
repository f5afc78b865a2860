package evolve

import (
	"context"
	"strings"

	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

const analysing = "finding out what to run"

// Test runs heddle test, prints its findings, and returns its report.
func Test(ctx context.Context, job *woven.Job, o Options) (*report.Report, error) {
	c, err := begin(ctx, job, o, o.RPS || o.VMS)
	if err != nil {
		return nil, err
	}
	defer c.cleanUp()
	stop := terminal.Await(analysing)
	p, err := c.plan(ctx)
	if stop(); err != nil {
		return nil, err
	}
	phases, err := c.phases(p.specs)
	if err != nil {
		return nil, err
	}
	run := c.job.NewTestRun()
	run.Hold, run.ShowOld, run.Records = o.VMS, o.ShowAllInConsole, p.reads.records()
	r := run.Report
	for i := 0; i < len(phases) && p.runs() && r.Summary.Unchecked == 0; i++ {
		if err := c.runPhase(ctx, run, p, phases[i]); err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil && p.runs() {
		p.addUnreached(ctx, r)
	}
	if len(phases) > 1 || ctx.Err() != nil {
		recount(r)
	}
	p.account(r)
	r.Command, r.Shard = "test", o.Shard
	if o.Shard.Count > 1 {
		r.Work = source.Digest(paths(c.listing.Roots)...)
	}
	if err := r.Locate(c.project.Root); err != nil {
		return nil, err
	}
	if o.NewSHA != "" {
		r.Folder, r.Commit = c.revisions.folder(c.project.Root), c.revisions.new
	}
	if len(o.Outputs) > 0 {
		r.NoteOtherModules(ctx, c.store.Root())
	}
	for _, line := range p.summary {
		c.say("%s", line)
	}
	if ctx.Err() != nil {
		r.Summary.Unchecked = max(r.Summary.Unchecked, 1)
		return r, nil
	}
	c.saved(c.learnVMS(ctx, r, p))
	c.saved(c.learnRPS(r, p))
	c.saved(c.learnRPP(r, p))
	if err := c.reportStale(ctx, r, p); ctx.Err() == nil {
		return r, err
	}
	r.Summary.Unchecked = max(r.Summary.Unchecked, 1)
	return r, nil
}

func (c *check) runPhase(ctx context.Context, run *woven.TestRun, p *plan, ph phase) error {
	if ph.name != "" {
		c.say("%s phase: %s", ph.name, report.Plural(len(ph.specs), "spec"))
	}
	job := p.job
	if len(ph.specs) < len(c.enabled) {
		job.Options = onlySpecs(job.Options, specs.Names(ph.specs))
	}
	if err := job.Test(ctx, run); err != nil {
		return err
	}
	if c.VMS && ctx.Err() == nil {
		if err := c.classify(ctx, run.Report.Findings, p); err != nil && ctx.Err() == nil { // unsettled findings count as new
			return err
		}
		run.ShowFailures()
	}
	out := c.job.Stdout
	if c.job.Args.Bool("json") {
		out = c.job.Stderr // programs read the other
	}
	run.ShowRest(out)
	return nil
}

// onlySpecs returns options under which just the named specs are checked.
func onlySpecs(list options.List, names []string) options.List {
	if len(names) == 0 {
		return list.With(options.SkipSpecs, "all")
	}
	return list.With(options.Specs, strings.Join(names, ",")).With(options.SkipSpecs, "")
}
