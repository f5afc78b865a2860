// Package specs reads the spec language, and holds the catalogue of specs that ships with heddle.
//
// docs/spec-language.md describes the language. Shipped specs and users' own go through the same code.
package specs

import (
	"go/ast"
	"slices"

	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/specs/logic"
	"github.com/heddle/heddle/specs/syntax"
)

// Limits of one spec. They are those of the runtime's monitors.
const (
	MaxParams  = 3
	MaxVars    = 4
	MaxArgs    = 4
	MaxSymbols = 32
)

// A File is a parsed spec file.
type File struct {
	Name       string
	Shipped    bool
	Imports    map[string]string // import path by name
	Interfaces map[string]*Interface
	Helpers    map[string]*Helper
	Specs      []*Spec
}

// An Interface is a set of methods that events can name. Any type that has them all is woven.
type Interface struct {
	Name    string
	Methods map[string]*ast.FuncType
	Imports map[string]string // those of its file
}

// A Helper is a Go function for conditions to call.
type Helper struct {
	Code
	Name string
}

// A Spec is one rule.
type Spec struct {
	File     *File
	Pos      syntax.Pos
	Name     string
	Doc      string
	Source   string
	Severity record.Severity
	Off      bool // not in the default set
	Params   []Param
	Vars     []Var
	Symbols  []logic.Symbol
	Events   []*Event
	Reports  []Report
	Advice   string
	Logic    string // its keyword, or "check"

	formula syntax.Stream
}

// A Param is one of the objects that a monitor is for.
type Param struct {
	Name string
	Type Code
}

// A Var is a variable that each monitor has.
type Var struct {
	Name string
	Bool bool // otherwise an int
}

// A Kind says what an event does besides stepping monitors.
type Kind string

// The kinds of event. The values are the runtime's names for them.
const (
	Plain   Kind = "Plain"
	Create  Kind = "Create"
	End     Kind = "End"
	Hold    Kind = "Hold"
	Release Kind = "Release"
	Mark    Kind = "Mark"
)

// A Phase says when during a call an event is raised.
type Phase string

// The phases.
const (
	Before  Phase = "before"
	After   Phase = "after"   // unless the call panics
	Finally Phase = "finally" // however the call ends
)

// A Reach says which calls raise an event.
type Reach string

// The reaches. The values are the runtime's names for them.
const (
	Anywhere Reach = "Anywhere"
	FromUser Reach = "FromUser"
	InUser   Reach = "InUser"
)

// A Mask is a set of a spec's parameters, by their places.
type Mask uint8

// An Event is one line that raises a symbol. Several lines may raise the same one.
type Event struct {
	Spec    *Spec
	Pos     syntax.Pos
	Number  int // its place in Spec.Events
	Name    string
	Symbol  int // its place in Spec.Symbols; -1 for a hold, a release or a mark
	Kind    Kind
	Phase   Phase
	Reach   Reach
	Calls   []*Call
	Results []string // names for the results, from the first; "_" where unused
	Unless  string   // an earlier event on the same call, which must have reached no monitor
	// ShowsCaller adds to the trail where the function that raised the event was called.
	ShowsCaller bool

	Binds              Mask
	Goroutine, Holding Mask

	// What the hook does: its steps in order, and then the values that it passes to the monitor.
	Steps []Step
	Args  []Arg
	// What the monitor does, as Go code over a *monitor.Scope s.
	If string
	Do []string

	Facts    []Fact
	Abandons bool // it asks whether the output was abandoned
}

// A Step is a condition that must hold or, if it has a name, a value to give that name.
type Step struct {
	Name string
	Code Code
}

// An Arg is a value that a hook passes to the monitor.
type Arg struct {
	Code Code
	Bool bool
}

// A Fact is something that the compiler knows about a call, and that a condition asks for.
type Fact struct {
	Key   string
	Name  string // of the argument or result that it is about
	Types []Code // the argument's static type is one of these; without any, the result is dropped
}

// A Call is one function, method or other operation that raises an event.
type Call struct {
	Pos      syntax.Pos
	Form     Form
	Package  string // the import path, for a function, a method or a map type
	Type     string // of the receiver or the map
	Name     string
	Iface    *Interface
	Func     *ast.FuncType // for a call of a func value
	Receiver string        // a name for the receiver, the func value or the map; may be "_"
	Args     []string      // names for the arguments; "_" where unused
	More     bool          // further arguments may follow
	Optional bool          // the package need not have the function
}

// A Form is a sort of call.
type Form int

// The forms.
const (
	Function Form = iota
	Method
	InterfaceMethod
	FuncValue
	MapWrite // its argument is the key
)

// Target names what is called, as in bufio.Writer.Flush.
func (c *Call) Target() string {
	switch c.Form {
	case Function:
		return ImportName(c.Package) + "." + c.Name
	case InterfaceMethod:
		return c.Iface.Name + "." + c.Name
	case FuncValue:
		return c.Receiver + "()"
	case MapWrite:
		return ImportName(c.Package) + "." + c.Type + "[]"
	}
	return ImportName(c.Package) + "." + c.Type + "." + c.Name
}

// A Report words a violation.
type Report struct {
	Severity record.Severity
	Message  string
	At       int    // the symbol that is blamed, or -1 for the one that broke the rule
	If       string // Go code over a *monitor.Scope s
	Abandons bool
}

// Param returns the place of the named parameter, or -1.
func (s *Spec) Param(name string) int {
	return slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name })
}

// Mask returns the parameters that are among the names.
func (s *Spec) Mask(names ...string) (m Mask) {
	for _, name := range names {
		if p := s.Param(name); p >= 0 {
			m |= 1 << p
		}
	}
	return m
}

// Symbol returns the place of the named event, or -1.
func (s *Spec) Symbol(name string) int {
	return slices.IndexFunc(s.Symbols, func(symbol logic.Symbol) bool { return symbol.Name == name })
}

// Abandons reports whether any condition asks whether the output was abandoned.
func (s *Spec) Abandons() bool {
	return slices.ContainsFunc(s.Events, func(e *Event) bool { return e.Abandons }) ||
		slices.ContainsFunc(s.Reports, func(r Report) bool { return r.Abandons })
}

// Machine compiles the spec's formula. For a plain check it returns nil.
func (s *Spec) Machine() (*logic.Machine, error) {
	if s.formula.Empty() {
		return nil, nil
	}
	m, err := logic.Compile(s.formula, s.Symbols)
	if err == nil && !m.CanBreak(s.SymbolsWithout(0))[0] {
		err = &syntax.Error{Pos: s.formula.Peek().Pos, Cause: "no order of events breaks this rule; one about what must happen eventually needs an end event"}
	}
	for _, e := range s.Events {
		if err == nil && s.startsBroken(e) {
			err = &syntax.Error{Pos: e.Pos, Cause: "the formula does not name " + e.Name + ", so every such event would break the rule; start the formula with it"}
		}
	}
	return m, err
}

// startsBroken reports whether a formula that lists the allowed orders has forgotten an event that starts its monitors.
func (s *Spec) startsBroken(e *Event) bool {
	words, named := s.formula, false
	for !words.Empty() {
		named = slices.Contains([]string{e.Name, "never", ".", "~"}, words.Next().Text) || named
	}
	return (s.Logic == "ere" || s.Logic == "cfg") && e.Kind == Create && !named && slices.ContainsFunc(s.Events, func(o *Event) bool { return o.Kind == Plain })
}

// SymbolsWithout returns the symbols that can still be raised when some parameters have died.
func (s *Spec) SymbolsWithout(dead Mask) (symbols []int) {
	for _, e := range s.Events {
		if e.Symbol >= 0 && e.Binds&dead == 0 {
			symbols = append(symbols, e.Symbol)
		}
	}
	return symbols
}
