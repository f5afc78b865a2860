package goroot

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// The files of all weaves may be added to one package, though most tests build one weave alone.
func TestWeavesDeclareDifferentNames(t *testing.T) {
	context, fset, packages := build.Default, token.NewFileSet(), map[string][]*ast.File{}
	context.BuildTags = []string{"heddle_inject"}
	err := filepath.WalkDir("../../runtime/host/inject", func(path string, _ fs.DirEntry, err error) error {
		dir, name := filepath.Split(path)
		if err != nil || filepath.Ext(name) != ".go" {
			return err
		} else if match, err := context.MatchFile(dir, name); !match {
			return err
		}
		file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		packages[dir] = append(packages[dir], file)
		return err
	})
	if err != nil || len(packages) == 0 {
		t.Fatalf("%d packages, %v", len(packages), err)
	}
	for dir, files := range packages {
		config := types.Config{IgnoreFuncBodies: true, Error: func(err error) {
			if strings.Contains(err.Error(), "redeclared") {
				t.Error(err)
			}
		}}
		_, _ = config.Check(dir, fset, files, nil) // without the rest of the package, there are other errors
	}
}
