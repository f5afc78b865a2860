//go:build go1.26

package harness

import (
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// room is the Room of an argument.
const room = 400

func call(fn reflect.Value, args []Made) []reflect.Value {
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = arg.Value
	}
	if fn.Type().IsVariadic() {
		return fn.CallSlice(in)
	}
	return fn.Call(in)
}

func (g *Generator) callSource(f *Func, args []Made) string {
	if !g.spell {
		return ""
	}
	var sources []string
	for _, arg := range args {
		sources = append(sources, arg.Source)
	}
	name, dots := f.Source, ""
	if f.Method {
		if strings.HasPrefix(sources[0], "&") || strings.HasPrefix(sources[0], "*") {
			sources[0] = "(" + sources[0] + ")"
		}
		name, sources = sources[0]+"."+name, sources[1:]
	}
	if reflect.TypeOf(f.Fn).IsVariadic() {
		dots = "..."
	}
	return name + "(" + strings.Join(sources, ", ") + dots + ")"
}

func (f *Func) param(i int) string {
	if i < len(f.Params) && f.Params[i] != "" && f.Params[i] != "_" {
		return f.Params[i]
	}
	return "arg" + strconv.Itoa(i+1)
}

// arguments makes those arguments of a constructor or a method that follow the given ones.
func (g *Generator) arguments(f *Func, key tape.Key, at Place, args []Made) []Made {
	t := reflect.TypeOf(f.Fn)
	for i := len(args); i < t.NumIn(); i++ {
		place := Place{key.At(i), f.param(i), at.Depth + 1, at.Room / 2}
		if in := t.In(i); in.Kind() == reflect.Pointer && !place.cramped() {
			args = append(args, g.pointee(in, place)) // a nil would mostly be a misuse
		} else {
			args = append(args, g.Value(in, place))
		}
	}
	return args
}

// watched makes the remaining arguments of a call under observation, as variables.
func (g *Generator) watched(f *Func, key func(place int) tape.Key, prefix string, optional []int, args []Made) []Made {
	t := reflect.TypeOf(f.Fn)
	for i := len(args); i < t.NumIn(); i++ {
		in, at := t.In(i), Place{key(i), f.param(i), 0, room}
		var x Made
		isReceiver := f.Method && i == 0
		for _, earlier := range args {
			if kind := in.Kind(); earlier.Value.Type() == in && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && g.Tape.Chance(at.Key.In("alias"), 12) {
				x = earlier
			}
		}
		switch {
		case x.Value.IsValid():
		case slices.Contains(optional, i) && g.Tape.Chance(at.Key.In("omitted"), 8):
			x = g.zero(in)
		case isReceiver && in.Kind() == reflect.Pointer:
			x = g.pointee(in, at)
		default:
			x = g.Value(in, at)
		}
		if kind := in.Kind(); kind >= reflect.Array && kind != reflect.String && kind != reflect.Func {
			label := prefix + at.Name
			if isReceiver {
				label = strings.TrimPrefix(prefix, "argument ") + "receiver"
			}
			x = g.watch(label, at.Name, x)
		}
		args = append(args, x)
	}
	return args
}

// watch returns x as a variable, whose final state is the fact called label.
func (g *Generator) watch(label, like string, x Made) Made {
	x = g.bind(like, x)
	g.Scene.Watch(label, x.Value.Addr().Interface())
	g.say("«scene».Watch(%q, &%s)", label, x.Source)
	return x
}

// surround sets what the call finds around it: the clock, the environment, files and variables.
func (g *Generator) surround(realTime bool) {
	key := tape.Key(0).In("world")
	if g.needs.Clock && !realTime {
		if d := time.Duration(g.Tape.Integer(key.In("clock"), tape.Unsigned, 58, "Duration")); d > 0 {
			time.Sleep(d)
			g.say("‹time›Sleep(%d)", int64(d))
		}
	}
	if g.needs.Zoned {
		zone, source := g.zone(Place{Key: key.In("zone")})
		if kit.SetLocal(zone); zone != time.UTC {
			g.say(kitSource+"SetLocal(%s)", source)
		}
	}
	for _, name := range g.needs.Environment {
		_ = os.Unsetenv(name)
		if value := g.Tape.Text(key.In(name), name); g.Tape.Chance(key.In(name).In("set"), 2) && os.Setenv(name, value) == nil {
			g.say("«t».Setenv(%q, %q)", name, value)
		} else {
			g.say("«t».Setenv(%q, \"\")\n‹os›Unsetenv(%[1]q)", name)
		}
	}
	if g.needs.Fetches {
		var source string
		g.undo, source = Network(g, Place{key.In("network"), "network", 0, room})
		g.say("«t».Cleanup(%s)", source)
	}
	if g.needs.Files {
		for _, name := range []string{"a.txt", "dir/b.json", "a"} {
			if g.Tape.Chance(key.In(name), 2) {
				text := g.text(key.In(name).In("text"), "data")
				kit.MakeFile(name, text)
				g.say(kitSource+"MakeFile(%q, %s)", name, quote(text))
			}
		}
	}
	for _, global := range g.pkg.Globals {
		at := Place{key.In(global.Name), global.Name, 0, room}
		if global.Use == tape.Injected || global.Use == tape.Varied && !filled(global) && g.Tape.Chance(at.Key.In("set"), 5) {
			v := reflect.ValueOf(global.Ptr).Elem()
			var x Made
			if v.Kind() == reflect.Pointer {
				x = g.pointee(v.Type(), at)
			} else {
				x = g.Value(v.Type(), at)
			}
			if global.Use == tape.Varied && v.Kind() == reflect.Map && x.Value.IsNil() {
				continue // the package may write to it
			}
			v.Set(x.Value)
			g.forged = g.forged || global.Use == tape.Varied && strings.ToLower(global.Name[:1]) == global.Name[:1]
			g.say("«t».Cleanup("+kitSource+"Set[%s](&%s, %s))", v.Type(), global.Source, x.Source)
		}
	}
	for _, v := range g.pkg.Values {
		if err, ok := v.Value.(error); ok {
			_, name, _ := strings.Cut(v.Source, "›")
			g.Scene.Sentinel(name, err)
			g.say("«scene».Sentinel(%q, %s)", name, v.Source)
		}
	}
}

// filled reports whether a variable is a table or a function that its package has given content.
func filled(global Global) bool {
	v := reflect.ValueOf(global.Ptr).Elem()
	return (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() > 0 || v.Kind() == reflect.Func && !v.IsNil()
}

// perform makes a call, and returns its results as variables. The statement is written even if the call
// never returns, and after those that prepare the answers which it got from fakes.
func (g *Generator) perform(f *Func, args []Made, observe string) (results []Made, values []any) {
	fn := reflect.ValueOf(f.Fn)
	var names []string
	for range fn.Type().NumOut() {
		names = g.list(names, g.fresh("got"))
	}
	if g.spell {
		statement := g.callSource(f, args)
		if len(names) > 0 {
			statement = strings.Join(names, ", ") + " := " + statement
		}
		g.pending = append(g.pending, statement, g.Source("«scene».%s%s)", observe, names))
	}
	for i, out := range call(fn, args) {
		results, values = append(results, Made{Value: out}), append(values, out.Interface())
		if g.spell {
			results[i].Source = names[i]
		}
	}
	return results, values
}

// flush writes the statements that perform has put off.
func (g *Generator) flush() { g.script, g.pending = append(g.script, g.pending...), nil }

// play is the script of an input. It calls begin when the arguments are made.
func (g *Generator) play(variants []Func, realTime bool, begin func(call string)) {
	g.surround(realTime)
	f := &variants[0]
	if key := tape.Key(0).In("variant"); len(variants) > 1 && g.Tape.Chance(key.In("other"), 2) {
		f = &variants[1+g.Tape.Pick(key, len(variants)-1)]
	}
	args := g.watched(f, tape.Key(0).In("arguments").At, "argument ", g.needs.Optional, nil)
	begin(g.callSource(f, args))
	g.Scene.Begin()
	g.pending = g.list(g.pending, "«scene».Begin()")
	results, values := g.perform(f, args, "Returned(")
	g.Scene.Returned(values...)
	g.flush()
	if g.needs.Remembers && g.Tape.Chance(tape.Key(0).In("again"), 5) {
		g.again(f, args, results)
	}
	for _, arg := range args {
		if g.pkg.reshaped[kit.TypeKey(base(arg.Value.Type()))] {
			results = append(results, arg)
		}
	}
	for i, x := range results {
		g.follow(x, tape.Key(0).In("follow").At(i), 0)
	}
}
