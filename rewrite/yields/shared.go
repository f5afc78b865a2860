package yields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/heddle/heddle/runtime/library"
)

// This file says which memory goroutines may share. What it cannot rule out, and is on the goroutine's own
// stack after all, the runtime passes over.

// is reports whether the underlying type of t is a T. That of a type parameter is an interface.
func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// mayChange reports whether one goroutine could change the variable while another uses it.
func (w *weaver) mayChange(v *types.Var) bool {
	use := w.vars[v]
	switch {
	case !isGlobal(v):
		return use != nil && (use.addressed || use.escapes || use.captured != 0 && use.assigned > use.captured)
	case strings.HasPrefix(v.Name(), "goCover_"):
		return false
	case types.Identical(v.Type(), types.Universe.Lookup("error").Type()) && (use == nil || use.assigned == 0 && !use.addressed):
		return v.Exported() && w.nature(v) == library.Woven // any other is a sentinel
	}
	return v.Exported() || use != nil
}

// shared reports whether e is memory that goroutines may share.
func (w *weaver) shared(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := w.Uses[e].(*types.Var)
		return ok && w.mayChange(v)
	case *ast.SelectorExpr:
		s := w.Selections[e]
		if s == nil {
			return w.shared(e.Sel)
		}
		return s.Kind() == types.FieldVal && (s.Indirect() || w.shared(e.X))
	case *ast.IndexExpr:
		t := core(w.TypeOf(e.X))
		return is[*types.Pointer](t) || is[*types.Array](t) && w.shared(e.X) || w.Types[e].Addressable() && !is[*types.Array](t) && w.isSliceLike(t)
	case *ast.StarExpr:
		return w.Types[e].IsValue()
	}
	return false
}

// isSliceLike reports whether t is a slice, or a type parameter that stands only for slices.
func (w *weaver) isSliceLike(t types.Type) bool { return is[*types.Slice](core(t)) }

func (w *weaver) isMap(e ast.Expr) bool { return is[*types.Map](core(w.TypeOf(e))) }

// core returns the one type that a type parameter such as S ~[]E stands for, and any other type as it is.
func core(t types.Type) types.Type {
	terms := termsOf(t)
	if len(terms) == 0 || slices.ContainsFunc(terms, func(u types.Type) bool { return !types.Identical(u.Underlying(), terms[0].Underlying()) }) {
		return t
	}
	return terms[0]
}

// termsOf returns the types that the constraint of a type parameter names.
func termsOf(t types.Type) (terms []types.Type) {
	var add func(types.Type)
	add = func(t types.Type) {
		switch u := t.Underlying().(type) {
		case *types.Interface:
			for embedded := range u.EmbeddedTypes() {
				add(embedded)
			}
		case *types.Union:
			for term := range u.Terms() {
				add(term.Type())
			}
		default:
			terms = append(terms, t)
		}
	}
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		add(param)
	}
	return terms
}

// isUnion reports whether t is a type parameter that stands for several types, of which some have elements
// that can be shared.
func (w *weaver) isUnion(t types.Type) bool {
	return core(t) == t && slices.ContainsFunc(termsOf(t), func(u types.Type) bool {
		return is[*types.Slice](u) || is[*types.Map](u) || is[*types.Pointer](u) || is[*types.Array](u)
	})
}

// readsShared reports whether evaluating e, which is not itself read if onlyAddress is set, reads memory
// that a call could change.
func (w *weaver) readsShared(e ast.Expr, onlyAddress bool) (found bool) {
	if onlyAddress {
		w.operands(e, func(operand ast.Expr) { found = found || w.readsShared(operand, false) })
		return found
	}
	ast.Inspect(e, func(n ast.Node) bool {
		x, ok := n.(ast.Expr)
		if index, isIndex := n.(*ast.IndexExpr); ok && w.shared(x) || isIndex && w.isMap(index.X) {
			found = true
		}
		return !found && !w.isCall(n)
	})
	return found
}

// operands visits the expressions whose values give the address of e, or e itself if it has none.
func (w *weaver) operands(e ast.Expr, visit func(ast.Expr)) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
	case *ast.StarExpr:
		visit(e.X)
	case *ast.SelectorExpr:
		if w.Selections[e] != nil && is[*types.Pointer](core(w.TypeOf(e.X))) {
			visit(e.X)
		} else if w.Selections[e] != nil {
			w.operands(e.X, visit)
		}
	case *ast.IndexExpr:
		if t := core(w.TypeOf(e.X)); w.isMap(e.X) {
			visit(e)
			return
		} else if w.isSliceLike(t) || is[*types.Pointer](t) {
			visit(e.X)
		} else {
			w.operands(e.X, visit)
		}
		visit(e.Index)
	default:
		visit(e)
	}
}

// isCall reports whether n runs other code or waits: it is a call of a function, or a receive.
func (w *weaver) isCall(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		if fun := w.Types[n.Fun]; !fun.IsBuiltin() {
			return !fun.IsType()
		}
		switch builtin(w.Info, n) {
		case "copy", "append", "recover": // these change what the operands around them see
			return true
		}
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	}
	return false
}

func builtin(info *types.Info, call *ast.CallExpr) string {
	id, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		id = selector.Sel
	}
	if b, ok := info.Uses[id].(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// repeatable reports whether a copy of e's text has the same value, and no effect.
func (w *weaver) repeatable(e ast.Expr) bool {
	if text := w.Text(e); strings.Contains(text, "\n") || strings.Contains(text, "/*") {
		return false
	}
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.CompositeLit:
			return false
		case *ast.CallExpr:
			if name := builtin(w.Info, n); !w.Types[n.Fun].IsType() && name != "len" && name != "cap" {
				return false
			} else if name == "len" && is[*types.Chan](core(w.TypeOf(n.Args[0]))) {
				return false
			}
		}
		if w.isCall(n) {
			return false
		}
	}
	return true
}
