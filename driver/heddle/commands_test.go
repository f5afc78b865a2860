package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(path string, table []*cli.Command)
	check = func(path string, table []*cli.Command) {
		for _, c := range table {
			if _, examples, _ := strings.Cut(c.Description, "Example"); !c.Hidden && !strings.Contains(examples, path+c.Name) {
				t.Errorf("%s%s has no example of itself", path, c.Name)
			}
			check(path+c.Name+" ", c.Subcommands)
		}
	}
	check("heddle ", commands())
}

func TestFlagsMayStandAnywhere(t *testing.T) {
	for in, want := range map[string]string{
		"test ./a -run --specs --specs x --count 1 -specs": "test --specs x -- ./a -run --specs --count 1 -specs",
		"test --report=r.json . -args --report x":          "test --report=r.json -- . -args --report x",
		"run -race --specs x . --specs y":                  "run --specs x -- -race . --specs y",
		"specs show NAME -dot":                             "specs show -dot -- NAME",
	} {
		if got, err := arrange(commands(), strings.Fields(in)); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v", in, got, err)
		}
	}
}
