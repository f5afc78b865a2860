package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/model"
	"github.com/heddle/heddle/driver/model/picture"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/scratch"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/runtime/text"
)

func modelCommand() *cli.Command {
	return &cli.Command{
		Name:      "model",
		Usage:     "Extract each type's behaviour as a state machine, draw it and check it",
		ArgsUsage: "[X.flt] [X.ref] [-c|-t|-e] LOG|DIR... [SPEC], or [go flags] [packages] in place of the logs",
		Description: "It writes TYPE.ctb, TYPE.mdl and TYPE.lts, as LTSE does. Given packages, it first traces their tests.\n" +
			"X.flt lists the actions to keep, and X.ref the fields that tell states apart, one a line. A call is an\n" +
			"action when it starts (-c), when it ends (-t), or both (-e). SPEC holds FSP properties and assertions.\n\n" +
			"Example: heddle model --type pool.Conn --fields status ./...\n" +
			"         heddle model --out models x.ref -t run1.log run2.log usage.fsp",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Value: ".", Usage: "write the models into `DIR`"},
			&cli.StringSliceFlag{Name: "type", Usage: "model only these `TYPES`, as their callers see them, and draw them"},
			&cli.StringSliceFlag{Name: "fields", Usage: "tell states apart by these `FIELDS`"},
			&cli.BoolFlag{Name: "all-actions", Usage: "with --type, also keep the calls that the type makes"},
			&cli.StringSliceFlag{Name: "picture", Usage: "draw the minimal deterministic view in these `FORMATS`: svg, dot, mermaid"},
			reportFlag(), limitFlag(),
		}, scopeFlags()...),
		Action:   extractModels,
		Commands: []*cli.Command{modelCheckCommand(), modelDiffCommand()},
	}
}

// commaList returns the items of a flag that may repeat and may hold commas.
func commaList(c *cli.Command, flag string) []string {
	return text.List(strings.Join(c.StringSlice(flag), ","))
}

func extractModels(ctx context.Context, c *cli.Command) error {
	job := &model.Job{
		Types: commaList(c, "type"), Fields: commaList(c, "fields"), Out: cmp.Or(c.String("out"), "."),
		Stdout: terminal.Writer(os.Stdout), Stderr: terminal.Writer(os.Stderr),
	}
	job.Options.API = len(job.Types) > 0 && !c.Bool("all-actions")
	for _, format := range commaList(c, "picture") {
		job.Pictures = append(job.Pictures, strings.ToLower(format))
		if err := picture.CheckFormat(strings.ToLower(format)); err != nil {
			return err
		}
	}
	if len(job.Types) > 0 && len(job.Pictures) == 0 {
		job.Pictures = []string{"svg"}
	}
	files, err := reportFiles(c)
	if err != nil {
		return err
	}
	job.Graphs = len(files) > 0
	rest, err := job.Take(c.Args().Slice())
	if err != nil {
		return err
	}
	var tests report.Summary
	if len(job.Inputs) == 0 {
		if len(rest) == 0 && len(job.Types) == 0 {
			return errors.New("name the logs, the traces or the packages, as in: heddle model --type pool.Conn ./pool")
		}
		dir, remove, err := scratch.Dir("", "model")
		if err != nil {
			return err
		}
		defer remove()
		session := newSession(c, "test", rest)
		session.Dir, session.Fields, job.Inputs = dir, job.Fields, []string{dir}
		run, err := session.Test(ctx)
		if err != nil {
			return err
		} else if tests = run.Summary; tests.Unchecked > 0 {
			return errors.New("not all the tests could be run, so no model is written")
		} else if len(session.Files) == 0 {
			return errors.New("no test ran, so there is nothing to model")
		}
	}
	r, err := unlessInterrupted(ctx, "extracting the models", job.Run)
	if err != nil {
		return err
	}
	r.Dir = gotool.ParseArgs("test", rest).Dir()
	if r.Summary.Failed += tests.Failed; !job.Checks() {
		return deliver(r, files, r.ExitCode())
	}
	return showAndConclude(r, files)
}

func showAndConclude(r *report.Report, files report.Files) error {
	for _, f := range r.Findings {
		_, _ = fmt.Fprint(terminal.Writer(os.Stdout), f.Text())
	}
	return conclude(r, files)
}

func modelCheckCommand() *cli.Command {
	return &cli.Command{
		Name:        "check",
		Usage:       "Check the properties and assertions of FSP files, and look for deadlock",
		ArgsUsage:   "FILE.lts... [SPEC]",
		Description: "Example: heddle model check models/pool.Conn.lts usage.fsp",
		Flags:       []cli.Flag{reportFlag()},
		Action: func(ctx context.Context, c *cli.Command) error {
			files, err := reportFiles(c)
			if err != nil {
				return err
			} else if c.NArg() == 0 {
				return errors.New("name the file to check, as in: heddle model check Conn.lts")
			}
			r, err := unlessInterrupted(ctx, "checking", func() (*report.Report, error) { return model.CheckFiles(c.Args().Slice(), len(files) > 0) })
			if err != nil {
				return err
			}
			return showAndConclude(r, files)
		},
	}
}

func modelDiffCommand() *cli.Command {
	return &cli.Command{
		Name:        "diff",
		Usage:       "Print the shortest behaviours that models have gained and lost",
		ArgsUsage:   "OLD NEW",
		Description: "OLD and NEW are .lts files, or folders of them. The exit code is 1 if they differ.\n\nExample: heddle model diff before after",
		Flags:       []cli.Flag{reportFlag()},
		Action: func(ctx context.Context, c *cli.Command) error {
			files, err := reportFiles(c)
			if err != nil {
				return err
			} else if c.NArg() != 2 {
				return errors.New("name two models or folders, as in: heddle model diff before after")
			}
			r, err := unlessInterrupted(ctx, "comparing", func() (*report.Report, error) { return model.Diff(c.Args().Get(0), c.Args().Get(1)) })
			if err != nil {
				return err
			}
			return showAndConclude(r, files)
		},
	}
}
