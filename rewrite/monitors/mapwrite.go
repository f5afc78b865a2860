package monitors

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/specs"
)

// A mapWrite is a statement m[k] = v, or m[k]++, on a map type that events name.
type mapWrite struct {
	file    *rewrite.File
	stmt    ast.Stmt
	index   *ast.IndexExpr
	key     types.Type
	matches []match
}

// findMapWrites looks, for the user's own specs, in all of the user's code. Otherwise it looks in the functions that
// mention the map's type, or a field or method of that name. Only if one of them writes to some map are types needed.
func (w *weaver) findMapWrites() error {
	byType := map[string][]match{}
	var names, marks []string
	for e, c := range w.calls {
		if c.Form == specs.MapWrite && !w.pkg.Std {
			byType[c.Package+"."+c.Type], names = append(byType[c.Package+"."+c.Type], match{e, c}), append(names, c.Type)
			if marks = append(marks, w.mark(match{e, c}, c.Type)); !e.Spec.File.Shipped && (c.Package == w.pkg.ImportPath || w.Own(w.pkg.Files[0].Name)) {
				names, marks = append(names, ""), append(marks, "[")
			}
		}
	}
	files, err := w.pkg.Parsed(marks...)
	if err != nil {
		return err
	}
	var candidates []mapWrite
	for _, f := range files {
		for _, decl := range f.Tree().Decls {
			if src := f.Text(decl); slices.ContainsFunc(names, func(name string) bool { return strings.Contains(src, name) }) {
				candidates = append(candidates, indexWrites(f, decl)...)
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	typed, err := w.pkg.Types()
	if err != nil {
		return err
	}
	for _, m := range candidates {
		if named, ok := types.Unalias(typed.TypeOf(m.index.X)).(*types.Named); ok && named.Obj().Pkg() != nil {
			path := named.Obj().Pkg().Path()
			if named.Obj().Pkg() == typed.Package {
				path = w.pkg.ImportPath
			}
			m.matches = byType[path+"."+named.Obj().Name()]
			if under, ok := named.Underlying().(*types.Map); ok && len(m.matches) > 0 {
				m.key = under.Key()
				w.mapWrites = append(w.mapWrites, m)
			}
		}
	}
	return nil
}

func indexWrites(f *rewrite.File, decl ast.Decl) (writes []mapWrite) {
	astutil.Apply(decl, func(c *astutil.Cursor) bool {
		var left ast.Expr
		if s, ok := c.Node().(*ast.AssignStmt); ok && len(s.Lhs) == 1 {
			left = s.Lhs[0]
		} else if s, ok := c.Node().(*ast.IncDecStmt); ok {
			left = s.X
		}
		if index, ok := left.(*ast.IndexExpr); ok && c.Index() >= 0 {
			writes = append(writes, mapWrite{file: f, stmt: c.Node().(ast.Stmt), index: index})
		}
		return true
	}, nil)
	return writes
}

// weaveMapWrite turns m[k] = v into
//
//	{ saved := m; saved[write(saved, k)] = v }
//
// where write stands for the woven function, and returns the key. Conditions get the map as an interface,
// and the key only if its type is one of Go's own: the file may be unable to name another.
func (w *weaver) weaveMapWrite(m mapWrite) {
	saved, key, write := w.pkg.Fresh("Map"), w.pkg.Fresh("Key"), w.fresh("Write")
	keyType, basic := "interface{}", false
	if _, basic = m.key.(*types.Basic); basic {
		keyType = m.key.String()
	}
	t := &target{file: m.file, receiver: value{"interface{}", func() string { return saved }}, args: []value{{keyType, func() string { return key }}}}
	hook := w.hook(t, m.matches, specs.Before).now()
	m.file.Append("//line " + record.MapWrite + ":1\nfunc " + write + "(" + saved + " interface{}, " + key + " " + keyType + ") " + keyType + " { " + hook + "return " + key + " }\n")
	m.file.Wrap(m.stmt, "{ ", " }")
	if basic {
		m.file.Wrap(m.index.X, saved+" := ", "; "+saved)
		m.file.Wrap(m.index.Index, write+"("+saved+", ", ")")
	} else {
		m.file.Wrap(m.index.X, saved+" := ", "; "+write+"("+saved+", nil); "+saved)
	}
}
