package coverage

import (
	"fmt"
	"go/importer"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/heddle/heddle/rewrite"
)

const reporter = `package main

import (
	"fmt"

	"example.com/m/probe"
)

func init() {
	probe.Logging = true
	main()
	fmt.Println("sites", probe.Reached(), "")
	for _, c := range probe.Comparisons() {
		fmt.Println("compared", c.X, c.Y, c.S, c.T)
	}
}
`

func TestCoveredProgramBehavesAndReports(t *testing.T) {
	pkg := &rewrite.Package{Path: "main", Arch: runtime.GOARCH, Importer: importer.Default()}
	pass := &Pass{Probe: "example.com/m/probe"}
	if err := pkg.Read("testdata/hazards.go"); err != nil {
		t.Fatal(err)
	}
	if err := pass.Weave(pkg); err != nil {
		t.Fatal(err)
	}
	woven, err := pkg.Files[0].Woven()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module example.com/m\ngo 1.13\n", "probe/probe.go": ProbeSource,
		"hazards.go": string(woven), "added.go": string(pkg.Added[0].Text), "report.go": reporter,
	} {
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o777) != nil || os.WriteFile(name, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	out, err := exec.Command("go", "run", "-C", dir, ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, woven)
	}
	for _, want := range []string{"[false true true true true false true 3 false false true]\n", "compared 0 200", "compared 0 7", "abc magic", "abc never"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	sites := strings.NewReplacer("[", " ", "]", " ").Replace(strings.Split(string(out), "\n")[1])
	source := strings.Split(string(pkg.Files[0].Src), "\n")
	outcomes := map[string]string{}
	for _, s := range pass.Conditions {
		if strings.Contains(sites, fmt.Sprintf(" %d ", s.Site)) {
			outcomes[s.Condition] += fmt.Sprint(s.Holds)
		}
	}
	if want := map[string]string{"i < 3": "truefalse", `string == "never"`: "false", "x > 1": "true", "i < 9": "truefalse", "t": "false", "n == 8": "true"}; !maps.Equal(outcomes, want) {
		t.Errorf("the conditions gave %v", outcomes)
	}
	if strings.Contains(string(woven), "func tight() {"+pkg.Fresh("Cover")) {
		t.Error("a nosplit function was covered")
	}
	for _, s := range pass.Statements {
		line := source[s.First-1]
		if ran := strings.Contains(sites, fmt.Sprintf(" %d ", s.Site)); ran == strings.HasSuffix(line, "// unreached") {
			t.Errorf("line %d: ran is %t: %s", s.First, ran, line)
		}
	}
}
