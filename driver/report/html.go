package report

import (
	"io"
	"strings"

	"github.com/heddle/heddle/driver/report/page"
	"github.com/heddle/heddle/runtime/record"
)

// writeHTML writes one page that needs no other file. It uses only what merging keeps, so that the page of a
// JSON report is the page of its run.
func writeHTML(w io.Writer, r *Report) error {
	s := r.Summary
	c := page.Content{
		Status:   map[int]page.Status{ExitOK: page.Passed, ExitFindings: page.Failed, ExitTrouble: page.Incomplete}[r.ExitCode()],
		Summary:  s.text(),
		Findings: r.Distinct(),
		Models:   r.Models,
	}
	if c.Status == page.Passed && s.Checked == 0 {
		if c.Status = page.Idle; len(r.Models) > 0 {
			c.Summary = "No property was given, so nothing was checked."
		}
	}
	for _, t := range r.Tests {
		c.Verdicts = append(c.Verdicts, searchVerdict(t))
	}
	addOutcomes(&c, r)
	return page.Write(w, c)
}

// addOutcomes adds the failed tests and packages, and the verdicts on compared functions.
func addOutcomes(c *page.Content, r *Report) {
	type test struct{ pkg, name string }
	causes, changed := map[test][]string{}, map[test]bool{}
	for _, f := range r.Findings {
		if name, _, _ := strings.Cut(f.Test, "/"); f.Kind == record.Changed {
			changed[test{f.Package, f.Test}] = true
		} else if f.Fails() {
			causes[test{f.Package, name}] = append(causes[test{f.Package, name}], f.Headline())
		}
	}
	explained := map[string]bool{} // packages that fail because a test of theirs does
	for _, o := range r.Outcomes {
		explained[o.Package] = explained[o.Package] || o.Result == Failed && o.Test != ""
	}
	for _, o := range r.Outcomes {
		id := test{o.Package, o.Test}
		switch failed := o.Result == Unchecked || o.Result == Failed && !changed[id]; {
		case !failed:
			if v, ok := comparisonVerdict(o); ok {
				c.Verdicts = append(c.Verdicts, v)
			}
		case o.Test != "" || !explained[o.Package] || o.Result == Unchecked:
			c.Failures = append(c.Failures, page.Failure{Package: o.Package, Test: o.Test, Unchecked: o.Result == Unchecked, Output: o.Output, Findings: causes[id]})
		}
	}
}

func searchVerdict(t Test) page.Verdict {
	v := page.Verdict{Package: t.Package, Name: t.Test, Word: "passed", Tone: page.Plain, Seconds: t.Seconds}
	if strings.HasPrefix(t.Verdict, "failed") {
		v.Word, v.Tone = "failed", page.Bad
	} else if t.Exhaustive {
		v.Word, v.Tone = "verified", page.Good
	}
	v.Reason = strings.TrimLeft(strings.TrimPrefix(t.Verdict, v.Word), ": ")
	return v
}

// comparisonVerdict reads an outcome of heddle compare, whose output starts with the verdict.
func comparisonVerdict(o Outcome) (page.Verdict, bool) {
	word, reason, _ := strings.Cut(o.Output, ": ")
	tone, ok := map[string]page.Tone{"changing": page.Bad, "preserving": page.Good, "non_conclusive": page.Plain}[word]
	return page.Verdict{Package: o.Package, Name: o.Test, Word: word, Tone: tone, Reason: reason}, ok
}
