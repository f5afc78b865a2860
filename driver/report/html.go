package report

import (
	"fmt"
	"html"
	"io"
	"strings"
)

const htmlHead = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>heddle report</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 70em; margin: 2em auto; padding: 0 1em }
details { border-left: 4px solid gray; margin: .6em 0; padding: .2em .8em }
details.error { border-color: crimson } details.warning { border-color: orange }
pre { overflow-x: auto }
</style>
<h1>heddle report</h1>
`

// writeHTML writes one page that needs no other file: new findings, failed tests, and then old findings.
func writeHTML(w io.Writer, r *Report) error {
	var fresh, failed, old strings.Builder
	item := func(to *strings.Builder, class, open, title, text string) {
		fmt.Fprintf(to, "<details class=\"%s\"%s><summary>%s</summary><pre>%s</pre></details>\n",
			html.EscapeString(class), open, html.EscapeString(strings.TrimSpace(title)), html.EscapeString(text))
	}
	for _, f := range r.Distinct() {
		if rest := strings.TrimPrefix(f.Text(), f.Headline()); f.Old() {
			item(&old, "old", "", f.Headline(), rest)
		} else {
			item(&fresh, string(f.Severity), " open", f.Headline(), rest)
		}
	}
	for _, o := range r.Outcomes {
		if o.Result == Failed && o.Test != "" || o.Result == Unchecked {
			item(&failed, "error", "", o.Package+" "+o.Test, o.Output)
		}
	}
	page := htmlHead + "<p>" + html.EscapeString(strings.TrimSpace(r.SummaryLine())) + "</p>\n"
	for _, section := range [][2]string{{"Findings", fresh.String()}, {"Failed tests", failed.String()}, {"Old findings", old.String()}} {
		if section[1] != "" {
			page += "<h2>" + section[0] + "</h2>\n" + section[1]
		}
	}
	_, err := io.WriteString(w, page)
	return err
}
