// Package yields puts yield points before the accesses to memory that goroutines may share, and before calls
// of sync/atomic's functions.
//
// The woven code evaluates everything in the order in which the compiler evaluates the original, also where
// the language leaves that open. The functions that it calls are in the folder woven.
//
// A proof rests on this pass. Where it cannot say what a statement does to memory, it must say so: see
// [weaver.unseen].
package yields

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"path/filepath"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
)

//go:embed woven/woven.go
var support string

// Pass weaves every package outside the standard library.
type Pass struct{}

// A weaver edits one file.
type weaver struct {
	*rewrite.File
	rewrite.Typed
	vars   variables
	prefix string
	used   bool // the file calls a function of the folder woven
	// unwritten has the package's functions that have no body.
	unwritten map[types.Object]bool

	function  *ast.BlockStmt // the body of the innermost one
	results   []result
	statement ast.Stmt // the innermost one that another may come before
	warned    string   // what has been put there
	locals    int      // variables that have been declared
}

// generics makes a file of an older module accept calls of generic functions. No construct has another
// meaning in Go 1.21 than before, and the package has been checked under its own version.
const generics = "//go:build go1.21\n"

// Weave implements [rewrite.Pass].
func (Pass) Weave(p *rewrite.Package) error {
	if p.Std {
		return nil
	}
	typed, err := p.Types()
	if err != nil {
		return err
	}
	vars, prefix := variables{}, p.Fresh("")
	var files []*ast.File
	unwritten := map[types.Object]bool{}
	for _, f := range p.Files {
		syntax, _ := f.Syntax() // it has been checked
		files = append(files, syntax)
		vars.survey(typed.Info, syntax)
		for _, decl := range syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body == nil {
				unwritten[typed.Defs[fn.Name]] = true
			}
		}
	}
	used, notices := false, claim(p, prefix)
	for i, f := range p.Files {
		if base := filepath.Base(f.Name); strings.HasPrefix(base, "_cgo_") || base == "_testmain.go" {
			continue
		}
		w := &weaver{File: f, Typed: typed, vars: vars, prefix: prefix, unwritten: unwritten}
		found, err := w.directives(files[i])
		if err != nil {
			return err
		}
		w.file(files[i])
		used, notices = used || w.used, notices+found
	}
	if used || notices != "" {
		_, body, _ := strings.Cut(strings.ReplaceAll(support, "_heddle", prefix), "\npackage woven")
		p.Add("heddle_yields.go", []byte(generics+"\n"+rewrite.Generated("yields.go", 1)+"package "+typed.Package.Name()+body+notices))
	}
	return nil
}

// call returns the start of a call of a function of the folder woven.
func (w *weaver) call(name string) string {
	w.used = true
	return " " + w.prefix + name + "("
}

func (w *weaver) file(file *ast.File) {
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && rewrite.HasDirective(file, fn, "nosplit", "norace") {
			w.leave(fn.Body)
			continue
		}
		ast.Inspect(decl, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				w.body(n.Type, n.Body)
			case *ast.FuncLit:
				w.body(n.Type, n.Body)
			case *ast.SelectorExpr:
				return w.Text(n.X) != "_cover_atomic_"
			case *ast.Ident:
				w.atomic(n)
			}
			return true
		})
	}
	if v := w.FileVersions[file]; w.used && v != "" && version.Compare(v, "go1.18") < 0 {
		at := w.Position(file.Package)
		w.Insert(file.Package, fmt.Sprintf("\n%s\n//line %s:%d:1\n", generics, absolute(at.Filename), at.Line))
	}
}

// leave marks a function that cannot have yield points, if it would need any.
func (w *weaver) leave(body *ast.BlockStmt) {
	if body == nil {
		return
	}
	for n := range ast.Preorder(body) {
		if e, ok := n.(ast.Expr); ok && (w.shared(e) || w.isMap(e) || w.isCall(e)) {
			w.Insert(body.Lbrace+1, w.call("Unseen")+");")
			return
		}
	}
}

func absolute(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}

// atomic turns a use of a function of sync/atomic into one of its twin.
func (w *weaver) atomic(id *ast.Ident) {
	if fn, ok := w.Uses[id].(*types.Func); ok && fn.Pkg() != nil && fn.Pkg().Path() == "sync/atomic" && fn.Signature().Recv() == nil {
		w.Replace(id.Pos(), id.End(), goroot.AtomicPrefix+id.Name)
	}
}
