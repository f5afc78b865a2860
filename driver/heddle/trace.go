package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/trace"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/driver/whole"
	"github.com/heddle/heddle/runtime/options"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name:        "trace",
		Usage:       "Record what tests or a program do: calls, branches, loops and fields",
		Description: "Example: heddle trace test --out traces ./... && heddle model traces",
		Commands: []*cli.Command{
			{
				Name:        "test",
				Usage:       "Run tests, and write a trace of each package's",
				ArgsUsage:   goArgs,
				Description: "Example: heddle trace test --out traces --fields name,retries ./...",
				Flags:       recordFlags(),
				Action: func(ctx context.Context, c *cli.Command) error {
					session := newSession(c, "test", c.Args().Slice())
					r, err := session.Test(ctx)
					if err != nil {
						return err
					}
					return concludeTrace(session, r.ExitCode())
				},
			},
			{
				Name:        "run",
				Usage:       "Run a program, and write its trace",
				ArgsUsage:   goRunArgs,
				Description: "The exit code is the program's own.\n\nExample: heddle trace run --out traces --clock ./cmd/server -port 8080",
				Flags:       recordFlags(),
				Action: func(ctx context.Context, c *cli.Command) error {
					session := newSession(c, "run", c.Args().Slice())
					code, err := session.Run(ctx)
					if err != nil {
						return err
					}
					return concludeTrace(session, code)
				},
			},
			exportCommand(),
		},
	}
}

// scopeFlags are those of every command that weaves for tracing.
func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "include", Usage: "trace only these `PACKAGES`, which may be any; the default is your own"},
		&cli.StringSliceFlag{Name: "skip-packages", Usage: "do not trace these `PACKAGES`"},
	}
}

func scope(c *cli.Command) weave.Scope {
	return weave.Scope{Include: commaList(c, "include"), Exclude: commaList(c, "skip-packages")}
}

func limitFlag() cli.Flag {
	return &cli.UintFlag{
		Name: "limit", Aliases: []string{options.TraceLimit}, Value: 1024, Usage: "stop tracing a process after so many `MIB`",
		Action: func(_ context.Context, _ *cli.Command, limit uint) error {
			if limit == 0 {
				return errors.New("--limit must be at least 1 (MiB)")
			}
			return nil
		},
	}
}

func recordFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "out", Value: "traces", Usage: "write the traces into `DIR`"},
		&cli.StringSliceFlag{Name: "fields", Aliases: []string{options.TraceFields}, Usage: "also record these `FIELDS`; numbers and strings could be secret, and are left out otherwise"},
		&cli.StringSliceFlag{Name: "type", Aliases: []string{options.TraceTypes}, Usage: "record only the methods of these `TYPES`"},
		&cli.BoolFlag{Name: "clock", Aliases: []string{options.TraceClock}, Usage: "record when each function starts and ends, for a timeline"},
		limitFlag(),
	}, scopeFlags()...)
}

func newSession(c *cli.Command, verb string, words []string) *trace.Session {
	job := newJob(c, verb)
	if job.Args = gotool.ParseArgs(verb, words); c.IsSet("limit") {
		job.Options = job.Options.With(options.TraceLimit, strconv.FormatUint(uint64(c.Uint("limit")), 10))
	}
	if c.Bool("clock") {
		job.Options = job.Options.With(options.TraceClock, "1")
	}
	s := trace.NewSession(job, scope(c))
	s.Dir, s.Fields, s.Types = c.String("out"), commaList(c, "fields"), commaList(c, "type")
	return s
}

func concludeTrace(s *trace.Session, code int) error {
	fmt.Fprintf(os.Stderr, "heddle: wrote %s into %s\n", report.Plural(len(s.Files), "trace"), s.Dir)
	if len(s.Files) == 0 {
		code = cmp.Or(code, report.ExitTrouble)
	}
	return exitCode(code)
}

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "Convert traces to an LTSE log, or to JSON for Perfetto",
		ArgsUsage: "TRACE|DIR...",
		Description: "The format follows the extension of --to: .log or .json. Without --to, a log goes to standard output.\n\n" +
			"Example: heddle trace export --to timeline.json traces",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "write to `FILE`"},
			&cli.StringSliceFlag{Name: "type", Usage: "keep only these `TYPES`"},
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.NArg() == 0 {
				return errors.New("name the traces or their folder, as in: heddle trace export --to run.log traces")
			}
			files, err := trace.Files(c.Args().Slice()...)
			if err != nil {
				return err
			}
			reader := &trace.Reader{AllFields: true, Types: commaList(c, "type")}
			switch out := c.String("to"); strings.ToLower(filepath.Ext(out)) {
			case trace.LogExt:
				err = exportTo(ctx, out, files, reader.ExportLog)
			case ".json":
				err = exportTo(ctx, out, files, reader.ExportChrome)
			default:
				if out != "" {
					return fmt.Errorf("--to %s: the name must end in .log or .json", out)
				}
				err = exportTo(ctx, out, files, reader.ExportLog)
			}
			if ctx.Err() != nil { // the reader may still be at work
				return ctx.Err()
			}
			for _, warning := range reader.Warnings {
				fmt.Fprintln(os.Stderr, "heddle: warning:", warning)
			}
			if err == nil && reader.Incomplete > 0 { // the log has no mark of that
				return exitCode(report.ExitTrouble)
			}
			return err
		},
	}
}

// exportTo writes to standard output if there is no name.
func exportTo(ctx context.Context, name string, files []string, export func(io.Writer, ...string) error) error {
	fill := func(w io.Writer) error {
		_, err := unlessInterrupted(ctx, "exporting", func() (struct{}, error) { return struct{}{}, export(w, files...) })
		return err
	}
	if name == "" {
		return fill(terminal.Writer(os.Stdout))
	}
	if err := whole.Write(name, fill); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "heddle: wrote", name)
	return nil
}
