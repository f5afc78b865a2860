// Package rewrite edits the source of one Go package on its way to the compiler.
//
// A [Pass] finds positions in a file's syntax tree and inserts text there. Nothing is reprinted, so
// every original token keeps its file and line, and the edits of several passes combine. Files are
// parsed, and types are checked, only when a pass asks.
package rewrite

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strconv"
)

// A Pass weaves one concern into a package.
type Pass interface {
	Weave(*Package) error
}

// A Package is the input of one run of the compiler, and the edits made to it.
type Package struct {
	Path string // the import path; "main" for a command
	// ImportPath is the import path even of a command. It is Path for a package that has none.
	ImportPath string
	Std        bool
	GoVersion  string // of the toolchain, such as go1.26.8
	Lang       string // the language version, such as go1.21; may be empty
	OS, Arch   string
	Race       bool           // the race detector is on
	Importer   types.Importer // gives the types of the packages that this one imports
	Fset       *token.FileSet
	Files      []*File

	// Added holds whole files that passes have made.
	Added []Source
	// Warnings says what passes had to leave undone. The build prints them.
	Warnings []string
	// Linked holds whole files that passes have made for packages of heddle's runtime, by import path.
	// Only passes over Go's package runtime may add to it, because those packages are compiled then.
	Linked map[string][]Source

	prefix            string
	declared, checked *checkResult
}

// A Source is a generated file.
type Source struct {
	Name string
	Text []byte
}

// Read adds the named files to the package.
func (p *Package) Read(names ...string) error {
	for _, name := range names {
		src, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		p.Include(name, src)
	}
	return nil
}

// Include adds a file with the given content to the package.
func (p *Package) Include(name string, src []byte) *File {
	if p.Fset == nil {
		p.Fset = token.NewFileSet()
	}
	// A byte order mark is legal only at the very start, where a line directive is going to stand.
	f := &File{Name: name, Src: bytes.TrimPrefix(src, []byte("\uFEFF")), pkg: p}
	p.Files = append(p.Files, f)
	return f
}

// Weave applies the passes in order.
func (p *Package) Weave(passes []Pass) error {
	for _, pass := range passes {
		if err := pass.Weave(p); err != nil {
			return err
		}
	}
	return nil
}

// Add adds a generated file. Its package-level variables are initialised before those of the others.
func (p *Package) Add(name string, text []byte) { p.Added = append(p.Added, Source{name, text}) }

// Link adds a generated file to the package of heddle's runtime with the given import path.
func (p *Package) Link(path, name string, text []byte) {
	if p.Linked == nil {
		p.Linked = map[string][]Source{}
	}
	p.Linked[path] = append(p.Linked[path], Source{name, text})
}

// Changed reports whether any pass has edited or added a file.
func (p *Package) Changed() bool {
	return len(p.Added) > 0 || slices.ContainsFunc(p.Files, (*File).Edited)
}

// Fresh returns an identifier, ending in name, that no file of the package uses. Equal names give
// equal identifiers.
func (p *Package) Fresh(name string) string {
	for n := 0; p.prefix == ""; n++ {
		prefix := "_heddle"
		if n > 0 {
			prefix += strconv.Itoa(n)
		}
		if !slices.ContainsFunc(p.Files, func(f *File) bool { return f.Contains(prefix) }) {
			p.prefix = prefix
		}
	}
	return p.prefix + name
}

// Name returns the name in the package clause.
func (p *Package) Name() (string, error) {
	f := p.Files[0]
	if i := slices.IndexFunc(p.Files, func(f *File) bool { return f.syntax != nil }); i >= 0 {
		f = p.Files[i]
	}
	syntax, err := f.Syntax()
	if err != nil {
		return "", err
	}
	return syntax.Name.Name, nil
}

// TopLevel parses every file, and returns the names that the package declares.
func (p *Package) TopLevel() (map[string]bool, error) {
	names := map[string]bool{}
	for _, f := range p.Files {
		syntax, err := f.Syntax()
		if err != nil {
			return nil, err
		}
		for _, decl := range syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
				names[fn.Name.Name] = true
			} else if gen, ok := decl.(*ast.GenDecl); ok {
				for _, spec := range gen.Specs {
					if t, ok := spec.(*ast.TypeSpec); ok {
						names[t.Name.Name] = true
					} else if v, ok := spec.(*ast.ValueSpec); ok {
						for _, name := range v.Names {
							names[name.Name] = true
						}
					}
				}
			}
		}
	}
	return names, nil
}

// Parsed returns the files that contain any of the marks, parsed. Only the others are spared parsing.
func (p *Package) Parsed(marks ...string) ([]*File, error) {
	var files []*File
	for _, f := range p.Files {
		if slices.ContainsFunc(marks, f.Contains) {
			if _, err := f.Syntax(); err != nil {
				return nil, err
			}
			files = append(files, f)
		}
	}
	return files, nil
}
