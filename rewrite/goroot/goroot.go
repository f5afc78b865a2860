// Package goroot places heddle's hooks in Go's own packages: runtime, testing, sync and others.
//
// A hook is one short statement or field, attached to a named declaration. What it calls is real Go in
// runtime/host/inject/PACKAGE, whose files are added to that package.
package goroot

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime"
)

// A Set is the hooks of one weave. As a pass, it also adds the injected files whose names start with
// its own.
type Set struct {
	Name  string
	Hooks []Hook
}

// Host is the set that every weave needs. It has no hooks, only the files that implement package host.
var Host = Set{Name: "host"}

// A Hook is code for one place in one declaration.
type Hook struct {
	Package string
	Decl    string // "F", "T.M", or the name of a struct type
	At      Anchor
	Code    string
}

// Weave places the hooks and files that belong in p.
func (s Set) Weave(p *rewrite.Package) error {
	if !p.Std {
		return nil
	}
	for _, h := range s.Hooks {
		if h.Package == p.Path {
			if err := h.place(p); err != nil {
				return err
			}
		}
	}
	files, err := Sources(p, path.Join("host/inject", p.Path), "heddle_inject")
	for _, f := range files {
		if strings.HasPrefix(f.Name, s.Name) {
			p.Add("heddle_"+f.Name, f.Text)
		}
	}
	return err
}

// Returns reports whether one of the hooks adds a return statement to a function of p.
func (s Set) Returns(p *rewrite.Package, fn *ast.FuncDecl) bool {
	return p.Std && slices.ContainsFunc(s.Hooks, func(h Hook) bool {
		return h.Package == p.Path && h.Decl == rewrite.DeclName(fn) && strings.Contains(h.Code, "return")
	})
}

// Sources returns the files in one folder of heddle's runtime that are built for p's platform and Go
// release when tag is set. Their positions are marked as heddle's.
func Sources(p *rewrite.Package, dir, tag string) ([]rewrite.Source, error) {
	entries, err := fs.ReadDir(runtime.Source, dir)
	if err != nil {
		return nil, nil //nolint:nilerr // most packages have no folder
	}
	context := buildContext(p, tag)
	var files []rewrite.Source
	for _, e := range entries {
		name := e.Name()
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if match, err := context.MatchFile(dir, name); err != nil {
			return nil, err
		} else if !match {
			continue
		}
		text, err := runtime.Source.ReadFile(path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		text = bytes.ReplaceAll(text, []byte(runtime.SourcePath), []byte(runtime.ImportPath))
		files = append(files, rewrite.Source{Name: name, Text: append([]byte(rewrite.Generated(path.Join(dir, name), 1)), text...)})
	}
	return files, nil
}

func buildContext(p *rewrite.Package, tag string) *build.Context {
	context := &build.Context{GOOS: p.OS, GOARCH: p.Arch, Compiler: "gc", BuildTags: []string{tag}, JoinPath: path.Join, OpenFile: openSource}
	if p.Race {
		context.BuildTags = append(context.BuildTags, "race")
	}
	for minor := 1; minor <= Minor(p.GoVersion); minor++ {
		context.ReleaseTags = append(context.ReleaseTags, fmt.Sprint("go1.", minor))
	}
	return context
}

func openSource(name string) (io.ReadCloser, error) { return runtime.Source.Open(name) }
