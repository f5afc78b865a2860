package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/heddletest"
)

// These benchmarks report the CPU time of woven work over plain, measured side by side. Run them with
// -benchtime 1x.

// cpu runs a command and returns its CPU seconds, with those of its children.
func cpu(b *testing.B, dir string, env []string, command ...string) float64 {
	b.Helper()
	return seconds(execute(b, dir, env, command...))
}

func seconds(state *os.ProcessState) float64 {
	return (state.UserTime() + state.SystemTime()).Seconds()
}

func execute(b *testing.B, dir string, env []string, command ...string) *os.ProcessState {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	// The standard library's tests misuse its APIs on purpose.
	if out, err := cmd.CombinedOutput(); err != nil && !strings.Contains(string(out), "heddle specs show") {
		b.Fatalf("%s: %v\n%s", command, err, out)
	}
	return cmd.ProcessState
}

func median(runs int, measure func(run int) float64) float64 {
	var all []float64
	for run := range runs {
		all = append(all, measure(run))
	}
	slices.Sort(all)
	return all[runs/2]
}

func write(b *testing.B, name, text string) {
	b.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
}

// writers returns a package's imports and n functions of five lines, each of which the monitor pass edits.
func writers(n int) string {
	var src strings.Builder
	src.WriteString("import (\"bufio\"; \"io\")\n")
	for i := range n {
		fmt.Fprintf(&src, "func F%d(out io.Writer) error {\n\tw := bufio.NewWriter(out)\n\tw.WriteString(\"%[1]d\")\n\treturn w.Flush()\n}\n", i)
	}
	return src.String()
}

func BenchmarkBuild(b *testing.B) {
	heddle, dir := heddletest.Build(b), b.TempDir()
	write(b, filepath.Join(dir, "go.mod"), "module example.com/m\n\ngo 1.26\n")
	ratio := func() float64 {
		return cpu(b, dir, []string{"GOCACHE=" + filepath.Join(dir, ".woven")}, "go", "build", "-toolexec="+heddle, "-o", os.DevNull) /
			cpu(b, dir, []string{"GOCACHE=" + filepath.Join(dir, ".plain")}, "go", "build", "-o", os.DevNull)
	}
	service := func(edit int) float64 {
		write(b, filepath.Join(dir, "main.go"), `package main
import (_ "archive/zip"; _ "database/sql"; _ "encoding/json"; _ "log/slog"; _ "net/http"; _ "os/exec")
`+writers(1)+fmt.Sprintf("func main() { println(%d) }\n", edit))
		return ratio()
	}
	for b.Loop() {
		b.ReportMetric(service(-1), "cold")
		b.ReportMetric(median(9, service), "edit")
		b.ReportMetric(median(9, func(int) float64 { return ratio() }), "no-op")
	}
}

func BenchmarkSuites(b *testing.B) {
	heddle, dir := heddletest.Build(b), b.TempDir()
	suites := strings.Fields("archive/tar archive/zip bufio compress/gzip database/sql encoding/csv encoding/json encoding/xml log/slog sort text/template")
	for b.Loop() {
		mean := 1.0
		for _, suite := range suites {
			home := filepath.Join(heddletest.GoEnv(b, "GOROOT"), "src", suite)
			plain, woven := filepath.Join(dir, "plain.exe"), filepath.Join(dir, "woven.exe")
			cpu(b, dir, nil, "go", "test", "-vet=off", "-c", "-o", plain, suite)
			cpu(b, dir, nil, "go", "test", "-vet=off", "-c", "-o", woven, "-toolexec="+heddle, suite)
			run := func(binary string, count int) float64 {
				return cpu(b, home, nil, binary, "-test.short", "-test.run=^Test", fmt.Sprint("-test.count=", count))
			}
			count := int(math.Ceil(0.5 / max(run(plain, 1), 0.001))) // for half a second
			ratio := median(3, func(int) float64 { return run(woven, count) / run(plain, count) })
			b.ReportMetric(ratio, suite)
			mean *= math.Pow(ratio, 1/float64(len(suites)))
		}
		b.ReportMetric(mean, "mean")
	}
}
