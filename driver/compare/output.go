package compare

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/guard"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/record"
)

// An Outcome is the verdicts of a run.
type Outcome struct {
	Root     string // the folder to which files are named relative
	Verdicts []Verdict
	Skipped  int           // callers that were left out
	Entries  []guard.Entry // the changed functions in ChangeGuard's format
}

func relative(dir, name string) string {
	if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsAbs(name) {
		return filepath.ToSlash(rel)
	}
	return name
}

// Report returns the outcome as a report. With strict, a function without a conclusion is an error.
func (o *Outcome) Report(strict bool) *report.Report {
	r := report.New("function")
	r.Summary.Skipped, r.Dir = o.Skipped, o.Root
	for _, v := range o.Verdicts {
		switch {
		case v.Result == Added:
			continue
		case v.Trouble:
			r.Summary.Unchecked++
		case v.Result == Changing || v.Result == NonConclusive && strict:
			r.Summary.Checked++
			r.Summary.Failed++
		case v.Result == NonConclusive && v.Inputs == 0:
			r.Summary.Skipped++
		default:
			r.Summary.Checked++
		}
		commit, _, _ := strings.Cut(v.Commit, " ")
		outcome := report.Outcome{Package: v.Package, Test: strings.TrimSuffix(v.Function+"@"+commit, "@"), Result: report.Skipped, Output: string(v.Result) + ": " + v.Reason}
		if v.Result == Changing || v.Result == NonConclusive && strict {
			f := v.finding(o.Root)
			f.Test, outcome.Result = outcome.Test, report.Failed
			r.Add(f)
		} else if v.Result == Preserving {
			outcome.Result = report.Passed
		}
		r.Outcomes = append(r.Outcomes, outcome)
	}
	return r
}

func (v Verdict) finding(root string) report.Finding {
	f := report.Finding{
		Kind: record.Changed, Severity: record.Error, Package: v.Package, File: relative(root, v.File), Line: v.Line, Function: v.Function,
		Message: v.Function + " behaves differently",
	}
	if commit, _, _ := strings.Cut(v.Commit, " "); commit != "" {
		f.Message += " after " + commit
	} else if v.Line == 0 && v.Package != "" {
		f.Message += " in " + v.Package
	}
	if v.Result == NonConclusive {
		f.Message = strings.Replace(f.Message, "behaves", "may behave", 1) + ": " + v.Reason
		return f
	}
	for _, line := range v.Story {
		f.Detail += clip(line, 0) + "\n"
	}
	f.Comparison = &record.Comparison{Input: f.Detail, Old: v.Sources[changes.Old], New: v.Sources[changes.New]}
	f.Comparison.Old.File, f.Comparison.New.File = relative(root, f.Comparison.Old.File), relative(root, f.Comparison.New.File)
	for _, c := range v.Facts {
		at := 0
		for at < min(len(c.Old), len(c.New)) && c.Old[at] == c.New[at] {
			at++
		}
		show := func(text string) string {
			if c.Name == "stdout" || c.Name == "stderr" {
				return fmt.Sprintf("%q", clip(text, at))
			}
			return cmp.Or(clip(text, at), "(none)")
		}
		f.Detail += fmt.Sprintf("%s:\n  old: %s\n  new: %s\n", c.Name, show(c.Old), show(c.New))
		f.Comparison.Contrasts = append(f.Comparison.Contrasts, record.Contrast{Name: c.Name, Old: show(c.Old), New: show(c.New)})
	}
	if v.Doubt != "" {
		f.Severity, f.Advice = record.Warning, "Only a warning, because "+v.Doubt+". "
	}
	if v.Unwritten != nil {
		f.Advice += fmt.Sprintf("Its test was not saved (%v); name another folder with --witnesses.", v.Unwritten)
	} else {
		f.Advice += "Test: " + relative(root, v.Witness)
	}
	return f
}

// clip returns the part of a long text that is around an offset.
func clip(text string, at int) string {
	const lead, width = 60, 200
	if len(text) <= width {
		return text
	}
	from := max(min(at-lead, len(text)-width), 0)
	to := min(from+width, len(text))
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	part := text[from:to]
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part
}

// Print writes each difference, and then a table of all verdicts. Files are named from the current folder.
func (o *Outcome) Print(w io.Writer) {
	here, _ := os.Getwd()
	count := map[Result]int{}
	finished := slices.DeleteFunc(slices.Clone(o.Verdicts), func(v Verdict) bool { return v.Interrupted })
	for _, v := range finished {
		if count[v.Result]++; v.Result == Changing {
			f := v.finding(here)
			fmt.Fprintln(w, f.Text())
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	var commit, trouble string
	for _, v := range finished {
		if v.Result == Added {
			continue
		}
		if v.Commit != commit {
			commit, trouble = v.Commit, ""
			fmt.Fprintln(table, commit)
		}
		place := relative(here, v.File)
		if v.Line > 0 {
			place = fmt.Sprint(place, ":", v.Line)
		} else if filepath.Ext(place) != ".go" && v.Package != "" {
			place = v.Package
		}
		if v.Trouble && v.Reason == trouble { // a compiler's message is long, and holds for a whole package
			v.Reason = "the same"
		} else {
			trouble = v.Reason
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", v.Result, place, v.Function, strings.NewReplacer("\n", "\n    ", "\t", " ").Replace(v.Reason))
	}
	_ = table.Flush()
	if len(o.Verdicts) == count[Added] {
		fmt.Fprintln(w, "No function that both versions have has changed.")
		return
	}
	fmt.Fprintf(w, "%d changing, %d preserving, %d non_conclusive\n", count[Changing], count[Preserving], count[NonConclusive])
	if n := len(o.Verdicts) - len(finished); n > 0 {
		fmt.Fprintf(w, "Not finished: %s, because %v.\n", report.Plural(n, "function"), errInterrupted)
	}
	if o.Skipped > 0 {
		fmt.Fprintf(w, "Not run: %s of the changed code; --callers=-1 runs all.\n", report.Plural(o.Skipped, "other caller"))
	}
}
