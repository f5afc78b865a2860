package yields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// This file weaves statements, and the writes in them.
//
// The yield point of a write is one more operand of its assignment, so it comes after all that the
// statement evaluates: "x = e" becomes "x, _ = e, write(&x)".

// A result is a named one that goroutines may share, with the variable that points to it.
type result struct {
	*types.Var
	pointer string
}

// body weaves the statements of a function, but not those of the function literals in it.
func (w *weaver) body(t *ast.FuncType, b *ast.BlockStmt) {
	w.function, w.results = b, nil
	if t.Results != nil {
		for _, field := range t.Results.List {
			for _, name := range field.Names {
				if v, ok := w.Defs[name].(*types.Var); ok && w.vars[v] != nil && (w.vars[v].escapes || w.vars[v].addressed) {
					w.results = append(w.results, result{Var: v})
				}
			}
		}
	}
	w.block(b)
}

// declare adds a variable at the top of the function, where no goto can jump over it, and returns its name.
func (w *weaver) declare(rest string) string {
	w.locals++
	name := w.prefix + "Local" + strconv.Itoa(w.locals)
	w.Insert(w.function.Lbrace+1, "var "+name+" "+rest+";")
	return name
}

// unseen says that what the statement does to memory is not known, so that no proof rests on it.
func (w *weaver) unseen() { w.warn("Unseen") }

func (w *weaver) warn(function string) {
	if w.warned != function {
		w.warned = function
		w.Insert(w.statement.Pos(), w.call(function)+");")
	}
}

func (w *weaver) block(b *ast.BlockStmt) {
	if b != nil {
		w.list(b.List)
	}
}

func (w *weaver) list(list []ast.Stmt) {
	statement, warned := w.statement, w.warned
	for _, s := range list {
		switch s.(type) {
		case *ast.CaseClause, *ast.CommClause:
		default:
			w.statement, w.warned = s, ""
		}
		w.stmt(s)
	}
	w.statement, w.warned = statement, warned
}

// stmt weaves a statement that another may follow.
func (w *weaver) stmt(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		w.block(s)
	case *ast.LabeledStmt:
		w.stmt(s.Stmt)
	case *ast.AssignStmt:
		if !w.splitResults(s) {
			w.followUp(s.End(), "; ", w.simple(s), "")
		}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if v, ok := spec.(*ast.ValueSpec); ok {
				w.values(v.Values...)
			}
		}
	case *ast.GoStmt:
		w.callExpr(s.Call, region{}, beside)
	case *ast.DeferStmt:
		w.callExpr(s.Call, region{}, atReturn)
	case *ast.ReturnStmt:
		w.returnStmt(s)
		w.values(s.Results...)
	case *ast.IfStmt:
		if points := w.loosePoints(w.simple(s.Init)); len(points) > 0 {
			w.Wrap(s.Cond, "("+strings.Join(points, " == struct{}{} && ")+" == struct{}{}) && (", ")")
		}
		w.values(s.Cond)
		w.block(s.Body)
		w.stmt(s.Else)
	case *ast.ForStmt:
		w.header(s.Init)
		w.values(s.Cond)
		w.header(s.Post)
		w.block(s.Body)
	case *ast.RangeStmt:
		w.rangeStmt(s)
	case *ast.SwitchStmt:
		w.header(s.Init)
		w.values(s.Tag)
		w.block(s.Body)
	case *ast.TypeSwitchStmt:
		w.header(s.Init)
		if assign, ok := s.Assign.(*ast.AssignStmt); ok {
			w.values(assign.Rhs...)
		} else {
			w.simple(s.Assign)
		}
		w.block(s.Body)
	case *ast.CaseClause:
		for _, e := range s.List {
			w.values(e)
		}
		w.list(s.Body)
	case *ast.SelectStmt:
		w.block(s.Body)
	case *ast.CommClause:
		if assign, ok := s.Comm.(*ast.AssignStmt); ok {
			w.values(assign.Rhs...)
			w.followUp(s.Colon+1, "", assign.Lhs, ";")
			w.insertPoints(s.Colon+1, w.unwovenTargets(assign.Lhs))
		} else {
			w.simple(s.Comm)
		}
		w.list(s.Body)
	default:
		w.simple(s)
	}
}

// returnStmt weaves the use of the named results. An inner declaration may hide their names.
func (w *weaver) returnStmt(s *ast.ReturnStmt) {
	function := "LooseWrite"
	if len(s.Results) == 0 {
		function = "LooseRead"
	}
	for i := range w.results {
		r := &w.results[i]
		if r.pointer == "" {
			r.pointer = w.declare("= &" + r.Name())
		}
		w.Insert(s.Pos(), w.call(function)+r.pointer+");")
	}
}

// header weaves a simple statement that has no room for another after it.
func (w *weaver) header(s ast.Stmt) {
	if len(w.loosePoints(w.simple(s))) > 0 {
		w.unseen()
	}
}

// unwovenTargets returns points for what is read to find targets that cannot be edited.
func (w *weaver) unwovenTargets(targets []ast.Expr) (points []string) {
	for _, e := range targets {
		if e == nil {
			continue
		}
		if w.object(e) == "" && (w.shared(e) || w.mapIndex(e) != nil) {
			w.unseen()
			continue
		}
		for n := range ast.Preorder(e) {
			if part, ok := n.(ast.Expr); ok && part != ast.Unparen(e) && w.Types[part].IsValue() && w.shared(part) &&
				!is[*types.Struct](w.TypeOf(part)) && !is[*types.Array](w.TypeOf(part)) {
				points = append(points, w.guard(w.quietRead("& "+w.Text(part))))
			}
		}
	}
	return points
}

func (w *weaver) insertPoints(at token.Pos, points []string) {
	if len(points) > 0 {
		w.Insert(at, strings.Join(points, ";")+";")
	}
}

// simple weaves a simple statement, which stays one. It returns the targets of any writes for which there is
// no room in it.
func (w *weaver) simple(s ast.Stmt) (unwoven []ast.Expr) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		w.values(s.X)
	case *ast.SendStmt:
		w.values(s.Chan, s.Value)
	case *ast.IncDecStmt:
		w.update(s.X, s.TokPos, s.Tok, nil)
	case *ast.AssignStmt:
		if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			w.update(s.Lhs[0], s.TokPos, s.Tok, s.Rhs[0])
			break
		}
		r := w.region(slices.Concat(s.Lhs, s.Rhs)...)
		if len(s.Lhs) != len(s.Rhs) {
			unwoven = s.Lhs
		} else if len(s.Lhs) == 1 && w.mapIndex(s.Lhs[0]) != nil {
			w.mapWrite(s, r)
		} else if points := w.points(s.Lhs); len(points) > 0 {
			w.WrapRange(s.Pos(), s.Lhs[len(s.Lhs)-1].End(), "", strings.Repeat(", _", len(points)))
			w.WrapRange(s.TokPos, s.End(), "", ","+strings.Join(points, ","))
		}
		for _, e := range s.Lhs {
			w.target(e, r)
		}
		for _, e := range s.Rhs {
			w.value(e, r)
		}
	}
	return unwoven
}

// mapWrite weaves the yield point of "m[k] = e". Beside a second operand the compiler adds the key before it
// evaluates e, which may panic, so e goes through a call.
func (w *weaver) mapWrite(s *ast.AssignStmt, r region) {
	target, e := s.Lhs[0], ast.Unparen(s.Rhs[0])
	if w.object(target) == "" {
		return
	}
	_, name := e.(*ast.Ident)
	_, function := w.named(e).(*types.Func)
	op := operator(e)
	settled := name || function || w.Types[e].Value != nil || w.isCall(e) || w.shared(e) || op == token.LAND || op == token.LOR
	if !settled && (w.shiftsConstant(e) || op.Precedence() == token.EQL.Precedence()) { // a call would change its type
		w.through(use{function: "Writing"}, w.container(target), r)
		return
	}
	w.Wrap(target, "", ", _")
	if w.WrapRange(s.TokPos, s.End(), "", ","+w.point(target, true, false)); !settled {
		w.Wrap(s.Rhs[0], w.call("First"), ")")
	}
}

// operator returns that of a binary expression, which may stand under unary ones, or token.ILLEGAL.
func operator(e ast.Expr) token.Token {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return operator(e.X)
	case *ast.BinaryExpr:
		return e.Op
	}
	return token.ILLEGAL
}

func (w *weaver) mapIndex(e ast.Expr) *ast.IndexExpr {
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && w.isMap(index.X) {
		return index
	}
	return nil
}

// object returns the text that names what a write to e changes, or "" if that is not shared or the text
// cannot be repeated.
func (w *weaver) object(e ast.Expr) string {
	if index := w.mapIndex(e); index != nil && w.repeatable(index.X) {
		return w.Text(index.X)
	} else if index == nil && w.shared(e) && w.repeatable(e) {
		return "& " + w.Text(e)
	}
	return ""
}

// target weaves the left side of an assignment. If its text cannot be repeated, the yield point is in it.
func (w *weaver) target(e ast.Expr, r region) {
	if index := w.mapIndex(e); index != nil {
		if w.object(e) == "" {
			w.through(use{function: "Writing"}, index.X, r)
		}
		w.value(index.X, r)
		w.value(index.Index, r)
		return
	}
	if w.shared(e) && w.object(e) == "" {
		w.through(use{function: "Writing", location: true}, e, r)
	} else if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && w.isUnion(w.TypeOf(index.X)) {
		w.unseen()
	}
	w.address(e, r)
}

// points returns the yield points for writes to the targets, which all happen after the last.
func (w *weaver) points(targets []ast.Expr) (points []string) {
	last := len(targets) - 1
	for last > 0 && w.object(targets[last]) == "" {
		last--
	}
	for i, e := range targets {
		if w.object(e) != "" {
			points = append(points, w.point(e, i < last, i > 0))
		}
	}
	return points
}

// point returns the yield point for a write to e. A guarded one leaves any panic to the assignment, which
// may have other writes to make first.
func (w *weaver) point(e ast.Expr, loose, guarded bool) string {
	function := "Write"
	if loose || w.mapIndex(e) != nil {
		function = "LooseWrite"
	}
	point := w.call(function) + w.object(e) + ")"
	if _, variable := ast.Unparen(e).(*ast.Ident); guarded && !variable {
		return w.guard(point)
	}
	return point
}

// loosePoints returns the yield points for writes that have been made.
func (w *weaver) loosePoints(targets []ast.Expr) (points []string) {
	for _, e := range targets {
		if w.object(e) != "" {
			points = append(points, w.point(e, true, true))
		}
	}
	return points
}

func (w *weaver) followUp(at token.Pos, before string, targets []ast.Expr, after string) {
	if points := w.loosePoints(targets); len(points) > 0 {
		w.Insert(at, before+strings.Join(points, ";")+after)
	}
}

// splitResults weaves "a, b = f()" as "{ t0, t1 := f(); a, b, _ = t0, t1, write(&a) }", if it can.
func (w *weaver) splitResults(s *ast.AssignStmt) bool {
	if s.Tok != token.ASSIGN || len(s.Lhs) == len(s.Rhs) || strings.Contains(string(w.Src[w.offset(s.Pos()):w.offset(s.TokPos)]), "\n") {
		return false
	}
	var targets, temporaries []string
	for i, e := range s.Lhs {
		if !w.repeatable(e) || w.mapIndex(e) != nil {
			return false
		}
		targets, temporaries = append(targets, w.Text(e)), append(temporaries, w.prefix+"Result"+strconv.Itoa(i))
	}
	if _, call := ast.Unparen(s.Rhs[0]).(*ast.CallExpr); !call && w.TypeOf(s.Lhs[1]) != nil && w.TypeOf(s.Lhs[1]) != types.Typ[types.Bool] {
		return false // the second result is untyped
	}
	points := w.points(s.Lhs)
	if len(points) == 0 {
		return false
	}
	points = append(w.unwovenTargets(s.Lhs), points...)
	values := strings.Join(temporaries, ", ")
	w.Wrap(s, "{ ", "; "+strings.Join(targets, ", ")+strings.Repeat(", _", len(points))+" = "+values+","+strings.Join(points, ",")+" }")
	w.Replace(s.Pos(), s.TokPos+1, values+" :=")
	w.values(s.Rhs...)
	return true
}

func (w *weaver) offset(pos token.Pos) int { return w.File.Package().Fset.File(pos).Offset(pos) }

// update weaves "x op= e", and "x++" if e is nil, so that another goroutine can come between the read and
// the write.
func (w *weaver) update(x ast.Expr, at token.Pos, tok token.Token, e ast.Expr) {
	r, object := w.region(x, e), w.object(x)
	if object != "" && w.repeatable(x) && (w.region(e).start == 0 || !w.shiftsConstant(e)) {
		sign, end := strings.TrimSuffix(tok.String(), "="), at+token.Pos(len(tok.String()))
		write, read := ","+w.point(x, false, false), w.call("Load")+object+")"
		if index := w.mapIndex(x); index != nil {
			read = w.call("First") + w.call("Reading") + object + ")[" + w.Text(index.Index) + "])"
		}
		switch {
		case e == nil:
			w.Replace(at, end, ", _ ="+read+" "+sign[:1]+" 1"+write)
		case w.region(e).start == 0 && w.mapIndex(x) != nil: // the operator may panic, and then no key is added
			w.Replace(at, end, ", _ ="+w.call("First")+read+" "+sign+" (")
			w.Wrap(e, "", "))"+write)
		case w.region(e).start == 0:
			w.Replace(at, end, ", _ ="+read+" "+sign+" (")
			w.Wrap(e, "", ")"+write)
		default: // the compiler reads x after the calls in e
			w.Replace(at, end, ", _ ="+w.call("First")+w.Text(x)+" "+sign+w.call("Then"))
			w.Wrap(e, "", ", "+object+"))"+write)
		}
	} else if object != "" {
		w.through(use{function: "Writing", location: w.mapIndex(x) == nil}, w.container(x), r)
	}
	w.target(x, r)
	w.value(e, r)
}

// container returns the map of which e is an element, or else e.
func (w *weaver) container(e ast.Expr) ast.Expr {
	if index := w.mapIndex(e); index != nil {
		return index.X
	}
	return e
}

// shiftsConstant reports whether e may take its type from its context, as 1<<n does.
func (w *weaver) shiftsConstant(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return w.shiftsConstant(e.X)
	case *ast.BinaryExpr:
		return (e.Op == token.SHL || e.Op == token.SHR) && w.Types[e.X].Value != nil || w.shiftsConstant(e.X) || w.shiftsConstant(e.Y)
	case *ast.CallExpr:
		return builtin(w.Info, e) != "" && slices.ContainsFunc(e.Args, w.shiftsConstant)
	}
	return false
}

func (w *weaver) rangeStmt(s *ast.RangeStmt) {
	value, _ := s.Value.(*ast.Ident)
	readsElements := s.Value != nil && (value == nil || value.Name != "_")
	var points []string
	switch t := core(w.TypeOf(s.X)); {
	case !readsElements && (is[*types.Array](t) || is[*types.Pointer](t)) && !slices.ContainsFunc(slices.Collect(ast.Preorder(s.X)), w.isCall): // it is not evaluated
	case w.isMap(s.X) || readsElements && (w.mayShareElements(s.X) || is[*types.Pointer](t)):
		cursor := "&" + w.declare(w.prefix+"Cursor")
		w.Wrap(s.X, w.call("Range"), ", "+cursor+")")
		if points = append(points, w.call("Ranged")+cursor+")"); w.isMap(s.X) {
			w.Insert(s.End(), ";"+points[0])
		}
		w.values(s.X)
	case is[*types.Signature](t) && !w.isLibraryCall(s.X):
		w.functionValue(s.X, region{})
		fallthrough
	default:
		w.values(s.X)
	}
	if s.Tok == token.ASSIGN {
		points = append(points, w.unwovenTargets([]ast.Expr{s.Key, s.Value})...)
	}
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if id, ok := e.(*ast.Ident); ok && s.Tok == token.DEFINE {
			if v, ok := w.Defs[id].(*types.Var); ok && w.vars[v] != nil && w.vars[v].assigned == anyTime && w.vars[v].captured != 0 {
				points = append(points, w.call("LooseWrite")+"&"+id.Name+")")
			}
		} else if e != nil {
			points = append(points, w.loosePoints([]ast.Expr{e})...)
		}
	}
	w.insertPoints(s.Body.Lbrace+1, points)
	w.block(s.Body)
}
