//go:build go1.26

package harness

import (
	"reflect"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/inject/kit"
)

// A rejection is the panic by which an input that cannot be made is given up.
type rejection struct{}

// object makes a value of a type that may have constructors and methods, or a pointer to one. It prefers
// the states that the type's own code can reach.
func (g *Generator) object(t reflect.Type, at Place, pointer bool) Made {
	x := g.construct(t, at)
	methods := g.pkg.methods[t]
	if len(methods) > 0 && at.Depth < 4 && !at.cramped() {
		if n := g.Tape.Length(at.Key.In("steps"), max(3-2*at.Depth, 1), 8); n > 0 {
			x = g.bind(at.Name, x)
			for i := range n {
				g.step(x, methods, at.In("step").At(i, 3))
			}
		}
	}
	if pointer {
		return x
	}
	if source, ok := strings.CutPrefix(x.Source, "&"); ok {
		return Made{x.Value.Elem(), source}
	}
	if source, ok := strings.CutPrefix(x.Source, kitSource+"Ptr("); ok {
		return Made{x.Value.Elem(), strings.TrimSuffix(source, ")")}
	}
	return Made{x.Value.Elem(), g.Source("*%s", x.Source)}
}

// construct returns a pointer to a new value.
func (g *Generator) construct(t reflect.Type, at Place) Made {
	if special := Special[kit.TypeKey(t)]; special != nil {
		return special(g, at)
	}
	makers := g.pkg.makers[t]
	direct := len(makers) == 0 || at.cramped() || (g.own(t) || exposed(t)) && g.Tape.Chance(at.Key.In("direct"), 4)
	if !direct {
		if x, ok := g.made(makers, at); ok {
			if x.Value.Type() != t {
				return x
			}
			return g.address(x)
		} else if !exposed(t) && at.Depth == 0 {
			panic(rejection{})
		}
	}
	if t.Kind() == reflect.Struct {
		return g.address(g.structure(t, at, len(makers) > 0))
	}
	return g.address(g.plain(t, at))
}

func (g *Generator) address(x Made) Made {
	p := reflect.New(x.Value.Type())
	p.Elem().Set(x.Value)
	if strings.HasSuffix(x.Source, "}") {
		return Made{p, "&" + x.Source}
	}
	return Made{p, g.Source(kitSource+"Ptr(%s)", x.Source)}
}

// exposed reports whether other packages can make a useful value of a type without a constructor.
func exposed(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return true
	}
	for f := range t.Fields() {
		if f.IsExported() {
			return true
		}
	}
	return false
}

// made calls one of the makers. It tries again if that fails.
func (g *Generator) made(makers []*Func, at Place) (Made, bool) {
	for attempt := range 3 {
		at := Place{at.Key.In("new").At(attempt), at.Name, at.Depth + 1, at.Room}
		maker := makers[g.Tape.Pick(at.Key, len(makers))]
		args := g.arguments(maker, at.Key.In(maker.Source), at, nil)
		out, ok := attemptCall(maker, args)
		if last := len(out) - 1; !ok || out[0].Kind() == reflect.Pointer && out[0].IsNil() || last > 0 && out[last].Kind() == reflect.Interface && !out[last].IsNil() {
			continue
		}
		return g.keep(at.Name, out, g.callSource(maker, args)), true
	}
	return Made{}, false
}

func attemptCall(f *Func, args []Made) (out []reflect.Value, ok bool) {
	defer func() { _ = recover() }()
	return call(reflect.ValueOf(f.Fn), args), true
}

// step calls a method on the value that x points to. It may go on with the result, as a builder's caller does.
func (g *Generator) step(x Made, methods []*Func, at Place) {
	const longest = 4
	at.Depth--
	for n := 1; ; n++ {
		method := methods[g.Tape.Pick(at.Key, len(methods))]
		args := g.arguments(method, at.Key.In(method.Source), at, []Made{receiver(x, method)})
		out := call(reflect.ValueOf(method.Fn), args)
		if methods = nil; len(out) > 0 && out[0].Kind() == reflect.Pointer && !out[0].IsNil() {
			methods = g.pkg.methods[out[0].Type().Elem()]
		}
		if at.Key = at.Key.In("then"); len(methods) == 0 || n == longest || !g.Tape.Chance(at.Key.In("goes on"), 2) {
			g.say("%s", g.callSource(method, args))
			return
		}
		x = g.keep("link", out, g.callSource(method, args))
	}
}

// keep returns the first result of a call as a variable.
func (g *Generator) keep(like string, out []reflect.Value, call string) Made {
	name := g.fresh(like)
	g.say("%s%s := %s", name, strings.Repeat(", _", len(out)-1), call)
	return Made{out[0], name}
}

// receiver returns x in the form that a method takes it.
func receiver(x Made, method *Func) Made {
	if want := reflect.TypeOf(method.Fn).In(0); x.Value.Kind() == reflect.Pointer && x.Value.Type().Elem() == want {
		x.Value = x.Value.Elem()
	}
	return x
}

// A field is one that inputs may set, and the name that it has in both versions.
type field struct {
	reflect.StructField
	common string
}

func (g *Generator) fields(t reflect.Type) []field {
	all, ok := g.pkg.fields[t]
	if ok {
		return all
	}
	for f := range t.Fields() {
		name, renamed := g.pkg.Shapes[kit.TypeKey(t)+"."+f.Name]
		if !renamed {
			name = f.Name
		}
		if !absent(name) && name != "_" && (f.IsExported() || f.PkgPath == g.pkg.Path) && f.Type.PkgPath() != "sync" && g.nameable(f.Type) {
			all = append(all, field{f, name})
		}
	}
	g.pkg.fields[t] = all
	return all
}

// structure makes a struct field by field.
func (g *Generator) structure(t reflect.Type, at Place, hasMakers bool) Made {
	v := reflect.New(t).Elem()
	reshaped := g.pkg.reshaped[kit.TypeKey(t)]
	private := g.own(t) || t.Name() == ""
	guarded := hasMakers || len(g.pkg.methods[t]) > 0
	if private && guarded {
		// Where the versions keep different fields, only their own code can make states that correspond.
		private = !reshaped && g.Tape.Chance(at.Key.In("forge"), 2)
	}
	var sources []string
	size := t.NumField()
	if reshaped { // the versions must agree on it
		size = 9
	}
	for _, f := range g.fields(t) {
		name := f.common
		if !f.IsExported() && !private {
			continue
		}
		part := at.In(name)
		part.Room /= 1 + size/4
		// Most fields of a large struct are options, which hide each other when all are set.
		if size > 8 && slices.Contains(g.needs.Fields, name) {
			if part.Room = at.Room / 3; g.Tape.Chance(part.Key.In("omitted"), 3) {
				continue
			}
		} else if size > 8 && !g.Tape.Chance(part.Key.In("given"), size/4) {
			continue
		}
		if x := g.Value(f.Type, part); !x.Value.IsZero() {
			kit.Unlock(v.Field(f.Index[0])).Set(x.Value)
			sources = g.list(sources, f.Name+": "+x.Source)
			g.forged = g.forged || guarded && !f.IsExported()
		}
	}
	return Made{v, g.Source("%s{%s}", t, sources)}
}
