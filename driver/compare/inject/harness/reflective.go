//go:build go1.26

package harness

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/tape"
)

func init() {
	Special["reflect.Value"] = func(g *Generator, at Place) Made {
		var x Made
		if g.Tape.Chance(at.Key.In("fixed"), 4) {
			x = g.abstract(reflect.TypeFor[any](), at)
			v := reflect.ValueOf(x.Value.Interface())
			return Made{reflect.ValueOf(&v), g.Source(kitSource+"Ptr(‹reflect›ValueOf(%s))", x.Source)}
		}
		x = g.pointee(reflect.PointerTo(g.invent(at.Key.In("type"), 0)), at) // so that it can be set
		v := x.Value.Elem()
		return Made{reflect.ValueOf(&v), g.Source(kitSource+"Ptr(‹reflect›ValueOf(%s).Elem())", x.Source)}
	}
	Special["reflect.Type"] = func(g *Generator, at Place) Made {
		t := g.invent(at.Key, 0)
		return Made{reflect.ValueOf(t), g.Source("‹reflect›TypeFor[%s]()", t)}
	}
}

// unusual makes a value of an invented type, which code that uses reflection must cope with.
func (g *Generator) unusual(at Place) Made {
	t := g.invent(at.Key.In("type"), 0)
	if g.Tape.Chance(at.Key.In("pointer"), 2) {
		t = reflect.PointerTo(t)
	}
	return concrete(t)(g, at)
}

var plainTypes = []reflect.Type{
	reflect.TypeFor[int](), reflect.TypeFor[string](), reflect.TypeFor[any](), reflect.TypeFor[bool](), reflect.TypeFor[float64](),
	reflect.TypeFor[string](), reflect.TypeFor[uint](), reflect.TypeFor[map[string]any](), reflect.TypeFor[[]byte](), reflect.TypeFor[int8](),
	reflect.TypeFor[uint64](), reflect.TypeFor[float32](), reflect.TypeFor[time.Duration](), reflect.TypeFor[time.Time](), reflect.TypeFor[complex128](),
}

// invent chooses a type.
func (g *Generator) invent(key tape.Key, depth int) reflect.Type {
	// In some inputs one type recurs, as one that is registered and then used must.
	if recurring := tape.Key(0).In("recurring type"); depth < 2 && g.Tape.Chance(recurring.In("used"), 3) && !g.Tape.Chance(key.In("other"), 3) {
		key, depth = recurring, 2
	}
	part := func() reflect.Type { return g.invent(key.In("element"), depth+1) }
	shape := 0
	if depth < 4 {
		shape = g.Tape.Pick(key, 11+4*depth)
	}
	switch shape {
	case 1:
		return reflect.PointerTo(part())
	case 2:
		return reflect.SliceOf(part())
	case 3:
		return reflect.MapOf(plainTypes[(1+g.Tape.Pick(key.In("key"), 3))%3], part())
	case 4:
		return reflect.ArrayOf(2, part())
	case 5, 6, 7:
		var fields []reflect.StructField
		for i := range 1 + g.Tape.Length(key.In("fields"), 2, 3) {
			key := key.At(i)
			fields = append(fields, reflect.StructField{Name: string(rune('A' + i)), Type: g.invent(key, depth+1), Tag: g.tag(key.In("tag"))})
		}
		return reflect.StructOf(fields)
	case 8, 9:
		if samples := g.pkg.Samples; samples != nil {
			return reflect.TypeOf(samples[g.Tape.Pick(key.In("sample"), len(samples))])
		}
	}
	return plainTypes[g.Tape.Pick(key.In("plain"), len(plainTypes))]
}

// tag returns one of the struct tags of the package's tests, or none.
func (g *Generator) tag(key tape.Key) reflect.StructTag {
	if g.pkg.tags == nil {
		g.pkg.tags = []string{""}
		for _, tag := range g.Tape.Words().Tags {
			// Generated maps are likely to have the key "a".
			name, value, _ := strings.Cut(tag, `:"`)
			if at := strings.IndexAny(value, `,"`); at > 0 && value[0] != '-' {
				tag = name + `:"a` + value[at:]
			}
			if !slices.Contains(g.pkg.tags, tag) {
				g.pkg.tags = append(g.pkg.tags, tag)
			}
		}
	}
	if !g.Tape.Chance(key, 2) {
		return ""
	}
	if written := g.Tape.Words().Tags; len(written) > 0 && g.Tape.Chance(key.In("as written"), 4) { // its first word may be no name
		return reflect.StructTag(written[g.Tape.Pick(key.In("written"), len(written))])
	}
	return reflect.StructTag(g.pkg.tags[g.Tape.Pick(key.In("which"), len(g.pkg.tags))])
}
