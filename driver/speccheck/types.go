package speccheck

import (
	"go/types"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
)

// checkTypes checks that what the package's functions bind to parameters can be those parameters.
func (c *checker) checkTypes(pkg *rewrite.Package) error {
	typed, err := pkg.Declarations()
	if err != nil {
		return err
	}
	c.scope = typed.Package.Scope()
	for _, s := range c.specs {
		for _, e := range s.Events {
			for _, call := range e.Calls {
				if call.Package != pkg.ImportPath {
					continue
				}
				if call.Form == specs.MapWrite {
					if t := typed.Package.Scope().Lookup(call.Type); t == nil || !isMap(t.Type()) {
						c.fault("%s: this event can never fire: %s has no map type %s", call.Pos, call.Package, call.Type)
					}
				} else if fn := lookup(typed.Package, call); fn != nil {
					c.checkSignature(e, call, fn.Signature())
				}
			}
		}
	}
	return nil
}

func isMap(t types.Type) bool {
	_, ok := t.Underlying().(*types.Map)
	return ok
}

func lookup(pkg *types.Package, call *specs.Call) *types.Func {
	found := pkg.Scope().Lookup(call.Name)
	if t := pkg.Scope().Lookup(call.Type); t != nil {
		found, _, _ = types.LookupFieldOrMethod(t.Type(), true, pkg, call.Name)
	}
	fn, _ := found.(*types.Func)
	return fn
}

func (c *checker) checkSignature(e *specs.Event, call *specs.Call, sig *types.Signature) {
	if sig.Recv() != nil {
		c.checkBinding(e.Spec, call, call.Receiver, sig.Recv().Type())
	}
	for i, name := range call.Args {
		c.checkBinding(e.Spec, call, name, sig.Params().At(i).Type())
	}
	for i, name := range e.Results {
		c.checkBinding(e.Spec, call, name, sig.Results().At(i).Type())
	}
}

func (c *checker) checkBinding(s *specs.Spec, call *specs.Call, name string, t types.Type) {
	p := s.Param(name)
	if p < 0 {
		return
	}
	actual := types.TypeString(t, (*types.Package).Name)
	if iface, ok := t.Underlying().(*types.Interface); ok {
		if own := c.scope.Lookup(strings.TrimPrefix(typeName(s.Params[p].Type.String()), "*")); own != nil && strings.HasPrefix(s.Params[p].Type.String(), "*") &&
			iface.IsMethodSet() && !types.Implements(types.NewPointer(own.Type()), iface) {
			c.fault("%s: parameter %s is a %s, but here it would be a %s", call.Pos, name, s.Params[p].Type, actual)
		}
		return
	}
	switch under := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		c.fault("%s: this event can never fire: %s gets a copy of a %s, which has no identity", call.Pos, call.Target(), actual)
		return
	case *types.Pointer:
		if types.SizesFor("gc", "amd64").Sizeof(genericAsWord(under.Elem())) == 0 {
			c.fault("%s: this event can never fire: a %s points to nothing, and has no identity; give the type a field", call.Pos, actual)
		}
	}
	if want := types.Universe.Lookup(s.Params[p].Type.String()); s.Params[p].IsValue() && !types.Identical(want.Type(), t.Underlying()) {
		c.fault("%s: parameter %s is of type %s, but here it would be of type %s", call.Pos, name, want.Name(), actual)
	}
	// Only a pointer is sure to be no interface, which many types could fit.
	declared, _, _ := strings.Cut(s.Params[p].Type.String(), "[")
	if bare, _, _ := strings.Cut(actual, "["); strings.HasPrefix(declared, "*") && typeName(declared) != typeName(bare) {
		c.fault("%s: parameter %s is a %s, but here it would be a %s", call.Pos, name, s.Params[p].Type, actual)
	}
}

// typeName drops the package from *pkg.T, since the spec may have given it another name.
func typeName(t string) string {
	if _, name, qualified := strings.Cut(t, "."); qualified && strings.HasPrefix(t, "*") {
		return "*" + name
	}
	return t
}

// genericAsWord stands in for a type whose size depends on type arguments.
func genericAsWord(t types.Type) types.Type {
	named, isNamed := t.(*types.Named)
	if _, isBasic := t.(*types.Basic); !isBasic && (!isNamed || named.TypeArgs().Len() > 0) {
		return types.Typ[types.Int]
	}
	return t
}
