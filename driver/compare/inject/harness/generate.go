//go:build go1.26

package harness

import (
	"bufio"
	"reflect"
	"strings"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// A Generator makes the values of one input and, for a witness, the Go source that makes them again.
type Generator struct {
	Tape  *tape.Reader
	Scene *kit.Scene

	pkg       *Package
	needs     *tape.Needs
	forged    bool
	spell     bool
	script    []string
	pending   []string // statements of a call that is under way
	later     int      // counts the calls after the first
	variables int
	questions questions
	undo      func() // stops the Network
	moment    Made   // the last time that was made
}

// Made is a value and its source.
type Made struct {
	Value  reflect.Value
	Source string
}

// A Place says where in the input a value goes.
type Place struct {
	Key   tape.Key
	Name  string // of the nearest variable or field
	Depth int
	// Room bounds the size of the value. It is divided among the parts, so that what one part takes
	// cannot change another.
	Room int
}

// In returns the place of a named part.
func (p Place) In(name string) Place { return Place{p.Key.In(name), name, p.Depth + 1, p.Room} }

// At returns the place of one of n parts.
func (p Place) At(i, n int) Place { return Place{p.Key.At(i), p.Name, p.Depth + 1, p.Room / max(n, 1)} }

func (p Place) cramped() bool { return p.Depth > 7 || p.Room < 1 }

// Special holds the generators of types that need their own, by package path and name. For a struct
// they make a pointer.
var Special = map[string]func(*Generator, Place) Made{}

// Network, if set, answers a run's HTTP requests. It returns the function that stops it, and its own source.
var Network func(*Generator, Place) (undo func(), source string)

func (g *Generator) zero(t reflect.Type) Made {
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case kind == reflect.Struct || kind == reflect.Array:
		return Made{v, g.Source("%s{}", t)}
	case kind == reflect.Interface:
		return Made{v, "nil"}
	case kind > reflect.Array && kind != reflect.String:
		return Made{v, g.Source("(%s)(nil)", t)}
	}
	return Made{v, g.literal(v)}
}

// Value makes a value of type t.
func (g *Generator) Value(t reflect.Type, at Place) Made {
	if known := g.pkg.values[t]; len(known) > 0 && t.Kind() != reflect.Pointer && !g.Tape.Chance(at.Key.In("other"), 4) {
		c := known[g.Tape.Pick(at.Key.In("known"), len(known))]
		return Made{reflect.ValueOf(c.Value), c.Source}
	}
	if t.Kind() == reflect.Struct || t.Kind() != reflect.Interface && t.Name() != "" && len(g.pkg.makers[t]) > 0 && !at.cramped() && g.Tape.Chance(at.Key.In("made"), 2) {
		return g.object(t, at, false)
	}
	return g.plain(t, at)
}

// plain makes a value from its parts.
func (g *Generator) plain(t reflect.Type, at Place) Made {
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(g.Tape.Chance(at.Key, 2))
	case v.CanInt():
		v.SetInt(int64(g.Tape.Integer(at.Key, tape.Signed, t.Bits(), t.Name())))
	case kind == reflect.Uintptr: // too small for an address
		v.SetUint(g.Tape.Integer(at.Key, tape.Unsigned, 12, t.Name()))
	case v.CanUint():
		v.SetUint(g.Tape.Integer(at.Key, tape.Unsigned, t.Bits(), t.Name()))
	case v.CanFloat():
		v.SetFloat(g.Tape.Float(at.Key))
	case v.CanComplex():
		v.SetComplex(complex(g.Tape.Float(at.Key), g.Tape.Float(at.Key.In("imag"))))
	case kind == reflect.String:
		v.SetString(g.text(at.Key, at.Name))
	case at.cramped():
		return g.zero(t)
	case kind == reflect.Struct:
		return g.structure(t, at, false)
	case kind == reflect.Slice:
		return g.slice(t, at)
	case kind == reflect.Array:
		return Made{v, g.Source("%s{%s}", t, g.fill(v, min(t.Len(), 64), at))}
	case kind == reflect.Map:
		return g.table(t, at)
	case kind == reflect.Pointer:
		return g.pointer(t, at)
	case kind == reflect.Chan:
		return g.channel(t, at)
	case kind == reflect.Func:
		return g.function(t, at)
	case kind == reflect.Interface:
		return g.abstract(t, at)
	default:
		return g.zero(t)
	}
	return Made{v, g.literal(v)}
}

// text makes a string. For code that scans, it may start with a line that is too long for a bufio.Scanner.
func (g *Generator) text(key tape.Key, name string) string {
	text := g.Tape.Text(key, name)
	if g.needs.Scans && g.Tape.Chance(key.In("long"), 200) {
		return strings.Repeat("a", longLine) + text
	}
	return text
}

const longLine = bufio.MaxScanTokenSize + 1

func (g *Generator) fill(v reflect.Value, n int, at Place) (sources []string) {
	for i := range n {
		x := g.Value(v.Type().Elem(), at.At(i, 3))
		v.Index(i).Set(x.Value)
		sources = g.list(sources, x.Source)
	}
	return sources
}

func (g *Generator) list(sources []string, source string) []string {
	if g.spell {
		sources = append(sources, source)
	}
	return sources
}

// count chooses the number of elements of a collection.
func (g *Generator) count(elem reflect.Type, at Place) int {
	usual, most := 4, 300
	if kind := elem.Kind(); kind > reflect.Complex128 && kind != reflect.String || at.Depth > 1 {
		usual, most = 3, 20
	}
	if at.Depth > 3 {
		usual, most = 2, 4
	}
	return g.Tape.Length(at.Key.In("len"), usual, most)
}

func (g *Generator) slice(t reflect.Type, at Place) Made {
	var x Made
	switch t.Elem() {
	case reflect.TypeFor[byte](), reflect.TypeFor[rune]():
		if t.Elem().Kind() == reflect.Uint8 || g.Tape.Chance(at.Key.In("text"), 2) {
			text := g.text(at.Key, at.Name)
			x = Made{reflect.ValueOf(text).Convert(t), g.Source("%s(%s)", t, quote(text))}
			if n := x.Value.Len(); n > 0 { // a conversion's capacity is the compiler's choice
				x = Made{x.Value.Slice3(0, n, n), g.Source("‹slices›Clip(%s)", x.Source)}
			}
			break
		}
		fallthrough
	default:
		n := g.count(t.Elem(), at)
		x.Value = reflect.MakeSlice(t, n, n)
		x.Source = g.Source("%s{%s}", t, g.fill(x.Value, n, at))
	}
	if x.Value.Len() == 0 && !g.Tape.Chance(at.Key.In("empty"), 2) {
		return g.zero(t)
	}
	// With no spare room or with plenty, it does not matter in how many steps a slice is appended to.
	const spare = 512
	if at.Depth == 0 && t.Elem().Size() <= 64 && g.Tape.Chance(at.Key.In("spare"), 6) {
		roomy := reflect.MakeSlice(t, 0, x.Value.Len()+spare)
		return Made{reflect.AppendSlice(roomy, x.Value), g.Source("append(make(%s, 0, %d), %s...)", t, roomy.Cap(), x.Source)}
	}
	return x
}

func (g *Generator) table(t reflect.Type, at Place) Made {
	n := g.count(t.Elem(), at)
	if n == 0 && g.Tape.Chance(at.Key.In("nil"), 3) {
		return g.zero(t)
	}
	m := reflect.MakeMap(t)
	var sources []string
	for i := range n {
		key := g.Value(t.Key(), at.At(2*i, 3))
		if !key.Value.Comparable() || m.MapIndex(key.Value).IsValid() || !key.Value.Equal(key.Value) {
			continue
		}
		elem := g.Value(t.Elem(), at.At(2*i+1, 3))
		m.SetMapIndex(key.Value, elem.Value)
		sources = g.list(sources, key.Source+": "+elem.Source)
	}
	return Made{m, g.Source("%s{%s}", t, sources)}
}

func (g *Generator) pointer(t reflect.Type, at Place) Made {
	if at.Depth < 3 && g.Tape.Chance(at.Key.In("nil"), 12-4*at.Depth) || at.Depth >= 3 && !g.Tape.Chance(at.Key.In("set"), 2) {
		return g.zero(t)
	}
	return g.pointee(t, at)
}

// pointee makes a pointer that is not nil.
func (g *Generator) pointee(t reflect.Type, at Place) Made {
	if t.Elem().Kind() == reflect.Struct || len(g.pkg.methods[t.Elem()]) > 0 && t.Elem().Kind() != reflect.Interface {
		x := g.object(t.Elem(), at, true)
		return Made{x.Value.Convert(t), x.Source}
	}
	x, p := g.Value(t.Elem(), at.At(0, 1)), reflect.New(t.Elem())
	p.Elem().Set(x.Value)
	return Made{p.Convert(t), g.Source(kitSource+"Ptr[%s](%s)", t.Elem(), x.Source)}
}

func (g *Generator) channel(t reflect.Type, at Place) Made {
	items := reflect.MakeSlice(reflect.SliceOf(t.Elem()), 0, 0)
	var sources []string
	closed, room := false, 128
	if t.ChanDir() != reflect.SendDir {
		n := g.count(t.Elem(), at)
		items = reflect.MakeSlice(items.Type(), n, n)
		sources = g.fill(items, n, at)
		closed = g.Tape.Chance(at.Key.In("open"), 3) != (t.ChanDir() == reflect.RecvDir)
	}
	if g.Tape.Chance(at.Key.In("full"), 6) {
		room = 0
	}
	c := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), items.Len()+room)
	for i := range items.Len() {
		c.Send(items.Index(i))
	}
	if closed {
		c.Close()
	}
	return Made{c.Convert(t), g.Source(kitSource+"Channel[%s](%d, %t, %s)", t.Elem(), room, closed, sources)}
}
