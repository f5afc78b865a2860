package yields

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime/library"
)

// This file tells the standard library from lookalikes: packages such as index/tree, of a module named index.

var lookalikes sync.Map // by path, whether it is one

// isLookalike goes by the go command's own rule: a standard package has Go files in GOROOT.
func isLookalike(path string) bool {
	goroot := os.Getenv("GOROOT") // the go command sets it for its tools
	if goroot == "" || library.OfPackage(path) == library.Woven {
		return false
	}
	known, ok := lookalikes.Load(path)
	if !ok {
		files, _ := os.ReadDir(filepath.Join(goroot, "src", path))
		known = !slices.ContainsFunc(files, func(f os.DirEntry) bool { return filepath.Ext(f.Name()) == ".go" })
		lookalikes.Store(path, known)
	}
	return known == true
}

func (w *weaver) nature(object types.Object) library.Nature {
	if object.Pkg() == nil {
		return library.Modelled // error
	} else if object.Pkg() == w.Typed.Package || isLookalike(object.Pkg().Path()) {
		return library.Woven
	}
	return library.OfPackage(object.Pkg().Path())
}

// claim returns the declarations by which a lookalike tells the program that it is woven.
func claim(p *rewrite.Package, prefix string) (code string) {
	for _, path := range slices.Compact([]string{p.ImportPath, strings.TrimSuffix(p.ImportPath, "_test")}) {
		if isLookalike(path) {
			code += fmt.Sprintf("\nvar _ = %sClaim(%q)\n", prefix, path)
		}
	}
	return code
}
