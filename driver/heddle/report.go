package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "Merge JSON reports of shards and modules, and convert them",
		ArgsUsage: "REPORT.json...",
		Description: "The exit code is that of one whole run. It is 2, and nothing is written, if a shard or a module is missing.\n\n" +
			"Example: heddle report --report heddle.sarif --report junit.xml shard-*.json",
		Flags: []cli.Flag{reportFlag(), &cli.StringSliceFlag{Name: "skip-module", Usage: "expect no report of the modules in these `DIRS`, named from the top of the repository"}},
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.NArg() == 0 {
				return errors.New("name the JSON reports to read, as in: heddle report --report all.sarif shard-*.json")
			}
			files, err := reportFiles(c)
			if err != nil {
				return err
			}
			whole, err := unlessInterrupted(ctx, "reading the reports", func() (*report.Report, error) { return report.Merge(c.Args().Slice()) })
			if err != nil {
				return err
			}
			if err := whole.CheckModules(commaList(c, "skip-module")); err != nil {
				return err
			}
			whole.Sort()
			for _, f := range whole.Distinct() {
				if !f.Old() {
					_, _ = fmt.Fprint(terminal.Writer(os.Stdout), f.Text())
				}
			}
			for _, t := range whole.Tests {
				if t.Executions > 1 || !t.Exhaustive {
					fmt.Printf("    %s %s: %s\n", t.Package, t.Test, t.Verdict)
				}
			}
			for _, o := range whole.Outcomes {
				if o.Test == "" && (o.Result == report.Failed || o.Result == report.Unchecked) {
					fmt.Printf("FAIL\t%s\n", o.Package)
				}
			}
			return conclude(whole, files)
		},
	}
}
