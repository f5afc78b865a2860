// Package report collects the findings of one command, and writes them in each format.
package report

import (
	"cmp"
	"slices"

	"github.com/heddle/heddle/runtime/record"
)

// A Finding is one fault. Woven programs make them too, so the type is defined in their package.
type Finding = record.Finding

// A Report is the result of one checking command.
type Report struct {
	Version  int       `json:"version"`
	Findings []Finding `json:"findings"`
	Tests    []Test    `json:"tests"`
	Summary  Summary   `json:"summary"`
	Shard    Shard     `json:"shard,omitzero"`
	// Commit is the one that a shard ran at, so that a report which an earlier run has left is noticed.
	Commit string `json:"commit,omitempty"`
	// Work is a digest of what the shards divide, if the command knows that.
	Work string `json:"work,omitempty"`
	// Command tells apart the shards of commands that count in the same unit.
	Command string `json:"command,omitempty"`
	// Folder is the root of the module or workspace within its repository; see [Report.Locate].
	Folder string `json:"folder,omitempty"`
	// Library lists the files of findings that are the standard library's. Their names look like the project's own.
	Library []string `json:"library,omitempty"`
	// OtherModules holds the folders of the repository's modules that have tests and were no part of the run. It is
	// nil if that is unknown.
	OtherModules []string  `json:"otherModules,omitzero"`
	Outcomes     []Outcome `json:"outcomes,omitempty"`
	// Models holds the graphs of the state machines that were extracted or checked.
	Models []record.Graph `json:"models,omitempty"`
	// Dir is a folder of the project whose files the findings name, if the current folder may not be.
	Dir string `json:"-"`

	index  map[identity]int
	merged bool
}

// An Outcome says how a top-level test ended or, without a test, a package.
type Outcome struct {
	Package string  `json:"package"`
	Test    string  `json:"test,omitempty"`
	Result  Result  `json:"result"`
	Seconds float64 `json:"seconds,omitempty"`
	Output  string  `json:"output,omitempty"` // of a failure; for a package that was left out, the reason
}

// A Result is the end of a test or a package.
type Result string

// The results.
const (
	Skipped   Result = "skip"
	Passed    Result = "pass"
	Failed    Result = "fail"
	Unchecked Result = "unchecked" // it did not build, or did not start
)

// Count adds one thing with the given result.
func (s *Summary) Count(r Result) {
	switch r {
	case Skipped:
		s.Skipped++
	case Unchecked:
		s.Unchecked++
	case Failed:
		s.Failed++
		s.Checked++
	case Passed:
		s.Checked++
	}
}

// A Test says how far the schedules of one test were searched.
type Test struct {
	Package    string  `json:"package"`
	Test       string  `json:"test"`
	Executions int     `json:"executions"`
	Exhaustive bool    `json:"exhaustive"`
	Seconds    float64 `json:"seconds"`
	Verdict    string  `json:"verdict,omitempty"` // in words: "verified: all 90 schedules"
	// Division is set by a shard that has completed its part of a proof. It digests what the shards divided.
	Division string `json:"division,omitempty"`
}

// A Summary counts what a command set out to check.
type Summary struct {
	Unit      string `json:"unit"`      // what is counted, in the singular: "package"
	Checked   int    `json:"checked"`   // including those that failed
	Failed    int    `json:"failed"`    // with or without a finding
	Skipped   int    `json:"skipped"`   // rightly: there was nothing to check
	Unchecked int    `json:"unchecked"` // should have been checked, and could not be
}

// New returns an empty report that counts in the given unit.
func New(unit string) *Report {
	return &Report{Version: record.Version, Findings: []Finding{}, Tests: []Test{}, Summary: Summary{Unit: unit}}
}

// identity is what equal findings share.
type identity struct {
	place     place
	pkg, test string
	engine    string
	origin    record.Step // of a violation: its first event
}

// place is a finding apart from where it was seen.
type place struct {
	kind                record.Kind
	severity            record.Severity
	spec, file, message string
	line                int
}

func placeOf(f *Finding) place { return place{f.Kind, f.Severity, f.Spec, f.File, f.Message, f.Line} }

// Add adds a finding, or counts it if the report has an equal one.
func (r *Report) Add(f Finding) {
	if len(r.index) != len(r.Findings) || r.index == nil {
		r.index = map[identity]int{}
		for i := range r.Findings {
			r.index[identityOf(&r.Findings[i])] = i
		}
	}
	f.Count = max(f.Count, 1)
	if i, ok := r.index[identityOf(&f)]; ok {
		if r.Findings[i].Count += f.Count; !f.Old() {
			r.Findings[i].New = f.New
		}
		return
	}
	r.index[identityOf(&f)] = len(r.Findings)
	r.Findings = append(r.Findings, f)
}

func identityOf(f *Finding) identity {
	id := identity{place: placeOf(f), pkg: f.Package, test: f.Test, engine: f.Engine}
	if f.Kind == record.Violation && len(f.Trail) > 0 {
		id.origin = f.Trail[0]
	}
	return id
}

// Sort puts the findings in the order of their files and lines, and the outcomes in that of their packages.
func (r *Report) Sort() {
	r.index = nil
	slices.SortStableFunc(r.Outcomes, func(a, b Outcome) int { return cmp.Compare(a.Package, b.Package) })
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Spec, b.Spec),
			cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test))
	})
}

// The exit codes of every command.
const (
	ExitOK       = 0
	ExitFindings = 1 // a failing test, or a finding of severity error
	ExitTrouble  = 2 // heddle could not do its job
)

// ExitCode returns the exit code that the report stands for.
func (r *Report) ExitCode() int {
	switch {
	case r.Summary.Unchecked > 0:
		return ExitTrouble
	case r.Summary.Failed > 0 || slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Fails() }):
		return ExitFindings
	}
	return ExitOK
}
