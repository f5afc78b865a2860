package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/heddle/heddle/driver/report"
)

// commands returns the command table, with the everyday commands first.
func commands() []*cli.Command {
	return []*cli.Command{
		testCommand(),
		buildCommand("build", "Compile programs with monitors woven in"),
		runProgramCommand(),
		exploreCommand(),
		replayCommand(),
		buildCommand("install", "Compile and install programs with monitors woven in"),
		traceCommand(),
		modelCommand(),
		compareCommand(),
		xpathCommand(),
		baselineCommand(),
		reportCommand(),
		impactedCommand(),
		affectedSpecsCommand(),
		cleanCommand(),
		specsCommand(),
		annotateCommand(),
		completionCommand(),
		versionCommand(),
	}
}

func runCommand(ctx context.Context, args []string) error {
	app := &cli.App{
		Name:      "heddle",
		Usage:     "an instrumenting compiler for Go",
		UsageText: "heddle COMMAND [flags] [packages]\ngo test -toolexec=heddle ./...",
		Description: "heddle's own flags have two dashes. Every other flag goes to the go command.\n" +
			"Exit codes: 0, nothing wrong; 1, a failing test or an error was found; 2, heddle could not do its job.",
		Commands:                  commands(),
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {}, // run turns errors into exit codes
	}
	args, err := arrange(app.Commands, args)
	if err != nil {
		return err
	}
	return app.RunContext(ctx, append([]string{app.Name}, args...))
}

// reportFlag is the --report of every checking command.
func reportFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "report", Usage: "also write the findings to `FILE`, in the format of its extension"}
}

// reportFiles returns the files of reportFlag, once it is sure that they can be written.
func reportFiles(c *cli.Context) (report.Files, error) {
	files := report.Files(c.StringSlice("report"))
	if err := files.Check(); err != nil || c.String("shard") == "" {
		return files, err
	}
	return files, files.Remove()
}

// conclude ends a checking command: it writes the reports, prints the summary and sets the exit code.
func conclude(r *report.Report, files report.Files) error {
	if err := files.Write(r); err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, r.SummaryLine())
	return exitCode(r.ExitCode())
}

// shardFlag is the --shard of every command whose work divides. report.ParseShard reads it.
func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Usage: "do only part `I/N` of the work, with I from 1 to N; heddle report merges the parts"}
}
