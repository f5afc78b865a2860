package xpath

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/runtime/record"
)

// conclude turns the causes into findings, prints them, and writes the ready tests.
func (c *campaign) conclude(stdout io.Writer) (err error) {
	slices.SortStableFunc(c.causes.list, func(a, b *cause) int { return a.first - b.first })
	for _, e := range c.all() {
		var tests []engine.TestCase
		file := filepath.Join(c.Out, c.testFileName(e))
		for _, cause := range c.causes.list {
			if cause.suspect != e {
				continue
			}
			f := c.finding(cause)
			if e.InGo() {
				name := fmt.Sprint("TestHeddle", len(tests)+1)
				tests = append(tests, engine.TestCase{Name: name, Comment: f.Message, Doc: cause.Doc, Query: f.Query, Want: cause.want})
				f.Advice = "Ready test: " + name + " in " + file
			}
			c.report.Add(f)
			_, _ = io.WriteString(stdout, f.Text())
		}
		if len(tests) > 0 && err == nil {
			err = writeTests(file, e, tests)
		}
	}
	return err
}

func (c *campaign) finding(cause *cause) report.Finding {
	query, right, wrong := cause.Query.In(c.standard), "right", "got"
	if cause.judge != nil {
		right, wrong = cause.judge.Name, cause.suspect.Name
	}
	var detail strings.Builder
	for _, line := range [][2]string{
		{"document", cause.Doc.Text}, {"query", query},
		{right, legible(cause.want.Format(cause.Doc, c.standard))}, {wrong, legible(cause.got.Format(cause.Doc, c.standard))},
	} {
		fmt.Fprintf(&detail, "%-9s %s\n", line[0]+":", line[1])
	}
	return report.Finding{
		Kind: record.Disagreement, Severity: record.Error, Message: cause.message(), Count: cause.count,
		Engine: cause.suspect.Name, Document: cause.Doc.Text, Query: query, Detail: detail.String(),
	}
}

// legible quotes a value that has characters which cannot be seen.
func legible(value string) string {
	if strings.HasSuffix(value, " ") || strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(value)
	}
	return value
}

// testFileName keeps the files of engines and of shards apart.
func (c *campaign) testFileName(e *engine.Engine) string {
	name := e.Name
	if c.Shard.Count > 0 {
		name += " shard " + c.Shard.String()
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-") + "_test.go"
}

func writeTests(name string, e *engine.Engine, tests []engine.TestCase) error {
	text, err := e.TestFile(tests)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if err == nil {
		err = os.WriteFile(name, text, 0o666)
	}
	if dir := filepath.Dir(name); err == nil && dir == filepath.FromSlash(DefaultOut) {
		err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing the ready tests: %w", err)
	}
	return nil
}
