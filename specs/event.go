package specs

import (
	"go/ast"
	"go/token"
	"math/bits"
	"slices"

	"github.com/heddle/heddle/specs/logic"
	"github.com/heddle/heddle/specs/syntax"
)

// modifiers are the words that start a part of an event after its calls.
var modifiers = []string{"if", "with", "do", "from", "in", "on", "holding", "unless", "showing"}

// parseEvents reads all events of a spec, and checks that they fit together.
func (spec *Spec) parseEvents(lines []syntax.Stream) {
	if len(lines) == 0 {
		spec.Pos.Fail("the spec has no event")
	}
	for i := range lines {
		spec.Events = append(spec.Events, spec.parseHead(&lines[i]))
	}
	creates := spec.has(Create)
	for i, e := range spec.Events {
		if e.Kind == Plain && !creates {
			e.Kind = Create
		}
		// What the standard library makes for itself is its own affair.
		if e.Reach = Anywhere; e.Kind == Create {
			e.Reach = FromUser
		}
		e.parseBody(lines[i])
		e.check()
	}
	slices.SortStableFunc(spec.Events, func(a, b *Event) int { return a.order() - b.order() })
	for i, e := range spec.Events {
		e.Number = i
	}
}

func (spec *Spec) has(kind Kind) bool {
	return slices.ContainsFunc(spec.Events, func(e *Event) bool { return e.Kind == kind })
}

// order puts end events last, where the runtime expects them.
func (e *Event) order() int {
	if e.Kind == End {
		return 1
	}
	return 0
}

// parseHead consumes: [create|hold|release|mark] NAME: before|after|finally|end.
func (spec *Spec) parseHead(s *syntax.Stream) *Event {
	e := &Event{Spec: spec, Pos: s.Peek().Pos, Kind: Plain, Symbol: -1}
	if s.Ahead(1).Text != ":" {
		word := s.Next()
		if e.Kind = map[string]Kind{"create": Create, "hold": Hold, "release": Release, "mark": Mark}[word.Text]; e.Kind == "" {
			word.Pos.Fail("want create, hold, release, mark or the event's name, found %s", word)
		}
	}
	name := s.Word("the event's name")
	e.Name = name.Text
	s.Expect(":")
	switch phase := s.Next(); {
	case phase.Text == "end" && e.Kind == Plain:
		e.Kind = End
	case slices.Contains([]Phase{Before, After, Finally}, Phase(phase.Text)):
		e.Phase = Phase(phase.Text)
	default:
		phase.Pos.Fail("want before, after or finally (or end, without create), found %s", phase)
	}
	if e.Kind == Hold || e.Kind == Release || e.Kind == Mark {
		return e
	}
	if e.Symbol = spec.Symbol(e.Name); e.Symbol < 0 {
		if spec.variable(e.Name) >= 0 {
			name.Pos.Fail("%s is the name of a variable", name)
		}
		if e.Symbol = len(spec.Symbols); e.Symbol == MaxSymbols {
			name.Pos.Fail("a spec has at most %d events", MaxSymbols)
		}
		spec.Symbols = append(spec.Symbols, logic.Symbol{Name: e.Name, End: e.Kind == End})
	} else if spec.Symbols[e.Symbol].End != (e.Kind == End) {
		name.Pos.Fail("%s cannot be both a call and an end of life", name)
	}
	return e
}

func (e *Event) parseBody(s syntax.Stream) {
	t := &translator{spec: e.Spec, event: e}
	if e.Kind != End {
		e.parseCalls(&s)
		t.locals = e.commonNames()
		e.Binds = e.Spec.Mask(t.locals...)
	} else if len(e.Spec.Params) > 0 {
		at := s.Peek().Pos
		if e.Binds = e.param(&s); e.Spec.Params[bits.TrailingZeros8(uint8(e.Binds))].IsValue() {
			at.Fail("a number or a string has no end of life")
		}
	}
	for !s.Empty() {
		word := s.Next()
		if e.Kind == End && word.Text != "if" && word.Text != "do" {
			word.Pos.Fail("want if or do, found %s", word)
		}
		e.parseModifier(word, &s, t)
	}
	e.Abandons = t.abandons
}

func (e *Event) parseModifier(word syntax.Token, s *syntax.Stream, t *translator) {
	switch word.Text {
	case "if":
		t.condition(parseExpr(s.Until(modifiers...), "a condition"))
	case "with", "do":
		list := s.Until(modifiers...)
		if list.Empty() {
			word.Pos.Fail("%s needs NAME = VALUE", word)
		}
		for _, item := range list.List() {
			if word.Text == "do" {
				t.action(item)
				continue
			}
			name := item.Word("a name")
			item.Expect("=")
			t.define(name, parseExpr(item, "a value"))
			e.Binds |= e.Spec.Mask(name.Text)
		}
	case "from":
		reach := s.Next()
		if e.Reach = map[string]Reach{"user": FromUser, "anywhere": Anywhere}[reach.Text]; e.Reach == "" {
			reach.Pos.Fail("want from user or from anywhere")
		}
	case "in":
		s.Expect("user")
		e.Reach = InUser
	case "on":
		at := s.Peek()
		if e.Goroutine = e.param(s); !e.Spec.Params[e.Spec.Param(at.Text)].IsGoroutine() {
			at.Pos.Fail("the type of %s is not goroutine", at)
		}
		e.Binds |= e.Goroutine
	case "holding":
		e.Holding = e.param(s)
		e.Binds |= e.Holding
	case "showing":
		s.Expect("caller")
		e.ShowsCaller = true
	case "unless":
		other := s.Word("an event")
		if e.Unless = other.Text; !slices.ContainsFunc(e.Spec.Events, func(o *Event) bool {
			return o.Name == other.Text && o.Phase == e.Phase && o.Pos.Line < e.Pos.Line
		}) {
			other.Pos.Fail("%s is not an earlier event on the same call", other)
		}
	default:
		word.Pos.Fail("unexpected %s", word)
	}
}

// param consumes the name of a parameter.
func (e *Event) param(s *syntax.Stream) Mask {
	name := s.Word("a parameter")
	if e.Spec.Param(name.Text) < 0 {
		name.Pos.Fail("%s is not a parameter of the spec", name)
	}
	return e.Spec.Mask(name.Text)
}

func (e *Event) parseCalls(s *syntax.Stream) {
	for ok := true; ok; ok = s.Accept("|") {
		e.Calls = append(e.Calls, e.Spec.parseCall(s))
	}
	if arrow := s.Peek(); s.Accept("->") {
		if e.Phase != After {
			arrow.Pos.Fail("only an after event has results")
		}
		for ok := true; ok; ok = s.Accept(",") {
			e.Results = append(e.Results, s.Word("a name for a result").Text)
		}
	}
}

// Names returns the names that a call of the event gives to its values: the receiver, the arguments and
// the results.
func (e *Event) Names(c *Call) []string {
	return slices.DeleteFunc(slices.Concat([]string{c.Receiver}, c.Args, e.Results), func(name string) bool { return name == "_" })
}

// commonNames returns the names that every call gives, and checks that they all bind the same parameters.
func (e *Event) commonNames() []string {
	common := e.Names(e.Calls[0])
	bound := e.Spec.Mask(common...)
	for _, c := range e.Calls {
		names := e.Names(c)
		for i, name := range names {
			if slices.Contains(names[:i], name) || e.Spec.variable(name) >= 0 || !token.IsIdentifier(name) {
				c.Pos.Fail("the name %s is taken", name)
			}
		}
		if e.Spec.Mask(names...) != bound {
			c.Pos.Fail("the calls of one line must name the same parameters; repeat the event's name on a new line")
		}
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(names, name) })
	}
	return common
}

func (e *Event) check() {
	stateless := e.Spec.formula.Empty()
	switch {
	case stateless && (e.Kind != Create && e.Symbol >= 0 || e.Holding != 0 || len(e.Spec.Vars) > 0):
		e.Pos.Fail("a spec without a formula reports every event, and has no create, end, holding or var; add an fsm, ere, ltl, ptltl or cfg")
	case !stateless && len(e.Spec.Params) > 0 && e.Binds == 0:
		e.Pos.Fail("event %s names none of the spec's parameters", e.Name)
	case e.Symbol < 0 && (bits.OnesCount8(uint8(e.Binds)) != 1 || e.Goroutine != 0 || e.If != "" || len(e.Do) > 0):
		e.Pos.Fail("a hold, a release or a mark names one parameter of the call, and has no part in any monitor")
	case e.Holding != 0 && !e.Spec.has(Hold):
		e.Pos.Fail("event %s can never fire: the spec has no hold event", e.Name)
	case !e.Spec.has(Mark) && !e.Defines("marked") && slices.ContainsFunc(e.Code(), func(c Code) bool { return c.Mentions(func(n string) bool { return n == "marked" }) }):
		e.Pos.Fail("marked is never true, since the spec has no mark event")
	case e.Holding != 0 && bits.OnesCount8(uint8(e.Binds)) != 2:
		e.Pos.Fail("an event with holding names one other parameter")
	}
	for _, c := range e.Calls {
		if c.Form == MapWrite && e.Phase != Before {
			c.Pos.Fail("a write to a map is a before event")
		}
		if c.Form == FuncValue {
			e.checkFuncValue(c)
		}
		if c.Form == InterfaceMethod || c.Form == MapWrite {
			e.checkPortable()
		}
	}
}

func (e *Event) checkFuncValue(c *Call) {
	params := c.Func.Params.NumFields()
	if len(c.Args) > params || len(c.Args) < params && !c.More || len(e.Results) > c.Func.Results.NumFields() {
		c.Pos.Fail("the event does not fit the type of %s", c.Receiver)
	}
	if !slices.ContainsFunc(e.Spec.Events, func(o *Event) bool { return slices.Contains(o.Results, c.Receiver) }) {
		c.Pos.Fail("calls of %s can be seen only if an earlier event names it as a result", c.Receiver)
	}
}

// checkPortable refuses code that needs a package, in an event that is woven into packages of all sorts.
func (e *Event) checkPortable() {
	for _, code := range e.Spec.File.WithHelpers(e.Code()) {
		code.Names(func(x ast.Expr) bool {
			if sel, ok := x.(*ast.SelectorExpr); ok && e.Imported(sel) != "" {
				code.Part(x).Pos.Fail("this event is woven into packages that need not import %s, so its code cannot name that", sel.X)
			}
			return false
		})
	}
}

// Code returns all Go that the event's hook runs.
func (e *Event) Code() (all []Code) {
	for _, s := range e.Steps {
		all = append(all, s.Code)
	}
	for _, a := range e.Args {
		all = append(all, a.Code)
	}
	return all
}

// Defines reports whether the event gives a value of its own the name.
func (e *Event) Defines(name string) bool {
	return slices.ContainsFunc(e.Steps, func(s Step) bool { return s.Name == name }) ||
		slices.ContainsFunc(e.Calls, func(c *Call) bool { return slices.Contains(e.Names(c), name) })
}

// Imported returns the path of the package that a selector in the event's code names, or "".
func (e *Event) Imported(sel *ast.SelectorExpr) string {
	if name := sel.X.(*ast.Ident).Name; !e.Defines(name) {
		return e.Spec.File.Imports[name]
	}
	return ""
}

// WithHelpers returns the code, followed by that of the helpers that it needs.
func (f *File) WithHelpers(all []Code) []Code {
	seen := map[string]bool{}
	for i := 0; i < len(all); i++ {
		all[i].Mentions(func(name string) bool {
			if h := f.Helpers[name]; h != nil && !seen[name] {
				seen[name], all = true, append(all, h.Code)
			}
			return false
		})
	}
	return all
}
