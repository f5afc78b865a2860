package woven

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/runtime/record"
)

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

// ShowRest prints the findings that were not part of any output that was shown, those in test files last. After
// a few warnings of one spec, each has only its first line.
func (r *TestRun) ShowRest(w io.Writer) {
	const toldInFull = 3
	r.Report.Sort()
	w = terminal.Writer(w)
	findings, warnings := r.Report.Distinct(), map[string]int{}
	for _, inTests := range []bool{false, true} {
		for _, f := range findings {
			if strings.HasSuffix(f.File, "_test.go") != inTests || r.shown[uncounted(f)] || f.Old() && !r.ShowOld {
				continue
			}
			if f.Severity == record.Warning && f.Spec != "" {
				warnings[f.Spec]++
				r.shown[uncounted(f)] = warnings[f.Spec] > toldInFull
			}
			_, _ = io.WriteString(w, r.text(f))
		}
	}
}

// ShowFailures prints, as failures of their tests, the errors that were held back.
func (r *TestRun) ShowFailures() {
	r.Report.Sort()
	texts, shownBefore := map[[2]string]string{}, maps.Clone(r.shown)
	var order [][2]string
	for _, f := range r.Report.Findings {
		if test, _, _ := strings.Cut(f.Test, "/"); f.Fails() && !shownBefore[uncounted(f)] {
			key := [2]string{f.Package, cmp.Or(test, "TestMain")}
			if texts[key] == "" {
				order = append(order, key)
			}
			texts[key] += r.text(f)
		}
	}
	slices.SortStableFunc(order, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	for i, key := range order {
		pkg, test := key[0], key[1]
		emit := func(action, test, output string) {
			r.render(gotool.Event{Time: time.Now().Format(time.RFC3339Nano), Action: action, Package: pkg, Test: test, Output: output})
		}
		emit("run", test, "")
		emit("output", test, "--- FAIL: "+test+" (0.00s)\n")
		for line := range strings.Lines(texts[key]) {
			emit("output", test, "    "+line)
		}
		emit("fail", test, "")
		if i+1 == len(order) || order[i+1][0] != pkg {
			emit("output", "", "FAIL\t"+pkg+"\t[new findings]\n")
			emit("fail", "", "")
		}
	}
}
