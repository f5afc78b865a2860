package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/heddle/heddle/driver/heddletest"
	"github.com/heddle/heddle/driver/report"
)

// These benchmarks run each large input at full size and at a tenth of it. Run them with -benchtime 1x.

// cost reports a command's CPU seconds, and the peak memory of its largest process, in Linux's unit.
func cost(b *testing.B, name, dir string, command ...string) {
	b.Helper()
	state := execute(b, dir, nil, command...)
	b.ReportMetric(seconds(state), name+"-s")
	b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, name+"-MiB")
}

// sized runs a benchmark for each of some ways, at both sizes.
func sized(b *testing.B, full int, ways []way, measure func(b *testing.B, command []string, size int)) {
	for _, size := range []int{full / 10, full} {
		for _, w := range ways {
			b.Run(fmt.Sprint(size, "/", w.name), func(b *testing.B) {
				for b.Loop() {
					measure(b, w.command, size)
				}
			})
		}
	}
}

// A way is the start of a command line.
type way struct {
	name    string
	command []string
}

// testWays returns go test, and heddle through both its interfaces.
func testWays(heddle string) []way {
	return []way{{"plain", []string{"go", "test"}}, {"wrapper", []string{heddle, "test"}}, {"toolexec", []string{"go", "test", "-toolexec=" + heddle}}}
}

// module makes a module in a new folder, so that the build cache has nothing of it.
func module(b *testing.B) string {
	dir := b.TempDir()
	write(b, filepath.Join(dir, "go.mod"), "module example.com/m\n\ngo 1.26\n")
	return dir
}

// BenchmarkPackages tests a tree of packages with one small function each. One in a hundred has a test.
func BenchmarkPackages(b *testing.B) {
	sized(b, 2000, testWays(heddletest.Build(b)), func(b *testing.B, command []string, size int) {
		tree := func(packages int) string {
			dir := module(b)
			for i := range packages {
				src := "func F() int { return 0 }\n"
				if i > 0 {
					src = fmt.Sprintf("import parent \"example.com/m/p%d\"\nfunc F() int { return parent.F() + 1 }\n", (i-1)/2)
				}
				write(b, filepath.Join(dir, fmt.Sprint("p", i), "p.go"), "package p\n"+src)
				if i%100 == 0 {
					write(b, filepath.Join(dir, fmt.Sprint("p", i), "p_test.go"), "package p\nimport \"testing\"\nfunc TestF(*testing.T) { F() }\n")
				}
			}
			return dir
		}
		command = slices.Concat(command, []string{"-vet=off", "./..."})
		cpu(b, tree(1), nil, command...) // for the standard library
		dir := tree(size)
		cost(b, "cold", dir, command...)
		b.ReportMetric(median(3, func(int) float64 { return cpu(b, dir, nil, command...) }), "no-op-s")
	})
}

// BenchmarkLongFile builds a generated file of so many lines with each weave.
func BenchmarkLongFile(b *testing.B) {
	heddle, ways := heddletest.Build(b), []way{{"plain", []string{"go", "build"}}}
	for _, weave := range []string{"monitor", "explore", "trace"} {
		ways = append(ways, way{weave, []string{"go", "build", "-toolexec='" + heddle + "' --weave=" + weave}})
	}
	sized(b, 100_000, ways, func(b *testing.B, command []string, lines int) {
		dir := module(b)
		write(b, filepath.Join(dir, "p.go"), "package p\n"+writers(1))
		cpu(b, dir, nil, command...) // for the standard library
		write(b, filepath.Join(dir, "p.go"), "package p\n"+writers(lines/5))
		cost(b, "build", dir, command...)
	})
}

func largeTests(b *testing.B) string {
	return filepath.Join(heddletest.Root(b), "testdata", "bench", "large")
}

// largeTest measures the whole command for one of the large tests. At size 1, that is mostly the link.
func largeTest(test string) func(*testing.B, []string, int) {
	return func(b *testing.B, command []string, size int) {
		at := func(size int) []string {
			return slices.Concat(command, []string{"-count=1", "-vet=off", "-run=" + test, ".", "-args", "-size=" + strconv.Itoa(size)})
		}
		cpu(b, largeTests(b), nil, at(1)...)
		cost(b, "size-1", largeTests(b), at(1)...)
		cost(b, "all", largeTests(b), at(size)...)
	}
}

func BenchmarkGoroutines(b *testing.B) {
	heddle := heddletest.Build(b)
	explore := way{"explore", []string{heddle, "explore", "--executions", "5"}}
	sized(b, 10_000, append(testWays(heddle), explore), largeTest("TestGoroutines"))
}

func BenchmarkLiveObjects(b *testing.B) {
	sized(b, 1_000_000, testWays(heddletest.Build(b)), largeTest("TestLive"))
}

// BenchmarkSampling compares random exploration with go test -count, each less the cost of two executions.
func BenchmarkSampling(b *testing.B) {
	const executions = 400_000
	heddle, dir, file := heddletest.Build(b), largeTests(b), filepath.Join(b.TempDir(), "report.json")
	rate := func(run func(n int) float64) float64 {
		run(2)
		return executions / (run(executions) - run(2))
	}
	for b.Loop() {
		plain := rate(func(n int) float64 {
			return cpu(b, dir, nil, "go", "test", "-vet=off", "-run=TestCounter", fmt.Sprint("-count=", n))
		})
		explored := rate(func(n int) float64 {
			spent := cpu(b, dir, nil, heddle, "explore", "--strategy", "random", "--executions", strconv.Itoa(n), "--report", file, "-vet=off", "-run=TestCounter", "-count=1")
			if r, err := report.Read(file); err != nil || len(r.Tests) != 1 || r.Tests[0].Executions != n {
				b.Fatalf("want %d executions: %+v, %v", n, r, err)
			}
			return spent
		})
		b.ReportMetric(explored, "executions/s")
		b.ReportMetric(explored/plain, "times-plain")
	}
}
