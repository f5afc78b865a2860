package rewrite

import (
	"go/ast"
	"strconv"
)

// A Var is a receiver, a parameter or a result of a function.
type Var struct {
	Type ast.Expr // an *ast.Ellipsis for a variadic parameter

	file  *File
	list  *ast.FieldList
	ident *ast.Ident // nil if the list has no names
	slot  slot
}

type slot struct {
	field *ast.Field
	index int
}

// Vars returns the variables that a field list declares, one by one.
func (f *File) Vars(list *ast.FieldList) []Var {
	if list == nil {
		return nil
	}
	var vars []Var
	for _, field := range list.List {
		if len(field.Names) == 0 {
			vars = append(vars, Var{field.Type, f, list, nil, slot{field, 0}})
		}
		for i, ident := range field.Names {
			vars = append(vars, Var{field.Type, f, list, ident, slot{field, i}})
		}
	}
	return vars
}

// Name returns a name by which code at the start of the function's body can refer to the variable.
// If the variable is blank or has no name, it is given one.
func (v Var) Name() string {
	f := v.file
	if v.ident != nil {
		return f.Named(v.ident)
	}
	if _, ok := f.names[v.slot]; !ok {
		// Either all of a list have names or none has.
		if !v.list.Opening.IsValid() {
			f.Wrap(v.slot.field, "(", ")")
		}
		for _, field := range v.list.List {
			f.Wrap(field, f.newName(slot{field, 0})+" ", "")
		}
	}
	return f.names[v.slot]
}

// Named returns the name that an identifier declares, after replacing it if it is blank.
func (f *File) Named(ident *ast.Ident) string {
	if ident.Name != "_" {
		return ident.Name
	}
	s := slot{index: int(ident.Pos())}
	if _, ok := f.names[s]; !ok {
		f.Replace(ident.Pos(), ident.End(), f.newName(s))
	}
	return f.names[s]
}

func (f *File) newName(s slot) string {
	if f.names == nil {
		f.names = map[slot]string{}
	}
	name := f.pkg.Fresh("V" + strconv.Itoa(len(f.names)))
	f.names[s] = name
	return name
}

// Receiver takes a method's receiver type apart. The name is empty for a function.
func Receiver(fn *ast.FuncDecl) (name string, pointer bool, typeParams []ast.Expr) {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return "", false, nil
	}
	t := ast.Unparen(fn.Recv.List[0].Type)
	if star, ok := t.(*ast.StarExpr); ok {
		t, pointer = ast.Unparen(star.X), true
	}
	switch generic := t.(type) {
	case *ast.IndexExpr:
		t, typeParams = generic.X, []ast.Expr{generic.Index}
	case *ast.IndexListExpr:
		t, typeParams = generic.X, generic.Indices
	}
	if ident, ok := t.(*ast.Ident); ok {
		name = ident.Name
	}
	return name, pointer, typeParams
}

// DeclName returns "F" for a function and "T.M" for a method.
func DeclName(fn *ast.FuncDecl) string {
	if receiver, _, _ := Receiver(fn); receiver != "" {
		return receiver + "." + fn.Name.Name
	}
	return fn.Name.Name
}
