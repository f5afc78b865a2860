package program

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
)

// An outsider finds the statements whose only point can be to change the state of another package, which the
// harness cannot see: an assignment to its variable, and a call with basic arguments whose results are dropped.
type outsider struct {
	version *changes.Version
	decl    *changes.Decl
	hook    string // the name of harness.Outside
}

func (o outsider) note(list []ast.Stmt) {
	for _, statement := range list {
		switch s := statement.(type) {
		case *ast.ExprStmt:
			o.call(s, s.X)
		case *ast.DeferStmt:
			o.call(s, s.Call)
		case *ast.IncDecStmt:
			o.assignment(s, s.X)
		case *ast.AssignStmt:
			for _, e := range s.Lhs {
				if _, indices := o.root(e); len(s.Lhs) == 1 || indices == nil { // the statement might change an index
					o.assignment(s, e)
				}
			}
		}
	}
}

func (o outsider) call(s ast.Stmt, e ast.Expr) {
	member, operands := o.root(e)
	if member == nil || slices.ContainsFunc(operands, func(e ast.Expr) bool { return !o.basic(e) }) {
		return
	}
	// The standard library's other effects are observed: output, files, the environment and the clock.
	path := member.Pkg().Path()
	if l := o.version.Deps[path]; l != nil && l.Standard && (path == "os" || !strings.HasPrefix(member.Name(), "Set")) {
		return
	}
	o.decl.File.Insert(s.Pos(), o.source(member, operands, lastName(e))+";")
}

func (o outsider) assignment(s ast.Stmt, e ast.Expr) {
	if member, operands := o.root(e); member != nil {
		o.decl.File.Insert(s.End(), ";"+o.source(member, append(operands, e), lastName(e)))
	}
}

// root returns the member of another package at which a chain such as pkg.V[k].M(x) starts, or nil, and the
// chain's indices and arguments.
func (o outsider) root(e ast.Expr) (member types.Object, operands []ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		member, operands = o.root(e.Fun)
		return member, append(operands, e.Args...)
	case *ast.IndexExpr:
		member, operands = o.root(e.X)
		return member, append(operands, e.Index)
	case *ast.StarExpr:
		return o.root(e.X)
	case *ast.SelectorExpr:
		if ident, ok := e.X.(*ast.Ident); ok {
			if _, imported := o.decl.Pkg.Typed.Uses[ident].(*types.PkgName); imported {
				if member = o.decl.Pkg.Typed.Uses[e.Sel]; member != nil && member.Pkg() != nil {
					return member, nil
				}
				return nil, nil
			}
		}
		return o.root(e.X)
	}
	return nil, nil
}

// lastName returns the name that a chain selects last.
func lastName(e ast.Expr) (name string) {
	ast.Inspect(e, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok && name == "" {
			name = selector.Sel.Name
		}
		return name == ""
	})
	return name
}

func (o outsider) basic(e ast.Expr) bool {
	tv := o.decl.Pkg.Typed.Types[e]
	if !tv.IsValue() || tv.IsNil() {
		return false
	}
	_, ok := tv.Type.Underlying().(*types.Basic)
	return ok
}

// source returns a call of the hook, with those operands that can be evaluated once more.
func (o outsider) source(member types.Object, operands []ast.Expr, last string) string {
	args := []string{strconv.Quote(member.Pkg().Name() + "." + member.Name()), strconv.Quote(last)}
	pure := !slices.ContainsFunc(operands, func(e ast.Expr) bool { return !repeatable(e) })
	for _, e := range operands {
		switch value, text := o.decl.Pkg.Typed.Types[e].Value, types.ExprString(e); {
		case value != nil && value.Kind() == constant.String:
			args = append(args, value.ExactString())
		case value != nil: // as text, since it may not fit an int
			args = append(args, strconv.Quote(value.String()))
		case pure && o.basic(e) && !strings.Contains(text, "\n"):
			args = append(args, text)
		}
	}
	return o.hook + "(" + strings.Join(args, ", ") + ")"
}

// repeatable reports whether to evaluate an expression changes nothing.
func repeatable(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr, *ast.CompositeLit, *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}
