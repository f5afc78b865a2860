package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/evolve"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
)

// specFlags choose the specs to check.
func specFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: options.Specs, Usage: "check only these `SPECS`: names or patterns such as 'bufio.*', with commas between"},
		&cli.StringSliceFlag{Name: options.SkipSpecs, Usage: "leave out these `SPECS`"},
	}
}

// newJob returns the woven go command that the arguments describe.
func newJob(c *cli.Command, verb string) *woven.Job {
	job := &woven.Job{
		Args:  gotool.ParseArgs(verb, c.Args().Slice()),
		Plan:  weave.Default,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	for _, key := range []string{options.Specs, options.SkipSpecs} {
		if c.IsSet(key) {
			job.Options = job.Options.With(key, strings.Join(c.StringSlice(key), ","))
		}
	}
	return job
}

func testCommand() *cli.Command {
	return &cli.Command{
		Name:        "test",
		Usage:       "Run tests, and report the misuse of APIs that they reach",
		ArgsUsage:   goArgs,
		Description: "Example: heddle test --report findings.json -race ./...\nIn a pull request: heddle test --rps --vms ./...",
		Flags:       slices.Concat(specFlags(), []cli.Flag{reportFlag(), shardFlag()}, techniqueFlags()),
		Action: func(ctx context.Context, c *cli.Command) error {
			job := newJob(c, "test")
			if job.Args.Bool("c") || job.Args.Bool("n") {
				return job.Build(ctx, "test")
			}
			files, err := reportFiles(c)
			if err != nil {
				return err
			}
			o, err := changeOptions(c)
			if err != nil {
				return err
			}
			r, err := evolve.Test(ctx, job, o)
			if err != nil {
				return err
			}
			return conclude(r, files)
		},
	}
}

func buildCommand(verb, usage string) *cli.Command {
	return &cli.Command{
		Name:        verb,
		Usage:       usage,
		ArgsUsage:   goArgs,
		Description: "The programs print findings on standard error, and carry on.\n\nExample: heddle " + verb + " --specs 'sql.*' ./cmd/server",
		Flags:       specFlags(),
		Action:      func(ctx context.Context, c *cli.Command) error { return newJob(c, verb).Build(ctx, verb) },
	}
}

func runProgramCommand() *cli.Command {
	return &cli.Command{
		Name:        "run",
		Usage:       "Run a program with monitors woven in",
		ArgsUsage:   goRunArgs,
		Description: "The exit code is the program's own, unless that is 0 and an error was found or you pressed Ctrl-C.\n\nExample: heddle run --report findings.json ./cmd/backup /etc",
		Flags:       append(specFlags(), reportFlag()),
		Action: func(ctx context.Context, c *cli.Command) error {
			files, err := reportFiles(c)
			if err != nil {
				return err
			}
			r, code, err := newJob(c, "run").Run(ctx)
			if err != nil {
				return err
			}
			for _, f := range r.Findings {
				if !f.Fails() { // the program has printed the others
					_, _ = fmt.Fprint(terminal.Writer(os.Stderr), f.Text())
				}
			}
			return deliver(r, files, cmp.Or(code, r.ExitCode()))
		},
	}
}
