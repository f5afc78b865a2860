package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

// writeAnnotations prints a workflow command of GitHub Actions for each new finding.
func writeAnnotations(w io.Writer, r *Report) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range r.Distinct() {
		if f.Old() {
			continue
		}
		var place string
		if f.File != "" {
			place = fmt.Sprintf("file=%s,line=%d,", property.Replace(r.inRepository(f.File)), max(f.Line, 1))
		}
		_, _ = fmt.Fprintf(w, "::%s %stitle=%s::%s\n", f.Severity, place, property.Replace(rule(&f)), data.Replace(story(&f)))
	}
}

// rule names what a finding breaks.
func rule(f *Finding) string { return cmp.Or(f.Spec, string(f.Kind)) }

// story returns a finding's text for a format that shows its position and rule apart.
func story(f *Finding) string {
	return strings.TrimSpace(f.Message + "\n" + strings.TrimPrefix(f.Text(), f.Headline()))
}
