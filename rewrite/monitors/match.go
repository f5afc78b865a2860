package monitors

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime/text"
	"github.com/heddle/heddle/specs"
	"github.com/heddle/heddle/specs/syntax"
)

// A site is a function that raises events.
type site struct {
	file    *rewrite.File
	decl    *ast.FuncDecl
	matches []match
}

// A match is one call of one event.
type match struct {
	event *specs.Event
	call  *specs.Call
}

// findSites finds the functions that events name, and the methods that implement their interfaces.
func (w *weaver) findSites() error {
	var wanted []match
	for e, c := range w.calls {
		if w.isHome(c) || c.Form == specs.InterfaceMethod && w.takesInterfaceEvents(e) {
			wanted = append(wanted, match{e, c})
		}
	}
	found, unfit := map[*specs.Call]bool{}, map[*specs.Spec]bool{}
	for _, f := range w.pkg.Files {
		if !slices.ContainsFunc(wanted, func(m match) bool { return w.declared(f)[m.call.Name] }) {
			continue
		}
		tree, err := f.Syntax()
		if err != nil {
			return err
		}
		for _, decl := range tree.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil {
				continue
			}
			s := &site{file: f, decl: fn}
			for _, m := range wanted {
				if named, err := w.names(s, m.call); err != nil {
					return err
				} else if !named {
					continue
				}
				found[m.call] = true
				if err := w.fits(s, m); err == nil {
					s.matches = append(s.matches, m)
				} else if unfit[m.event.Spec] = true; w.strict(m) {
					return err
				}
			}
			if len(s.matches) > 0 {
				w.sites = append(w.sites, s)
			}
		}
	}
	for _, m := range wanted {
		if w.isHome(m.call) && !found[m.call] && !m.call.Optional {
			if unfit[m.event.Spec] = true; w.strict(m) {
				return w.missing(m.call)
			}
		}
	}
	w.dropUnfit(unfit)
	return nil
}

func (w *weaver) isHome(c *specs.Call) bool {
	return (c.Form == specs.Function || c.Form == specs.Method) && c.Package == w.pkg.ImportPath
}

// strict reports whether an event that does not fit is an error. It is not if a shipped spec meets another
// version of a library, which is no fault of the user's: the spec is switched off, with a warning.
func (w *weaver) strict(m match) bool { return w.pkg.Std || !m.event.Spec.File.Shipped }

func (w *weaver) dropUnfit(unfit map[*specs.Spec]bool) {
	for _, spec := range w.specs {
		if unfit[spec] {
			w.notes = append(w.notes, note{kind: unfitNote, text: spec.Name, file: w.pkg.Files[0].Name, first: 1, last: 1})
			for _, s := range w.sites {
				s.matches = slices.DeleteFunc(s.matches, func(m match) bool { return m.event.Spec == spec })
			}
		}
	}
	w.sites = slices.DeleteFunc(w.sites, func(s *site) bool { return len(s.matches) == 0 })
}

// takesInterfaceEvents reports whether an event on an interface is woven into the package's methods.
func (w *weaver) takesInterfaceEvents(e *specs.Event) bool {
	return !w.pkg.Std || e.Reach != specs.InUser && !w.belowUsers()
}

// names reports whether the call is one of the site's function.
func (w *weaver) names(s *site, c *specs.Call) (bool, error) {
	if c.Name != s.decl.Name.Name {
		return false, nil
	}
	receiver, _, _ := rewrite.Receiver(s.decl)
	if c.Form != specs.InterfaceMethod {
		return receiver == c.Type, nil
	}
	if receiver == "" || rewrite.HasDirective(s.file.Tree(), s.decl, "nosplit") { // that forbids what a hook does
		return false, nil
	}
	if signature(s.decl.Type, s.file.ImportPaths(), w.pkg.ImportPath) != signature(c.Iface.Methods[c.Name], c.Iface.Imports, "") {
		return false, nil
	}
	if len(c.Iface.Methods) == 1 {
		return true, nil
	}
	// The other methods may be anywhere in the package, or promoted from another.
	typed, err := w.pkg.Declarations()
	if err != nil {
		return false, err
	}
	t := typed.Defs[s.decl.Name].(*types.Func).Signature().Recv().Type()
	for name := range c.Iface.Methods {
		if found, _, _ := types.LookupFieldOrMethod(t, true, typed.Package, name); found == nil {
			return false, nil
		}
	}
	return true, nil
}

// signature spells a function's type with full import paths and without the names of parameters.
func signature(fn *ast.FuncType, imports map[string]string, home string) string {
	var out strings.Builder
	var spell func(ast.Node) bool
	spell = func(n ast.Node) bool {
		switch n := n.(type) {
		case nil, *ast.ParenExpr:
		case *ast.Field:
			for range max(1, len(n.Names)) {
				ast.Inspect(n.Type, spell)
			}
			return false
		case *ast.FieldList:
			out.WriteString("|")
		case *ast.SelectorExpr:
			fmt.Fprintf(&out, "%s.%s ", imports[types.ExprString(n.X)], n.Sel.Name)
			return false
		case *ast.Ident:
			if same, ok := map[string]string{"byte": "uint8 ", "rune": "int32 ", "any": "*ast.InterfaceType |"}[n.Name]; ok {
				out.WriteString(same)
			} else if types.Universe.Lookup(n.Name) != nil {
				out.WriteString(n.Name + " ")
			} else {
				fmt.Fprintf(&out, "%s.%s ", home, n.Name)
			}
		case *ast.BasicLit:
			out.WriteString(n.Value + " ")
		default:
			fmt.Fprintf(&out, "%T ", n)
		}
		return true
	}
	ast.Inspect(fn, spell)
	return out.String()
}

// fits returns an error if the event's names do not fit the function.
func (w *weaver) fits(s *site, m match) error {
	c, params, results := m.call, s.decl.Type.Params.NumFields(), s.decl.Type.Results.NumFields()
	if len(c.Args) > params || len(c.Args) < params && !c.More {
		return errorAt(c.Pos, "the arguments of %s number %d, and the event names %d; end the list with ... to leave some out", c.Target(), params, len(c.Args))
	}
	if len(m.event.Results) > results {
		return errorAt(c.Pos, "%s has %d results, and the event names %d", c.Target(), results, len(m.event.Results))
	}
	var err error
	for _, code := range m.event.Spec.File.WithHelpers(m.event.Code()) {
		code.Names(func(x ast.Expr) bool {
			if sel, ok := x.(*ast.SelectorExpr); ok && !w.canName(m.event.Imported(sel)) {
				err = errorAt(code.Part(x).Pos, "this code runs inside package %s, which does not import %s", w.pkg.ImportPath, m.event.Imported(sel))
			}
			return false
		})
	}
	return err
}

func (w *weaver) canName(path string) bool {
	return path == "" || path == w.pkg.ImportPath || path == "unsafe" ||
		slices.ContainsFunc(w.pkg.Files, func(f *rewrite.File) bool { return f.Contains(`"` + path + `"`) })
}

// missing explains why the package has no function for a call.
func (w *weaver) missing(c *specs.Call) error {
	known := map[string]bool{}
	for _, f := range w.pkg.Files {
		tree, err := f.Syntax()
		if err != nil {
			return err
		}
		for n := range ast.Preorder(tree) {
			if fn, ok := n.(*ast.FuncDecl); ok && fn.Body != nil {
				known[rewrite.DeclName(fn)] = true
			} else if t, ok := n.(*ast.TypeSpec); ok && t.Name.Name == c.Type && isInterface(t.Type) {
				return errorAt(c.Pos, "%s.%s is an interface. Declare the methods that matter in the spec file, as in \"type %[2]s interface { %s(...) }\", and use that type",
					specs.ImportName(c.Package), c.Type, c.Name)
			}
		}
	}
	return errorAt(c.Pos, "this event can never fire: in package %s, %s", c.Package,
		text.Unknown("function", strings.TrimPrefix(c.Type+"."+c.Name, "."), slices.Sorted(maps.Keys(known))))
}

func isInterface(t ast.Expr) bool {
	_, ok := t.(*ast.InterfaceType)
	return ok
}

func errorAt(pos syntax.Pos, format string, args ...any) error {
	return &syntax.Error{Pos: pos, Cause: fmt.Sprintf(format, args...)}
}
