package yields

import (
	"go/build"
	"go/importer"
	"go/token"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/heddle/heddle/rewrite"
)

// TestLargePackagesStayWellTyped weaves packages of the standard library as if they were the user's.
func TestLargePackagesStayWellTyped(t *testing.T) {
	fset := token.NewFileSet()
	imports := importer.ForCompiler(fset, "gc", nil)
	for _, path := range []string{"go/parser", "text/template", "compress/flate", "slices", "maps", "encoding/xml", "regexp/syntax", "container/heap"} {
		source, err := build.Import(path, "", 0)
		if err != nil {
			t.Fatal(err)
		}
		p := &rewrite.Package{Path: path, Arch: runtime.GOARCH, Fset: fset, Importer: imports}
		for _, name := range source.GoFiles {
			if err := p.Read(filepath.Join(source.Dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		if err := p.Weave([]rewrite.Pass{Pass{}}); err != nil {
			t.Fatal(err)
		}
		woven := &rewrite.Package{Path: path, Arch: runtime.GOARCH, Fset: fset, Importer: imports}
		for _, f := range p.Files {
			text, err := f.Woven()
			if err != nil {
				t.Fatal(err)
			}
			woven.Include(f.Name, text)
		}
		for _, added := range p.Added {
			woven.Include(added.Name, added.Text)
		}
		if _, err := woven.Types(); err != nil {
			t.Error(err)
		}
	}
}
