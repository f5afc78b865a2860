package explore

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/heddletest"
)

var every = flag.Int("every", 40, "run one in so many of the programs in $GOROOT/test")

// TestGorootPrograms compares the output of the compiler's own test programs, woven and plain. To save
// links they become packages of one program, so those that depend on being a program are left out.
func TestGorootPrograms(t *testing.T) {
	dir := t.TempDir()
	names := gather(t, filepath.Join(heddletest.GoEnv(t, "GOROOT"), "test"), dir)
	if testing.Short() || len(names) == 0 {
		t.Skip("it needs $GOROOT/test, and compiles the standard library")
	}
	for side, flags := range map[string]string{"plain": "-toolexec=", "woven": "-toolexec=" + heddletest.Build(t) + " --weave=monitor,explore"} {
		build := exec.Command("go", "build", flags, "-o", side+".exe")
		build.Dir = dir
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", side, err, out)
		}
	}
	run := func(side, name string) string {
		cmd := exec.Command(filepath.Join(dir, side+".exe"))
		cmd.Env = append(os.Environ(), "PROGRAM="+name, "HEDDLE=skip-specs=*")
		out, err := cmd.CombinedOutput()
		return fmt.Sprint(string(out), err)
	}
	compared := 0
	for _, name := range names {
		if plain := run("plain", name); strings.HasSuffix(plain, "<nil>") {
			compared++
			if woven := run("woven", name); woven != plain {
				t.Errorf("%s: plain\n%.400s\nwoven\n%.400s", name, plain, woven)
			}
		}
	}
	t.Logf("compared %d of %d programs", compared, len(names))
	if compared < len(names)*3/4 {
		t.Error("too many programs fail without heddle")
	}
}

// gather writes a module with the programs, and returns their names.
func gather(t *testing.T, from, dir string) (names []string) {
	write := func(name, text string) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	unfit := regexp.MustCompile(`(?m)^func init\(|^var \w+.* = .*\(|//go:build|//go:linkname|"C"|"os/exec"|"flag"|"net|"go/|"internal/|"runtime/cgo"`)
	clause := regexp.MustCompile(`(?m)^package main\b`)
	var imports, cases string
	seen := 0
	_ = fs.WalkDir(os.DirFS(from), ".", func(name string, _ fs.DirEntry, _ error) error { // a folder that is missing has no programs
		src, _ := os.ReadFile(filepath.Join(from, name))
		if !bytes.HasPrefix(src, []byte("// run\n")) || unfit.Match(src) || strings.Contains(name, ".dir/") {
			return nil
		}
		if seen++; seen%*every == 0 {
			pkg := fmt.Sprint("p", seen)
			write(pkg+"/p.go", clause.ReplaceAllString(string(src), "package "+pkg)+"\nvar HeddleTestMain = main\n")
			imports += fmt.Sprintf("import \"m/%s\"\n", pkg)
			cases += fmt.Sprintf("case %q: %s.HeddleTestMain()\n", name, pkg)
			names = append(names, name)
		}
		return nil
	})
	write("go.mod", "module m\n\ngo 1.26\n")
	write("main.go", "package main\nimport \"os\"\n"+imports+"func main() { switch os.Getenv(\"PROGRAM\") {\n"+cases+"} }\n")
	return names
}
