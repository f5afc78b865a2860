package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"go/format"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/heddle/heddle/driver/xpath/dom"
)

// A TestCase is a query that an engine gets wrong.
type TestCase struct {
	Comment string
	Doc     *dom.Document
	Query   string
	Want    Answer
}

// id tells the case from others. So the tests of many runs and shards can share a folder.
func (c TestCase) id() string {
	digest := sha256.Sum256([]byte(c.Doc.Text + "\x00" + c.Query))
	return fmt.Sprintf("%x", digest[:4])
}

// File returns the name of the case's file.
func (c TestCase) File() string { return "heddle_" + c.id() + "_test.go" }

// InGo reports whether the engine is written in Go, so that TestFiles can be used.
func (e *Engine) InGo() bool { return e.spec.kind.adapter != "" }

// TestFiles returns, by name, a Go test that fails until the engine is mended, and the file that all such
// tests share. That calls the engine through the same adapter as the worker does, and needs nothing of heddle.
func (e *Engine) TestFiles(c TestCase) (map[string][]byte, error) {
	// The description is the path and version or folder of each module, the engine's own first.
	modules := strings.Split(e.Description, ", ")
	module, version, _ := strings.Cut(modules[0], " ")
	clause := "\npackage " + path.Base(module) + "_test\n"

	shared := []byte("// This file serves the tests that heddle xpath writes.\n")
	for _, other := range modules[1:] {
		if name, version, _ := strings.Cut(other, " "); semver.IsValid(version) {
			shared = fmt.Appendf(shared, "// It needs: go get %s@%s\n", name, version)
		}
	}
	adapter := strings.Replace(e.spec.adapter(version), "package main\n", clause, 1)
	adapter = strings.Replace(adapter, `"strings"`, "\"sort\"\n\"strings\"\n\"testing\"\n\"time\"", 1)
	check, errCheck := workers.ReadFile("_workers/covered/test.tmpl")
	shared, errShared := format.Source(slices.Concat(shared, []byte(adapter), check))

	test, errTest := format.Source(fmt.Appendf(nil, "// Found by heddle xpath in %s.\n%s\nimport \"testing\"\n\n%s", e.Description, clause, c.function()))
	return map[string][]byte{"heddle_test.go": shared, c.File(): test}, errors.Join(errCheck, errShared, errTest)
}

func (c TestCase) function() []byte {
	namespaces := map[string]string{}
	for _, b := range c.Doc.Bindings {
		namespaces[b.Prefix] = b.URI
	}
	out := fmt.Appendf(nil, "// %s\n", strings.ReplaceAll(c.Comment, "\n", `\n`))
	if c.Want.OfNodes() && len(c.Want.Items) > 0 {
		out = append(out, "// In N:, the root is 0 and elements count from 1 in document order.\n"...)
	}
	out = fmt.Appendf(out, "func TestHeddle_%s(t *testing.T) {\nheddleCheck(t, %#q, %#q, %#v, %t", c.id(), c.Doc.Text, c.Query, namespaces, c.Want.Outcome == Answered)
	for _, item := range c.Want.Items {
		if spelling, ok := strings.CutPrefix(item, numberTag); ok {
			f, _ := strconv.ParseFloat(spelling, 64)
			item = fmt.Sprint(numberTag, f) // as the adapter prints it
		}
		out = fmt.Appendf(out, ", %q", item)
	}
	return append(out, ")\n}\n"...)
}
