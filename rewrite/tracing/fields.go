package tracing

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/runtime/trace"
)

// classFor returns the number of a type's definition, and whether that lists any field.
func (w *weaver) classFor(t *types.Named) (class int, hasFields bool) {
	t = t.Origin()
	class, ok := w.classOf[t.Obj()]
	if !ok {
		parts := []string{w.Package.Name() + "." + t.Obj().Name(), w.pkg.ImportPath + "." + t.Obj().Name()}
		if _, isStruct := t.Underlying().(*types.Struct); isStruct {
			parts = append(parts, w.fields("", "", t, 0)...)
		} else {
			parts = append(parts, w.fields("value", "", t, 0)...)
		}
		class = len(w.classes)
		w.classOf[t.Obj()], w.classes = class, append(w.classes, strings.Join(parts, trace.PartEnd))
	}
	return class, strings.Count(w.classes[class], trace.PartEnd) > 1
}

// maxNesting is how deep into structs within a struct fields are found.
const maxNesting = 3

// fields defines the attributes of a field of type t. Unless it is named, an attribute is recorded only if it
// can hold no secret: a bool, one of a type's constants, or whether something is nil.
func (w *weaver) fields(name, route string, t types.Type, nesting int) (list []string) {
	add := func(name, route string, unasked bool, constants string) {
		flag := map[bool]string{false: "0", true: "1"}[unasked]
		list = append(list, strings.Join([]string{name, route, flag, constants}, trace.FieldEnd))
	}
	named, _ := types.Unalias(t).(*types.Named)
	switch u := t.Underlying().(type) {
	case *types.Basic:
		constants := w.constants(named)
		add(name, route, u.Info()&types.IsBoolean != 0 || u.Kind() == types.UnsafePointer || constants != "" && w.isEnum(named), constants)
	case *types.Struct:
		atomic := named != nil && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "sync/atomic"
		for i := range u.NumFields() {
			f, inner := u.Field(i), route+strconv.Itoa(i)+"."
			switch {
			case atomic && f.Name() == "v" && named.Obj().Name() == "Bool":
				add(name, inner, true, "0=false 1=true")
			case atomic && f.Name() == "v":
				list = w.fields(name, inner, f.Type(), nesting)
			case f.Name() != "_" && nesting < maxNesting && (f.Exported() || f.Pkg() == w.Package):
				list = append(list, w.fields(strings.TrimPrefix(name+"."+f.Name(), "."), inner, f.Type(), nesting+1)...)
			}
		}
	case *types.Slice:
		add(name, route, true, "")
		add("len("+name+")", route+"len", false, "")
	case *types.Array:
	default:
		_, isParameter := types.Unalias(t).(*types.TypeParam)
		add(name, route, !isParameter, "")
	}
	return list
}

// isEnum tells a type whose values are its constants from a quantity such as time.Duration, or a number
// such as a PIN that has a default: the constants are several, and their values run on without a gap.
func (w *weaver) isEnum(t *types.Named) bool {
	var values []int64
	for pair := range strings.FieldsSeq(w.constants(t)) {
		digits, _, _ := strings.Cut(pair, "=")
		n, _ := strconv.ParseInt(digits, 10, 64) // one that is too large leaves a gap
		values = append(values, n)
	}
	slices.Sort(values)
	return len(values) > 1 && values[len(values)-1]-values[0] == int64(len(values)-1)
}

// constants returns the constants of an integer type, as "0=Idle 1=Open". Of two with one value, the first counts.
func (w *weaver) constants(t *types.Named) string {
	if t == nil || t.Obj().Pkg() == nil || t.Underlying().(*types.Basic).Info()&types.IsInteger == 0 {
		return ""
	}
	text, ok := w.enums[t]
	if !ok {
		var all []*types.Const
		scope := t.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
				all = append(all, c)
			}
		}
		slices.SortStableFunc(all, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
		seen := map[string]bool{}
		for _, c := range all {
			if value := c.Val().ExactString(); !seen[value] {
				seen[value] = true
				text += fmt.Sprintf(" %s=%s", value, c.Name())
			}
		}
		text = strings.TrimSpace(text)
		w.enums[t] = text
	}
	return text
}
