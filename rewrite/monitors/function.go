package monitors

import (
	"go/ast"
	"go/types"

	"github.com/heddle/heddle/rewrite"
)

// A function is a declared one or a literal.
type function struct {
	file *rewrite.File
	name string // empty for a literal
	typ  *ast.FuncType
	body *ast.BlockStmt
}

func functions(f *rewrite.File) (all []function) {
	for n := range ast.Preorder(f.Tree()) {
		if decl, ok := n.(*ast.FuncDecl); ok && decl.Body != nil {
			all = append(all, function{f, decl.Name.Name, decl.Type, decl.Body})
		} else if lit, ok := n.(*ast.FuncLit); ok {
			all = append(all, function{f, "", lit.Type, lit.Body})
		}
	}
	return all
}

// calleeName returns the F of F(), x.F() or F[T]().
func calleeName(call *ast.CallExpr) (qualifier, name string) {
	fun := ast.Unparen(call.Fun)
	if index, ok := fun.(*ast.IndexExpr); ok {
		fun = index.X
	}
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		return types.ExprString(sel.X), sel.Sel.Name
	}
	if ident, ok := fun.(*ast.Ident); ok {
		return "", ident.Name
	}
	return "", ""
}
