package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/speccheck"
	"github.com/heddle/heddle/driver/specdoc"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

func specsCommand() *cli.Command {
	return &cli.Command{
		Name:        "specs",
		Usage:       "List, explain and check specs",
		Description: "Example: heddle specs show bufio.WriterFlushed",
		Commands: []*cli.Command{{
			Name:        "list",
			Usage:       "Print one spec a line, the project's own included",
			ArgsUsage:   "[PATTERN...]",
			Description: "Example: heddle specs list 'sql.*'",
			Action: withSpecs(func(c *cli.Command, all []*specs.Spec) error {
				patterns := c.Args().Slice()
				for _, pattern := range patterns {
					if err := options.CheckPattern(pattern, specs.Names(all)); err != nil {
						return err
					}
				}
				selection := options.Select(options.List{}.With(options.Specs, cmp.Or(strings.Join(patterns, ","), "*")))
				all = slices.DeleteFunc(all, func(s *specs.Spec) bool { return !selection.Includes(s.Name, true) })
				return specdoc.List(os.Stdout, all)
			}),
		}, {
			Name:        "show",
			Usage:       "Print a spec's rule, its reason, examples and its automaton",
			ArgsUsage:   "NAME",
			Description: "Example: heddle specs show --dot io.CloseOrder | dot -Tsvg > order.svg",
			Flags:       []cli.Flag{&cli.BoolFlag{Name: "dot", Usage: "print only the automaton, for Graphviz"}},
			Action: withSpecs(func(c *cli.Command, all []*specs.Spec) error {
				if c.NArg() != 1 {
					return errors.New("name one spec, as in: heddle specs show bufio.WriterFlushed")
				}
				spec, err := specdoc.Find(all, c.Args().First())
				if err != nil {
					return err
				} else if c.Bool("dot") {
					return specdoc.Dot(os.Stdout, spec)
				}
				return specdoc.Show(os.Stdout, spec)
			}),
		}, {
			Name:        "check",
			Usage:       "Check spec files against the packages that they name",
			ArgsUsage:   "[go flags] [FILE...]",
			Description: "Without files it checks heddle/*.spec.\n\nExample: heddle specs check heddle/ledger.spec",
			Action: func(ctx context.Context, c *cli.Command) error {
				return speccheck.Check(ctx, gotool.ParseArgs("build", c.Args().Slice()), os.Stdout)
			},
		}},
	}
}

func withSpecs(action func(*cli.Command, []*specs.Spec) error) cli.ActionFunc {
	return func(_ context.Context, c *cli.Command) error {
		proj, err := project.Find(".")
		if err != nil {
			return err
		}
		all, err := weave.Specs(proj)
		if err != nil {
			return err
		}
		return action(c, all)
	}
}
