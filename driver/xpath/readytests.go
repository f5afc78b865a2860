package xpath

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/whole"
	"github.com/heddle/heddle/driver/xpath/engine"
)

// DefaultOut is where ready tests go by default, from the root of the project. Like all of heddle's state, it is
// hidden from git.
const DefaultOut = ".heddle/xpath"

// prepareDefaultOut returns the way from the current folder to DefaultOut.
func prepareDefaultOut() (string, error) {
	proj, errFind := project.Find(".")
	here, errHere := os.Getwd()
	if err := errors.Join(errFind, errHere); err != nil {
		return "", err
	}
	store := state.Of(proj.Root)
	if err := store.Prepare("xpath"); err != nil {
		return "", err
	}
	return filepath.Rel(here, store.Path("xpath"))
}

// writeTest adds a ready test to the engine's folder in out, and returns its file.
func writeTest(out string, e *engine.Engine, test engine.TestCase) (string, error) {
	files, err := e.TestFiles(test)
	if err == nil && out == DefaultOut {
		out, err = prepareDefaultOut()
	}
	words := strings.FieldsFunc(e.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	dir := filepath.Join(out, strings.Join(words, "-"))
	for name, text := range files {
		if err == nil {
			err = whole.WriteFile(filepath.Join(dir, name), text)
		}
	}
	if err != nil {
		return "", fmt.Errorf("writing the ready tests: %w", err)
	}
	return filepath.Join(dir, test.File()), nil
}
