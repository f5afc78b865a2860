package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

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
	app := &cli.Command{
		Name:      "heddle",
		Usage:     "an instrumenting compiler for Go",
		UsageText: "heddle COMMAND [flags] [packages]\ngo test -toolexec=heddle ./...",
		Description: "heddle's own flags have two dashes. Every other flag goes to the go command.\n" +
			"Exit codes: 0, nothing wrong; 1, a failing test or an error was found; 2, heddle could not do its job.",
		Commands:       commands(),
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // run turns errors into exit codes
	}
	args, err := arrange(app.Commands, args)
	if err != nil {
		return err
	}
	tidyHelp()
	configure(app.Commands)
	return app.Run(ctx, append([]string{app.Name}, args...))
}

// conclude ends a checking command: it writes the reports, prints the summary and sets the exit code.
func conclude(r *report.Report, files report.Files) error {
	err := deliver(r, files, r.ExitCode())
	fmt.Fprint(os.Stderr, r.SummaryLine())
	return err
}

// deliver writes the reports, and returns the given exit code unless that fails.
func deliver(r *report.Report, files report.Files, code int) error {
	if err := files.Write(r); err != nil {
		complain(err)
		code = report.ExitTrouble
	}
	return exitCode(code)
}
