// Package evolve checks a change rather than a whole tree, with the three techniques of eMOP: it selects
// the specs and tests that the change can affect (RPS), tells new findings from old (VMS), and runs the specs
// that were violated before the others (RPP).
//
// All three only set run-time options, so none causes a rebuild. docs/changes.md is the manual.
package evolve

import (
	"context"
	"fmt"
	"slices"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/git"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

// Options say which techniques to use, and how. Most are eMOP's.
type Options struct {
	RPS, VMS, RPP bool
	Shard         report.Shard
	Outputs       []string // files that the command writes, which are no part of the change

	LastSHA, NewSHA string

	Closure                              impact.Closure
	IncludeLibraries, IncludeNonAffected bool

	ShowAllInConsole, ShowAllInFile bool

	CriticalSpecsFile, BackgroundSpecsFile string
	DemoteCritical                         bool
}

// A check is one command's work.
type check struct {
	Options
	job     woven.Job // in the tree that is checked, which --new-sha puts elsewhere
	project *project.Project
	store   state.Folder // always the user's own
	all     []*specs.Spec
	enabled []*specs.Spec
	settled options.List

	revisions *revisions
	goEnv     map[string]string
	now       conditions
	listing   *impact.Listing // see list
	unsaved   bool            // the user has been told that state could not be written
	cleanUp   func()
}

// begin returns a check, which the caller must clean up. With compares set, it has revisions and conditions.
func begin(ctx context.Context, job *woven.Job, o Options, compares bool) (_ *check, err error) {
	c := &check{Options: o, job: *job, cleanUp: func() {}}
	defer func() {
		if err != nil {
			c.cleanUp()
		}
	}()
	var repo *git.Repo
	if compares {
		if repo, err = c.enterRepository(ctx); err != nil {
			return nil, err
		}
	}
	if c.project, err = c.job.Project(); err != nil {
		return nil, err
	}
	c.store = state.Of(c.project.Root)
	if compares {
		if c.goEnv, err = readGoEnv(ctx, c.job.Args.Dir()); err != nil {
			return nil, err
		}
		if err := c.findRevisions(ctx, repo); err != nil {
			return nil, err
		}
	}
	if compares && o.NewSHA != "" {
		tree, err := c.checkOut(ctx, c.revisions.new, newRole)
		if err != nil {
			return nil, err
		}
		c.job, c.revisions.root, c.cleanUp = tree.job, tree.root, tree.remove
		if c.project, err = c.job.Project(); err != nil {
			return nil, err
		}
		if c.goEnv, err = readGoEnv(ctx, c.job.Args.Dir()); err != nil { // its go.mod may ask for another toolchain
			return nil, err
		}
	}
	if c.settled, err = c.job.Settled(); err != nil {
		return nil, err
	}
	if c.all, err = weave.Specs(c.project); err != nil {
		return nil, err
	}
	selection := options.Select(c.settled)
	c.enabled = slices.DeleteFunc(slices.Clone(c.all), func(s *specs.Spec) bool { return !selection.Includes(s.Name, !s.Off) })
	if compares {
		c.now = c.conditions()
	}
	return c, nil
}

func (c *check) say(format string, args ...any) {
	_, _ = fmt.Fprintf(terminal.Writer(c.job.Stderr), "heddle: "+format+"\n", args...)
}

// list gives the check its listing.
func (c *check) list(ctx context.Context) (err error) {
	switch {
	case c.listing != nil:
	case c.goEnv == nil || c.redirection() != "":
		c.listing, err = impact.List(ctx, c.job.Args)
	default:
		c.listing, err = impact.Relist(ctx, c.job.Args, c.project, c.store, fmt.Sprint(c.goEnv))
	}
	return err
}

// saved takes the result of writing state. Without state a run does more, so a module that is read-only, or on
// a full disk, still gets its verdict.
func (c *check) saved(err error) {
	if err != nil && !c.unsaved {
		c.unsaved = true
		c.say("the next run cannot build on this one, because its state was not saved: %v", err)
	}
}
