package trace_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/driver/heddletest"
	"github.com/heddle/heddle/driver/trace"
)

var gorootTests = flag.String("goroot", `^(range4|rename|recover4|reorder2?|switch|chan_select3)$`,
	"run the programs of $GOROOT/test whose names match; all of them take some minutes")

// TestGorootPrograms runs the compiler's own test programs, those marked "// run", with the trace weave. Each
// must print what it prints without, and leave a trace that can be read.
func TestGorootPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library")
	}
	module, root := t.TempDir(), filepath.Join(heddletest.GoEnv(t, "GOROOT"), "test")
	names := copyPrograms(t, root, module)
	goBuild := func(out string, args ...string) string {
		cmd := exec.Command("go", append([]string{"build", "-ldflags=-w", "-o", out + "/"}, args...)...)
		cmd.Dir = module
		text, _ := cmd.CombinedOutput() // a program that is missing is reported below
		return string(text)
	}
	messages, compared := goBuild("woven", "-toolexec="+heddletest.Build(t)+" --weave=trace", "./..."), 0
	if built, _ := os.ReadDir(filepath.Join(module, "woven")); len(built) == 0 {
		t.Fatal(messages)
	}
	for name, source := range names {
		traces := t.TempDir()
		got, err := runProgram(filepath.Join(module, "woven", name), root, "trace-limit=16 trace="+traces)
		want, _ := os.ReadFile(strings.TrimSuffix(source, ".go") + ".out") // most print nothing
		if err != nil || got != string(want) {
			goBuild("plain", "./"+name)
			if plain, plainErr := runProgram(filepath.Join(module, "plain", name), root, ""); plainErr != nil || plain != string(want) {
				t.Logf("%s needs more than go run, and is left out", name)
				continue
			}
			t.Errorf("%s: %v\n%.600s", name, err, got)
		} else if files, err := trace.Files(traces); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if err := (&trace.Reader{Handle: func(*trace.Event) {}, AllFields: true}).Read(files...); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		compared++
		_, _ = os.RemoveAll(traces), os.Remove(filepath.Join(module, "woven", name))
	}
	t.Logf("%d programs compared\n%s", compared, messages)
}

// copyPrograms gives each program a package in the module, and returns its source by the package's name.
func copyPrograms(t *testing.T, root, module string) map[string]string {
	chosen, names := regexp.MustCompile(*gorootTests), map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := strings.NewReplacer(string(filepath.Separator), "_", ".go", "").Replace(strings.TrimPrefix(path, root+string(filepath.Separator)))
		if filepath.Ext(path) == ".dir" { // the parts of a test of several packages
			return filepath.SkipDir
		} else if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" || !chosen.MatchString(name) {
			return err
		} else if name == "noinit" { // it checks that the optimiser has removed every init function
			return nil
		}
		src, err := os.ReadFile(path)
		if match, _ := build.Default.MatchFile(filepath.Split(path)); err != nil || !match || !bytes.HasPrefix(src, []byte("// run\n")) {
			return err
		}
		names[name] = path
		if err := os.Mkdir(filepath.Join(module, name), 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(module, name, entry.Name()), src, 0o666)
	})
	if os.IsNotExist(err) {
		t.Skip("this Go installation has no test folder")
	}
	language := build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1]
	if err == nil {
		err = os.WriteFile(filepath.Join(module, "go.mod"), fmt.Appendf(nil, "module example.com/m\n\ngo %s\n", language[2:]), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func runProgram(program, dir, options string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HEDDLE="+options)
	out, err := cmd.CombinedOutput()
	return regexp.MustCompile(`heddle: tracing has stopped.*\n`).ReplaceAllString(string(out), ""), err
}
