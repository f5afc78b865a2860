package woven

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/scratch"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
)

// A TestRun reads the events of woven tests into a report, and shows them to the user.
type TestRun struct {
	Report *report.Report
	// Records holds a reader for each type of record other than findings. What it returns is shown in
	// place of the record.
	Records map[string]func(e gotool.Event, data []byte) (string, error)
	// Hold keeps findings back for ShowRest, for a caller that has yet to tell old from new.
	Hold bool
	// ShowOld shows findings that the baseline has, too.
	ShowOld bool

	output map[[2]string][]byte // by package and top-level test, until it ends; the compiler's by "" and import path
	render gotool.Renderer
	shown  map[string]bool // headlines of the findings that were shown in full
	inline bool            // the output of passing tests is shown too
	ran    map[string]bool // packages in which a test has started
	open   map[string]bool // those of them that have not ended
	err    error
}

// NewTestRun returns a run that shows events as the job's flags ask.
func (j *Job) NewTestRun() *TestRun {
	r := report.New("package")
	r.Dir = j.Args.Dir()
	return &TestRun{
		Report: r,
		render: gotool.NewRenderer(j.Args, terminal.Writer(j.Stdout), terminal.Writer(j.Stderr)),
		output: map[[2]string][]byte{},
		shown:  map[string]bool{},
		inline: j.Args.Bool("v") || j.Args.Bool("json"),
		ran:    map[string]bool{},
		open:   map[string]bool{},
	}
}

// Test runs go test, and feeds its events to run. Findings travel in the tests' output, so that the
// test cache keeps them; -json is what makes go show the output of a package that passes.
func (j *Job) Test(ctx context.Context, run *TestRun) error {
	cmd, err := j.Command(ctx, "test", j.Args.With("json", "true").Without("v"), nil)
	if err != nil {
		return err
	}
	inbox, remove, err := scratch.Dir("", "inbox")
	if err != nil {
		return err
	}
	defer remove()
	// If a test has started heddle, these tests still report to it alone.
	env := slices.DeleteFunc(Environ(j.Options.With(options.Records, "1")), func(pair string) bool { return strings.HasPrefix(pair, record.ChildVar+"=") })
	cmd.Env, cmd.Stdout = append(env, record.InboxVar+"="+inbox), nil
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil && ctx.Err() != nil {
		run.Report.Summary.Unchecked++ // what earlier runs have found is still to be reported
		return nil
	} else if err != nil {
		return err
	}
	defer terminal.Await("building and testing" + coldHint)()
	before := run.Report.Summary
	readErr := gotool.ReadEvents(events, run.Handle)
	err = cmd.Wait()
	run.abandon()
	after := &run.Report.Summary
	exit, failed := errors.AsType[*exec.ExitError](err)
	killed := failed && !exit.Exited()
	if after.Unchecked == before.Unchecked && (ctx.Err() != nil || killed || failed && after.Failed == before.Failed) {
		after.Unchecked++ // go stopped before its work was done
	}
	switch {
	case ctx.Err() != nil:
		return nil // the last record may well be cut short
	case killed:
		_, _ = fmt.Fprintln(terminal.Writer(j.Stderr), "heddle: go test ended early:", err)
		return nil
	case failed:
		err = nil
	}
	return errors.Join(err, readErr, run.err)
}

// abandon ends the packages that go has left without a verdict, so that their output is shown.
func (r *TestRun) abandon() {
	for _, pkg := range slices.Sorted(maps.Keys(r.open)) {
		r.Handle(gotool.Event{Action: "output", Package: pkg, Output: "FAIL\t" + pkg + " [unfinished]\n"})
		r.ran[pkg] = false
		r.Handle(gotool.Event{Action: "fail", Package: pkg})
	}
}

// Handle takes one event.
func (r *TestRun) Handle(e gotool.Event) {
	if e.Ends() {
		r.end(e)
	} else if e.Action == "run" || strings.HasPrefix(e.Output, "PASS") || strings.HasPrefix(e.Output, "FAIL\n") {
		r.ran[e.Package], r.open[e.Package] = true, true
	} else if e.Output == "signal: interrupt\n" { // go's word for a test binary that Ctrl-C has ended
		r.ran[e.Package] = false
	}
	indent, rest, isRecord := strings.Cut(e.Output, record.Marker)
	if !isRecord {
		r.keep(e)
		r.render(e)
		return
	}
	if strings.TrimSpace(indent) != "" { // the test left a line unfinished
		e.Output, indent = indent+"\n", ""
		r.render(e)
	}
	recordType, data, _ := strings.Cut(rest, " ")
	read := r.Records[recordType]
	if recordType == record.FindingType {
		read = r.finding
	} else if read == nil {
		return
	}
	text, err := read(e, []byte(data))
	if err != nil {
		r.err = fmt.Errorf("%s printed a damaged record (%w); if its own output ran into it, run it again with -count=1 -parallel=1", e.Package, err)
	}
	for line := range strings.Lines(text) {
		e.Output = indent + line
		r.render(e)
	}
}

// keptOutput is how much of the end of a failed test's output goes into the report.
const keptOutput = 16 << 10

func (r *TestRun) keep(e gotool.Event) {
	test, _, _ := strings.Cut(e.Test, "/")
	key := [2]string{e.Package, test}
	if e.Action == "build-output" {
		key = [2]string{"", e.ImportPath}
	} else if e.Action != "output" || strings.HasPrefix(e.Output, "=== ") {
		return
	}
	kept := append(r.output[key], e.Output...)
	r.output[key] = kept[max(len(kept)-keptOutput, 0):]
}

func (r *TestRun) end(e gotool.Event) {
	if strings.Contains(e.Test, "/") {
		return
	}
	o := report.Outcome{Package: e.Package, Test: e.Test, Result: report.Result(e.Action)}
	if e.Elapsed != nil {
		o.Seconds = *e.Elapsed
	}
	if e.Action == "fail" {
		o.Output = string(r.output[[2]string{"", e.FailedBuild}]) + string(r.output[[2]string{e.Package, e.Test}])
	}
	delete(r.output, [2]string{e.Package, e.Test})
	if e.Test == "" {
		if e.FailedBuild != "" || e.Action == "fail" && !r.ran[e.Package] {
			o.Result = report.Unchecked
		} else if !r.ran[e.Package] {
			o.Result = report.Skipped
		}
		r.Report.Summary.Count(o.Result)
		delete(r.open, e.Package)
	}
	r.Report.Outcomes = append(r.Report.Outcomes, o)
}

func (r *TestRun) finding(e gotool.Event, data []byte) (string, error) {
	var f report.Finding
	if err := json.Unmarshal(data, &f); err != nil {
		return "", err
	}
	f.Package, f.Test = e.Package, cmp.Or(f.Test, e.Test) // a child process does not know its test
	r.Report.Add(f)
	if r.Hold || f.Old() || !f.Fails() && !r.inline {
		return "", nil // ShowRest has it
	}
	return r.text(f), nil
}
