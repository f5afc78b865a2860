package goroot

import (
	"fmt"
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/heddle/heddle/rewrite"
)

// An Anchor puts code into a declaration, and reports whether it found the place.
type Anchor func(f *rewrite.File, decl ast.Node, code string) bool

// Entry is the start of a function's body.
func Entry(f *rewrite.File, decl ast.Node, code string) bool {
	fn, ok := decl.(*ast.FuncDecl)
	if ok {
		f.Insert(fn.Body.Lbrace+1, " "+code+";")
	}
	return ok
}

// LastField is the end of a struct, where a new field moves no other.
func LastField(f *rewrite.File, decl ast.Node, code string) bool {
	s, ok := decl.(*ast.StructType)
	if ok {
		f.Insert(s.Fields.List[len(s.Fields.List)-1].End(), "; "+code)
	}
	return ok
}

// Before is just before each statement that calls callee, as that is written: "schedule", "t.report".
func Before(callee string) Anchor {
	return eachCall(callee, func(f *rewrite.File, s ast.Stmt, _ *ast.CallExpr, code string) { f.Wrap(s, code+"; ", "") })
}

// After is just after each statement that calls callee.
func After(callee string) Anchor {
	return eachCall(callee, func(f *rewrite.File, s ast.Stmt, _ *ast.CallExpr, code string) { f.Wrap(s, "", "; "+code) })
}

// Instead is the function of each call of callee. The code names another with the same signature.
func Instead(callee string) Anchor {
	return eachCall(callee, func(f *rewrite.File, _ ast.Stmt, call *ast.CallExpr, code string) {
		f.Replace(call.Fun.Pos(), call.Fun.End(), code)
	})
}

// eachCall visits the calls of callee, each with the innermost statement around it that stands in a list.
func eachCall(callee string, edit func(*rewrite.File, ast.Stmt, *ast.CallExpr, string)) Anchor {
	return func(f *rewrite.File, decl ast.Node, code string) (found bool) {
		var around []ast.Stmt
		listed := func(c *astutil.Cursor) bool {
			_, ok := c.Node().(ast.Stmt)
			return ok && c.Index() >= 0
		}
		astutil.Apply(decl, func(c *astutil.Cursor) bool {
			if listed(c) {
				around = append(around, c.Node().(ast.Stmt))
			} else if call, ok := c.Node().(*ast.CallExpr); ok && f.Text(call.Fun) == callee {
				edit(f, around[len(around)-1], call, code)
				found = true
			}
			return true
		}, func(c *astutil.Cursor) bool {
			if listed(c) {
				around = around[:len(around)-1]
			}
			return true
		})
		return found
	}
}

func (h Hook) place(p *rewrite.Package) error {
	marks := []string{"func " + h.Decl + "(", "func " + h.Decl + "[", "type " + h.Decl + " struct"}
	if receiver, method, ok := strings.Cut(h.Decl, "."); ok {
		marks = []string{receiver + ") " + method + "(", "]) " + method + "("}
	}
	for _, f := range p.Files {
		for _, mark := range marks {
			if !f.Contains(mark) {
				continue
			}
			syntax, err := f.Syntax()
			if err != nil {
				return err
			}
			if decl := find(syntax, h.Decl); decl != nil && h.At(f, decl, h.Code) {
				return nil
			}
		}
	}
	return fmt.Errorf("%s.%s in %s has no place for the hook %q; %s", h.Package, h.Decl, p.GoVersion, h.Code, mendHint)
}

func find(file *ast.File, name string) ast.Node {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Body != nil && rewrite.DeclName(decl) == name {
				return decl
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if t, ok := spec.(*ast.TypeSpec); ok && t.Name.Name == name {
					return t.Type
				}
			}
		}
	}
	return nil
}
