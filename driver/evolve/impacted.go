package evolve

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/specs"
)

// Impacted prints the declarations that the change affects.
func Impacted(ctx context.Context, job *woven.Job, o Options) error {
	return printImpact(ctx, job, o, func(i *impact.Impact) (names []string) {
		for _, d := range i.Declarations {
			names = append(names, d.Name)
		}
		return slices.Compact(names)
	})
}

// AffectedSpecs prints the specs that have an event in the code that the change affects.
func AffectedSpecs(ctx context.Context, job *woven.Job, o Options) error {
	return printImpact(ctx, job, o, func(i *impact.Impact) []string { return specs.Names(i.Specs) })
}

func printImpact(ctx context.Context, job *woven.Job, o Options, lines func(*impact.Impact) []string) error {
	c, err := begin(ctx, job, o, true)
	if err != nil {
		return err
	}
	defer c.cleanUp()
	defer terminal.Await(analysing)()
	if err := c.list(ctx); err != nil {
		return err
	}
	for _, p := range c.listing.Roots {
		if p.Error != nil {
			return errors.New(p.Error.Err)
		}
	}
	change, why, err := c.change(ctx)
	if err != nil {
		return err
	}
	stored, err := state.Load[rpsState](c.store, rpsFile)
	if err != nil {
		return err
	}
	c.now.Lenient = slices.Collect(maps.Keys(c.leniencies())) // however closely earlier runs checked, their conditions are the ones to compare with
	known := stored.vouch(&c.now, c.listing.Roots)
	if known.addTo(&change); !change.All && known.why != "" && len(known.unproven) == len(c.listing.Roots) {
		change, why = impact.Change{All: true}, known.why+" since the last run"
	}
	found := c.analyse(change)
	if change.All {
		c.say("everything is affected: %s", why)
		found.Specs = c.enabled
	} else {
		c.say("%s", compared(c.revisions.name, found, len(c.enabled)))
	}
	for _, line := range lines(found) {
		if _, err := io.WriteString(terminal.Writer(job.Stdout), line+"\n"); err != nil {
			return err
		}
	}
	return nil
}
