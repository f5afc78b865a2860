package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/evolve"
	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/woven"
)

// The headings of the options in the help. Each names the flags of which its options need one.
const (
	withRPS    = "With --rps:"
	withVMS    = "With --vms:"
	withRPP    = "With --rpp:"
	withEither = "With --rps or --vms:"
)

func revisionFlags(category string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "last-sha", Category: category, Usage: "compare with this `REVISION`", DefaultText: "the merge base with the default branch"},
		&cli.StringFlag{Name: "new-sha", Category: category, Usage: "check this `REVISION`", DefaultText: "the working tree"},
	}
}

func closureFlags(category string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "closure", Category: category, Value: string(impact.PS1), Usage: "how far a change reaches: `ps1` (safe), ps2 or ps3"},
		&cli.BoolFlag{Name: "include-libraries", Category: category, Value: true, DefaultText: "true", Usage: "track objects that other modules make"},
		&cli.BoolFlag{Name: "include-non-affected", Category: category, Value: true, DefaultText: "true", Usage: "track objects that unaffected code makes"},
	}
}

func techniqueFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.BoolFlag{Name: "rps", Usage: "run only the tests and specs that the change can affect"},
		&cli.BoolFlag{Name: "vms", Usage: "show, and fail for, only the findings that the change adds"},
		&cli.BoolFlag{Name: "rpp", Usage: "run the specs that have been violated first, and then the rest"},
		&cli.BoolFlag{Name: "show-all-in-console", Category: withVMS, Usage: "print old findings too"},
		&cli.BoolFlag{Name: "show-all-in-file", Category: withVMS, Usage: "write old findings to .heddle/violation-counts too"},
		&cli.StringFlag{Name: "critical-specs-file", Category: withRPP, Usage: "run the specs in `FILE` first, one name a line"},
		&cli.StringFlag{Name: "background-specs-file", Category: withRPP, Usage: "run the specs in `FILE` last"},
		&cli.BoolFlag{Name: "demote-critical", Category: withRPP, Usage: "a spec stays critical only while it is violated"},
	}, revisionFlags(withEither), closureFlags(withRPS))
}

func changeOptions(c *cli.Command) (o evolve.Options, err error) {
	o = evolve.Options{
		RPS: c.Bool("rps"), VMS: c.Bool("vms"), RPP: c.Bool("rpp"), Outputs: c.StringSlice("report"),
		LastSHA: c.String("last-sha"), NewSHA: c.String("new-sha"),
		IncludeLibraries: c.Bool("include-libraries"), IncludeNonAffected: c.Bool("include-non-affected"),
		ShowAllInConsole: c.Bool("show-all-in-console"), ShowAllInFile: c.Bool("show-all-in-file"),
		CriticalSpecsFile: c.String("critical-specs-file"), BackgroundSpecsFile: c.String("background-specs-file"), DemoteCritical: c.Bool("demote-critical"),
	}
	usable := map[string]bool{"": true, withRPS: o.RPS, withVMS: o.VMS, withRPP: o.RPP, withEither: o.RPS || o.VMS}
	for _, flag := range c.Flags {
		if f, ok := flag.(cli.CategorizableFlag); ok && c.IsSet(flag.Names()[0]) && !usable[f.GetCategory()] {
			return o, fmt.Errorf("--%s has an effect only %s", flag.Names()[0], strings.ToLower(strings.TrimSuffix(f.GetCategory(), ":")))
		}
	}
	// eMOP's users write --include-libraries false, which would turn the option on and name a package.
	if slices.ContainsFunc(newJob(c, "test").Args.Packages, func(p string) bool { return p == "true" || p == "false" }) {
		return o, errors.New("a value such as false is joined to its option, as in --include-libraries=false")
	}
	if o.Closure, err = impact.ParseClosure(c.String("closure")); err != nil {
		return o, err
	}
	o.Shard, err = report.ParseShard(c.String("shard"))
	return o, err
}

func impactCommand(name, usage string, list func(context.Context, *woven.Job, evolve.Options) error) *cli.Command {
	return &cli.Command{
		Name:        name,
		Usage:       usage,
		ArgsUsage:   goArgs,
		Description: "The packages are ./... by default.\n\nExample: heddle " + name + " --last-sha origin/main --closure ps3",
		Flags:       slices.Concat(revisionFlags(""), closureFlags(""), specFlags()),
		Action: func(ctx context.Context, c *cli.Command) error {
			o, err := changeOptions(c)
			if err != nil {
				return err
			}
			return list(ctx, wholeModuleJob(c), o)
		},
	}
}

// wholeModuleJob is newJob for a command that takes ./... by default.
func wholeModuleJob(c *cli.Command) *woven.Job {
	job := newJob(c, "test")
	if len(job.Args.Packages) == 0 {
		job.Args.Packages = []string{"./..."}
	}
	return job
}

func impactedCommand() *cli.Command {
	return impactCommand("impacted", "List the declarations that a change can affect", evolve.Impacted)
}

func affectedSpecsCommand() *cli.Command {
	return impactCommand("affected-specs", "List the specs that have an event in the code that a change can affect", evolve.AffectedSpecs)
}

func baselineCommand() *cli.Command {
	return &cli.Command{
		Name:        "baseline",
		Usage:       "Record today's findings in heddle/baseline.json, so that only new ones fail",
		ArgsUsage:   goArgs,
		Description: "The packages are ./... by default. Commit the file: every woven build honours it.\n\nExample: heddle baseline -tags integration ./...",
		Flags:       specFlags(),
		Action: func(ctx context.Context, c *cli.Command) error {
			code, err := evolve.Record(ctx, wholeModuleJob(c))
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
}

func cleanCommand() *cli.Command {
	return &cli.Command{
		Name:        "clean",
		Usage:       "Remove the state that heddle has stored in .heddle",
		ArgsUsage:   "[go flags]",
		Description: "The folder heddle, which you commit, stays.\n\nExample: heddle clean",
		Action:      func(_ context.Context, c *cli.Command) error { return evolve.Clean(newJob(c, "build").Args.Dir()) },
	}
}
