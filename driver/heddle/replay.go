package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/explore"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "Run the schedule of a finding again",
		ArgsUsage: "[go flags] FILE",
		Description: "The exit code is 1 if the failure recurs, 0 if the schedule passes, and 2 if it no longer fits the code.\n" +
			"To keep a schedule as a regression test, copy it to testdata/heddle in its package.\n\n" +
			"Example: heddle replay .heddle/schedules/example.com/m/pool/TestStop-panic.schedule",
		Flags: []cli.Flag{reportFlag(), &cli.BoolFlag{Name: "debug", Usage: "build the test, and print how to run the schedule in a debugger"}},
		Action: func(ctx context.Context, c *cli.Command) error {
			job := newJob(c, "test")
			if job.Plan = explore.Weaves(); len(job.Args.Packages) == 0 {
				return errors.New("name a schedule file; heddle explore prints one with each finding")
			}
			name := job.Args.Packages[0]
			job.Args.Packages = job.Args.Packages[1:]
			saved, err := explore.Open(job, name)
			if err != nil {
				return err
			}
			if c.Bool("debug") {
				commands, err := saved.Debug(ctx)
				fmt.Print(commands)
				return err
			}
			files, err := reportFiles(c)
			if err != nil {
				return err
			}
			r, err := saved.Replay(ctx)
			if err != nil {
				return err
			}
			return conclude(r, files)
		},
	}
}
