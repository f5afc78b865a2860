package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/explore"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/plan"
)

// searchFlags are the flags that set the run-time option of their name.
func searchFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: options.Strategy, Usage: "search with `STRATEGY`: " + strings.Join(plan.Strategies(), ", "), DefaultText: plan.Mix},
		&cli.StringFlag{Name: options.Budget, Usage: "spend `DURATION` on each test", DefaultText: "3s, or 30s if exhaustive"},
		&cli.StringFlag{Name: options.Executions, Usage: "run each test at most `N` times"},
		&cli.StringFlag{Name: options.TotalBudget, Usage: "spend `DURATION` on all tests together"},
		&cli.BoolFlag{Name: options.UntilFailure, Usage: "go on until a test fails, or none has more schedules to try"},
		seedFlag("schedules", "1"),
		&cli.StringFlag{Name: options.Preemptions, Usage: "search all schedules that have at most `N` preemptions"},
		&cli.StringFlag{Name: options.Stall, Usage: "let timers fire up to `DURATION` early while goroutines can run", DefaultText: "1ms"},
		&cli.StringFlag{Name: options.Hang, Usage: "give up on an execution after `DURATION`", DefaultText: "30s"},
		shardFlag(),
	}
}

func exploreCommand() *cli.Command {
	return &cli.Command{
		Name:      "explore",
		Usage:     "Run tests under many interleavings of their goroutines",
		ArgsUsage: goArgs,
		Description: "It finds failures, panics, deadlocks, livelocks, leaked goroutines and, with -race, data races.\n" +
			"Small tests are verified under all schedules. -p N limits it to N cores.\n\n" +
			"Example: heddle explore -race ./...\n" +
			"Example: heddle explore --strategy exhaustive -run TestStop ./pool",
		Flags: append(append(searchFlags(), specFlags()...), reportFlag(),
			&cli.BoolFlag{Name: "main", Usage: "explore the main function of main packages, in place of their tests"}),
		Action: func(ctx context.Context, c *cli.Command) error {
			job := newJob(c, "test")
			job.Plan = explore.Weaves()
			for _, f := range searchFlags() {
				if key := f.Names()[0]; c.IsSet(key) {
					job.Options = job.Options.With(key, fmt.Sprint(c.Value(key)))
				}
			}
			if job.Args.Bool("c") || job.Args.Bool("n") {
				return job.Build(ctx, "test")
			}
			files, err := reportFiles(c)
			if err != nil {
				return err
			}
			r, err := explore.Run(ctx, job, c.Bool("main"))
			if err != nil {
				return err
			}
			return conclude(r, files)
		},
	}
}
