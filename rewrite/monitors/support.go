package monitors

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime"
)

//go:embed support/support.go
var support string

const monitorPath = runtime.ImportPath + "/monitor"

// A note tells the runtime something about some lines. The kinds are those of monitor.NoteKind.
type note struct {
	kind        int
	text, file  string
	first, last int
}

const (
	ignoreNote = iota
	factNote
	unfitNote
)

// addSupport adds the file that declares what the hooks use, and that hands the notes to the runtime.
func (w *weaver) addSupport() error {
	name, err := w.pkg.Name()
	if err != nil {
		return err
	}
	_, declarations, _ := strings.Cut(support, "\npackage support\n")
	var out strings.Builder
	out.WriteString(rewrite.Generated("support.go", 1) + "package " + name + "\n")
	out.WriteString(strings.ReplaceAll(declarations, "_heddle", w.pkg.Fresh("")))
	for _, s := range w.specs {
		for _, e := range s.Events {
			if w.events[e] {
				fmt.Fprintf(&out, "\n//go:linkname %s %s.%s\nvar %[1]s %[4]s\n", w.eventVar(e), monitorPath, eventSymbol(e), w.pkg.Fresh("Event"))
			}
		}
	}
	for _, n := range w.notes {
		// The runtime learns the file from the call's position, and so under the name that frames have.
		file, err := filepath.Abs(n.file)
		if err != nil {
			return err
		}
		fmt.Fprintf(&out, "\n//line %s:%d\nvar _ = %s(%d, %q, %d)\n", file, n.first, w.pkg.Fresh("Note"), n.kind, n.text, n.last-n.first)
	}
	w.pkg.Add("heddle_monitors.go", []byte(out.String()))
	return nil
}
