package monitors

import (
	"fmt"
	"go/token"
	"math/bits"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
)

// A target is whatever calls a hook: a function, the wrapper of a func value, or a write to a map.
type target struct {
	file          *rewrite.File
	pos           token.Pos
	receiver      value
	args, results []value
	pointer       bool // the receiver is a pointer
	trivial       bool
	byValue       bool // the results are known when the hook is called, and it replaces none
	method        bool // the hook must be a method, to have the receiver's type parameters
	typeArgs      []rewrite.Var
}

// A value is something that a target can pass to a hook.
type value struct {
	typ  string
	name func() string // which may first have to be given
}

// A hookCall is the code by which a target calls a hook.
type hookCall struct {
	on, enabled []string // for each event: whether it is on, and whether it may be when the function returns
	name        string
	args        []string
}

// now returns the statement that calls the hook, if there is one.
func (c *hookCall) now() string {
	if c == nil {
		return ""
	}
	return c.statement(c.on, "")
}

// deferred returns the statement that defers the hook, if there is one.
func (c *hookCall) deferred() string {
	if c == nil {
		return ""
	}
	return c.statement(c.enabled, "defer ")
}

func (c *hookCall) statement(guards []string, keyword string) string {
	return fmt.Sprintf(" if %s { %s%s(%s) }; ", strings.Join(guards, " || "), keyword, c.name, strings.Join(c.args, ", "))
}

// A hookWriter writes the function that raises the events of one target at one time.
type hookWriter struct {
	*weaver
	target *target
	call   hookCall
	params []string
	passed map[string]string // the hook's name for each value, by the target's
	body   strings.Builder
	// guarded holds the bodies of the events that need a deferred call. Each becomes a function with the hook's
	// parameters, because a closure would be race-instrumented.
	guarded []string
}

// Placeholders, for what is known only when the hook is complete.
const (
	hookName = "\x00name"
	hookArgs = "\x00args"
)

// hook appends to the target's file a hook for the matches that have one of the phases, and returns its
// call, or nil if there are none. The hook is not race-instrumented: what a condition reads is no access of
// the program's.
func (w *weaver) hook(t *target, matches []match, phases ...specs.Phase) *hookCall {
	h := &hookWriter{weaver: w, target: t, passed: map[string]string{}}
	matches = slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return !slices.Contains(phases, m.event.Phase) })
	if len(matches) == 0 {
		return nil
	}
	name, receiver, self, typeArgs := w.fresh("Hook"), "", "", ""
	h.call.name = name
	if t.method {
		self = w.pkg.Fresh("Self")
		h.passed[t.receiver.name()] = self
		h.call.name, receiver, self = t.receiver.name()+"."+name, "("+self+" "+t.receiver.typ+") ", self+"."
	}
	var typeParams string
	if len(t.typeArgs) > 0 {
		var names, declared []string
		for _, v := range t.typeArgs {
			names, declared = append(names, v.Name()), append(declared, v.Name()+" "+t.file.Text(v.Type))
		}
		typeArgs, typeParams = "["+strings.Join(names, ", ")+"]", "["+strings.Join(declared, ", ")+",]"
	}
	var params []string
	for _, m := range matches {
		if on := w.eventVar(m.event) + ".on" + h.precondition(m); !slices.Contains(h.call.on, on) {
			h.call.on, h.call.enabled = append(h.call.on, on), append(h.call.enabled, w.eventVar(m.event)+".enabled")
		}
		h.writeEvent(m, matches)
	}
	for _, p := range h.params {
		params = append(params, strings.Fields(p)[0])
	}
	h.call.name += typeArgs
	fill := strings.NewReplacer(hookName, self+name, hookArgs, typeArgs+"("+strings.Join(params, ", ")+")")
	declare := func(suffix, results, body string) {
		t.file.Append(fmt.Sprintf("%s//go:norace\nfunc %s%s%s(%s) %s {\n%s}\n",
			directive(matches[0].call.Pos), receiver, name+suffix, typeParams, strings.Join(h.params, ", "), results, fill.Replace(body)))
	}
	declare("", "", h.body.String())
	for i, body := range h.guarded {
		declare(fmt.Sprint("_", i), "("+w.pkg.Fresh("Reached")+" bool)", body+"return\n")
	}
	return &h.call
}

// pass makes a value a parameter of the hook, and returns the hook's expression for it.
func (h *hookWriter) pass(v value, result bool) string {
	outer := v.name()
	if _, ok := h.passed[outer]; !ok {
		inner, typ, arg := h.pkg.Fresh(fmt.Sprint("P", len(h.params))), v.typ, outer
		if h.passed[outer] = inner; result && !h.target.byValue {
			h.passed[outer], typ, arg = "*"+inner, "*"+typ, "&"+outer
		}
		h.params, h.call.args = append(h.params, inner+" "+typ), append(h.call.args, arg)
	}
	return h.passed[outer]
}

// writeEvent writes the block that raises one event:
//
//	if event.on { names := values; if condition { raise(&event, objects, args) } }
//
// From the first step that could panic, or call anything, the code runs only when the event can matter, and
// under guard.
func (h *hookWriter) writeEvent(m match, all []match) {
	e := m.event
	out := func(format string, args ...any) { fmt.Fprintf(&h.body, format+"\n", args...) }
	result := "_"
	if slices.ContainsFunc(all, func(o match) bool { return o.event.Spec == e.Spec && o.event.Unless == e.Name }) {
		if result = h.reachedVar(e.Spec, e.Name); !strings.Contains(h.body.String(), "var "+result+" ") {
			out("var %s bool", result)
		}
	}
	condition := h.eventVar(e) + ".on"
	if reached := h.reachedVar(e.Spec, e.Unless); e.Unless != "" && strings.Contains(h.body.String(), "var "+reached+" ") {
		condition += " && !" + reached
	}
	if holding := h.pkg.Fresh("Holding"); e.Holding != 0 {
		if condition += " && " + holding; !strings.Contains(h.body.String(), holding+" := ") {
			out("%s := %s(nil, nil)", holding, h.pkg.Fresh("Holds"))
		}
	}
	if h.target.pointer && m.call.Receiver != "_" {
		condition += " && " + h.pass(h.target.receiver, false) + " != nil"
	}
	out("// %s: %s", e.Spec.Name, e.Name)
	out("if %s {", condition)
	block, guarded := h.eventBlock(m, result)
	if guarded {
		call := fmt.Sprint(hookName, "_", len(h.guarded), hookArgs)
		block, h.guarded = assign(result, call), append(h.guarded, block)
	}
	out("%s}", block)
}

func assign(result, call string) string {
	if result == "_" {
		return "_ = " + call + "\n"
	}
	return result + " = " + call + " || " + result + "\n"
}

// eventBlock returns the statements that raise an event, and whether they need a function of their own.
func (h *hookWriter) eventBlock(m match, result string) (block string, guarded bool) {
	e, event := m.event, "&"+h.eventVar(m.event)
	block, wraps := h.declareNames(m)
	closers := ""
	write := func(steps []specs.Step) {
		for _, step := range steps {
			if code := h.translate(h.target, e, step.Code); step.Name != "" {
				block += fmt.Sprintf("%s := %s; _ = %[1]s\n", step.Name, code)
			} else {
				block, closers = block+"if ("+code+") {\n", closers+"}\n"
			}
		}
	}
	harmless, safe := h.target.harmlessSteps(m)
	write(e.Steps[:harmless])
	if guarded = wraps != "" || !safe; guarded {
		known := e.Spec.Mask(e.Names(m.call)...)
		for _, step := range e.Steps[:harmless] {
			known |= e.Spec.Mask(step.Name)
		}
		block += fmt.Sprintf("if %s(%s, %s) {\ndefer %s(%[2]s)\n", h.pkg.Fresh("Enter"), event, strings.Join(h.objects(m, known), ", "), h.pkg.Fresh("Leave"))
		closers, result = closers+"}\n", h.pkg.Fresh("Reached")
	}
	write(e.Steps[harmless:])
	if e.Kind == specs.Hold || e.Kind == specs.Mark { // only an object in memory is sure to be the same one later
		block += fmt.Sprintf("if %s != nil { %[1]s = %s }\n", h.pkg.Fresh("Escaped"), e.Spec.Params[bits.TrailingZeros8(uint8(e.Binds))].Name)
	}
	return block + wraps + assign(result, h.raise(m, event)) + closers, guarded
}

func (h *hookWriter) reachedVar(s *specs.Spec, event string) string {
	return h.pkg.Fresh("Reached_" + identifier(s.Name) + "_" + event)
}

// declareNames returns the declarations of the names that the event uses, and the statements that replace a func value
// among the results by a wrapper, if its calls are events.
func (h *hookWriter) declareNames(m match) (declarations, wraps string) {
	e := m.event
	declare := func(name string, v value, result bool) {
		used := slices.ContainsFunc(e.Code(), func(c specs.Code) bool { return c.Mentions(func(n string) bool { return n == name }) })
		if name != "_" && (used || e.Spec.Param(name) >= 0) {
			declarations += fmt.Sprintf("%s := %s; _ = %[1]s\n", name, h.pass(v, result))
		}
	}
	declare(m.call.Receiver, h.target.receiver, false)
	for i, name := range m.call.Args {
		declare(name, h.target.args[i], false)
	}
	for i, name := range e.Results {
		declare(name, h.target.results[i], true)
		if wrapper := h.funcWrapper(h.target, e, name); wrapper != "" {
			wraps += fmt.Sprintf("%s := %s(%[1]s); %[3]s = %[1]s\n", name, wrapper, h.pass(h.target.results[i], true))
		}
	}
	return declarations, wraps
}

// raise returns the call that raises the event.
func (h *hookWriter) raise(m match, event string) string {
	e := m.event
	bound := e.Binds &^ e.Goroutine &^ e.Holding
	if len(e.Args) == 0 && bits.OnesCount8(uint8(bound)) == 1 {
		object := h.objects(m, bound)[bits.TrailingZeros8(uint8(bound))]
		call := fmt.Sprintf("%s(%s, %s)", h.pkg.Fresh("Raise1"), event, object)
		quick := map[specs.Kind]string{specs.Hold: "Take", specs.Release: "LetGo"}[e.Kind]
		if quick != "" && e.Reach == specs.Anywhere && e.Phase != specs.After && h.target.pointer && object == m.call.Receiver {
			return fmt.Sprintf("%s(%s, %s) || %s", h.pkg.Fresh(quick), event, object, call)
		}
		return call
	}
	var args []string
	for _, a := range e.Args {
		convert := "int64"
		if a.Bool {
			convert = h.pkg.Fresh("Int")
		}
		args = append(args, convert+"("+h.translate(h.target, e, a.Code)+")")
	}
	return fmt.Sprintf("%s(%s, %s, &%s{%s})", h.pkg.Fresh("Raise"), event, strings.Join(h.objects(m, bound), ", "), h.pkg.Fresh("Args"), strings.Join(args, ", "))
}

// objects lists the spec's parameters, with nil for those outside the mask. Where events on a parameter are
// methods of an interface, an object that only embeds the one with those methods stands for that one.
func (h *hookWriter) objects(m match, bound specs.Mask) []string {
	list := slices.Repeat([]string{"nil"}, specs.MaxParams)
	for p, param := range m.event.Spec.Params {
		if bound>>p&1 == 0 {
			continue
		}
		list[p] = param.Name
		for _, e := range m.event.Spec.Events {
			for _, c := range e.Calls {
				if c.Form == specs.InterfaceMethod && c.Receiver == param.Name && m.call.Receiver != param.Name && list[p] == param.Name {
					list[p] = fmt.Sprintf("%s(%s, %q)", h.pkg.Fresh("Receiver"), param.Name, c.Name)
				}
			}
		}
	}
	return list
}
