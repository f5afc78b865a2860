package monitors

import (
	"fmt"
	"go/ast"
	"strconv"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/specs"
	"github.com/heddle/heddle/specs/syntax"
)

// translate returns a spec's code as it must be written in the target's file. A line directive before it
// makes the compiler's complaints point into the spec.
func (w *weaver) translate(t *target, e *specs.Event, code specs.Code) string {
	return fmt.Sprintf("/*line %s/%s:%d:%d*/", record.Generated, code.Pos.File, code.Pos.Line, max(1, code.Pos.Column)) + w.respell(t, e, code)
}

func (w *weaver) respell(t *target, e *specs.Event, code specs.Code) string {
	return code.Rewrite(func(x ast.Expr) (string, bool) {
		if sel, ok := x.(*ast.SelectorExpr); ok {
			path := e.Imported(sel)
			if path == w.pkg.ImportPath {
				return sel.Sel.Name, true
			}
			if path == "" {
				return "", false
			}
			return t.file.Import(path) + "." + sel.Sel.Name, true
		}
		switch name := x.(*ast.Ident).Name; {
		case e.Defines(name):
		case e.Spec.File.Helpers[name] != nil:
			return w.helper(t, e, e.Spec.File.Helpers[name]), true
		case name == "trivial":
			return fmt.Sprintf("(0 != %d)", map[bool]int{true: 1}[t.trivial]), true
		case name == "id":
			return w.pkg.Fresh("ID"), true
		case name == "hash":
			return w.pkg.Fresh("Hash"), true
		case (name == "holds" || name == "marked" || name == "involved") && e.Name != "": // a helper belongs to no event
			return w.eventVar(e) + "." + name, true
		case name == "peek":
			return w.pkg.Fresh("Peek"), true
		case name == "fresh":
			return w.pkg.Fresh("Fresh"), true
		case name == "sampled":
			return w.pkg.Fresh("Sampled"), true
		case name == "pure":
			return w.pkg.Fresh("Pure"), true
		}
		return "", false
	})
}

// helper copies a helper into the package, once, and returns its name there.
func (w *weaver) helper(t *target, e *specs.Event, h *specs.Helper) string {
	if w.helpers[h] == "" {
		w.helpers[h] = w.fresh("_" + h.Name)
		outside := &specs.Event{Spec: e.Spec} // it sees none of the event's names
		t.file.Append(rewrite.Generated(h.Pos.File, max(1, h.Pos.Line-1)) + "//go:norace\n" + w.respell(t, outside, h.Code) + "\n")
	}
	return w.helpers[h]
}

func directive(pos syntax.Pos) string { return rewrite.Generated(pos.File, pos.Line) }

// eventVar returns the package's name for the runtime's record of an event.
func (w *weaver) eventVar(e *specs.Event) string {
	w.events[e] = true
	return w.pkg.Fresh(eventSymbol(e))
}

func eventSymbol(e *specs.Event) string {
	return "On_" + identifier(e.Spec.Name) + "_" + e.Name + strconv.Itoa(e.Number)
}

// identifier turns a spec's name into part of an identifier, one to one.
func identifier(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", "_0"), ".", "_")
}
