package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(path string, table []*cli.Command)
	check = func(path string, table []*cli.Command) {
		for _, c := range table {
			if _, examples, _ := strings.Cut(c.Description, "Example"); !c.Hidden && !strings.Contains(examples, path+c.Name) {
				t.Errorf("%s%s has no example of itself", path, c.Name)
			}
			check(path+c.Name+" ", c.Commands)
		}
	}
	check("heddle ", commands())
}

func TestAFlagTakesOneKindOfValue(t *testing.T) {
	placeholder, kinds := regexp.MustCompile("`(.*?)`"), map[string]string{}
	var check func(table []*cli.Command)
	check = func(table []*cli.Command) {
		for _, c := range table {
			for _, f := range c.Flags {
				name, kind := f.Names()[0], placeholder.FindString(f.(cli.DocGenerationFlag).GetUsage())
				if name == "out" || name == "test" { // a file or a folder; one engine or several
					continue
				} else if earlier, ok := kinds[name]; ok && earlier != kind {
					t.Errorf("--%s takes %s in %s, and %s elsewhere", name, kind, c.Name, earlier)
				}
				kinds[name] = kind
			}
			check(c.Commands)
		}
	}
	check(commands())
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
