package report

import (
	"fmt"
	"slices"

	"github.com/heddle/heddle/runtime/record"
)

// Distinct returns the findings with those at one place, in whatever test, counted as one.
func (r *Report) Distinct() []Finding {
	var distinct []Finding
	index := map[place]int{}
	for _, f := range r.Findings {
		if i, ok := index[placeOf(&f)]; ok && f.File != "" {
			count := distinct[i].Count + f.Count
			if distinct[i].Old() && !f.Old() {
				distinct[i] = f // its trail is the one to show
			}
			distinct[i].Count = count
		} else {
			index[placeOf(&f)] = len(distinct)
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// SummaryLine returns the line with which every checking command ends.
func (r *Report) SummaryLine() string {
	count := map[record.Severity]int{}
	old, aside := 0, ""
	for _, f := range r.Distinct() {
		if f.Old() {
			old++
			aside = " (and " + Plural(old, "old finding") + ")"
		} else {
			count[f.Severity]++
		}
	}
	if r.Summary.Failed > 0 && count[record.Error] == 0 && r.Summary.Unit == "package" { // or the line would read as a pass
		aside += ", but " + Plural(r.Summary.Failed, "package") + " failed"
	} else if s := r.Summary; r.Command == "test" && s.Checked > 0 && s.Failed+s.Unchecked == 0 &&
		!slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Test != "" }) {
		aside += ", but no test ran"
	}
	return fmt.Sprintf("heddle: %s, %s%s; %s\n", Plural(count[record.Error], "error"), Plural(count[record.Warning], "warning"), aside, r.Summary.text())
}

func (s Summary) text() string {
	return fmt.Sprintf("%s checked, %d skipped, %d could not be checked", Plural(s.Checked, s.Unit), s.Skipped, s.Unchecked)
}

// Plural returns "1 thing" or "2 things".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
