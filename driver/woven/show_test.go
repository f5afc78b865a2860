package woven

import (
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/record"
)

func TestManyWarningsGetALineEach(t *testing.T) {
	run := new(Job).NewTestRun()
	for i, file := range []string{"a_test.go", "a_test.go", "a_test.go", "a_test.go", "z.go"} {
		run.Report.Add(report.Finding{Severity: record.Warning, Spec: "a.B", File: file, Line: i + 1, Advice: "Mend it."})
	}
	var out strings.Builder
	run.ShowRest(&out)
	if got := out.String(); !strings.HasPrefix(got, "z.go") || strings.Count(got, "warning") != 5 || strings.Count(got, "Mend it.") != 3 {
		t.Error(got)
	}
}
