package rewrite

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"

	"github.com/heddle/heddle/specs"
)

// A File is one source file and the edits made to it.
type File struct {
	Name string
	Src  []byte

	pkg     *Package
	syntax  *ast.File
	err     error
	edits   []edit
	tail    strings.Builder
	names   map[slot]string
	imports map[string]string
}

// Package returns the package that holds the file.
func (f *File) Package() *Package { return f.pkg }

// Contains reports whether the source holds s. It lets a pass rule a file out without parsing it.
func (f *File) Contains(s string) bool { return bytes.Contains(f.Src, []byte(s)) }

// Syntax parses the file, once.
func (f *File) Syntax() (*ast.File, error) {
	if f.syntax == nil && f.err == nil {
		f.syntax, f.err = parser.ParseFile(f.pkg.Fset, f.Name, f.Src, parser.ParseComments|parser.SkipObjectResolution)
	}
	return f.syntax, f.err
}

// Text returns the original source of a node.
func (f *File) Text(n ast.Node) string { return string(f.Src[f.offset(n.Pos()):f.offset(n.End())]) }

// Position returns where pos is for the user, after line directives.
func (f *File) Position(pos token.Pos) token.Position { return f.pkg.Fset.Position(pos) }

// Import imports a package under a fresh name, and returns that name. The compiler must be able to
// find the package: it is unsafe, or some file of the package imports it already.
func (f *File) Import(importPath string) string {
	if name, ok := f.imports[importPath]; ok {
		return name
	}
	if f.imports == nil {
		f.imports = map[string]string{}
	}
	name := f.pkg.Fresh("_" + specs.ImportName(importPath) + strconv.Itoa(len(f.imports)))
	f.imports[importPath] = name
	f.Insert(f.syntax.Name.End(), "; import "+name+" "+strconv.Quote(importPath))
	return name
}

func (f *File) offset(pos token.Pos) int { return int(pos - f.syntax.FileStart) }

// Tree returns the syntax of a file that has been parsed without error.
func (f *File) Tree() *ast.File { return f.syntax }

// ImportPaths returns the paths that a parsed file imports, by the names that it gives them or that they
// have by convention.
func (f *File) ImportPaths() map[string]string {
	paths := map[string]string{}
	for _, spec := range f.syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if spec.Name != nil {
			paths[spec.Name.Name] = path
		} else {
			paths[specs.ImportName(path)] = path
		}
	}
	return paths
}
