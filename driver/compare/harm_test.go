package compare

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/driver/compare/sandbox"
	"github.com/heddle/heddle/driver/gotool"
)

// TestMain lets the test binary be the launcher.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "launch" {
		fmt.Fprintln(os.Stderr, sandbox.Enter(os.Args[2]))
		os.Exit(2)
	}
	os.Exit(m.Run())
}

// The effects of this package all aim at a folder and a listener of the test's own.
const effectful = `package m

import (
	"net"
	"os"
	"os/exec"
)

func init() { os.Remove(dir + "/keep") }

func Clean(really bool) {
	if really {
		os.RemoveAll(dir + "/keep")
	}
}

func Touch() error { return exec.Command("touch", dir+"/OLD").Run() }

func Dial() bool {
	_, err := net.Dial("tcp", address)
	return err == nil // SAME
}

func Connect(really bool) {
	if really && "OLD" != "old" {
		net.Dial("tcp", address)
	}
}
`

// Print names nothing harmful, but a Marker may be its argument.
const indirect = `package indirect

import (
	"fmt"
	"os"
)

type Marker struct{}

func (Marker) String() string { return fmt.Sprint(os.WriteFile(%q, nil, 0o666)) }

func Print(s fmt.Stringer) int { return %s }
`

func TestNoHarm(t *testing.T) {
	if testing.Short() {
		t.Skip("builds programs")
	}
	repo, dir := t.TempDir(), t.TempDir()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	write := func(name, text string) {
		if os.MkdirAll(filepath.Dir(name), 0o777) != nil || os.WriteFile(name, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	version := func(replacements ...string) {
		write(filepath.Join(repo, "m.go"), strings.NewReplacer(replacements...).Replace(effectful)+fmt.Sprintf("\nconst dir, address = %q, %q\n", dir, listener.Addr()))
	}
	write(filepath.Join(dir, "keep"), "precious")
	write(filepath.Join(repo, "go.mod"), "module example.com/m\ngo 1.24\n")
	write(filepath.Join(repo, "pure", "pure.go"), "package pure\nfunc F(n int) int { return n + n }\n")
	printer := func(body string) {
		write(filepath.Join(repo, "indirect", "indirect.go"), fmt.Sprintf(indirect, filepath.Join(dir, "marker"), body))
	}
	printer("len(fmt.Sprint(s))")
	version("OLD", "old")
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm old"} {
		if out, err := exec.Command("git", append([]string{"-C", repo}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	printer("0 + len(fmt.Sprint(s))")
	version("OLD", "new", "err == nil // SAME", "!(err != nil)", "if really {", "if !really {")
	write(filepath.Join(repo, "pure", "pure.go"), "package pure\nfunc F(n int) int { return 2 * n }\n")

	check := func(t *testing.T, o Options, want map[string]string) {
		o.Args, o.Inputs, o.Budget, o.Witnesses = gotool.Args{}.With("C", repo), 50, time.Minute, t.TempDir()
		outcome, err := Revisions(t.Context(), o, nil)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		outcome.Print(&out)
		for _, v := range outcome.Verdicts {
			if got := fmt.Sprint(v.Result, " ", v.Reason, v.Facts); !strings.HasPrefix(got, want[v.Function]) {
				t.Errorf("%s: %s\nwant %s", v.Function, got, want[v.Function])
			}
			if text, _ := os.ReadFile(v.Witness); v.Witness != "" && !strings.Contains(string(text), "t.Skip(") {
				t.Errorf("%s: the witness would carry out the effect:\n%s", v.Function, text)
			}
		}
		if entries, _ := os.ReadDir(dir); len(outcome.Verdicts) != len(want) || len(entries) != 1 || entries[0].Name() != "keep" {
			t.Errorf("the folder holds %v after\n%s", entries, &out)
		}
		_ = listener.SetDeadline(time.Now().Add(50 * time.Millisecond))
		if _, err := listener.Accept(); err == nil {
			t.Error("a connection was made")
		}
	}
	t.Run("confined", func(t *testing.T) {
		self, err := os.Executable()
		if err = errors.Join(err, sandbox.Available()); err != nil {
			t.Skip(err)
		}
		check(t, Options{Launcher: []string{self, "launch"}}, map[string]string{
			"Clean":   "changing differs in: effect",
			"Touch":   `changing differs in: effect[{effect run "touch" with ["touch" "` + dir + `/old"]`,
			"Connect": "changing differs in: effect[{effect  connect to " + listener.Addr().String(),
			"Dial":    "non_conclusive it tried to connect to " + listener.Addr().String(),
			"F":       "preserving",
			"Print":   "", // any verdict, as long as no marker appears
		})
	})
	t.Run("no kernel support", func(t *testing.T) {
		const refused = "non_conclusive it can reach "
		check(t, Options{NoLauncher: errors.New("no")}, map[string]string{"Clean": refused, "Touch": refused, "Connect": refused, "Dial": refused, "Print": refused, "F": "preserving"})
	})
}
