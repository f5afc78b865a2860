package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/compare"
	"github.com/heddle/heddle/driver/compare/guard"
	"github.com/heddle/heddle/driver/compare/sandbox"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/whole"
)

func compareCommand() *cli.Command {
	const changeGuard = "ChangeGuard's files:"
	return &cli.Command{
		Name:      "compare",
		Usage:     "Tell whether a change preserves behaviour",
		ArgsUsage: "[go flags] [OLD [NEW]] [--] [packages]",
		Description: "Runs the old and the new version of each changed function on the same generated inputs. By default OLD is\n" +
			"HEAD and NEW is the working tree; OLD... is the merge base of OLD and HEAD. A difference comes with a Go test.\n" +
			"The exit code is 1 if a function is changing.\n\n" +
			"Example: heddle compare main... -- ./parser/...",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "each", Usage: "compare each commit of the range `A..B` with its parent"},
			&cli.BoolFlag{Name: "strict", Usage: "also fail if a function is non_conclusive"},
			&cli.IntFlag{Name: "inputs", Value: compare.DefaultInputs, Usage: "try `N` inputs on a changed function; more while they find new code, fewer if they are slow"},
			&cli.StringFlag{Name: "budget", Value: compare.DefaultBudget.String(), Usage: "spend at most `DURATION` on each version of a function, not counting waits for a processor"},
			&cli.IntFlag{Name: "callers", Value: compare.DefaultCallers, Usage: "also compare `N` callers of each changed function; -1 for all"},
			seedFlag("inputs", "1"),
			&cli.BoolFlag{Name: "record-tests", Usage: "run the packages' own tests, unconfined, and start from the arguments that they use"},
			&cli.StringFlag{Name: "witnesses", Usage: "write the tests that show differences into `DIR`", DefaultText: ".heddle/compare"},
			&cli.BoolFlag{Name: "unconfined", Usage: "where the kernel cannot confine them, run functions with effects all the same"},
			reportFlag(), shardFlag(),
			&cli.StringFlag{Name: "commits", Category: changeGuard, Usage: "compare the changes in `FILE`"},
			&cli.StringFlag{Name: "action", Category: changeGuard, Value: "run", Usage: "`instrument` only completes and builds them; run also compares them"},
			&cli.StringFlag{Name: "out", Category: changeGuard, Value: "std_out.json", Usage: "write their results to `FILE`"},
			&cli.StringFlag{Name: "write-commits", Category: changeGuard, Usage: "also write a repository's changed functions to `FILE`, for --commits"},
			&cli.StringFlag{Name: "confine", Hidden: true},
		},
		Action: runCompare,
	}
}

func runCompare(ctx context.Context, c *cli.Command) error {
	if c.IsSet("confine") {
		return sandbox.Enter(c.Args().First())
	}
	files, err := reportFiles(c)
	if err != nil {
		return err
	}
	options, revisions, err := compareOptions(c)
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" { // the go command, the linker and heddle itself are all short-lived
		debug.SetGCPercent(400)
		if err := os.Setenv("GOGC", "400"); err != nil {
			return err
		}
	}
	var outcome *compare.Outcome
	switch {
	case c.IsSet("commits"):
		outcome, err = compareCommits(ctx, c, options)
	case c.IsSet("each"):
		outcome, err = compare.Each(ctx, options, c.String("each"))
	default:
		outcome, err = compare.Revisions(ctx, options, revisions)
	}
	if err = cmp.Or(ctx.Err(), err); err == nil && c.IsSet("write-commits") {
		err = guard.Write(c.String("write-commits"), outcome.Entries)
	}
	if err != nil && (outcome == nil || len(outcome.Verdicts) == 0) {
		return err
	}
	outcome.Print(terminal.Writer(os.Stdout))
	r := outcome.Report(c.Bool("strict"))
	r.Shard = options.Shard
	code := r.ExitCode()
	if err != nil { // the verdicts so far stand, but they are not all
		r.Summary.Unchecked, code = max(r.Summary.Unchecked, 1), report.ExitTrouble
		if ctx.Err() == nil {
			complain(err)
		}
	} else if code == report.ExitTrouble && r.Summary.Failed > 0 {
		code = report.ExitFindings // a difference stands, whatever else could not be built
	}
	defer fmt.Fprint(os.Stderr, r.SummaryLine())
	return deliver(r, files, code)
}

func compareOptions(c *cli.Command) (o compare.Options, revisions []string, err error) {
	words, packages := c.Args().Slice(), []string(nil)
	if i := slices.Index(words, "--"); i >= 0 {
		words, packages = words[:i], words[i+1:]
	}
	o = compare.Options{
		Args: gotool.ParseArgs("build", words), Inputs: c.Int("inputs"), Callers: c.Int("callers"),
		Unconfined: c.Bool("unconfined"), RecordTests: c.Bool("record-tests"), Witnesses: c.String("witnesses"), Progress: os.Stderr,
		Entries: c.IsSet("write-commits"),
	}
	for _, word := range o.Args.Packages {
		if build.IsLocalImport(filepath.ToSlash(word)) || strings.HasSuffix(word, "/...") { // no revision looks like these
			packages = append(packages, word)
		} else {
			revisions = append(revisions, word)
		}
	}
	o.Args.Packages = packages
	if o.Seed, err = seed(c); err == nil {
		o.Budget, err = duration(c, "budget")
	}
	switch {
	case err != nil:
		return o, nil, err
	case len(o.Args.Rest) > 0:
		return o, nil, fmt.Errorf("unknown option %q", o.Args.Rest[0])
	case o.Inputs < 1 || o.Budget <= 0:
		return o, nil, errors.New("--inputs and --budget must be more than 0")
	case c.IsSet("commits") && (len(revisions)+len(packages) > 0 || c.IsSet("each") || c.IsSet("write-commits") || o.RecordTests):
		return o, nil, errors.New("--commits takes its code from the file, and goes with no revisions, packages, --each, --write-commits or --record-tests")
	case !c.IsSet("commits") && (c.IsSet("action") || c.IsSet("out")):
		return o, nil, errors.New("--action and --out go with --commits; --write-commits writes ChangeGuard's input")
	case c.IsSet("each") && len(revisions) > 0:
		return o, nil, errors.New("--each takes the place of OLD and NEW; packages follow --")
	}
	if o.NoLauncher = sandbox.Available(); o.NoLauncher == nil {
		self, err := os.Executable()
		if err != nil {
			return o, nil, err
		}
		o.Launcher = []string{self, "compare", "--confine=yes"}
	}
	o.Shard, err = report.ParseShard(c.String("shard"))
	return o, revisions, err
}

func compareCommits(ctx context.Context, c *cli.Command, o compare.Options) (*compare.Outcome, error) {
	action := strings.ToLower(strings.TrimSpace(c.String("action")))
	if action != "run" && action != "instrument" {
		return nil, fmt.Errorf("--action %s: want instrument or run", c.String("action"))
	}
	in, errIn := os.Stat(c.String("commits"))
	if out, err := os.Stat(c.String("out")); err == nil && errIn == nil && os.SameFile(in, out) {
		return nil, errors.New("--out names the file that --commits reads")
	}
	if err := whole.Check(c.String("out")); err != nil && action == "run" {
		return nil, fmt.Errorf("--out: %w", err)
	}
	outcome, results, err := compare.Commits(ctx, o, c.String("commits"), action == "run")
	if err == nil && ctx.Err() == nil && action == "run" {
		err = guard.WriteResults(c.String("out"), results)
	}
	return outcome, err
}
