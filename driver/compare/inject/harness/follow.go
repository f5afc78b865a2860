//go:build go1.26

package harness

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// again repeats the call with some of its arguments, and looks at what becomes of the first one's results.
// That shows what a receiver, a cache or a pool carries from one call to the next.
func (g *Generator) again(f *Func, args, results []Made) {
	for i, x := range results {
		if x.Value.Kind() > reflect.Array {
			g.watch("the first call's result "+strconv.Itoa(i+1), "got", x)
		}
	}
	key := func(place int) tape.Key {
		if key := tape.Key(0).In("again").At(place); g.Tape.Chance(key.In("other"), 2) {
			return key
		}
		return tape.Key(0).In("arguments").At(place)
	}
	if args = args[:min(len(args), 1)]; !f.Method || args[0].Value.Kind() != reflect.Pointer {
		args = nil
	}
	g.then(f, "a second call", g.watched(f, key, "the second call's ", nil, slices.Clone(args)))
}

// then makes a call after the first.
func (g *Generator) then(f *Func, what string, args []Made) []Made {
	results, values := g.perform(f, args, g.Source("Then(%q, ", what))
	g.Scene.Then(what, values...)
	g.flush()
	return results
}

// follow uses a value whose description does not show what it does: a function, a value behind an
// interface, or one whose fields differ between the versions.
func (g *Generator) follow(x Made, key tape.Key, depth int) {
	t := x.Value.Type()
	if kind := t.Kind(); depth > 2 || (kind == reflect.Func || kind == reflect.Interface || kind == reflect.Pointer) && x.Value.IsNil() {
		return
	}
	var uses []*Func
	if t.Kind() == reflect.Func {
		uses = []*Func{{Source: x.Source, Fn: x.Value.Interface()}}
	} else if t.Kind() == reflect.Interface || g.pkg.reshaped[kit.TypeKey(base(t))] {
		for _, method := range g.pkg.methods[base(t)] {
			if want := reflect.TypeOf(method.Fn).In(0); want == t || want == base(t) {
				uses = append(uses, method)
			}
		}
	}
	if len(uses) == 0 {
		if g.needs.Encloses {
			g.followParts(x, key, depth)
		}
		return
	}
	for i := range g.Tape.Length(key, 4-depth, 12) {
		key := key.At(i)
		f := uses[g.Tape.Pick(key, len(uses))]
		var args []Made
		what := "calling it"
		if f.Method {
			args, what = []Made{receiver(x, f)}, f.Source
		}
		g.later++
		args = g.watched(f, key.In(what).At, "call "+strconv.Itoa(g.later)+"'s ", nil, args)
		for j, result := range g.then(f, what, args) {
			g.follow(result, key.In("result").At(j), depth+1)
		}
	}
}

// followParts follows the functions that a value holds: behind an interface, in a slice, or in its fields.
func (g *Generator) followParts(x Made, key tape.Key, depth int) {
	switch v := reflect.Indirect(x.Value); {
	case x.Value.Kind() == reflect.Interface:
		if t := v.Elem().Type(); t.Kind() == reflect.Func && g.nameable(t) {
			g.follow(Made{v.Elem(), g.Source("%s.(%s)", x.Source, t)}, key, depth)
		}
	case x.Value.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Func:
		for i := range min(v.Len(), 4) {
			g.follow(Made{v.Index(i), g.Source("%s[%d]", x.Source, i)}, key.At(i), depth+1)
		}
	case v.Kind() == reflect.Struct:
		for _, f := range g.fields(v.Type()) {
			if f.Type.Kind() == reflect.Func && f.Name == f.common {
				g.follow(Made{kit.Unlock(kit.Unlock(v).Field(f.Index[0])), x.Source + "." + f.Name}, key.In(f.Name), depth+1)
			}
		}
	}
}
