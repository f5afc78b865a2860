package monitors

import (
	"fmt"
	"go/ast"
	"path/filepath"
	"strings"

	"github.com/heddle/heddle/specs"
)

// funcWrapper deals with a result that is a func value whose calls are events. A func value has no
// declaration to weave, so the function that returns it returns a wrapper in its place. funcWrapper appends
// the function that makes such a wrapper, and returns its name, or "" for any other result.
func (w *weaver) funcWrapper(outer *target, made *specs.Event, result string) string {
	var matches []match
	for _, e := range made.Spec.Events {
		for _, c := range e.Calls {
			if c.Form == specs.FuncValue && c.Receiver == result {
				matches = append(matches, match{e, c})
			}
		}
	}
	if len(matches) == 0 {
		return ""
	}
	declared, fn := made.Spec.Params[made.Spec.Param(result)].Type, matches[0].call.Func
	typ, self, inner := w.respell(outer, made, declared), w.pkg.Fresh("Wrapper"), w.pkg.Fresh("Wrapped")
	t := &target{file: outer.file, receiver: value{typ, func() string { return self }}}
	list := func(fields *ast.FieldList, prefix string) (values []value, declarations, uses []string) {
		if fields == nil {
			return nil, nil, nil
		}
		for _, field := range fields.List {
			for range max(1, len(field.Names)) {
				name, typ := w.pkg.Fresh(fmt.Sprint(prefix, len(values))), w.respell(outer, made, declared.Part(field.Type))
				declarations, uses = append(declarations, name+" "+typ), append(uses, name)
				if element, variadic := strings.CutPrefix(typ, "..."); variadic {
					typ, uses[len(uses)-1] = "[]"+element, name+"..."
				}
				values = append(values, value{typ, func() string { return name }})
			}
		}
		return values, declarations, uses
	}
	var params, args, results []string
	t.args, params, args = list(fn.Params, "A")
	t.results, results, _ = list(fn.Results, "R")
	call := inner + "(" + strings.Join(args, ", ") + ")"
	if len(results) > 0 {
		call = "return " + call
	}
	hooks := w.hook(t, matches, specs.Before).now() + w.hook(t, matches, specs.After, specs.Finally).deferred()
	// The wrapper stands for the woven function, so it has that function's position.
	name, at := w.fresh("Wrap"), outer.file.Position(outer.pos)
	file, _ := filepath.Abs(at.Filename) // as it is, if that fails
	outer.file.Append(fmt.Sprintf("//line %s:%d\nfunc %s(%s %s) (%s %[5]s) { if %[4]s != nil { %[6]s = func(%[7]s) (%[8]s) { %[9]s%[10]s } }; return }\n",
		file, at.Line, name, inner, typ, self, strings.Join(params, ", "), strings.Join(results, ", "), hooks, call))
	return name
}
