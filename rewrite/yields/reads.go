package yields

import (
	"go/ast"
	"go/token"
	"go/types"
)

// This file weaves the reads in expressions.
//
// The compiler makes the calls of a statement first, and reads variables as late as it can: in "return v,
// parse(&v)" it reads v after the call. So a read that has a call after it keeps its place, and gets a loose
// yield point. Any other becomes a call itself, and happens exactly at its yield point.

// A region is a group of operands that are read after the last call among them, which starts there.
type region token.Pos

func (r region) late(e ast.Expr) bool { return token.Pos(r) >= e.End() }

func (w *weaver) region(exprs ...ast.Expr) (r region) {
	for _, e := range exprs {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(n ast.Node) bool {
			if w.isCall(n) {
				r = max(r, region(n.Pos()))
				return false
			}
			_, literal := n.(*ast.FuncLit)
			return !literal
		})
	}
	return r
}

// values weaves expressions that are evaluated together.
func (w *weaver) values(exprs ...ast.Expr) {
	r := w.region(exprs...)
	for _, e := range exprs {
		w.value(e, r)
	}
}

// address weaves what is read to find the address of e.
func (w *weaver) address(e ast.Expr, r region) {
	w.operands(e, func(operand ast.Expr) { w.value(operand, r) })
}

// through passes the value of e through a function of the folder woven, unless that would read it too early.
func (w *weaver) through(function string, e ast.Expr, r region) {
	if !r.late(e) || !w.readsShared(e, false) {
		w.Wrap(e, w.call(function), ")")
	}
}

// value weaves an expression whose value is used.
func (w *weaver) value(e ast.Expr, r region) {
	if tv := w.Types[e]; e == nil || tv.Value != nil || tv.IsType() {
		return
	}
	if paren, ok := e.(*ast.ParenExpr); ok {
		w.value(paren.X, r)
		return
	}
	if w.shared(e) {
		if !r.late(e) {
			w.Wrap(e, w.call("Load")+"& ", ")")
		} else if !w.readsShared(e, true) {
			w.Wrap(e, " (*"+w.call("Reading")+"& ", "))")
		}
		w.address(e, r)
		return
	}
	switch e := e.(type) {
	case *ast.SelectorExpr:
		w.selector(e, r)
	case *ast.IndexExpr:
		if w.isMap(e.X) {
			w.through("Reading", e.X, r)
		}
		w.value(e.X, r)
		w.value(e.Index, r)
	case *ast.SliceExpr:
		if t := w.TypeOf(e.X); w.isSliceLike(t) || is[*types.Pointer](t) || is[*types.Basic](t) {
			w.value(e.X, r)
		} else {
			w.address(e.X, r)
		}
		w.value(e.Low, r)
		w.value(e.High, r)
		w.value(e.Max, r)
	case *ast.TypeAssertExpr:
		w.value(e.X, r)
	case *ast.UnaryExpr:
		switch e.Op {
		case token.AND:
			w.address(e.X, r)
		case token.ARROW:
			w.values(e.X)
		default:
			w.value(e.X, r)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			w.values(e.X)
			w.values(e.Y)
		} else {
			w.value(e.X, r)
			w.value(e.Y, r)
		}
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				if element = pair.Value; w.isMap(e) {
					w.value(pair.Key, r)
				}
			}
			w.value(element, r)
		}
	case *ast.CallExpr:
		w.callExpr(e, r)
	}
}

func (w *weaver) selector(e *ast.SelectorExpr, r region) {
	s := w.Selections[e]
	switch {
	case s == nil || s.Kind() == types.MethodExpr:
	case s.Kind() == types.FieldVal || is[*types.Pointer](w.TypeOf(e.X)) || len(s.Index()) == 1 && !takesAddress(w.Info, e):
		w.value(e.X, r)
	default:
		w.address(e.X, r)
	}
}

func (w *weaver) callExpr(call *ast.CallExpr, outer region) {
	if w.Types[call.Fun].IsType() {
		if is[*types.Basic](w.TypeOf(call)) && w.mayShareElements(call.Args[0]) {
			w.through("ReadingAll", call.Args[0], outer)
		}
		w.value(call.Args[0], outer)
		return
	}
	r := w.region(append([]ast.Expr{call.Fun}, call.Args...)...)
	switch name := builtin(w.Info, call); name {
	case "":
		w.receiver(call.Fun, r)
		w.value(call.Fun, r)
		w.arguments(call, r)
	case "Sizeof", "Offsetof", "Alignof":
		return
	case "len", "cap", "append", "copy", "delete", "clear":
		if is[*types.Array](w.TypeOf(call.Args[0])) {
			w.address(call.Args[0], r)
			return
		}
		w.contents(name, call, r)
	default:
		r = max(r, outer)
	}
	for _, arg := range call.Args {
		w.value(arg, r)
	}
}

// contents weaves what a built-in function does to the elements of a map or a slice.
func (w *weaver) contents(name string, call *ast.CallExpr, r region) {
	first, last := call.Args[0], call.Args[len(call.Args)-1]
	switch {
	case w.isMap(first) && name == "len":
		w.through("Reading", first, r)
	case w.isMap(first):
		w.through("Writing", first, r)
	case name == "append" && w.mayShareElements(first):
		w.through("Appending", first, r)
	case (name == "copy" || name == "clear") && w.mayShareElements(first):
		w.through("WritingAll", first, r)
	}
	if (name == "copy" && last != first || call.Ellipsis.IsValid()) && w.mayShareElements(last) {
		w.through("ReadingAll", last, r)
	}
}
