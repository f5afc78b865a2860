//go:build heddle_inject

package testing

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	_ "unsafe"

	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
	heddleoptions "github.com/heddle/heddle/runtime/options"
	heddleprocess "github.com/heddle/heddle/runtime/process"
	heddlerecord "github.com/heddle/heddle/runtime/record"
)

// This file gives findings to the tests that they belong to.

//go:linkname heddleCurrent runtime.heddleCurrent
func heddleCurrent() *heddlemonitor.Goroutine

// heddleState is what each test has for the monitors.
type heddleState struct {
	test *heddlemonitor.Test
	// shared makes subtests use this test's record, and forces no collection when they end. It is for
	// tests that run without limit.
	shared   bool
	byHeddle atomic.Bool // a finding has failed the test, or one of its subtests
}

// heddleBegin runs on a test's goroutine, before the test's function.
func heddleBegin(t *T) {
	if t.parent == nil {
		return
	}
	g, outer := heddleCurrent(), &t.parent.heddleMonitor
	if outer.test == nil && t.tstate.isFuzzing {
		outer.test, outer.shared = g.Begin(t.parent.name, nil), true
	}
	if outer.shared {
		t.heddleMonitor.test, t.heddleMonitor.shared = outer.test, true
		g.Join(outer.test)
		return
	}
	t.heddleMonitor.test = g.Begin(t.name, outer.test)
}

// heddleEnd runs on a test's goroutine, after its subtests and cleanups and before its verdict.
func heddleEnd(t *T) {
	state := &t.heddleMonitor
	if state.test == nil {
		return
	}
	state.test.End(heddleCurrent(), t.Skipped() || t.Failed() && !state.byHeddle.Load(), !state.shared)
	findings := heddlemonitor.Take(state.test)
	records, failed := heddlemonitor.FromChildren(state.test)
	if records != "" {
		io.WriteString(t.Output(), records)
	}
	if failed = len(findings) > 0 && heddleShow(t.Output(), findings) || failed; failed && heddlemonitor.FailsTests() {
		for c := &t.common; c != nil; c = c.parent {
			c.heddleMonitor.byHeddle.Store(true)
		}
		t.Fail()
		numFailed.Add(1)
	} else if !failed {
		state.test.NoteLingering()
	}
}

var heddleShown struct {
	sync.Mutex
	headlines map[string]bool
}

// heddleShow prints findings, each in full only the first time, and reports whether any is an error.
func heddleShow(w io.Writer, findings []heddlerecord.Finding) (failed bool) {
	heddleShown.Lock()
	defer heddleShown.Unlock()
	heddlemonitor.Keep(findings)
	for _, f := range findings {
		text := heddlemonitor.Render(&f, chatty.on) // Verbose panics once a test has replaced flag.CommandLine
		key := fmt.Sprint(f.Spec, f.File, f.Line, f.Message, f.Trail[:min(len(f.Trail), 1)])
		if heddleShown.headlines[key] && text != "" && !strings.HasPrefix(text, heddlerecord.Marker) {
			text = f.Headline()
		}
		if heddleShown.headlines == nil {
			heddleShown.headlines = map[string]bool{}
		}
		heddleShown.headlines[key] = heddleShown.headlines[key] || text != ""
		io.WriteString(w, text)
		failed = failed || f.Fails()
	}
	return failed
}

// heddleRunning runs when the tests are about to start, and Go has begun to log their use of the
// environment. Reading HEDDLE now makes it a key of the test cache.
func heddleRunning() {
	os.Getenv(heddleoptions.Env)
	if report := heddleprocess.Options.Get(heddleoptions.Report); report != "" {
		os.Stat(report) // so is the report: without it, the test runs again
	}
	heddlemonitor.Tests = heddlemonitor.Progress{Started: true, Verbose: Verbose()}
}

// heddleFinished runs when all tests have run, and reports whether what is left fails the package. A
// TestMain may still finish things, so with one they are judged at exit.
func heddleFinished() bool {
	heddlemonitor.Tests.Finished = true
	if pc, _, _, _ := runtime.Caller(2); runtime.FuncForPC(pc).Name() == "main.main" {
		heddlemonitor.JudgeRest(heddleCurrent())
	}
	return heddleShow(os.Stdout, heddlemonitor.Take(nil)) && heddlemonitor.FailsTests()
}
