package engine

import (
	"fmt"
	"go/format"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
)

// A TestCase is a query that an engine gets wrong.
type TestCase struct {
	Name, Comment string
	Doc           *dom.Document
	Query         string
	Want          Answer
}

// InGo reports whether the engine is written in Go, so that TestFile can be used.
func (e *Engine) InGo() bool { return e.spec.kind.adapter != "" }

// TestFile returns a Go test file that fails on each case until the engine is mended. It calls the engine
// through the same adapter as the worker does, and needs nothing of heddle.
func (e *Engine) TestFile(cases []TestCase) ([]byte, error) {
	check, err := workers.ReadFile("_workers/covered/test.tmpl")
	if err != nil {
		return nil, err
	}
	// The description starts with the path and version of the engine's own module.
	path, rest, _ := strings.Cut(e.Description, " ")
	version, _, _ := strings.Cut(rest, ",")
	imports, adapter, _ := strings.Cut(strings.TrimPrefix(e.spec.adapter(version), "package main\n"), "\n)\n")
	imports = strings.Replace(imports, `"strings"`, "\"sort\"\n\"strings\"\n\"testing\"\n\"time\"", 1)
	out := fmt.Appendf(nil, "// Found by heddle xpath in %s.\n\npackage %s_test\n%s\n)\n", e.Description, path[strings.LastIndex(path, "/")+1:], imports)
	for _, c := range cases {
		namespaces := map[string]string{}
		for _, b := range c.Doc.Bindings {
			namespaces[b.Prefix] = b.URI
		}
		out = fmt.Appendf(out, "\n// %s\nfunc %s(t *testing.T) {\ncheck(t, %#q, %#q, %#v, %t",
			strings.ReplaceAll(c.Comment, "\n", `\n`), c.Name, c.Doc.Text, c.Query, namespaces, c.Want.Outcome == Answered)
		for _, item := range c.Want.Items {
			if spelling, ok := strings.CutPrefix(item, numberTag); ok {
				f, _ := strconv.ParseFloat(spelling, 64)
				item = fmt.Sprint(numberTag, f) // as the adapter prints it
			}
			out = fmt.Appendf(out, ", %q", item)
		}
		out = append(out, ")\n}\n"...)
	}
	return format.Source(append(append(out, check...), adapter...))
}
