package program

import (
	"go/types"
	"slices"
)

// instantiations returns a few lists of arguments that satisfy a generic function's or type's constraints.
func (t *table) instantiations(generic types.Type, params *types.TypeParamList) (lists [][]types.Type) {
	basics := []types.Type{types.Typ[types.Int], types.Typ[types.String], types.Typ[types.Float64], types.Typ[types.Uint8]}
	for round := range basics {
		args := make([]types.Type, params.Len())
		// A constraint such as ~[]E can be met only when E is known, and E may come later in the list.
		for range args {
			for i := range args {
				if args[i] == nil {
					args[i] = t.argument(params.At(i), args, slices.Concat(basics[round:], basics[:round]))
				}
			}
		}
		if slices.Contains(args, nil) || slices.ContainsFunc(lists, func(l []types.Type) bool { return slices.EqualFunc(l, args, types.Identical) }) {
			continue
		}
		if _, err := types.Instantiate(nil, generic, args, true); err == nil {
			lists = append(lists, args)
		}
	}
	return lists
}

// argument returns a type for one parameter, or nil if it has none or depends on one that has none yet.
func (t *table) argument(param *types.TypeParam, known, basics []types.Type) types.Type {
	constraint := param.Constraint().Underlying().(*types.Interface)
	candidates := slices.Clone(basics)
	if constraint.IsMethodSet() && constraint.NumMethods() > 0 && t.nameable(param.Constraint()) {
		return param.Constraint()
	}
	for _, term := range terms(constraint) {
		if mentionsParam(term) {
			return substitute(term, known)
		}
		candidates = append(candidates, term)
	}
	for _, named := range t.namedTypes(t.pkg.Typed.Package) {
		candidates = append(candidates, named, types.NewPointer(named))
	}
	for _, c := range candidates {
		if types.Satisfies(c, constraint) {
			return c
		}
	}
	// Its methods mention the parameter itself, as Compare(T) int does.
	for _, c := range candidates {
		if !slices.ContainsFunc(slices.Collect(constraint.Methods()), func(m *types.Func) bool { return types.NewMethodSet(c).Lookup(m.Pkg(), m.Name()) == nil }) {
			return c
		}
	}
	return nil
}

func terms(t types.Type) (all []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			all = append(all, terms(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			all = append(all, terms(term.Type())...)
		}
	default:
		return []types.Type{t}
	}
	return all
}

func mentionsParam(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return true
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), mentionsParam)
	default:
		return slices.ContainsFunc(parts(t), mentionsParam)
	}
}

// substitute replaces type parameters by the known arguments. It returns nil if one is not known.
func substitute(t types.Type, known []types.Type) types.Type {
	if !mentionsParam(t) {
		return t
	}
	t = types.Unalias(t)
	if param, ok := t.(*types.TypeParam); ok {
		return known[param.Index()]
	}
	sub := parts(t)
	if named, ok := t.(*types.Named); ok {
		sub = slices.Collect(named.TypeArgs().Types())
	}
	for i := range sub {
		if sub[i] = substitute(sub[i], known); sub[i] == nil {
			return nil
		}
	}
	switch t := t.(type) {
	case *types.Slice:
		return types.NewSlice(sub[0])
	case *types.Array:
		return types.NewArray(sub[0], t.Len())
	case *types.Pointer:
		return types.NewPointer(sub[0])
	case *types.Chan:
		return types.NewChan(t.Dir(), sub[0])
	case *types.Map:
		return types.NewMap(sub[0], sub[1])
	case *types.Named:
		instance, _ := types.Instantiate(nil, t.Origin(), sub, false)
		return instance
	case *types.Signature:
		vars := make([]*types.Var, len(sub))
		for i := range sub {
			vars[i] = types.NewParam(0, nil, "", sub[i])
		}
		n := t.Params().Len()
		return types.NewSignatureType(nil, nil, nil, types.NewTuple(vars[:n]...), types.NewTuple(vars[n:]...), t.Variadic())
	}
	return nil
}
