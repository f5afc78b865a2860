package monitors

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"sync"

	"github.com/heddle/heddle/specs"
)

// plainReturns returns the function's return statements, and whether a hook at each of them does what a deferred
// one would. It does not if anything of the function's own runs after them.
func (s *site) plainReturns() (returns []*ast.ReturnStmt, ok bool) {
	t := s.target()
	ok = slices.ContainsFunc(s.matches, func(m match) bool { return m.event.Phase == specs.After }) &&
		!t.method && len(t.typeArgs) == 0 && !s.hidesAny(s.resultTypes()) &&
		!slices.ContainsFunc(s.matches, func(m match) bool { return m.event.Phase == specs.Finally || callsFuncValues(m) })
	ast.PreorderStack(s.decl.Body, nil, func(n ast.Node, outer []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.DeferStmt:
			ok = false
		case *ast.ReturnStmt:
			returns = append(returns, n)
			ok = ok && !slices.ContainsFunc(outer, isRange) // an iterator may have more to do
		}
		return ok
	})
	return returns, ok
}

func isRange(n ast.Node) bool {
	_, ok := n.(*ast.RangeStmt)
	return ok
}

// weaveReturns calls the after hook where the function returns, which costs less than a deferred call.
//
//	func F(a A) R { saved := a; var r R; ...; { r = x; if on { after(saved, r) }; return r } }
func (w *weaver) weaveReturns(s *site, returns []*ast.ReturnStmt) {
	t, vars := s.target(), s.file.Vars(s.decl.Type.Results)
	start := w.hook(t, s.matches, specs.Before).now()
	var results []string
	for i := range t.results {
		name := w.fresh("Result")
		t.results[i].name, results = func() string { return name }, append(results, name)
		start += " var " + name + " " + types.ExprString(vars[i].Type) + "; _ = " + name + ";"
	}
	// The hook gets the arguments as they were at the start, and under names that nothing hides.
	save := func(v *value) {
		original := v.name
		v.name = sync.OnceValue(func() string {
			name := w.fresh("Arg")
			start += " " + name + " := " + original() + "; _ = " + name + ";"
			return name
		})
	}
	save(&t.receiver)
	for i := range t.args {
		save(&t.args[i])
	}
	t.byValue = true
	after := w.hook(t, s.matches, specs.After)
	s.file.Insert(s.decl.Body.Lbrace+1, start)
	list, call := strings.Join(results, ", "), after.now()
	for _, ret := range returns {
		assign, returned := list+" =", list
		if len(vars) == 0 {
			assign = ""
		} else if len(ret.Results) == 0 {
			var named []string
			for _, v := range vars {
				named = append(named, v.Name())
			}
			assign, returned = assign+strings.Join(named, ", "), "" // the compiler still refuses a result that is hidden
		}
		s.file.Wrap(ret, "{ ", ";"+call+"return "+returned+" }")
		s.file.Replace(ret.Pos(), ret.Pos()+token.Pos(len("return")), assign)
	}
	if len(vars) == 0 {
		s.file.Insert(s.decl.Body.Rbrace, ";"+call)
	}
}
