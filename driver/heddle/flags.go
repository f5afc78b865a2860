package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/report"
)

// This file has the flags that several commands share, so that each means the same in all.

// reportFlag is the --report of every checking command.
func reportFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "report", Usage: "also write the findings to `FILE`: .json, .sarif, .xml (JUnit) or .html; may be repeated"}
}

// reportFiles returns the files of reportFlag, once it is sure that they can be written.
func reportFiles(c *cli.Command) (report.Files, error) {
	files := report.Files(c.StringSlice("report"))
	if err := files.Check(); err != nil || c.String("shard") == "" {
		return files, err
	}
	return files, files.Remove()
}

// shardFlag is the --shard of every command whose work divides. report.ParseShard reads it.
func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Usage: "do only part `I/N` of the work, with I from 1 to N; heddle report merges the parts"}
}

const randomSeed = "random"

// seedFlag is the --seed of every command that draws something at random.
func seedFlag(drawn, usual string) cli.Flag {
	return &cli.StringFlag{Name: "seed", Value: usual, Usage: "draw " + drawn + " from seed `N`, or from a new one with '" + randomSeed + "'"}
}

// seed returns the value of seedFlag. If the user has asked for a new one, it says which that is.
func seed(c *cli.Command) (uint64, error) {
	value := strings.TrimSpace(c.String("seed"))
	if strings.EqualFold(value, randomSeed) {
		n := uint64(rand.Int32())
		if c.IsSet("seed") {
			fmt.Fprintln(os.Stderr, "heddle: --seed", n)
		}
		return n, nil
	}
	n, err := strconv.ParseUint(value, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("--seed %s: want a whole number from 0, or %s", value, randomSeed)
	}
	return n, nil
}

// duration returns the value of a flag that takes a DURATION, or 0 if it has none.
func duration(c *cli.Command, flag string) (time.Duration, error) {
	value := strings.TrimSpace(c.String(flag))
	d, err := time.ParseDuration(value)
	if value != "" && (err != nil || d < 0) {
		return 0, fmt.Errorf("--%s %s: want a time with its unit, as in 5s or 2m", flag, value)
	}
	return d, nil
}

// tidyHelp takes out of each flag's help what says nothing: a list's second spelling, and quotes.
func tidyHelp() {
	plain := cli.FlagStringer
	cli.FlagStringer = func(f cli.Flag) string {
		return regexp.MustCompile(` \[ --.* \](\t)|(\(default: )"(.*)"`).ReplaceAllString(plain(f), "$1$2$3")
	}
}

// configure keeps commas in the values of flags, a command's flags from those below it, and the whole help from
// following a flag's bad value.
func configure(table []*cli.Command) {
	for _, command := range table {
		command.DisableSliceFlagSeparator = true
		for _, f := range command.Flags {
			reflect.ValueOf(f).Elem().FieldByName("Local").SetBool(true) // each kind of flag is a type of its own
		}
		command.OnUsageError = func(_ context.Context, c *cli.Command, err error, _ bool) error {
			what := regexp.MustCompile(`( for) flag (-[\w-]+).*`).ReplaceAllString(err.Error(), "$1 -$2")
			return fmt.Errorf("%s; see %s --help", what, c.FullName())
		}
		configure(command.Commands)
	}
}
