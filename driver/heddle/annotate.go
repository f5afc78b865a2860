package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/annotate"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/trace"
	"github.com/heddle/heddle/driver/weave"
)

func annotateCommand() *cli.Command {
	return &cli.Command{
		Name:        "annotate",
		Usage:       "Write copies of packages that show what is woven in",
		ArgsUsage:   goArgs,
		Description: "Sources are never overwritten.\n\nExample: heddle annotate --out /tmp/woven ./...",
		Flags: append(append(specFlags(), scopeFlags()...),
			&cli.StringFlag{Name: "out", Usage: "write the copies below `DIR`"},
			&cli.BoolFlag{Name: "diff", Usage: "print only the changes"},
			&cli.StringFlag{Name: "weave", Value: weave.Monitor, Usage: "the `WEAVES` to show, with commas between"},
		),
		Action: func(ctx context.Context, c *cli.Command) (err error) {
			if c.String("out") == "" && !c.Bool("diff") {
				return errors.New("annotate needs --out DIR or --diff")
			}
			job := newJob(c, "build")
			if job.Plan, err = weave.Parse(c.String("weave")); err != nil {
				return err
			}
			if job.Plan.Traced = scope(c); job.Plan.Has(weave.Trace) {
				err = trace.ResolveScope(ctx, job)
			} else if c.IsSet("include") || c.IsSet("skip-packages") {
				err = errors.New("--include and --skip-packages choose what is traced, and need --weave trace")
			}
			if err != nil {
				return err
			}
			stop := terminal.Await("weaving")
			copies, err := annotate.Annotate(ctx, job)
			stop()
			err = cmp.Or(err, ctx.Err())
			if err == nil && c.Bool("diff") {
				err = annotate.Diff(os.Stdout, copies)
			}
			if err != nil || c.String("out") == "" {
				return err
			}
			if err := annotate.Write(c.String("out"), copies); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "heddle: wrote %s below %s\n", report.Plural(len(copies), "file"), c.String("out"))
			return nil
		},
	}
}
