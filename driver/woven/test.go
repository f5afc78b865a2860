package woven

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
)

// A TestRun reads the events of woven tests into a report, and shows them to the user.
type TestRun struct {
	Report *report.Report
	// Records holds a reader for each type of record other than findings. What it returns is shown in
	// place of the record.
	Records map[string]func(e gotool.Event, data []byte) (string, error)

	render gotool.Renderer
	shown  map[string]bool // headlines of the findings that were shown in full
	inline bool            // the output of passing tests is shown too
	ran    map[string]bool // packages in which a test has started
	err    error
}

// NewTestRun returns a run that shows events as the job's flags ask.
func (j *Job) NewTestRun() *TestRun {
	return &TestRun{
		Report: report.New("package"),
		render: gotool.NewRenderer(j.Args, j.Stdout, j.Stderr),
		shown:  map[string]bool{},
		inline: j.Args.Bool("v") || j.Args.Bool("json"),
		ran:    map[string]bool{},
	}
}

// Test runs go test, and feeds its events to run. Findings travel in the tests' output, so that the
// test cache keeps them; -json is what makes go show the output of a package that passes.
func (j *Job) Test(ctx context.Context, run *TestRun) error {
	cmd, err := j.Command(ctx, "test", j.Args.With("json", "true").Without("v"), nil)
	if err != nil {
		return err
	}
	cmd.Env, cmd.Stdout = Environ(j.Options.With(options.Records, "1")), nil
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	before := run.Report.Summary
	readErr := gotool.ReadEvents(events, run.Handle)
	err = cmd.Wait()
	if _, ran := errors.AsType[*exec.ExitError](err); ran || ctx.Err() != nil {
		err = nil
		if after := &run.Report.Summary; ctx.Err() != nil || after.Failed+after.Unchecked == before.Failed+before.Unchecked {
			after.Unchecked++ // go stopped before its work was done
		}
	}
	return errors.Join(err, readErr, run.err)
}

// Handle takes one event.
func (r *TestRun) Handle(e gotool.Event) {
	if e.Ends() && e.Test == "" {
		r.count(e)
	} else if e.Action == "run" || strings.HasPrefix(e.Output, "PASS") || strings.HasPrefix(e.Output, "FAIL\n") {
		r.ran[e.Package] = true
	}
	indent, rest, isRecord := strings.Cut(e.Output, record.Marker)
	if !isRecord {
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
		r.err = fmt.Errorf("%s printed a damaged record: %w", e.Package, err)
	}
	for line := range strings.Lines(text) {
		e.Output = indent + line
		r.render(e)
	}
}

func (r *TestRun) count(e gotool.Event) {
	switch s := &r.Report.Summary; {
	case e.FailedBuild != "" || e.Action == "fail" && !r.ran[e.Package]:
		s.Unchecked++
	case !r.ran[e.Package]:
		s.Skipped++
	case e.Action == "fail":
		s.Failed++
		fallthrough
	default:
		s.Checked++
	}
}

func (r *TestRun) finding(e gotool.Event, data []byte) (string, error) {
	var f report.Finding
	if err := json.Unmarshal(data, &f); err != nil {
		return "", err
	}
	f.Package = e.Package
	r.Report.Add(f)
	if !f.Fails() && !r.inline {
		return "", nil // ShowRest has it
	}
	return r.text(f), nil
}

// text returns a finding in full the first time, and then only its first line.
func (r *TestRun) text(f report.Finding) string {
	if key := uncounted(f); !r.shown[key] {
		r.shown[key] = true
		return f.Text()
	}
	return f.Headline()
}

func uncounted(f report.Finding) string {
	f.Count = 1
	return f.Headline()
}

// ShowRest prints the findings that were not part of any output that was shown.
func (r *TestRun) ShowRest(w io.Writer) {
	r.Report.Sort()
	for _, f := range r.Report.Distinct() {
		if !r.shown[uncounted(f)] {
			_, _ = io.WriteString(w, r.text(f))
		}
	}
}
