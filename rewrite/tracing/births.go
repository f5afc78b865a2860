package tracing

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A variable on the stack has the address of the one that its declaration made last time. So that the two
// are not taken for one object, a declaration tells the tracer. It does so only where the program takes the
// address anyway, and so moves nothing to the heap.

// findAddresses notes the variables whose address is taken.
func (w *weaver) findAddresses(decl ast.Decl) {
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				w.take(n.X)
			}
		case *ast.SelectorExpr:
			if s := w.Selections[n]; s != nil && s.Kind() == types.MethodVal && !w.isPointer(n.X) {
				// A method that the value has too is reached through an embedded pointer, or takes a copy.
				if byValue, _, _ := types.LookupFieldOrMethod(s.Recv(), false, s.Obj().Pkg(), n.Sel.Name); byValue == nil {
					w.take(n.X)
				}
			}
		}
	}
}

func (w *weaver) isPointer(e ast.Expr) bool {
	_, ok := w.TypeOf(e).Underlying().(*types.Pointer)
	return ok
}

func (w *weaver) take(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		w.taken[w.Uses[e]] = true
	case *ast.SelectorExpr:
		if s := w.Selections[e]; s != nil && !s.Indirect() {
			w.take(e.X)
		}
	case *ast.IndexExpr:
		if _, ok := w.TypeOf(e.X).Underlying().(*types.Array); ok {
			w.take(e.X)
		}
	}
}

// parameters tells of the variables that a call makes, which may be in the caller's frame.
func (fn *function) parameters(body *ast.BlockStmt, lists ...*ast.FieldList) {
	for _, list := range lists {
		for i := 0; list != nil && i < len(list.List); i++ {
			for _, name := range list.List[i].Names {
				fn.Insert(body.Lbrace+1, fn.birth(name, nil))
			}
		}
	}
}

// births returns the statements that follow a declaration or an assignment.
func (fn *function) births(s ast.Stmt) (code string) {
	each := func(count int, name func(int) ast.Expr, values []ast.Expr) {
		for i := range count {
			var value ast.Expr
			if len(values) == count {
				value = values[i]
			}
			code += fn.birth(name(i), value)
		}
	}
	switch s := s.(type) {
	case *ast.AssignStmt:
		each(len(s.Lhs), func(i int) ast.Expr { return s.Lhs[i] }, s.Rhs)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if v, ok := spec.(*ast.ValueSpec); ok {
				each(len(v.Names), func(i int) ast.Expr { return v.Names[i] }, v.Values)
			}
		}
	}
	return code
}

func (fn *function) birth(target, value ast.Expr) string {
	name, ok := target.(*ast.Ident)
	if !ok || name.Name == "_" {
		return ""
	}
	v, ok := fn.ObjectOf(name).(*types.Var)
	if !ok {
		return ""
	}
	if pointer, ok := v.Type().Underlying().(*types.Pointer); ok && fn.allocates(value) && mayHoldReceiver(pointer.Elem()) {
		return " " + fn.prefix + "Born(" + name.Name + ");"
	} else if fn.Defs[name] != nil && fn.taken[v] && mayHoldReceiver(v.Type()) {
		return " " + fn.prefix + "Born(&" + name.Name + ");"
	}
	return ""
}

// allocates reports whether e is &T{...} or new(T).
func (fn *function) allocates(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		_, literal := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && literal
	case *ast.CallExpr:
		return fn.Types[e.Fun].IsBuiltin() && lastName(e.Fun) == "new"
	}
	return false
}

func mayHoldReceiver(t types.Type) bool {
	switch types.Unalias(t).(type) {
	case *types.Named, *types.Struct, *types.Array:
		return true
	}
	return false
}
