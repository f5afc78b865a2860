package yields

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
)

// This file surveys how a package uses its variables.

type variables map[*types.Var]*variable

type variable struct {
	captured  token.Pos // where a function literal first uses it
	assigned  token.Pos // where it is last changed, or anyTime
	addressed bool
	// For a slice: whether its declaration makes its elements, and whether others may hold them all the same.
	made, lent bool
	escapes    bool // it is captured by a function that is not just deferred
	literal    bool // its declaration gives it a function literal
}

const anyTime = token.Pos(1<<31 - 1)

func (vs variables) of(v *types.Var) *variable {
	if vs[v] == nil {
		vs[v] = new(variable)
	}
	return vs[v]
}

// survey notes how the file uses variables.
func (vs variables) survey(info *types.Info, file *ast.File) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		// enters reports whether a loop or a function starts between the declaration of v and here.
		enters := func(v *types.Var, loops bool) bool {
			return slices.ContainsFunc(stack, func(outer ast.Node) bool {
				switch outer := outer.(type) {
				case *ast.FuncLit:
					return outer.Pos() > v.Pos()
				case *ast.RangeStmt: // an iterator may run the body on another goroutine
					return loops || outer.Pos() > v.Pos() && n.Pos() > outer.Body.Pos() && is[*types.Signature](info.TypeOf(outer.X))
				case *ast.ForStmt:
					return loops
				case *ast.BlockStmt: // a goto can make a loop of all that follows a label
					return loops && slices.ContainsFunc(outer.List, func(s ast.Stmt) bool { return isLabeled(s) && s.Pos() <= n.Pos() })
				case *ast.CaseClause:
					return loops && slices.ContainsFunc(outer.Body, isLabeled)
				case *ast.CommClause:
					return loops && slices.ContainsFunc(outer.Body, isLabeled)
				}
				return false
			})
		}
		assign := func(e ast.Expr) {
			if v := holder(info, e); v != nil && enters(v, true) {
				vs.of(v).assigned = anyTime
			} else if v != nil {
				vs.of(v).assigned = max(vs.of(v).assigned, n.End())
			}
		}
		address := func(e ast.Expr) {
			if v := holder(info, e); v != nil {
				vs.of(v).addressed = true
			} else if v := sliceHolding(info, e); v != nil {
				vs.of(v).lent = true
			}
		}
		vs.surveySlices(info, n, stack)
		switch n := n.(type) {
		case *ast.Ident:
			if v, ok := info.Uses[n].(*types.Var); ok && !v.IsField() && !isGlobal(v) && enters(v, false) {
				use := vs.of(v)
				use.captured, use.escapes = cmp.Or(use.captured, n.Pos()), use.escapes || v.Kind() == types.ResultVar && !onlyDeferred(v, stack)
			}
		case *ast.AssignStmt:
			for i, e := range n.Lhs {
				assign(e)
				if id, ok := e.(*ast.Ident); ok && len(n.Lhs) == len(n.Rhs) {
					if v, ok := info.Defs[id].(*types.Var); ok {
						_, vs.of(v).literal = n.Rhs[i].(*ast.FuncLit)
					}
				}
			}
		case *ast.IncDecStmt:
			assign(n.X)
		case *ast.RangeStmt:
			for _, e := range []ast.Expr{n.Key, n.Value} {
				// Before Go 1.22 all rounds share the variables that the loop declares.
				if id, ok := e.(*ast.Ident); ok && n.Tok == token.DEFINE && sharesLoopVariables(info.FileVersions[file]) {
					if v, ok := info.Defs[id].(*types.Var); ok {
						vs.of(v).assigned = anyTime
					}
				} else if v := holder(info, e); v != nil {
					vs.of(v).assigned = anyTime
				}
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				address(n.X)
			}
		case *ast.SliceExpr:
			if is[*types.Array](info.TypeOf(n.X)) {
				address(n.X)
			}
		case *ast.SelectorExpr:
			if takesAddress(info, n) {
				address(n.X)
			}
		}
		return true
	})
}

func isLabeled(s ast.Stmt) bool {
	_, ok := s.(*ast.LabeledStmt)
	return ok
}

// onlyDeferred reports whether each function literal between the declaration of v and a use is deferred at once.
func onlyDeferred(v *types.Var, stack []ast.Node) bool {
	for i, n := range stack {
		if literal, ok := n.(*ast.FuncLit); ok && literal.Pos() > v.Pos() {
			if d, ok := stack[i-2].(*ast.DeferStmt); !ok || d.Call.Fun != literal {
				return false
			}
		}
	}
	return true
}

// holder returns the variable of whose own memory e is a part, or nil.
func holder(info *types.Info, e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if s := info.Selections[e]; s == nil {
			return holder(info, e.Sel)
		} else if !s.Indirect() {
			return holder(info, e.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](core(info.TypeOf(e.X))) {
			return holder(info, e.X)
		}
	}
	return nil
}

// takesAddress reports whether e is a method with a pointer receiver, of an operand that is no pointer.
func takesAddress(info *types.Info, e *ast.SelectorExpr) bool {
	s := info.Selections[e]
	if s == nil || s.Kind() != types.MethodVal || is[*types.Pointer](info.TypeOf(e.X)) {
		return false
	}
	return is[*types.Pointer](s.Obj().(*types.Func).Signature().Recv().Type())
}

func isGlobal(v *types.Var) bool {
	return v.Kind() == types.PackageVar || v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
}

func sharesLoopVariables(goVersion string) bool {
	return goVersion != "" && version.Compare(goVersion, "go1.22") < 0
}
