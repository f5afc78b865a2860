package monitors

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
)

// weaveSite makes a function call its hooks:
//
//	func F(a A) (r R) { if on { before(a) }; if on { defer after(a, &r) }; ...
//
// The deferred call adds no frame, runs after the function's own deferred calls, and gets the arguments as
// they were at the start.
func (w *weaver) weaveSite(s *site) {
	inlined := s.needsInlining()
	if returns, ok := s.plainReturns(); ok && !inlined && !w.Later.Returns(w.pkg, s.decl) {
		w.weaveReturns(s, returns)
		return
	}
	t := s.target()
	before := w.hook(t, s.matches, specs.Before)
	after := w.hook(t, s.matches, specs.After, specs.Finally)
	if ret := s.soleReturn(); ret != nil && before == nil && inlined {
		w.weaveConstruction(s, ret, after)
		return
	} else if inlined {
		w.weaveInlinable(s, before, after)
		return
	}
	s.file.Insert(s.decl.Body.Lbrace+1, before.now()+after.deferred())
}

// target describes the site's function for its hooks.
func (s *site) target() *target {
	f, fn := s.file, s.decl
	t := &target{file: f, pos: fn.Pos(), args: values(f, fn.Type.Params), results: values(f, fn.Type.Results), trivial: isTrivial(fn.Body)}
	if fn.Recv != nil {
		_, pointer, typeParams := rewrite.Receiver(fn)
		t.receiver, t.pointer, t.method = values(f, fn.Recv)[0], pointer, len(typeParams) > 0
	}
	t.typeArgs = f.Vars(fn.Type.TypeParams)
	return t
}

func values(f *rewrite.File, list *ast.FieldList) []value {
	var all []value
	for _, v := range f.Vars(list) {
		text := f.Text(v.Type)
		if element, variadic := strings.CutPrefix(text, "..."); variadic {
			text = "[]" + element
		}
		all = append(all, value{text, v.Name})
	}
	return all
}

// isTrivial reports whether a body does nothing but return constants.
func isTrivial(body *ast.BlockStmt) bool {
	if len(body.List) != 1 {
		return len(body.List) == 0
	}
	ret, ok := body.List[0].(*ast.ReturnStmt)
	return ok && !slices.ContainsFunc(ret.Results, func(e ast.Expr) bool { return !isConstant(e) })
}

// needsInlining reports whether the compiler is likely to inline the function, and to keep on its caller's
// stack something that it allocates. A hook would end that.
func (s *site) needsInlining() bool {
	const mostNodes = 110 // somewhat above the compiler's budget of 80, which it counts differently
	if s.decl.Type.Results == nil || rewrite.HasDirective(s.file.Tree(), s.decl, "noinline") {
		return false
	}
	nodes, calls, allocates, possible := 0, 0, false, true
	for _, m := range s.matches {
		allocates = allocates || m.event.Spec.Mask(m.event.Results...) != 0
		possible = possible && m.event.Phase != specs.Finally
	}
	possible = possible && s.bodyCanMove()
	ast.Inspect(s.decl.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil:
			return false
		case *ast.DeferStmt, *ast.GoStmt, *ast.SelectStmt:
			possible = false
		case *ast.FuncLit:
			allocates = true
			return false
		case *ast.UnaryExpr:
			allocates = allocates || n.Op == token.AND
		case *ast.CallExpr:
			switch name := types.ExprString(n.Fun); {
			case slices.Contains([]string{"new", "make", "string", "[]byte"}, name):
				allocates = true
			case slices.ContainsFunc([]string{"recover", "caller", "stack", "helper"}, func(part string) bool { return strings.Contains(strings.ToLower(name), part) }):
				possible = false // it may count frames, and would see those of the closures
			case types.Universe.Lookup(name) == nil:
				calls++
			}
		}
		nodes++
		return true
	})
	return possible && allocates && calls <= 1 && nodes <= mostNodes
}

// bodyCanMove reports whether the body means the same in a closure that has the function's results. It does
// not if the signature's names hide a part of the results' types, or if the body declares a parameter again.
func (s *site) bodyCanMove() bool {
	used := s.resultTypes()
	for _, stmt := range s.decl.Body.List {
		if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
			used = append(used, assign.Lhs...)
		}
	}
	return !s.hidesAny(used)
}

func (s *site) resultTypes() (all []ast.Expr) {
	for _, v := range s.file.Vars(s.decl.Type.Results) {
		all = append(all, v.Type)
	}
	return all
}

// hidesAny reports whether one of the expressions has a name that the signature declares, or cannot be spelt again.
func (s *site) hidesAny(used []ast.Expr) bool {
	declared := map[string]bool{}
	for _, list := range []*ast.FieldList{s.decl.Recv, s.decl.Type.Params, s.decl.Type.Results} {
		for i := 0; list != nil && i < len(list.List); i++ {
			for _, name := range list.List[i].Names {
				declared[name.Name] = name.Name != "_"
			}
		}
	}
	for _, e := range used {
		for n := range ast.Preorder(e) {
			_, mayHaveTags := n.(*ast.StructType)
			if ident, ok := n.(*ast.Ident); mayHaveTags || ok && declared[ident.Name] {
				return true
			}
		}
	}
	return false
}

// weaveInlinable moves the body and the hooks into a closure. The compiler charges a function little for
// calling its own parameter and nothing for the body of a closure, and then inlines a closure that is called
// once whatever its size.
//
//	func F(a A) (r R) { inline(func() { before(a); saved := a; r = func() (r R) { ... }(); after(saved, &r) }); return }
func (w *weaver) weaveInlinable(s *site, before, after *hookCall) {
	var names, declared []string
	for _, v := range s.file.Vars(s.decl.Type.Results) {
		names, declared = append(names, v.Name()), append(declared, v.Name()+" "+types.ExprString(v.Type))
	}
	var save string
	if after != nil {
		for i, arg := range after.args {
			if !strings.HasPrefix(arg, "&") {
				after.args[i] = w.fresh("Arg")
				save += after.args[i] + " := " + arg + "; "
			}
		}
	}
	s.file.Wrap(s.decl.Body,
		"{ "+w.inline(s.file)+"(func() { "+before.now()+save+strings.Join(names, ", ")+" = func() ("+strings.Join(declared, ", ")+") ",
		"(); "+after.now()+"}); return }")
}

// inline declares a function that calls its argument. The compiler takes two calls at one position for
// recursion, so each woven function has one of its own.
func (w *weaver) inline(f *rewrite.File) string {
	name := w.fresh("Inline")
	f.Append(rewrite.Generated(w.pkg.Path+"/"+name, 1) + "func " + name + "(body func()) { body() }\n")
	return name
}

// soleReturn returns the body's one statement, if that returns a new object or another call's result as a
// named type, which is likely to be an interface.
func (s *site) soleReturn() *ast.ReturnStmt {
	body, results := s.decl.Body.List, s.decl.Type.Results
	if len(body) != 1 || results.NumFields() != 1 || slices.ContainsFunc(s.matches, callsFuncValues) {
		return nil
	}
	ret, ok := body[0].(*ast.ReturnStmt)
	_, local := results.List[0].Type.(*ast.Ident)
	_, imported := results.List[0].Type.(*ast.SelectorExpr)
	if !ok || len(ret.Results) != 1 || !local && !imported {
		return nil
	}
	switch x := ret.Results[0].(type) {
	case *ast.UnaryExpr:
		if x.Op == token.AND {
			return ret
		}
	case *ast.CallExpr:
		if qualifier, name := calleeName(x); qualifier != "" || types.Universe.Lookup(name) == nil { // min(1, 2) is untyped
			return ret
		}
	}
	return nil
}

func callsFuncValues(m match) bool {
	return slices.ContainsFunc(m.event.Spec.Events, func(e *specs.Event) bool {
		return slices.ContainsFunc(e.Calls, func(c *specs.Call) bool { return c.Form == specs.FuncValue })
	})
}

// weaveConstruction gives the hook a copy of the result. The compiler still sees the result's dynamic type, calls
// its methods directly, and so keeps their arguments on the stack.
//
//	func F(a A) (r R) { made := &T{a}; inline(func() { var r R = made; after(a, &r) }); return made }
func (w *weaver) weaveConstruction(s *site, ret *ast.ReturnStmt, after *hookCall) {
	made, result := w.fresh("Made"), s.file.Vars(s.decl.Type.Results)[0]
	s.file.Replace(ret.Pos(), ret.Results[0].Pos(), made+" := ")
	s.file.Insert(ret.End(), "; "+w.inline(s.file)+"(func() { var "+result.Name()+" "+types.ExprString(result.Type)+" = "+made+"; _ = "+result.Name()+";"+
		after.now()+"}); return "+made)
}
