package monitors

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/heddle/heddle/specs"
)

// A judge decides whether an event's code is harmless: it cannot panic, and calls nothing but built-ins and
// helpers that are harmless too. Such code runs without a guard, for a few nanoseconds.
type judge struct {
	event  *specs.Event
	nonNil map[string]bool // expressions whose fields can be read
	open   map[*specs.Helper]bool
	// fields are those that the receiver has without embedding. Unless the spec has been tried with its types, as a
	// shipped one has, any other may lie behind a nil pointer, and any two values may be incomparable.
	fields map[string]bool
}

// harmlessSteps returns how many of the event's first steps are harmless, and whether all its code is.
func (t *target) harmlessSteps(m match) (n int, all bool) {
	j := judge{m.event, map[string]bool{m.call.Receiver: true}, map[*specs.Helper]bool{}, map[string]bool{}}
	if m.call.Form == specs.Method {
		for _, field := range structs(t.file.Tree())[m.call.Type] {
			for _, name := range field.Names {
				j.fields[m.call.Receiver+"."+name.Name] = true
			}
		}
	}
	for i, step := range m.event.Steps {
		if !j.harmless(step.Code.Node) {
			return i, false
		}
		if test, ok := step.Code.Node.(*ast.BinaryExpr); ok && step.Name == "" && test.Op == token.NEQ && types.ExprString(test.Y) == "nil" {
			j.nonNil[types.ExprString(test.X)] = true
		}
	}
	return len(m.event.Steps), !slices.ContainsFunc(m.event.Args, func(a specs.Arg) bool { return !j.harmless(a.Code.Node) })
}

func (j judge) harmless(root ast.Node) bool {
	ok := true
	ast.Inspect(root, func(n ast.Node) bool {
		deeper := true
		switch n := n.(type) {
		case nil, *ast.Ident, *ast.BasicLit, *ast.ParenExpr, *ast.BlockStmt, *ast.ReturnStmt, *ast.IfStmt:
		case *ast.UnaryExpr:
			ok = ok && n.Op != token.ARROW
		case *ast.BinaryExpr:
			ok = ok && j.harmlessOperation(n)
		case *ast.SelectorExpr:
			_, simple := n.X.(*ast.Ident)
			ok, deeper = ok && (j.nonNil[types.ExprString(n.X)] && (j.event.Spec.File.Shipped || j.fields[types.ExprString(n)]) || simple && j.event.Imported(n) != ""), false
		case *ast.CallExpr:
			ok = ok && j.harmlessFunc(types.ExprString(n.Fun))
		case *ast.TypeSwitchStmt:
			ok, deeper = ok && j.harmlessSwitch(n), false
		default:
			ok = false
		}
		return ok && deeper
	})
	return ok
}

func (j judge) harmlessOperation(n *ast.BinaryExpr) bool {
	switch n.Op {
	case token.QUO, token.REM:
		return false
	case token.SHL, token.SHR:
		return isConstant(n.Y)
	case token.EQL, token.NEQ:
		return j.event.Spec.File.Shipped || isConstant(n.X) || isConstant(n.Y)
	}
	return true
}

func isConstant(e ast.Expr) bool {
	_, literal := e.(*ast.BasicLit)
	return literal || slices.Contains([]string{"nil", "true", "false"}, types.ExprString(e))
}

func (j judge) harmlessFunc(name string) bool {
	h := j.event.Spec.File.Helpers[name]
	if h == nil || j.event.Defines(name) {
		return slices.Contains([]string{"len", "cap", "id", "holds", "marked", "involved", "fresh", "peek", "sampled"}, name)
	}
	if j.open[h] {
		return false
	}
	j.open[h] = true
	defer delete(j.open, h)
	return judge{&specs.Event{Spec: j.event.Spec}, nil, j.open, nil}.harmless(h.Node.(*ast.FuncDecl).Body)
}

// harmlessSwitch accepts switch x.(type), which declares nothing.
func (j judge) harmlessSwitch(s *ast.TypeSwitchStmt) bool {
	head, ok := s.Assign.(*ast.ExprStmt)
	if !ok || s.Init != nil {
		return false
	}
	assertion, ok := head.X.(*ast.TypeAssertExpr)
	return ok && j.harmless(assertion.X) && !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool {
		return !j.harmless(&ast.BlockStmt{List: clause.(*ast.CaseClause).Body})
	})
}
