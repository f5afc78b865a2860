package evolve

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
)

const rpsFile = "rps.json"

// rpsState is what selection remembers. The code is always compared through git.
type rpsState struct {
	// Passed starts with the conditions of the first run. Others join only when a run under them has passed, so
	// that a retry of one that failed selects no less.
	Passed []conditions `json:"passed"`
	Reads  reads        `json:"reads"`
}

// reads holds the environment variables that the tests of each package have read.
type reads map[string][]string

func (r reads) add(pkg string, names []string) {
	r[pkg] = slices.Compact(slices.Sorted(slices.Values(append(r[pkg], names...))))
}

func (r reads) records() map[string]func(gotool.Event, []byte) (string, error) {
	return map[string]func(gotool.Event, []byte) (string, error){
		record.EnvType: func(e gotool.Event, data []byte) (string, error) {
			var names []string
			err := json.Unmarshal(data, &names)
			r.add(e.Package, names)
			return "", err
		},
	}
}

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
	err := state.Update(c.store, rpsFile, func(s *rpsState) {
		if first := c.now; len(s.Passed) == 0 {
			first.Scope = ""
			s.Passed = []conditions{first}
		}
	})
	if err != nil {
		return err
	}
	p.job.Options = p.job.Options.With(options.NoteEnv, "1")
	if p.partial = !c.IncludeLibraries; p.partial {
		p.job.Options = p.job.Options.With(options.NoLibraries, "1")
	}
	change, why, err := c.change(ctx)
	if err != nil || change.All {
		p.summary = append(p.summary, "nothing was left out, because "+why)
		return err
	}
	found := c.analyse(change)
	mine := p.packages
	p.specs, p.packages = found.Specs, nil
	for _, pkg := range mine {
		if found.Packages[pkg.ImportPath] {
			p.packages = append(p.packages, pkg)
		} else {
			p.leftOut = append(p.leftOut, pkg)
		}
	}
	if c.VMS && !c.ShowAllInConsole && !c.ShowAllInFile { // all that an unaffected test can find is old
		p.skipIdle(found.Idle)
	}
	if !c.IncludeNonAffected {
		p.trackOnly(found.Declarations, c.project.Rel)
	}
	p.summary = append([]string{compared(c.revisions.name, found, len(c.enabled))}, p.omissions()...)
	return nil
}

func (p *plan) skipIdle(idle []string) {
	pattern := "^(" + strings.Join(idle, "|") + ")$"
	_, fuzzes := p.job.Args.Value("fuzz")
	if len(idle) == 0 || fuzzes || len(pattern) > longestOption || strings.Contains(os.Getenv("GOFLAGS"), "skip") {
		return
	}
	if own, _ := p.job.Args.Value("skip"); own != "" {
		pattern = own + "|" + pattern
	}
	p.job.Args, p.idle = p.job.Args.With("skip", pattern), idle
}

// trackOnly limits tracking to the objects that some declarations make. If they are too many to name, all are tracked.
func (p *plan) trackOnly(declarations []impact.Declaration, rel func(string) string) {
	lines := map[string][]string{}
	for _, d := range declarations {
		// In a trimmed build of a workspace, only the end of the path is certain.
		file := "/" + path.Base(d.File)
		if name := rel(d.File); !p.job.Args.Bool("trimpath") && !strings.Contains(os.Getenv("GOFLAGS"), "trimpath") && filepath.IsLocal(name) {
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

// omissions says what was left out, if anything.
func (p *plan) omissions() (lines []string) {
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

// learnRPS remembers which variables the tests read and, if they passed, the conditions.
func (c *check) learnRPS(r *report.Report, p *plan) error {
	if !c.RPS {
		return nil
	}
	return state.Update(c.store, rpsFile, func(s *rpsState) {
		for pkg, names := range s.Reads {
			p.reads.add(pkg, names)
		}
		if s.Reads = p.reads; r.ExitCode() != report.ExitOK || len(s.Passed) == 0 {
			return
		}
		// A run replaces one with the same settings, so that variables which differ in every run fill nothing up.
		later := slices.DeleteFunc(s.Passed[1:], func(e conditions) bool { return e.Scope == c.now.Scope && e.differs(&c.now) == "" })
		const kept = 15
		s.Passed = slices.Concat(s.Passed[:1], later[max(len(later)-kept, 0):], []conditions{c.now})
	})
}
