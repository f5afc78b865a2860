package heddletest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// extract is the script command "extract FILE.md". It writes out each code block of the page that follows
// a line such as <!-- file: main.go -->, so that a script can run what the page shows.
func extract(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: extract FILE.md")
	}
	page := strings.ReplaceAll(ts.ReadFile(args[0]), "\r\n", "\n")
	blocks := regexp.MustCompile("(?s)<!-- file: (\\S+) -->\n```\\w*\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		ts.Fatalf("%s marks no code block", args[0])
	}
	for _, block := range blocks {
		name := ts.MkAbs(block[1])
		ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
		ts.Check(os.WriteFile(name, []byte(block[2]), 0o666))
	}
}

// lines is the script command "lines FILE". It checks that the last standard output has each line of the
// file, apart from indentation.
func lines(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: lines FILE")
	}
	out := ts.ReadFile("stdout")
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		if !strings.Contains(out, strings.TrimLeft(line, " ")) {
			ts.Fatalf("the output lacks the line %q", line)
		}
	}
}
