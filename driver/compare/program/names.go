package program

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
)

// Qualify replaces the harness's notation "‹import/path›" in source by the qualifiers that name gives. It
// returns the source and its import declaration. A name that ends in no dot is a prefix, and no import.
func Qualify(source string, name func(path string) string) (text, imports string) {
	used := map[string]string{}
	text = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|‹[^‹›\s]+›`).ReplaceAllStringFunc(source, func(match string) string {
		if match[0] == '"' {
			return match
		}
		path := strings.ReplaceAll(strings.Trim(match, "‹›"), "%2e", ".")
		qualifier := name(path)
		if alias, ok := strings.CutSuffix(qualifier, "."); ok {
			used[path] = alias
		}
		return qualifier
	})
	for _, path := range slices.Sorted(maps.Keys(used)) {
		if alias := used[path]; alias != path[strings.LastIndex(path, "/")+1:] || strings.Contains(path, ".") {
			imports += fmt.Sprintf("\t%s %q\n", alias, path)
		} else {
			imports += fmt.Sprintf("\t%q\n", path)
		}
	}
	return text, "import (\n" + imports + ")\n"
}

func marker(p *types.Package) string { return "‹" + p.Path() + "›" }

func source(t types.Type) string {
	return strings.ReplaceAll(types.TypeString(t, marker), "›.", "›")
}

func objectSource(obj types.Object) string { return marker(obj.Pkg()) + obj.Name() }

// own reports whether the package under test declares an object.
func (t *table) own(obj types.Object) bool { return obj.Pkg() == t.pkg.Typed.Package }

// counterpart returns the new version's object of the same name, if code in the package can name both.
func (t *table) counterpart(obj types.Object) types.Object {
	if obj.Pkg() == nil {
		return obj
	}
	path := obj.Pkg().Path()
	before, _, internal := strings.Cut("/"+path+"/", "/internal/")
	if obj.Pkg().Scope().Lookup(obj.Name()) != obj || strings.HasPrefix(path, "vendor/") ||
		!t.own(obj) && (!obj.Exported() || internal && (before == "" || !strings.HasPrefix("/"+t.pkg.ImportPath+"/", before+"/"))) {
		return nil
	}
	if l := t.set.Versions[changes.Old].Deps[path]; l != nil && l.Standard {
		return obj
	}
	if other := t.set.Versions[changes.New].Types(t.newPkg, path); other != nil {
		return other.Scope().Lookup(obj.Name())
	}
	return nil
}

// common reports whether both versions have an object, with the same type, and the package can name it.
func (t *table) common(obj types.Object) bool {
	other := t.counterpart(obj)
	return other != nil && fmt.Sprintf("%T", other) == fmt.Sprintf("%T", obj) && changes.Signature(other) == changes.Signature(obj)
}

// commonMethod is common for a method of a named type.
func (t *table) commonMethod(named *types.Named, m *types.Func) bool {
	other := t.counterpart(named.Obj())
	if other == nil || !m.Exported() && !t.own(m) {
		return false
	}
	receiver := other.Type()
	if !types.IsInterface(receiver) {
		receiver = types.NewPointer(receiver)
	}
	found, _, _ := types.LookupFieldOrMethod(receiver, true, other.Pkg(), m.Name())
	fn, ok := found.(*types.Func)
	return ok && changes.Signature(fn.Origin()) == changes.Signature(m.Origin()) && byPointer(fn) == byPointer(m)
}

func byPointer(m *types.Func) bool {
	_, ok := types.Unalias(m.Signature().Recv().Type()).(*types.Pointer)
	return ok
}

// nameable reports whether both versions of the package can write a type.
func (t *table) nameable(typ types.Type) bool {
	switch typ := typ.(type) {
	case *types.Basic:
		return typ.Kind() != types.UnsafePointer && typ.Kind() != types.Invalid && typ.Info()&types.IsUntyped == 0
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		_, ok := t.counterpart(typ.Obj()).(*types.TypeName)
		return ok && !slices.ContainsFunc(slices.Collect(typ.TypeArgs().Types()), func(arg types.Type) bool { return !t.nameable(arg) })
	case *types.TypeParam:
		return false
	case *types.Struct:
		for f := range typ.Fields() {
			if !token.IsExported(f.Name()) && !t.own(f) {
				return false
			}
		}
	case *types.Interface:
		for m := range typ.Methods() {
			if !m.Exported() && !t.own(m) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(parts(typ), func(part types.Type) bool { return !t.nameable(part) })
}

// parts returns the types that an unnamed type is made of.
func parts(t types.Type) (all []types.Type) {
	switch t := t.(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		for f := range t.Fields() {
			all = append(all, f.Type())
		}
	case *types.Interface:
		for m := range t.Methods() {
			all = append(all, m.Type())
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			all = append(all, v.Type())
		}
	}
	return all
}
