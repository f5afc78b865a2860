//go:build go1.26

package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/kit"
)

// An option is one way to make a value for an interface.
type option func(*Generator, Place) Made

// abstract makes a value of an interface type.
func (g *Generator) abstract(t reflect.Type, at Place) Made {
	options, ok := g.pkg.options[t]
	if !ok {
		options = g.optionsFor(t)
		g.pkg.options[t] = options
	}
	var absent bool
	switch {
	case t == reflect.TypeFor[error]() && at.Depth == 0: // an argument shrinks to a real error, which tells more
		absent = g.Tape.Chance(at.Key.In("nil"), 2)
	case t == reflect.TypeFor[error]():
		absent = !g.Tape.Chance(at.Key.In("fails"), 3)
	case t.NumMethod() == 0 || at.Depth > 0 && t != reflect.TypeFor[context.Context]():
		absent = g.Tape.Chance(at.Key.In("nil"), 10)
	}
	if absent || len(options) == 0 {
		return g.zero(t)
	}
	x := options[g.Tape.Pick(at.Key.In("type"), len(options))](g, at)
	v := reflect.New(t).Elem()
	v.Set(x.Value)
	return Made{v, x.Source}
}

// concrete returns the option of a value of type t.
func concrete(t reflect.Type) option {
	return func(g *Generator, at Place) Made {
		at = Place{at.Key.In(t.String()), at.Name, at.Depth + 1, at.Room / 2}
		if t.Kind() == reflect.Pointer && (t.NumMethod() > 0 || !g.Tape.Chance(at.Key.In("nil"), 8)) {
			return g.pointee(t, at)
		}
		return g.Value(t, at)
	}
}

func (g *Generator) optionsFor(t reflect.Type) (options []option) {
	if special := Special[kit.TypeKey(t)]; special != nil {
		return []option{special}
	}
	switch {
	case t == reflect.TypeFor[context.Context]():
		return []option{(*Generator).context}
	case t == reflect.TypeFor[error]():
		options = []option{(*Generator).failure, (*Generator).failure}
	case t.NumMethod() == 0:
		for _, v := range []any{0, "", "", false, 0.0, []any{}, map[string]any{}, map[string]any{}, []string{}, []byte{}, int64(0), uint(0)} {
			options = append(options, concrete(reflect.TypeOf(v)))
		}
		options = append(options, (*Generator).unusual, (*Generator).unusual, (*Generator).failure)
		if g.needs.Reflects {
			options = append(options, slices.Repeat([]option{(*Generator).unusual}, 16)...)
		}
	case (has(t, "Read") || has(t, "Write")) && reflect.TypeFor[*kit.Stream]().Implements(t):
		options = []option{(*Generator).Stream, (*Generator).Stream}
	}
	own := len(options) == 0
	for _, fake := range g.pkg.Fakes {
		if o := fake.option; own && fake.Type == t {
			options = append([]option{o, o}, options...)
		} else if (own || t.NumMethod() == 0) && fake.Type.Implements(t) && !has(fake.Type, "Write") && !has(fake.Type, "Read") {
			options = append(options, o)
		}
	}
	var real []option
	for _, impl := range g.pkg.Types {
		if impl.Implements(t) {
			real = append(real, concrete(impl))
		}
	}
	if makers := g.pkg.makers[t]; len(makers) > 0 {
		made := func(g *Generator, at Place) Made {
			if x, ok := g.made(makers, at); ok {
				return x
			}
			return g.zero(t)
		}
		options = append(options, made)
	}
	if len(real) > 0 {
		one := func(g *Generator, at Place) Made { return real[g.Tape.Pick(at.Key.In("real"), len(real))](g, at) }
		for range 1 + len(options)/3 {
			options = append(options, one)
		}
	}
	return options
}

func has(t reflect.Type, method string) bool {
	for m := range t.Methods() {
		if m.Name == method {
			return true
		}
	}
	return false
}

func (g *Generator) failure(at Place) Made {
	known := []Value{{"‹io›EOF", io.EOF}}
	for _, v := range g.pkg.Values {
		if _, ok := v.Value.(error); ok {
			known = append(known, v)
		}
	}
	text := at.Name + " failed"
	err, source := errors.New(text), g.Source("‹errors›New(%q)", text)
	if g.Tape.Chance(at.Key.In("sentinel"), 2) {
		v := known[g.Tape.Pick(at.Key.In("which"), len(known))]
		err, source = v.Value.(error), v.Source
	} else if n := g.Tape.Pick(at.Key.In("number"), 3); n > 0 {
		text += " " + strconv.Itoa(n)
		err, source = errors.New(text), g.Source("‹errors›New(%q)", text)
	}
	if g.Tape.Chance(at.Key.In("wrapped"), 4) {
		err, source = fmt.Errorf("wrapped: %w", err), g.Source(`‹fmt›Errorf("wrapped: %%w", %s)`, source)
	}
	return Made{reflect.ValueOf(err), source}
}

func (g *Generator) context(at Place) Made {
	switch n := g.Tape.Pick(at.Key, 6); n {
	case 3:
		return Made{reflect.ValueOf(kit.Cancelled()), kitSource + "Cancelled()"}
	case 4, 5:
		// No other timer is likely to be due at just this time, and a tie would be decided at random.
		d := time.Duration(n-4)*1500*time.Millisecond + time.Duration(n-4)*137
		return Made{reflect.ValueOf(kit.Expiring(d)), g.Source(kitSource+"Expiring(%d)", int64(d))}
	}
	return Made{reflect.ValueOf(context.Background()), "‹context›Background()"}
}

// Stream makes a reader and writer.
func (g *Generator) Stream(at Place) Made {
	s := &kit.Stream{
		Of: g.Scene, Name: at.Name, Data: g.text(at.Key.In("data"), "data"),
		Short: g.Tape.Chance(at.Key.In("short"), 5), Broken: g.Tape.Chance(at.Key.In("broken"), 6),
	}
	source := g.Source("&"+kitSource+"Stream{Of: «scene», Name: %q, Data: %s", s.Name, quote(s.Data))
	if s.Short {
		source += ", Short: true"
	}
	if s.Broken {
		source += ", Broken: true"
	}
	return Made{reflect.ValueOf(s), source + "}"}
}

func (g *Generator) function(t reflect.Type, at Place) Made {
	if at.Depth > 0 && g.Tape.Chance(at.Key.In("nil"), 4) {
		return g.zero(t)
	}
	if t.CanSeq() || t.CanSeq2() {
		return g.sequence(t, at)
	}
	return g.recorder(t, at)
}

func (g *Generator) recorder(t reflect.Type, at Place) Made {
	fake, name := g.fake(at)
	return Made{fake.Func(t), g.Source(kitSource+"FakeFunc[%s](%s)", t, name)}
}

func (g *Generator) sequence(t reflect.Type, at Place) Made {
	yield := t.In(0)
	var rows [][]reflect.Value
	body := "true"
	for i := range g.Tape.Length(at.Key.In("len"), 4, 40) {
		var row []reflect.Value
		var sources []string
		for j := range yield.NumIn() {
			x := g.Value(yield.In(j), at.At(2*i+j, 3))
			row, sources = append(row, x.Value), g.list(sources, x.Source)
		}
		rows = append(rows, row)
		body += g.Source(" && yield(%s)", sources)
	}
	return Made{kit.Sequence(t, rows), g.Source("(%s)(func(yield %s) { _ = %s })", t, yield, body)}
}
