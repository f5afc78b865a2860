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
	method        bool // the hook must be a method, to have the receiver's type parameters
	typeParams    string
	typeArgs      []rewrite.Var
}

// A value is something that a target can pass to a hook.
type value struct {
	typ  string
	name func() string // which may first have to be given
}

// A hookCall is the code by which a target calls a hook.
type hookCall struct {
	guard string // whether any of its events is on
	name  string
	args  []string
}

func (c *hookCall) statement(keyword string) string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf(" if %s { %s%s(%s) }; ", c.guard, keyword, c.name, strings.Join(c.args, ", "))
}

// A hookWriter writes the function that raises the events of one target at one time.
type hookWriter struct {
	*weaver
	target *target
	call   hookCall
	params []string
	passed map[string]string // the hook's name for each value, by the target's
	body   strings.Builder
}

// hook appends to the target's file a hook for the matches that have one of the phases, and returns its
// call, or nil if there are none. The hook is not race-instrumented: what a condition reads is no access of
// the program's.
func (w *weaver) hook(t *target, matches []match, phases ...specs.Phase) *hookCall {
	h := &hookWriter{weaver: w, target: t, passed: map[string]string{}}
	matches = slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return !slices.Contains(phases, m.event.Phase) })
	if len(matches) == 0 {
		return nil
	}
	name, receiver := w.fresh("Hook"), ""
	h.call.name = name
	if t.method {
		h.passed[t.receiver.name()] = w.pkg.Fresh("Self")
		h.call.name, receiver = t.receiver.name()+"."+name, "("+w.pkg.Fresh("Self")+" "+t.receiver.typ+") "
	}
	if len(t.typeArgs) > 0 {
		var names []string
		for _, v := range t.typeArgs {
			names = append(names, v.Name())
		}
		h.call.name += "[" + strings.Join(names, ", ") + "]"
	}
	var guards []string
	for _, m := range matches {
		if on := w.eventVar(m.event) + ".on"; !slices.Contains(guards, on) {
			guards = append(guards, on)
		}
		h.writeEvent(m, matches)
	}
	h.call.guard = strings.Join(guards, " || ")
	t.file.Append(fmt.Sprintf("%s//go:norace\nfunc %s%s%s(%s) {\n%s}\n",
		directive(matches[0].call.Pos), receiver, name, t.typeParams, strings.Join(h.params, ", "), &h.body))
	return &h.call
}

// pass makes a value a parameter of the hook, and returns the hook's expression for it.
func (h *hookWriter) pass(v value, result bool) string {
	outer := v.name()
	if _, ok := h.passed[outer]; !ok {
		inner, typ, arg := h.pkg.Fresh(fmt.Sprint("P", len(h.params))), v.typ, outer
		if h.passed[outer] = inner; result {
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
	e, event := m.event, "&"+h.eventVar(m.event)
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
	if h.target.pointer && m.call.Receiver != "_" {
		condition += " && " + h.pass(h.target.receiver, false) + " != nil"
	}
	out("// %s: %s", e.Spec.Name, e.Name)
	out("if %s {", condition)
	closers := []string{"}"}
	wraps := h.declareNames(m)
	write := func(steps []specs.Step) {
		for _, step := range steps {
			if step.Name != "" {
				out("%s := %s; _ = %[1]s", step.Name, h.translate(h.target, e, step.Code))
			} else {
				out("if (%s) {", h.translate(h.target, e, step.Code))
				closers = append(closers, "}")
			}
		}
	}
	harmless, safe := harmlessSteps(m)
	write(e.Steps[:harmless])
	if len(wraps) > 0 || !safe {
		known := e.Spec.Mask(e.Names(m.call)...)
		for _, step := range e.Steps[:harmless] {
			known |= e.Spec.Mask(step.Name)
		}
		out("if %s(%s, %s) {\nfunc() {\ndefer %s(%[2]s)", h.pkg.Fresh("Enter"), event, objects(e, known), h.pkg.Fresh("Leave"))
		closers = append(closers, "}", "}()")
	}
	write(e.Steps[harmless:])
	for _, wrap := range wraps {
		out("%s", wrap)
	}
	if raise := h.raise(e, event); result == "_" {
		out("%s", raise)
	} else {
		out("%s = %s || %[1]s", result, raise)
	}
	for _, closer := range slices.Backward(closers) {
		out("%s", closer)
	}
}

func (h *hookWriter) reachedVar(s *specs.Spec, event string) string {
	return h.pkg.Fresh("Reached_" + identifier(s.Name) + "_" + event)
}

// declareNames declares the names that the event uses. It returns the statements that replace a func value
// among the results by a wrapper, if its calls are events.
func (h *hookWriter) declareNames(m match) (wraps []string) {
	e := m.event
	declare := func(name string, v value, result bool) {
		used := slices.ContainsFunc(e.Code(), func(c specs.Code) bool { return c.Mentions(func(n string) bool { return n == name }) })
		if name != "_" && (used || e.Spec.Param(name) >= 0) {
			fmt.Fprintf(&h.body, "%s := %s; _ = %[1]s\n", name, h.pass(v, result))
		}
	}
	declare(m.call.Receiver, h.target.receiver, false)
	for i, name := range m.call.Args {
		declare(name, h.target.args[i], false)
	}
	for i, name := range e.Results {
		declare(name, h.target.results[i], true)
		if wrapper := h.funcWrapper(h.target, e, name); wrapper != "" {
			wraps = append(wraps, fmt.Sprintf("%s := %s(%[1]s); %[3]s = %[1]s", name, wrapper, h.pass(h.target.results[i], true)))
		}
	}
	return wraps
}

// raise returns the call that raises the event.
func (h *hookWriter) raise(e *specs.Event, event string) string {
	bound := e.Binds &^ e.Goroutine &^ e.Holding
	if len(e.Args) == 0 && bits.OnesCount8(uint8(bound)) == 1 {
		return fmt.Sprintf("%s(%s, %s)", h.pkg.Fresh("Raise1"), event, e.Spec.Params[bits.TrailingZeros8(uint8(bound))].Name)
	}
	var args []string
	for _, a := range e.Args {
		convert := "int64"
		if a.Bool {
			convert = h.pkg.Fresh("Int")
		}
		args = append(args, convert+"("+h.translate(h.target, e, a.Code)+")")
	}
	return fmt.Sprintf("%s(%s, %s, &%s{%s})", h.pkg.Fresh("Raise"), event, objects(e, bound), h.pkg.Fresh("Args"), strings.Join(args, ", "))
}

// objects lists the spec's parameters, with nil for those outside the mask.
func objects(e *specs.Event, bound specs.Mask) string {
	list := slices.Repeat([]string{"nil"}, specs.MaxParams)
	for p, param := range e.Spec.Params {
		if bound>>p&1 != 0 {
			list[p] = param.Name
		}
	}
	return strings.Join(list, ", ")
}
