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

// block weaves the statements of a function, but not those of the function literals in it.
func (w *weaver) block(b *ast.BlockStmt) {
	if b != nil {
		w.list(b.List)
	}
}

func (w *weaver) list(list []ast.Stmt) {
	for _, s := range list {
		w.stmt(s)
	}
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
		w.values(s.Call)
	case *ast.DeferStmt:
		w.values(s.Call)
	case *ast.ReturnStmt:
		w.values(s.Results...)
	case *ast.IfStmt:
		if points := w.loosePoints(w.simple(s.Init)); len(points) > 0 {
			w.Wrap(s.Cond, "("+strings.Join(points, " == struct{}{} && ")+" == struct{}{}) && (", ")")
		}
		w.values(s.Cond)
		w.block(s.Body)
		w.stmt(s.Else)
	case *ast.ForStmt:
		w.simple(s.Init)
		w.values(s.Cond)
		w.simple(s.Post)
		w.block(s.Body)
	case *ast.RangeStmt:
		w.rangeStmt(s)
	case *ast.SwitchStmt:
		w.simple(s.Init)
		w.values(s.Tag)
		w.block(s.Body)
	case *ast.TypeSwitchStmt:
		w.simple(s.Init)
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
		} else {
			w.simple(s.Comm)
		}
		w.list(s.Body)
	default:
		w.simple(s)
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
			w.through("Writing", index.X, r)
		}
		w.value(index.X, r)
		w.value(index.Index, r)
		return
	}
	if w.shared(e) && w.object(e) == "" && (!r.late(e) || !w.readsShared(e, true)) {
		w.Wrap(e, " *"+w.call("Writing")+"& ", ")")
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
		return w.call("UnlessPanic") + "func() {" + point + " })"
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
	if object != "" && w.repeatable(x) && (w.region(e) == 0 || !w.shiftsConstant(e)) {
		operator, end := strings.TrimSuffix(tok.String(), "="), at+token.Pos(len(tok.String()))
		write, read := ","+w.point(x, false, false), w.call("Load")+object+")"
		if index := w.mapIndex(x); index != nil {
			read = w.call("First") + w.call("Reading") + object + ")[" + w.Text(index.Index) + "])"
		}
		switch {
		case e == nil:
			w.Replace(at, end, ", _ ="+read+" "+operator[:1]+" 1"+write)
		case w.region(e) == 0:
			w.Replace(at, end, ", _ ="+read+" "+operator+" (")
			w.Wrap(e, "", ")"+write)
		default: // the compiler reads x after the calls in e
			w.Replace(at, end, ", _ ="+w.call("First")+w.Text(x)+" "+operator+w.call("Then"))
			w.Wrap(e, "", ", "+object+"))"+write)
		}
	}
	w.target(x, r)
	w.value(e, r)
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
	switch t := core(w.TypeOf(s.X)); {
	case !readsElements && (is[*types.Array](t) || is[*types.Pointer](t)): // it is not evaluated
	case w.isMap(s.X):
		w.through("Reading", s.X, 0)
		w.values(s.X)
	case readsElements && w.mayShareElements(s.X):
		w.through("ReadingAll", s.X, 0)
		fallthrough
	default:
		w.values(s.X)
	}
	var points []string
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if id, ok := e.(*ast.Ident); ok && s.Tok == token.DEFINE {
			if v, ok := w.Defs[id].(*types.Var); ok && w.vars[v] != nil && w.vars[v].assigned == anyTime && w.vars[v].captured != 0 {
				points = append(points, w.call("LooseWrite")+"&"+id.Name+")")
			}
		} else if e != nil {
			points = append(points, w.loosePoints([]ast.Expr{e})...)
		}
	}
	if len(points) > 0 {
		w.Insert(s.Body.Lbrace+1, strings.Join(points, ";")+";")
	}
	w.block(s.Body)
}
