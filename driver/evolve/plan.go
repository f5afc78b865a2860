package evolve

import (
	"context"
	"slices"
	"time"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

// A plan says what to run.
type plan struct {
	job      woven.Job
	specs    []*specs.Spec
	listed   bool              // otherwise the packages are simply those of the job
	packages []*impact.Package // to be built and tested
	leftOut  []*impact.Package // of this shard, because the change cannot affect them
	idle     []string          // tests that are skipped for the same reason
	impact   *impact.Impact    // of the change; nil if everything is affected
	whole    bool              // selection has left every test and spec of the packages in
	known    evidence
	partial  bool // some objects are not tracked
	reads    reads
	summary  []string
}

func (p *plan) runs() bool { return !p.listed || len(p.packages) > 0 }

// affects reports whether the change may affect a top-level test or, without one, anything in a package.
func (p *plan) affects(pkg, test string) bool { return p.impact == nil || p.impact.Affects(pkg, test) }

func (c *check) plan(ctx context.Context) (*plan, error) {
	p := &plan{job: c.job, specs: c.enabled, listed: c.RPS || c.Shard.Count > 1, whole: true, reads: reads{}}
	if c.RPS || c.VMS {
		p.job.Options = p.job.Options.With(options.NoteEnv, "1")
	}
	if c.VMS {
		p.job.Options = p.job.Options.With(options.Tolerate, "1")
		if _, err := state.Load[vmsState](c.store, vmsFile); err != nil { // better said before the tests than after
			return nil, err
		}
		if c.revisions.old != "" {
			p.summary = []string{"compared with " + c.revisions.name}
		} else if !c.RPS {
			p.summary = []string{"all findings are new, because there is no earlier commit to compare with"}
		}
	}
	if !p.listed {
		return p, nil
	}
	if err := c.list(ctx); err != nil {
		return nil, err
	}
	if len(c.listing.Roots) == 0 {
		p.listed = false // go test has the words for this
		return p, nil
	}
	p.packages = shardOf(c.listing.Roots, c.Shard)
	if c.RPS {
		if err := c.selectAffected(ctx, p); err != nil {
			return nil, err
		}
	}
	if len(p.packages) < len(c.listing.Roots) {
		p.job.Args.Packages = paths(p.packages)
	}
	return p, nil
}

// shardOf deals out the packages that have tests, and then the others. It depends on nothing but the tree, so
// that machines agree.
func shardOf(roots []*impact.Package, shard report.Shard) []*impact.Package {
	i, mine := 0, map[*impact.Package]bool{}
	for _, tested := range []bool{true, false} {
		for _, p := range roots {
			if p.HasTests() == tested {
				mine[p] = shard.Has(i)
				i++
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(roots), func(p *impact.Package) bool { return !mine[p] })
}

func paths(packages []*impact.Package) []string {
	all := make([]string, len(packages))
	for i, p := range packages {
		all[i] = p.ImportPath
	}
	return all
}

// account adds to a report the packages that were left out.
func (p *plan) account(r *report.Report) {
	for _, pkg := range p.leftOut {
		r.Summary.Count(report.Skipped)
		r.Outcomes = append(r.Outcomes, report.Outcome{Package: pkg.ImportPath, Result: report.Skipped, Output: "the change cannot affect it"})
	}
}

// addUnreached adds to the outcomes of an interrupted run the packages that go did not get to, if it lists them quickly.
func (p *plan) addUnreached(ctx context.Context, r *report.Report) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	all, _ := gotool.List[impact.Package](ctx, p.job.Args.Without("toolexec"), "-e", "-find", "-json=ImportPath")
	ended := map[string]bool{}
	for _, o := range r.Outcomes {
		ended[o.Package] = ended[o.Package] || o.Test == ""
	}
	for _, pkg := range all {
		if !ended[pkg.ImportPath] {
			r.Outcomes = append(r.Outcomes, report.Outcome{Package: pkg.ImportPath, Result: report.Unchecked, Output: "the run was interrupted first"})
		}
	}
}
