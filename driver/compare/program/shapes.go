package program

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
)

// shapes returns the table by which the harness matches the two versions' types; see kit.Scene.
func shapes(set *changes.Set) map[string]string {
	table := map[string]string{}
	var lone [2][]*changes.Decl
	for _, c := range set.Sorted() {
		a, b := c.Decls[changes.Old], c.Decls[changes.New]
		switch isType := func(d *changes.Decl) bool { return d != nil && d.Kind == token.TYPE && d.Object != nil }; {
		case isType(a) && isType(b):
			matchFields(table, a, b)
		case isType(a):
			lone[changes.Old], table[typeKey(a)] = append(lone[changes.Old], a), ""
		case isType(b):
			lone[changes.New], table[typeKey(b)] = append(lone[changes.New], b), ""
		}
	}
	outline := func(d *changes.Decl) string {
		return d.Package + strings.ReplaceAll(d.Object.Type().Underlying().String(), typeKey(d), "")
	}
	for _, a := range lone[changes.Old] {
		for _, b := range lone[changes.New] {
			if _, free := table[typeKey(a)]; free && table[typeKey(b)] == "" && outline(a) == outline(b) && !token.IsExported(a.Name) {
				delete(table, typeKey(a))
				table[typeKey(b)] = a.Name // renamed
			}
		}
	}
	return table
}

func typeKey(d *changes.Decl) string { return d.Pkg.Source.Path + "." + d.Name }

func matchFields(table map[string]string, a, b *changes.Decl) {
	var fields [2][]*types.Var
	for v, d := range []*changes.Decl{a, b} {
		if s, ok := d.Object.Type().Underlying().(*types.Struct); ok {
			fields[v] = slices.Collect(s.Fields())
		}
	}
	if (fields[0] == nil) != (fields[1] == nil) && !token.IsExported(a.Name) {
		table[typeKey(a)] = ""
	}
	named := func(list []*types.Var, name string) int {
		return slices.IndexFunc(list, func(f *types.Var) bool { return f.Name() == name })
	}
	alike := func(x, y *types.Var) bool {
		bx, okX := x.Type().Underlying().(*types.Basic)
		by, okY := y.Type().Underlying().(*types.Basic)
		const class = types.IsBoolean | types.IsNumeric | types.IsString
		return changes.TypeString(x.Type()) == changes.TypeString(y.Type()) || okX && okY && bx.Info()&class == by.Info()&class
	}
	for v, own := range fields {
		other := fields[1-v]
		for i, f := range own {
			key := typeKey(a) + "." + f.Name()
			switch j := named(other, f.Name()); {
			case j >= 0 && (alike(f, other[j]) || f.Exported()):
			case j < 0 && len(own) == len(other) && named(own, other[i].Name()) < 0 && changes.TypeString(f.Type()) == changes.TypeString(other[i].Type()):
				if v == changes.New {
					table[key] = other[i].Name() // renamed
				}
			case f.Exported():
				table[key] = f.Name() + " (of one version)"
			default:
				table[key] = ""
			}
		}
	}
}
