package specs_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/heddle/heddle/specs"
)

var update = flag.Bool("update", false, "write docs/specs.md")

const manualHead = `# The shipped specs

heddle ships %d specs. ` + "`heddle specs show NAME`" + ` prints one with a bad and a good example, its source and its automaton.
[Calibration](calibration.md) says what they find in real code, and [the spec language](spec-language.md) how to add one.

An error fails the test, and a warning does not. A spec with both chooses by what was at stake. A finding in a dependency is
always a warning. A spec that is off runs only if ` + "`--specs`" + ` names it. Those for x/sync, gRPC, pgx and OpenTelemetry raise no
events in a build without the library.

Nothing is reported about unfinished output if the function that made the writer returned an error or panicked, or if the
test failed. Most rules about resources leave alone what ` + "`main`, `TestMain`" + ` or an initialiser has made, and give only a
warning for what a test file has made.

This page is generated from specs/catalogue by ` + "`go test ./specs -run Manual -update`" + `.
`

func manual(all []*specs.Spec) string {
	var out strings.Builder
	fmt.Fprintf(&out, manualHead, len(all))
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	section := ""
	for _, s := range all {
		if pkg, _, _ := strings.Cut(s.Name, "."); pkg != section {
			section = pkg
			fmt.Fprintf(&out, "\n## %s\n\n| Spec | Severity | Rule | Why |\n| --- | --- | --- | --- |\n", pkg)
		}
		severity := string(s.Reports[0].Severity)
		for _, r := range s.Reports {
			if r.Severity != s.Reports[0].Severity {
				severity = "error or warning"
			}
		}
		if s.Off {
			severity += ", off"
		}
		rule, why, _ := strings.Cut(s.Doc, "\n\n")
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", s.Name, severity, oneLine(rule), oneLine(why))
	}
	return out.String()
}

func TestManual(t *testing.T) {
	const name = "../docs/specs.md"
	want := manual(shipped(t))
	if *update {
		if err := os.WriteFile(name, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(name); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/specs.md is out of date (%v); run go test ./specs -run Manual -update", err)
	}
}
