package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heddle/heddle/runtime/record"
)

const hostile = "<script>]]>\x00 100%\n::error::x"

func sample() *Report {
	r := New("package")
	r.Folder, r.Summary.Checked = "svc", 1
	r.Add(Finding{
		Kind: record.Violation, Severity: record.Error, Spec: "a.B", Package: "m/p", Test: "TestX/sub", File: "p/a b,c.go", Line: 7, Message: hostile,
		New: new(true), Fingerprint: "f1", Trail: []record.Step{{File: "p/a.go", Line: 3, What: "a.Open"}, {File: "p/a b,c.go", Line: 7, What: "a.Use"}},
	})
	r.Add(Finding{Kind: record.Violation, Severity: record.Error, Spec: "a.B", Package: "m/p", Test: "TestOld", File: "p/old.go", Line: 1, Message: "old", New: new(false)})
	r.Outcomes = []Outcome{{Package: "m/p", Test: "TestX", Result: Passed}, {Package: "m/p", Test: "TestOld", Result: Passed}, {Package: "m/q", Result: Skipped}}
	return r
}

func written(t *testing.T, ext string, r *Report) []byte {
	var out bytes.Buffer
	if err := formats[ext](&out, r); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSARIF(t *testing.T) {
	var log sarifLog
	if err := json.Unmarshal(written(t, ".sarif", sample()), &log); err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0]
	fresh, old := run.Results[0], run.Results[1]
	got := fmt.Sprintln(len(run.Tool.Driver.Rules), fresh.Locations[0].Physical.Artifact.URI, fresh.BaselineState, old.BaselineState,
		len(fresh.CodeFlows[0].ThreadFlows[0].Locations), len(fresh.Fingerprints))
	if want := "1 svc/p/a%20b,c.go new unchanged 2 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJUnit(t *testing.T) {
	var all junitSuites
	if err := xml.Unmarshal(written(t, ".xml", sample()), &all); err != nil {
		t.Fatal(err)
	}
	if want := (junitCounts{Tests: 3, Failures: 1, Skipped: 1}); all.junitCounts != want || all.Suites[0].Cases[1].Failure.Type != "a.B" {
		t.Errorf("got %+v, want %+v", all.junitCounts, want)
	}
	stopped := New("package")
	stopped.Summary.Unchecked = 1
	if out := written(t, ".xml", stopped); !bytes.Contains(out, []byte("<error")) {
		t.Errorf("a run that stopped looks fine:\n%s", out)
	}
}

func TestTextStaysText(t *testing.T) {
	if page := written(t, ".html", sample()); bytes.Contains(page, []byte("<script>]]")) || !bytes.Contains(page, []byte("&lt;script&gt;")) {
		t.Errorf("%s", page)
	}
	if got := sarifMessage("[a](1) {0}").Text; got != `\[a\](1) {{0}}` {
		t.Errorf("SARIF has %s", got)
	}
	var out strings.Builder
	writeAnnotations(&out, sample())
	if got := out.String(); strings.Count(got, "\n") != 1 || !strings.HasPrefix(got, "::error file=svc/p/a b%2Cc.go,line=7,title=a.B::") || !strings.Contains(got, "100%25%0A") {
		t.Errorf("%q", got)
	}
}

func TestMerge(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "")
	part := func(folder, unit string, index, count int) string {
		r, name := sample(), filepath.Join(t.TempDir(), "part.json")
		r.Folder, r.Summary.Unit, r.Shard = folder, unit, Shard{index, count}
		if err := (Files{name}).Write(r); err != nil {
			t.Fatal(err)
		}
		return name
	}
	one, two := part("a", "package", 1, 2), part("a", "package", 2, 2)
	for missing, names := range map[string][]string{
		"2/2 in a": {one, one},
		"1/2 in b": {one, two, part("b", "package", 2, 2)},
		"1/2 in a": {one, two, part("a", "test", 2, 2)},
		"2/2 in":   {one, two, part("a", "package", 1, 2)},
	} {
		if _, err := Merge(names); err == nil || !strings.Contains(err.Error(), missing) {
			t.Errorf("without %s: %v", missing, err)
		}
	}
	if err := checkShards([]*Report{{Shard: Shard{1, 2}, Commit: "today"}, {Shard: Shard{2, 2}, Commit: "yesterday"}}); err == nil {
		t.Error("shards of two commits were merged")
	}
	whole, err := Merge([]string{one, two, part("b", "package", 0, 0)})
	if err != nil {
		t.Fatal(err)
	}
	a, b := whole.Findings[0], whole.Findings[2]
	if a.File != "a/p/a b,c.go" || a.Count != 2 || b.Trail[0].File != "b/p/a.go" || a.Fingerprint == b.Fingerprint || whole.Summary.Checked != 3 || whole.ExitCode() != ExitFindings {
		t.Errorf("%+v", whole)
	}
}

func TestShardsOfTestsSkipEachOthers(t *testing.T) {
	part := func(index int, results ...Result) *Report {
		r := New("test")
		r.Shard = Shard{index, 2}
		for i, result := range results {
			r.Summary.Count(result)
			r.Outcomes = append(r.Outcomes, Outcome{Package: "p", Test: fmt.Sprint("Test", i), Result: result})
		}
		return r
	}
	one, two := part(1, Passed, Skipped, Skipped), part(2, Skipped, Passed, Skipped)
	dropForeignSkips([]*Report{one, two})
	if one.include(two); len(one.Outcomes) != 3 || one.Summary != (Summary{Unit: "test", Checked: 2, Skipped: 1}) {
		t.Errorf("%+v", one)
	}
}

func TestWhatWouldReadAsAPassIsRefused(t *testing.T) {
	for _, text := range []string{`{}`, `{"version": 1}`, `{"version": 1, "findings": [{"severity": "Error"}]}`} {
		if _, err := Read(filepath.Join(tree(t, map[string]string{"r.json": text}), "r.json")); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func TestSummaryNamesFailedTests(t *testing.T) {
	r := New("package")
	r.Summary.Count(Failed)
	if got := r.SummaryLine(); !strings.HasPrefix(got, "heddle: 0 errors, 0 warnings, but 1 package failed; 1 package checked") {
		t.Error(got)
	}
	r.Command, r.Summary.Failed = "test", 0
	if got := r.SummaryLine(); !strings.Contains(got, "but no test ran") {
		t.Error(got)
	}
}
