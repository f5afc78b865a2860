package tracing

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/heddle/heddle/runtime/trace"
)

// A sequence marks the calls of one statement or expression, in the order in which Go makes them.
//
// The mark of a call goes right after the call before it. No operand moves, and only calls are wrapped, so
// untyped constants keep their types and variables are read when they were.
type sequence struct {
	*function
	depth int
	lead  func(mark string) // puts a mark before everything; nil where there is no such place
	last  ast.Expr          // the latest call, or the &&, || or conversion that holds it
}

// before returns the sequence of a statement that stands in a list.
func (fn *function) before(s ast.Stmt, depth int) *sequence {
	return &sequence{function: fn, depth: depth, lead: func(mark string) { fn.Wrap(s, mark+"; ", "") }}
}

// within returns the sequence of an expression that is evaluated by itself.
func (fn *function) within(e ast.Expr, depth int) *sequence {
	s := &sequence{function: fn, depth: depth}
	if t := fn.TypeOf(e); t != nil {
		if basic, ok := t.Underlying().(*types.Basic); ok && basic.Info()&types.IsBoolean != 0 {
			s.lead = func(mark string) { fn.Wrap(e, "("+mark+" == struct{}{} && (", "))") }
		}
	}
	return s
}

func (s *sequence) walk(n ast.Node) {
	if n == nil {
		return
	}
	ast.Inspect(n, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && (s.Types[e].Value != nil || s.Types[e].IsType()) {
			return false // nothing in it is evaluated
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			s.call(n)
			return false
		case *ast.BinaryExpr:
			if n.Op == token.LAND || n.Op == token.LOR {
				before, right := s.last, s.within(n.Y, s.depth)
				s.walk(n.X)
				if right.walk(n.Y); right.last != nil || s.last != before {
					s.last = n
				}
				return false
			}
		}
		return true
	})
}

func (s *sequence) operands(call *ast.CallExpr) {
	s.walk(call.Fun)
	for _, arg := range call.Args {
		s.walk(arg)
	}
}

func (s *sequence) call(call *ast.CallExpr) {
	if s.Types[call.Fun].IsBuiltin() && strings.HasSuffix(lastName(call.Fun), "of") {
		return // Sizeof, Alignof or Offsetof, whose operand is not evaluated even if the result is no constant
	}
	before := s.last
	s.operands(call)
	if p, ok := s.describe(call); ok {
		s.mark(p, call)
		s.last = call
	} else if s.last != before && s.Types[call.Fun].IsType() && s.TypeOf(call).Underlying() == types.Typ[types.UnsafePointer] {
		s.last = call // nothing may come between the two halves of unsafe.Pointer(v.UnsafeAddr())
	}
}

// results returns how many values an expression has.
func (s *sequence) results(e ast.Expr) int {
	if tuple, ok := s.TypeOf(e).(*types.Tuple); ok {
		return tuple.Len()
	}
	return 1
}

// mark records a call, which is nil for a go statement. Where Go has no place for that, the call goes unmarked:
// that is a call without exactly one result in the last clause of a for statement.
func (s *sequence) mark(p place, call *ast.CallExpr) {
	p.depth = s.depth
	_, afterCondition := s.last.(*ast.BinaryExpr)
	switch {
	case afterCondition:
		mark := s.function.mark(p)
		s.Wrap(s.last, "((", fmt.Sprintf(") && %s == struct{}{} || %[1]s != struct{}{})", mark))
	case s.last != nil && s.generics && s.results(s.last) == 1:
		s.arities[1] = true
		s.Wrap(s.last, s.prefix+"Then(", ", "+s.function.mark(p)+")")
	case s.last != nil && s.generics && s.results(s.last) > 1:
		s.arities[s.results(s.last)] = true
		s.Wrap(s.last, fmt.Sprintf("%sHold%d(", s.prefix, s.results(s.last)), ").then("+s.function.mark(p)+")")
	case s.lead != nil: // before Go 1.18, all of a statement's marks come first
		s.lead(s.function.mark(p))
	case s.generics && call != nil && s.results(call) == 1:
		s.arities[0] = true
		s.Wrap(call, s.prefix+"First("+s.function.mark(p)+", ", ")")
	}
}

// describe returns the site of a call, unless it is a conversion, a builtin, or the work of cgo or of cover.
func (fn *function) describe(call *ast.CallExpr) (p place, ok bool) {
	p = place{role: trace.RoleCall, at: call.Lparen, name: lastName(call.Fun), callee: "func"}
	if t := fn.Types[call.Fun]; t.IsBuiltin() {
		return place{role: trace.RoleAction, at: p.at, name: "panic"}, p.name == "panic"
	} else if t.IsType() || strings.HasPrefix(p.name, "_cgo") || strings.HasPrefix(p.name, "_Cgo") {
		return p, false
	}
	switch callee := uninstantiated(call.Fun).(type) {
	case *ast.Ident:
		if name, ok := strings.CutPrefix(p.name, "_Cfunc_"); ok {
			p.name, p.callee = name, "C"
		} else if declared, ok := fn.Uses[callee].(*types.Func); ok {
			p.callee = declared.Pkg().Name()
		}
	case *ast.SelectorExpr:
		x, isName := ast.Unparen(callee.X).(*ast.Ident)
		if selection := fn.Selections[callee]; selection != nil && selection.Kind() == types.FieldVal {
			break
		} else if p.callee = lastName(callee.X); isName && fn.receiver != nil && fn.Uses[x] == fn.receiver {
			p.role, p.callee = trace.RoleSelfCall, ""
		}
	}
	return p, !strings.HasPrefix(p.callee, "_cover_")
}

func uninstantiated(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return ast.Unparen(e.X)
	case *ast.IndexListExpr:
		return ast.Unparen(e.X)
	}
	return ast.Unparen(e)
}

// lastName returns the name by which people would know a value: conns for p.conns[i].
func lastName(e ast.Expr) string {
	for {
		switch n := ast.Unparen(e).(type) {
		case *ast.Ident:
			return n.Name
		case *ast.SelectorExpr:
			return n.Sel.Name
		case *ast.IndexExpr:
			e = n.X
		case *ast.IndexListExpr:
			e = n.X
		case *ast.StarExpr:
			e = n.X
		case *ast.UnaryExpr:
			e = n.X
		case *ast.TypeAssertExpr:
			e = n.X
		case *ast.CallExpr:
			e = n.Fun
		default:
			return "literal"
		}
	}
}
