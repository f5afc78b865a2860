package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/heddle/heddle/rewrite"
)

// The ranks of guesses.
const (
	likely = iota
	fair
	weak
)

// namesType reports whether an expression stands where a type must.
func namesType(c inspector.Cursor) bool {
	switch kind, index := c.ParentEdge(); kind {
	case edge.Field_Type, edge.ValueSpec_Type, edge.CompositeLit_Type, edge.ArrayType_Elt, edge.MapType_Key, edge.MapType_Value,
		edge.ChanType_Value, edge.TypeAssertExpr_Type, edge.Ellipsis_Elt, edge.TypeSpec_Type:
		return true
	case edge.StarExpr_X, edge.ParenExpr_X:
		return namesType(c.Parent())
	case edge.CallExpr_Args:
		name := types.ExprString(c.Parent().Node().(*ast.CallExpr).Fun)
		return index == 0 && (name == "new" || name == "make")
	case edge.CaseClause_List:
		_, ok := c.Parent().Parent().Parent().Node().(*ast.TypeSwitchStmt)
		return ok
	}
	return false
}

func (in *inference) typeOf(e ast.Expr) types.Type {
	switch e := ast.Unparen(e).(type) {
	case nil:
		return nil
	case *ast.BasicLit: // where the other operand is a hole, the checker records no type
		return types.Typ[map[token.Token]types.BasicKind{
			token.INT: types.UntypedInt, token.FLOAT: types.UntypedFloat, token.IMAG: types.UntypedComplex, token.CHAR: types.UntypedRune, token.STRING: types.UntypedString,
		}[e.Kind]]
	case *ast.BinaryExpr: // arithmetic on a hole fails, but its result would be of that type
		for _, operand := range []ast.Expr{e.X, e.Y} {
			if t := in.typeOf(operand); in.holeOf(t) != nil && e.Op.Precedence() > token.EQL.Precedence() && (operand == e.X || e.Op != token.SHL && e.Op != token.SHR) {
				return t
			}
		}
	case *ast.UnaryExpr:
		if t := in.typeOf(e.X); in.holeOf(t) != nil && (e.Op == token.SUB || e.Op == token.XOR) {
			return t
		}
	case *ast.Ident:
		if obj := in.info.ObjectOf(e); obj != nil {
			if h := in.holeOf(obj.Type()); h != nil && strings.HasPrefix(h.hint, "#") && e.Name != "_" {
				h.hint = e.Name
			}
			return obj.Type()
		}
	}
	return in.info.TypeOf(e)
}

// maybe notes a guess at an expression's type. Each "?" in it is a new hole.
func (in *inference) maybe(t types.Type, rank int, is string) {
	if h := in.holeOf(t); h != nil && h.open() && is != "" {
		in.guesses = append(in.guesses, guess{h, rank, func() string {
			return regexp.MustCompile(`\?`).ReplaceAllStringFunc(is, func(string) string { return in.newHole("#").name })
		}})
	}
}

// equate notes that a value of type b is used as one of type a.
func (in *inference) equate(a, b types.Type) {
	if a == nil || b == nil {
		return
	}
	x, y := in.holeOf(a), in.holeOf(b)
	switch {
	case x == y && x != nil:
	case x != nil && y != nil:
		if x.declared || !x.open() && y.open() {
			x, y = y, x
		}
		if !x.declared && !x.called && (x.open() || !y.called) { // its members are found again on y
			x.is, y.nilable, in.progress = y.name, x.nilable || y.nilable, true
		}
	case x != nil:
		in.fill(x, b, false)
	case y != nil:
		in.fill(y, a, true)
	default:
		ea, okA := types.Unalias(a).(interface{ Elem() types.Type })
		if eb, okB := types.Unalias(b).(interface{ Elem() types.Type }); okA && okB {
			in.equate(ea.Elem(), eb.Elem())
		}
	}
}

// fill notes that a hole is a type or, if assigned, can be assigned to it.
func (in *inference) fill(h *hole, t types.Type, assigned bool) {
	source := in.source(t)
	basic, _ := t.(*types.Basic)
	self := in.pkg.Scope().Lookup(h.name).Type()
	switch iface, _ := t.Underlying().(*types.Interface); {
	case t == types.Typ[types.UntypedNil]:
		h.nilable = true
		if byName(h.hint) == "error" {
			in.maybe(self, likely, "error")
		} else if strings.HasPrefix(h.hint, "#") {
			in.maybe(self, weak, "error")
		} else {
			in.maybe(self, weak, "*string")
		}
	case source == "" || iface != nil && iface.Empty() && assigned || regexp.MustCompile(`\b`+h.name+`\b`).MatchString(source):
	case basic != nil && basic.Kind() == types.UntypedInt:
		in.maybe(self, fair, source)
	case basic != nil && basic.Info()&types.IsUntyped != 0:
		in.maybe(self, likely, source)
	case h.declared && !h.open():
	case h.called && iface == nil || h.members != nil && iface != nil && source != "error":
		if _, ok := t.Underlying().(*types.Signature); ok {
			h.is, in.progress = source, true
		}
	default:
		h.is, in.progress = source, true
	}
}

// flow notes that some values are assigned to places of some types.
func (in *inference) flow(places []types.Type, values []ast.Expr) {
	var got []types.Type
	for _, e := range values {
		if tuple, ok := in.typeOf(e).(*types.Tuple); ok && len(values) == 1 {
			for v := range tuple.Variables() {
				got = append(got, v.Type())
			}
		} else {
			got = append(got, in.typeOf(e))
		}
	}
	for i := 0; i < len(got) && len(got) == len(places); i++ {
		in.equate(places[i], got[i])
	}
}

// results returns the result types of the function around a node.
func (in *inference) results(c inspector.Cursor) (all []types.Type) {
	for outer := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		for fields := range outer.Children() {
			if signature, ok := fields.Node().(*ast.FuncType); ok && signature.Results != nil {
				for _, f := range signature.Results.List {
					all = append(all, slices.Repeat([]types.Type{in.info.TypeOf(f.Type)}, max(len(f.Names), 1))...)
				}
			}
		}
		break
	}
	return all
}

// use learns what one node says about the holes in it.
func (in *inference) use(c inspector.Cursor) {
	boolean := types.Typ[types.Bool]
	switch n := c.Node().(type) {
	case *ast.SelectorExpr:
		in.selection(n, c)
	case *ast.CallExpr:
		in.call(n, c)
	case *ast.BinaryExpr:
		x, y := in.typeOf(n.X), in.typeOf(n.Y)
		switch n.Op {
		case token.LAND, token.LOR:
			in.equate(boolean, x)
			in.equate(boolean, y)
		case token.SHL, token.SHR:
			in.maybe(x, fair, "int")
			in.maybe(y, fair, "int")
		default:
			if in.equate(x, y); n.Op != token.EQL && n.Op != token.NEQ {
				in.maybe(x, weak, "int")
			}
		}
	case *ast.UnaryExpr:
		in.maybe(in.typeOf(n.X), fair, map[token.Token]string{token.NOT: "bool", token.ARROW: "chan ?", token.SUB: "int", token.XOR: "int"}[n.Op])
	case *ast.StarExpr:
		if !in.info.Types[n.X].IsType() {
			in.maybe(in.typeOf(n.X), likely, "*?")
		}
	case *ast.IndexExpr:
		in.index(n)
	case *ast.SliceExpr:
		in.maybe(in.typeOf(n.X), fair, "[]?")
		for _, bound := range []ast.Expr{n.Low, n.High, n.Max} {
			in.maybe(in.typeOf(bound), fair, "int")
		}
	case *ast.TypeAssertExpr:
		in.maybe(in.typeOf(n.X), likely, "any")
	case *ast.CompositeLit:
		in.literal(n)
	case *ast.AssignStmt:
		var places []types.Type
		for _, e := range n.Lhs {
			places = append(places, in.typeOf(e))
		}
		if in.flow(places, n.Rhs); n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
			in.maybe(places[0], weak, "int")
		}
	case *ast.ValueSpec:
		if n.Type != nil {
			in.flow(slices.Repeat([]types.Type{in.typeOf(n.Type)}, len(n.Names)), n.Values)
		}
	case *ast.ReturnStmt:
		in.flow(in.results(c), n.Results)
	case *ast.IncDecStmt:
		in.maybe(in.typeOf(n.X), fair, "int")
	case *ast.IfStmt:
		in.equate(boolean, in.typeOf(n.Cond))
	case *ast.ForStmt:
		in.equate(boolean, in.typeOf(n.Cond))
	case *ast.RangeStmt:
		if key, ok := n.Key.(*ast.Ident); ok && !slices.Contains([]string{"_", "i", "j", "idx", "index"}, key.Name) {
			in.maybe(in.typeOf(n.X), fair, "map[string]?")
		}
		in.maybe(in.typeOf(n.X), fair, "[]?")
	case *ast.SendStmt:
		if in.maybe(in.typeOf(n.Chan), likely, "chan ?"); in.typeOf(n.Chan) != nil {
			if channel, ok := in.typeOf(n.Chan).Underlying().(*types.Chan); ok {
				in.equate(channel.Elem(), in.typeOf(n.Value))
			}
		}
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			for _, e := range clause.(*ast.CaseClause).List {
				if n.Tag == nil {
					in.equate(boolean, in.typeOf(e))
				} else {
					in.equate(in.typeOf(n.Tag), in.typeOf(e))
					in.maybe(in.typeOf(e), weak, "int")
				}
			}
		}
	}
}

// member returns the hole of a field or a method, which it adds if need be.
func (in *inference) member(h *hole, name string) *hole {
	if h.members == nil {
		h.members = map[string]*hole{}
	}
	if h.members[name] == nil {
		h.members[name] = in.newHole(name)
	}
	return h.members[name]
}

func (in *inference) selection(n *ast.SelectorExpr, c inspector.Cursor) {
	t := rewrite.Pointee(in.typeOf(n.X))
	if h := in.holeOf(t); h != nil && h.open() && n.Sel.Name == "Error" && byName(h.hint) == "error" && !h.declared {
		h.is, in.progress = "error", true
	} else if h != nil && !h.called {
		in.member(h, n.Sel.Name)
	} else if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == in.pkg && !types.IsInterface(named) && in.info.Uses[n.Sel] == nil {
		// A type that the code declares may have more methods elsewhere.
		if owner := named.Obj().Name(); c.ParentEdgeKind() == edge.CallExpr_Fun && in.extra[owner][n.Sel.Name] == nil {
			if in.extra[owner] == nil {
				in.extra[owner] = map[string]*hole{}
			}
			in.extra[owner][n.Sel.Name] = in.newHole(n.Sel.Name)
			in.extra[owner][n.Sel.Name].called = true
		}
	}
}

func (in *inference) index(n *ast.IndexExpr) {
	base, index := in.typeOf(n.X), in.typeOf(n.Index)
	if base == nil || index == nil {
		return
	}
	switch u := base.Underlying().(type) {
	case *types.Map:
		in.equate(u.Key(), index)
	case *types.Slice, *types.Array, *types.Basic:
		in.maybe(index, fair, "int")
	}
	if key := in.source(index); key == "int" {
		in.maybe(base, fair, "[]?")
	} else if key != "" {
		in.maybe(base, likely, "map["+key+"]?")
	}
}

func (in *inference) literal(n *ast.CompositeLit) {
	t := in.typeOf(n.Type)
	if t == nil {
		if t = in.typeOf(n); t == nil {
			return
		}
	}
	h := in.holeOf(rewrite.Pointee(t))
	if h != nil && h.members == nil {
		h.members = map[string]*hole{}
	}
	for i, e := range n.Elts {
		var key ast.Expr
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			key, e = pair.Key, pair.Value
		}
		ident, _ := key.(*ast.Ident)
		if h != nil && ident != nil {
			in.member(h, ident.Name)
		}
		switch u := rewrite.Pointee(t).Underlying().(type) {
		case *types.Struct:
			for j := range u.NumFields() {
				if ident == nil && i == j || ident != nil && ident.Name == u.Field(j).Name() {
					in.equate(u.Field(j).Type(), in.typeOf(e))
				}
			}
		case *types.Map:
			in.equate(u.Key(), in.typeOf(key))
			in.equate(u.Elem(), in.typeOf(e))
		case interface{ Elem() types.Type }:
			in.equate(u.Elem(), in.typeOf(e))
		}
	}
}
