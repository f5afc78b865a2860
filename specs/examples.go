package specs

import (
	"embed"
	"io/fs"
	"strings"

	"golang.org/x/tools/txtar"
)

// The examples of catalogue/X.spec are in catalogue/testdata/X.txtar, as the files SPEC/bad and SPEC/good.
// They are Go statements, after any declarations that they need, and the catalogue's test runs them.
//
//go:embed catalogue/testdata/*.txtar
var examples embed.FS

// Examples returns code that breaks a shipped spec, and code that keeps it. The offending line has a comment
// of the form // want "MESSAGE". For any other name both are empty.
func Examples(name string) (bad, good string) {
	archives, _ := fs.Glob(examples, "catalogue/testdata/*.txtar") // the pattern is valid
	for _, archive := range archives {
		data, _ := examples.ReadFile(archive) // it was just listed
		for _, f := range txtar.Parse(data).Files {
			switch text := strings.TrimSpace(string(f.Data)) + "\n"; f.Name {
			case name + "/bad":
				bad = text
			case name + "/good":
				good = text
			}
		}
	}
	return bad, good
}
