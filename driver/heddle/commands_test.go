package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

func TestHelpHasAnExampleAndTheGrammar(t *testing.T) {
	var check func(path string, table []*cli.Command)
	check = func(path string, table []*cli.Command) {
		for _, c := range table {
			if _, examples, _ := strings.Cut(c.Description, "Example"); !c.Hidden && !strings.Contains(examples, path+c.Name) {
				t.Errorf("%s%s has no example of itself", path, c.Name)
			}
			if takes := grammarOf(strings.Fields(path + c.Name)[1:]); (takes != operands) != strings.Contains(c.ArgsUsage, "[go flags]") {
				t.Errorf("the help of %s%s is wrong about go's flags", path, c.Name)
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
				if name == "out" && c.Name == "compare" || name == "test" { // ChangeGuard's file; one engine or several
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
		"-C dir trace run --clock . -x":                    "trace run --clock -- -C dir . -x",
		"specs show NAME -dot":                             "specs show -dot -- NAME",
	} {
		if got, err := arrange(commands(), strings.Fields(in)); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v", in, got, err)
		}
	}
}

func TestFlagBeforeTheCommand(t *testing.T) {
	args := []string{"--report", filepath.Join(t.TempDir(), "x.html"), "test"}
	if err := dispatch(t.Context(), args); err == nil || !strings.Contains(err.Error(), "flags follow the command") {
		t.Errorf("got %v", err)
	}
}

func TestFlagOfAnotherCommand(t *testing.T) {
	if _, err := arrange(commands(), []string{"baseline", "--vms"}); err == nil || !strings.Contains(err.Error(), "a flag of heddle test") {
		t.Errorf("got %v", err)
	}
	if _, err := arrange(commands(), []string{"baseline", "-vms", "--update"}); err != nil {
		t.Errorf("a test's own flags: %v", err)
	}
}

func TestPanicLeavesItsStackInAFile(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	err := func() (err error) {
		defer catch(&err)
		panic("oops")
	}()
	_, name, _ := strings.Cut(err.Error(), "and the file ")
	if stack, _ := os.ReadFile(name); strings.Contains(err.Error(), "goroutine") || !strings.Contains(string(stack), t.Name()) {
		t.Errorf("%v\n%s", err, stack)
	}
}
