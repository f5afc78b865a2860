package coverage

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/heddle/heddle/rewrite/coverage/probe"
)

// operand returns the probe that compares values of an expression's type, and the text that opens their
// conversion, which "))" closes. The inner conversion gives an untyped operand the type that it had.
func (w weaver) operand(e ast.Expr) (hook, open string) {
	t := w.typed.TypeOf(e)
	if t == nil {
		return "", ""
	}
	basic, ok := t.Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsUntyped != 0 {
		return "", ""
	}
	var wide string
	switch info := basic.Info(); {
	case info&types.IsUnsigned != 0:
		hook, wide = "Uint", "uint64"
	case info&types.IsInteger != 0:
		hook, wide = "Int", "int64"
	case info&types.IsFloat != 0:
		hook, wide = "Float", "float64"
	case info&types.IsString != 0:
		hook, wide = "String", "string"
	default:
		return "", ""
	}
	return w.prefix + hook, w.prefix + wide + "(" + w.prefix + types.Typ[basic.Kind()].Name() + "("
}

// relation has a probe evaluate a comparison. Comparing its result with 1 keeps the type an untyped bool.
func (w weaver) relation(e *ast.BinaryExpr) {
	op := slices.Index([]token.Token{
		probe.Equal: token.EQL, probe.NotEqual: token.NEQ, probe.Less: token.LSS,
		probe.LessEqual: token.LEQ, probe.Greater: token.GTR, probe.GreaterEqual: token.GEQ,
	}, e.Op)
	if op < 0 {
		return
	}
	hook, open := w.operand(e.X)
	if _, other := w.operand(e.Y); hook == "" || other != open {
		return
	}
	site := w.sites(3)
	for outcome := range uint32(3) {
		w.Relations = append(w.Relations, w.stretch(site+outcome, e.Pos(), e.End()))
	}
	w.file.Wrap(e, fmt.Sprintf("(%s(%d, %d, ", hook, site, op), ") == 1)")
	w.file.Wrap(e.X, open, "))")
	w.file.Replace(e.OpPos, e.OpPos+token.Pos(len(e.Op.String())), ",")
	w.file.Wrap(e.Y, open, "))")
}

func logical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// condition counts whether an expression holds, unless it is constant or made of others. It keeps its type.
func (w weaver) condition(e ast.Expr) {
	switch inner := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if inner.Op == token.NOT {
			w.condition(inner.X)
			return
		}
	case *ast.BinaryExpr:
		if logical(inner) {
			return
		}
	}
	if e = ast.Unparen(e); e == nil || w.typed.Types[e].Value != nil {
		return
	}
	site := w.sites(2)
	for i := range uint32(2) {
		s := w.stretch(site+i, e.Pos(), e.End())
		s.Condition, s.Holds = types.ExprString(e), i == 0
		w.Conditions = append(w.Conditions, s)
	}
	w.file.Wrap(e, "(", fmt.Sprintf(" && %sHit(%d) == 0 || %[1]sHit(%[3]d) != 0)", w.prefix, site, site+1))
}

// cases returns statements that compare the tag of a switch with each constant case, if the tag can be
// evaluated again without harm.
func (w weaver) cases(s ast.Stmt) (text string) {
	const most = 32
	sw, ok := s.(*ast.SwitchStmt)
	if !ok || sw.Init != nil || sw.Tag == nil || !repeatable(sw.Tag) {
		return ""
	}
	hook, open := w.operand(sw.Tag)
	n := 0
	for _, clause := range sw.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			value := w.typed.Types[e].Value
			if _, same := w.operand(e); hook == "" || same != open || value == nil || hook == w.prefix+"Float" || n == most {
				continue
			}
			n++
			text += fmt.Sprintf("%s(%d, %d, %s%s)), %[4]s%[6]s)));", hook, w.sites(3), probe.Equal, open, types.ExprString(sw.Tag), value.ExactString())
		}
	}
	return text
}

func repeatable(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		return true
	case *ast.BasicLit:
		return e.Kind == token.INT
	case *ast.SelectorExpr:
		return repeatable(e.X)
	case *ast.IndexExpr:
		return repeatable(e.X) && repeatable(e.Index)
	}
	return false
}

// search notes the arguments of the functions of strings and bytes that look for one text in another.
func (w weaver) search(call *ast.CallExpr) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) < 2 {
		return
	}
	fn, ok := w.typed.Uses[selector.Sel].(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return
	}
	variant, ok := map[string]string{"strings": "", "bytes": "Bytes"}[fn.Pkg().Path()]
	if !ok {
		return
	}
	var op probe.Op
	switch fn.Name() {
	case "Equal", "EqualFold", "Compare":
		op = probe.Equal
	case "HasPrefix", "TrimPrefix", "CutPrefix":
		op = probe.Prefix
	case "HasSuffix", "TrimSuffix", "CutSuffix":
		op = probe.Suffix
	case "Contains", "Index", "LastIndex", "Cut", "Count", "Split", "SplitN", "Replace", "ReplaceAll":
		op = probe.Contains
	default:
		return
	}
	w.file.Wrap(call.Args[0], w.prefix+"Left"+variant+"(", ")")
	w.file.Wrap(call.Args[1], fmt.Sprintf("%sRight%s(%d, %d, ", w.prefix, variant, w.sites(1), op), ")")
}
