package monitors

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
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

// findAttempts finds the functions whose failure abandons output: those that return an error, and make an
// object of a spec that asks, themselves or through constructors of their own package. It goes by names, and
// errs towards too many, which costs only time.
func (w *weaver) findAttempts() error {
	makers := map[string][]*specs.Call{} // by import path
	var marks []string
	for e, c := range w.calls {
		if e.Kind == specs.Create && e.Spec.Abandons() && c.Package != "" && !w.pkg.Std {
			makers[c.Package] = append(makers[c.Package], c)
			if marks = append(marks, `"`+c.Package+`"`); c.Package == w.pkg.ImportPath {
				marks = append(marks, c.Name)
			}
		}
	}
	constructors, done := map[string]bool{}, map[*ast.BlockStmt]bool{}
	for known := -1; known < len(constructors); marks = append(marks, slices.Sorted(maps.Keys(constructors))...) {
		known = len(constructors)
		files, err := w.pkg.Parsed(slices.Compact(slices.Sorted(slices.Values(marks)))...)
		if err != nil {
			return err
		}
		for _, f := range files {
			imports := f.ImportPaths()
			imports[""] = w.pkg.ImportPath
			for _, fn := range functions(f) {
				if done[fn.body] || fn.typ.Results == nil || !fn.calls(func(qualifier, name string) bool {
					return constructors[name] && imports[qualifier] == "" || qualifier == "" && constructors[name] || makes(makers, imports, qualifier, name)
				}) {
					continue
				}
				results := f.Vars(fn.typ.Results)
				fails := len(results) > 0 && f.Text(results[len(results)-1].Type) == "error"
				if done[fn.body] = true; fails {
					w.attempts = append(w.attempts, fn)
				}
				if strings.HasPrefix(strings.ToLower(fn.name), "new") || slices.ContainsFunc(results, isPointer) && fn.name != "" {
					constructors[fn.name] = true
				}
			}
		}
	}
	return nil
}

func isPointer(v rewrite.Var) bool {
	_, ok := v.Type.(*ast.StarExpr)
	return ok
}

// makes reports whether a call may lead to a creation event. NewWriter is taken to call NewWriterSize.
func makes(makers map[string][]*specs.Call, imports map[string]string, qualifier, name string) bool {
	for importName, path := range imports {
		for _, c := range makers[path] {
			if c.Form == specs.Method && c.Name == name || (importName == qualifier || importName == ".") && name != "" && strings.HasPrefix(c.Name, name) {
				return true
			}
		}
	}
	return false
}

func (fn function) calls(wanted func(qualifier, name string) bool) bool {
	for n := range ast.Preorder(fn.body) {
		if call, ok := n.(*ast.CallExpr); ok && wanted(calleeName(call)) {
			return true
		}
	}
	return false
}

// weaveAttempt makes a function tell the runtime when it starts, and whether it has failed.
func (w *weaver) weaveAttempt(fn function) {
	results := fn.file.Vars(fn.typ.Results)
	result := "&" + results[len(results)-1].Name()
	fn.file.Insert(fn.body.Lbrace+1, " defer "+w.pkg.Fresh("Conclude")+"("+w.pkg.Fresh("Attempt")+"("+result+"), "+result+");")
}
