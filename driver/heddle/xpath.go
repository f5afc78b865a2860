package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/xpath"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

func xpathCommand() *cli.Command {
	return &cli.Command{
		Name:  "xpath",
		Usage: "Find bugs in XPath processors by differential testing",
		Description: "Engines for XPath 1.0: antchfx, antchfx(VERSION or FOLDER), goxpath, libxml2, JDK, PostgreSQL(USER,PASSWORD), Oracle(USER,PASSWORD).\n" +
			"For 3.1: Saxon, BaseX, BaseX(USER,PASSWORD), eXist. For any other: exec(COMMAND).\n" +
			"A password can come from HEDDLE_<ENGINE>_PASSWORD. XPress's options take one dash or two.\n\n" +
			"Example: heddle xpath --test 'antchfx(v1.3.5);libxml2' --budget 30s --report findings.json",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "test", Usage: "the `ENGINES` to test, with semicolons between", DefaultText: engine.Antchfx},
			&cli.StringFlag{Name: "log", Usage: "append each finding, as it was generated, to `FILE` in XPress's format"},
			&cli.IntFlag{Name: "round", Value: 20, Usage: "generate `N` documents"},
			&cli.IntFlag{Name: "xpath", Value: 200, Usage: "generate `N` queries for each document"},
			&cli.IntFlag{Name: "section", Value: 4, Usage: "give a path at most `N` sections"},
			&cli.IntFlag{Name: "node", Value: 50, Usage: "give each document `N` elements"},
			&cli.StringFlag{Name: "standard", Usage: "the `VERSION` of XPath: 1 or 3, that is 1.0 or 3.1", DefaultText: "that of the engines"},
			&cli.StringFlag{Name: "default", Usage: "the `ENGINE` that steers XPath 3.1", DefaultText: "Saxon if it is tested"},
			seedFlag("documents and queries", randomSeed),
			&cli.StringFlag{Name: "budget", Usage: "spend at most `DURATION` on the search; without --round, go on until then", DefaultText: "none"},
			&cli.BoolFlag{Name: "unguided", Usage: "do not let a Go engine's coverage steer the generator"},
			&cli.BoolFlag{Name: "verbose", Usage: "print each document and query"},
			&cli.StringFlag{Name: "out", Value: xpath.DefaultOut, Usage: "write ready tests for Go engines to `DIR`"},
			xpathHangFlag(), shardFlag(), reportFlag(),
		},
		Commands: []*cli.Command{xpathEvalCommand()},
		Action:   runXPath,
	}
}

func xpathHangFlag() cli.Flag {
	return &cli.StringFlag{Name: "hang", Value: "10s", Usage: "take an engine to hang if one answer takes `DURATION`"}
}

func runXPath(ctx context.Context, c *cli.Command) error {
	if c.NArg() > 0 {
		// The word is not quoted, since it may be part of a password.
		return errors.New("the only word that may follow xpath is eval; put a list of engines in quotes after --test")
	}
	files, errFiles := reportFiles(c)
	shard, errShard := report.ParseShard(c.String("shard"))
	from, errSeed := seed(c)
	budget, errBudget := duration(c, "budget")
	timeout, errTimeout := duration(c, "hang")
	if err := errors.Join(errFiles, errShard, errSeed, errBudget, errTimeout); err != nil {
		return err
	}
	standard, ok := map[string]syntax.Standard{"": 0, "1": syntax.XPath1, "1.0": syntax.XPath1, "3": syntax.XPath3, "3.1": syntax.XPath3}[c.String("standard")]
	if !ok {
		return fmt.Errorf("--standard %s: want 1 or 3", c.String("standard"))
	}
	o := xpath.Options{
		Test: c.String("test"), Default: c.String("default"), Standard: standard,
		Rounds: c.Int("round"), Queries: c.Int("xpath"), Sections: c.Int("section"), Elements: c.Int("node"),
		Seed: from, Budget: budget, Timeout: timeout, Shard: shard, Guided: !c.Bool("unguided"),
		Log: c.String("log"), Out: c.String("out"), Verbose: c.Bool("verbose"),
	}
	if o.Budget > 0 && !c.IsSet("round") {
		o.Rounds = 0
	}
	debug.SetGCPercent(800) // little is kept, and much is thrown away
	r, err := xpath.Run(ctx, o, os.Stdout, os.Stderr)
	if r == nil {
		return err
	} else if err != nil && ctx.Err() == nil {
		complain(err)
	}
	return conclude(r, files)
}

func xpathEvalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "Evaluate one query on one engine",
		ArgsUsage: "FILE QUERY",
		Description: "Prints B:, D: or S: and a value, N: and nodes, or E: and an error. The query may use the prefixes\n" +
			"that the document declares. Put -- before a query that looks like an option.\n\n" +
			"Example: heddle xpath eval --test antchfx doc.xml 'count(//a)'",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "test", Value: engine.Reference, Usage: "the `ENGINE`"},
			xpathHangFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			args := c.Args().Slice()
			if i := slices.Index(args, "--"); i >= 0 {
				args = slices.Delete(args, i, i+1)
			}
			if len(args) != 2 {
				return errors.New("eval takes a file and a query, as in: heddle xpath eval doc.xml '//a'")
			}
			timeout, err := duration(c, "hang")
			if err != nil {
				return err
			}
			answer, err := xpath.Eval(ctx, c.String("test"), args[0], args[1], timeout, os.Stderr)
			if err == nil {
				_, err = fmt.Println(answer)
			}
			return err
		},
	}
}
