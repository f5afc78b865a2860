package evolve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/options"
)

func (c *check) analyse(change impact.Change) *impact.Impact {
	return impact.Analyse(impact.Query{
		Listing: c.listing, Root: c.revisions.root, Change: change, Closure: c.Closure, Libraries: c.IncludeLibraries, Specs: c.enabled,
		Cache: c.store, Toolchain: c.now.Settings[toolchain],
	})
}

// longestOption keeps what is passed to tests well below any system's limit for one argument or variable.
const longestOption = 16 << 10

// selectAffected narrows a plan to what the change can affect.
func (c *check) selectAffected(ctx context.Context, p *plan) error {
	stored, err := state.Load[rpsState](c.store, rpsFile)
	if err != nil {
		return err
	}
	p.known = stored.vouch(&c.now, p.packages)
	if p.partial = !c.IncludeLibraries; p.partial {
		p.job.Options = p.job.Options.With(options.NoLibraries, "1")
	}
	change, why, err := c.change(ctx)
	if err != nil || change.All {
		p.summary = append(p.summary, "nothing was left out, because "+why)
		return err
	}
	p.known.addTo(&change)
	p.impact = c.analyse(change)
	mine := p.packages
	p.packages, p.whole = nil, false
	for _, pkg := range mine {
		if unproven := p.known.unproven[pkg.ImportPath]; unproven || p.impact.Packages[pkg.ImportPath] {
			p.packages, p.whole = append(p.packages, pkg), p.whole || unproven && pkg.HasTests()
		} else {
			p.leftOut = append(p.leftOut, pkg)
		}
	}
	if !p.whole { // one command runs all packages, with the same options
		p.specs = p.impact.Specs
		if c.VMS && !c.ShowAllInConsole && !c.ShowAllInFile && !strings.Contains(c.goEnv["GOFLAGS"], "skip") { // all that an unaffected test can find is old
			p.skipIdle(p.impact.Idle)
		}
		if !c.IncludeNonAffected {
			p.trackOnly(p.impact.Declarations, c.project.Rel, p.job.Args.Bool("trimpath") || strings.Contains(c.goEnv["GOFLAGS"], "trimpath"))
		}
	}
	p.summary = append([]string{compared(c.revisions.name, p.impact, len(c.enabled))}, p.omissions()...)
	return nil
}

func (p *plan) skipIdle(idle []string) {
	pattern := "^(" + strings.Join(idle, "|") + ")$"
	_, fuzzes := p.job.Args.Value("fuzz")
	if len(idle) == 0 || fuzzes || len(pattern) > longestOption {
		return
	}
	if own, _ := p.job.Args.Value("skip"); own != "" {
		pattern = own + "|" + pattern
	}
	p.job.Args, p.idle = p.job.Args.With("skip", pattern), idle
}

// trackOnly limits tracking to the objects that some declarations make. If they are too many to name, all are tracked.
func (p *plan) trackOnly(declarations []impact.Declaration, rel func(string) string, trimmed bool) {
	lines := map[string][]string{}
	for _, d := range declarations {
		// In a trimmed build of a workspace, only the end of the path is certain.
		file := "/" + path.Base(d.File)
		if name := rel(d.File); !trimmed && filepath.IsLocal(name) {
			file = "/" + name
		}
		lines[file] = append(lines[file], fmt.Sprintf("%d-%d", d.First, d.Last))
	}
	list := options.List{{Key: options.Track, Value: "0-0:"}} // narrows even if there are none
	for _, file := range slices.Sorted(maps.Keys(lines)) {
		list = list.With(options.Track, strings.Join(lines[file], ",")+":"+file)
	}
	if len(list.String()) <= longestOption {
		p.job.Options, p.partial = slices.Concat(p.job.Options, list), true
	}
}

func compared(baseline string, found *impact.Impact, specs int) string {
	return fmt.Sprintf("compared with %s: %s impacted, %d of %s affected",
		baseline, report.Plural(len(found.Declarations), "declaration"), len(found.Specs), report.Plural(specs, "spec"))
}

// omissions says what was left out, and what could not be.
func (p *plan) omissions() (lines []string) {
	if n := len(p.known.unproven); n > 0 {
		why := cmp.Or(p.known.why, "no earlier run has passed there with today's toolchain and flags")
		lines = append(lines, report.Plural(n, "package")+" ran in full, because "+why)
	}
	var parts []string
	if n := len(p.leftOut); n > 0 {
		const named = 3
		names := strings.Join(paths(p.leftOut[:min(n, named)]), ", ")
		if n > named {
			names += fmt.Sprintf(" and %d more", n-named)
		}
		parts = append(parts, report.Plural(n, "package")+" ("+names+")")
	}
	if len(p.idle) > 0 {
		parts = append(parts, report.Plural(len(p.idle), "test")+" of the packages that ran")
	}
	if len(parts) > 0 {
		lines = append(lines, "left out, because the change cannot affect them: "+strings.Join(parts, "; "))
	}
	return lines
}
