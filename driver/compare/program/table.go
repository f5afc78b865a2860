package program

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/inject"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// A table is a harness.Package in the making. It is worked out from the old version's types, and holds only
// what the new version has too, so that a choice means the same to both.
type table struct {
	set         *changes.Set
	pkg, newPkg *changes.Package
	shapes      map[string]string

	targets                        []string
	makers, methods, fakes, values []string // as source
	concrete                       []string
	fakeDecls                      strings.Builder
	globals                        []changes.Key
	roots                          []changes.Key         // the functions that the harness may call
	offered                        []changes.Key         // the types that it makes values of
	needs                          map[string]tape.Needs // of each target
	fields                         map[string]bool       // the names of those that the targets use
	web, reflects                  bool

	queue []queued
	seen  map[string]bool
}

// once reports whether this is the first time that it is asked about a text.
func (t *table) once(text string) bool {
	first := !t.seen[text]
	t.seen[text] = true
	return first
}

func funcSource(name, expr string, sig *types.Signature) string {
	var params []string
	if sig.Recv() != nil {
		params = append(params, sig.Recv().Name())
	}
	for p := range sig.Params().Variables() {
		params = append(params, p.Name())
	}
	return fmt.Sprintf("{Source: %q, Fn: %s, Params: %#v, Method: %t}", name, expr, params, sig.Recv() != nil)
}

func methodSource(receiver types.Type, m *types.Func) string {
	return funcSource(m.Name(), "("+source(receiver)+")."+m.Name(), m.Signature())
}

func instanceSource(fn *types.Func, args []types.Type) (string, *types.Signature) {
	name, sig := objectSource(fn), fn.Signature()
	if len(args) > 0 {
		instance, err := types.Instantiate(nil, sig, args, true)
		if err != nil {
			return "", nil
		}
		var list []string
		for _, arg := range args {
			list = append(list, source(arg))
		}
		name, sig = name+"["+strings.Join(list, ", ")+"]", instance.(*types.Signature)
	}
	return funcSource(name, name, sig), sig
}

// variants returns a target, or its instantiations, as source.
func (t *table) variants(target *changes.Target) (all []string) {
	fn := target.Decls[changes.Old].Object.(*types.Func)
	generic, params := fn.Type(), fn.Signature().TypeParams()
	var named *types.Named
	if recv := fn.Signature().Recv(); recv != nil {
		if named = changes.Named(recv.Type()).Origin(); params.Len() > 0 || !t.nameable(named) {
			return nil
		}
		generic, params = named, named.TypeParams()
	}
	lists := [][]types.Type{nil}
	if params.Len() > 0 {
		lists = t.instantiations(generic, params)
	}
	for _, args := range lists {
		var text string
		var sig *types.Signature
		if named == nil {
			text, sig = instanceSource(fn, args)
		} else {
			receiver := generic
			if args != nil {
				receiver, _ = types.Instantiate(nil, named, args, false)
			}
			m, _, _ := types.LookupFieldOrMethod(receiver, true, fn.Pkg(), fn.Name())
			if byPointer(fn) || byPointer(target.Decls[changes.New].Object.(*types.Func)) {
				receiver = types.NewPointer(receiver)
			}
			text, sig = methodSource(receiver, m.(*types.Func)), m.(*types.Func).Signature()
			t.need(receiver, 0)
		}
		t.need(sig, 0)
		all = append(all, text)
	}
	return all
}

// addTarget adds a function, and reports whether it can be called.
func (t *table) addTarget(target *changes.Target) bool {
	variants := t.variants(target)
	if len(variants) == 0 {
		return false
	}
	t.roots = append(t.roots, target.Key)
	fn := target.Decls[changes.Old].Object.(*types.Func)
	h := tape.Needs{Remembers: fn.Signature().Recv() != nil && byPointer(fn)}
	for _, v := range t.set.Versions {
		for i, d := range v.Reach([]changes.Key{target.Key}, false) {
			if i < 8 || t.set.Changes[d.Key] != nil {
				h.Fields = append(h.Fields, d.Fields...)
			}
			t.inspect(d, &h)
		}
	}
	slices.Sort(h.Fields)
	slices.Sort(h.Environment)
	h.Fields, h.Environment, h.Optional = slices.Compact(h.Fields), slices.Compact(h.Environment), nilChecked(target)
	for _, field := range h.Fields {
		t.fields[field] = true
	}
	t.needs[target.Name] = h
	t.targets = append(t.targets, fmt.Sprintf("%q: func() []‹harness›Func { return []‹harness›Func{%s} }", target.Name, strings.Join(variants, ", ")))
	return true
}

// inspect notes what a declaration that a target reaches needs around it.
func (t *table) inspect(d *changes.Decl, h *tape.Needs) {
	if d.Object == nil {
		return
	}
	if v, ok := d.Object.(*types.Var); ok && !isSentinel(v) && !strings.HasSuffix(d.File.Name, InjectedFile) {
		h.Remembers = true
	}
	for key := range d.Uses {
		switch key.Package {
		case "time":
			h.Clock = h.Clock || key.Name == "Now" || key.Name == "Since" || key.Name == "Until"
			h.Zoned = h.Zoned || slices.Contains(strings.Fields("Now Local Time.Local Unix UnixMilli UnixMicro Parse"), key.Name)
		case "bufio":
			h.Scans = h.Scans || key.Name == "NewScanner"
		case "os", "io/ioutil", "path/filepath":
			h.Files = h.Files || slices.Contains(strings.Fields("Open OpenFile OpenRoot ReadFile ReadDir Stat Lstat Remove RemoveAll Rename Create WriteFile Chmod Truncate DirFS Walk WalkDir Glob"), key.Name)
		case "reflect":
			h.Reflects, t.reflects = true, true
		case "net/http":
			t.web = true
			h.Fetches = h.Fetches || strings.HasPrefix(key.Name, "Client.") || slices.Contains(strings.Fields("Get Head Post PostForm DefaultTransport"), key.Name)
		}
	}
	info := d.Pkg.Typed
	asserted := func(e ast.Expr) {
		if tv := info.Types[e]; tv.IsType() && d.Pkg == t.pkg && t.nameable(tv.Type) {
			t.offer(tv.Type, 1)
		} else if tv.IsType() && d.Pkg == t.newPkg && t.set.Changes[d.Key] != nil {
			t.offerNew(tv.Type)
		}
	}
	ast.Inspect(d.Node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			h.Encloses = h.Encloses || t.set.Changes[d.Key] != nil
		case *ast.KeyValueExpr:
			_, function := info.TypeOf(n.Value).(*types.Signature)
			h.Encloses = h.Encloses || function && t.set.Changes[d.Key] != nil
		case *ast.TypeAssertExpr:
			asserted(n.Type)
		case *ast.CaseClause:
			for _, e := range n.List {
				asserted(e)
			}
		case *ast.CallExpr:
			if name := types.ExprString(n.Fun); (name == "os.Getenv" || name == "os.LookupEnv") && len(n.Args) == 1 && info.Types[n.Args[0]].Value != nil {
				h.Environment = append(h.Environment, constant.StringVal(info.Types[n.Args[0]].Value))
			}
		case *ast.Ident:
			if v, ok := info.Uses[n].(*types.Var); ok && isSentinel(v) {
				if p := t.set.Versions[changes.Old].Types(t.pkg, v.Pkg().Path()); p != nil {
					t.value(p.Scope().Lookup(v.Name()))
				}
			}
		}
		return true
	})
}

func isSentinel(v *types.Var) bool {
	return v.Pkg() != nil && v.Pkg().Scope().Lookup(v.Name()) == v && v.Type() == types.Universe.Lookup("error").Type()
}

func (t *table) value(obj types.Object) {
	if obj != nil && t.common(obj) && t.once("value "+objectSource(obj)) {
		t.values = append(t.values, fmt.Sprintf("{%q, %[1]s}", objectSource(obj)))
	}
}

// nilChecked returns the places of the receiver and the parameters that either version compares with nil.
func nilChecked(target *changes.Target) (places []int) {
	for _, d := range target.Decls {
		sig, info := d.Object.(*types.Func).Signature(), d.Pkg.Typed
		params := slices.Collect(sig.Params().Variables())
		if sig.Recv() != nil {
			params = slices.Insert(params, 0, sig.Recv())
		}
		ast.Inspect(d.Node, func(n ast.Node) bool {
			if e, ok := n.(*ast.BinaryExpr); ok && (info.Types[e.X].IsNil() || info.Types[e.Y].IsNil()) {
				for i, p := range params {
					if (types.ExprString(e.X) == p.Name() || types.ExprString(e.Y) == p.Name()) && !slices.Contains(places, i) {
						places = append(places, i)
					}
				}
			}
			return true
		})
	}
	return places
}

// findGlobals lists the variables that a run can reach in either version.
func (t *table) findGlobals() {
	for _, v := range t.set.Versions {
		for _, d := range v.Reach(t.roots, true) {
			if d.Kind == token.VAR && d.Object != nil && !strings.Contains(d.Name, "#") && !slices.Contains(t.globals, d.Key) &&
				(d.Package == t.pkg.ImportPath || slices.Contains(v.Needs(v.Packages[t.pkg.ImportPath]), d.Package)) {
				t.globals = append(t.globals, d.Key)
			}
		}
	}
}

// use says what the harness may do with a variable.
func (t *table) use(key changes.Key) tape.Use {
	a, b := t.set.Versions[changes.Old].Decls[key], t.set.Versions[changes.New].Decls[key]
	switch {
	case a == nil || b == nil || a.Pkg != t.pkg || !t.common(a.Object):
		return tape.Restored
	case strings.HasSuffix(a.File.Name, InjectedFile) && len(a.Node.(*ast.ValueSpec).Values) == 0:
		return tape.Injected
	case isSentinel(a.Object.(*types.Var)) || !t.nameable(a.Object.Type()):
		return tape.Observed
	}
	// It is an input if something other than the package's start gives it values.
	_, basic := a.Object.Type().Underlying().(*types.Basic)
	written := slices.ContainsFunc(t.pkg.Decls, func(d *changes.Decl) bool {
		return d.Kind == token.FUNC && !strings.Contains(d.Name, "#") && slices.Contains(d.Writes, key)
	})
	if basic && (written || a.Object.Exported() || len(a.Node.(*ast.ValueSpec).Values) == 0) {
		return tape.Varied
	}
	switch a.Object.Type().Underlying().(type) {
	case *types.Map, *types.Slice, *types.Signature:
		if a.Object.Exported() { // if it starts empty it is a registry or a hook, for other packages to fill
			return tape.Varied
		}
	}
	return tape.Observed
}

// text returns the declarations that register the table in one version.
func (t *table) text(version int) string {
	var b strings.Builder
	list := func(field, typ string, items []string) {
		fmt.Fprintf(&b, "%s: %s{\n", field, typ)
		for _, item := range items {
			b.WriteString(item + ",\n")
		}
		b.WriteString("},\n")
	}
	var globals []string
	for _, key := range t.globals {
		ptr, name := "nil", ""
		if d := t.set.Versions[version].Decls[key]; d == nil || d.Kind != token.VAR {
		} else if key.Package == t.pkg.ImportPath {
			ptr, name = "&"+key.Name, key.Name
		} else {
			ptr = fmt.Sprintf("‹harness›Shared(%q)", key.Package+"."+key.Name)
		}
		globals = append(globals, fmt.Sprintf("{%q, %q, %s, %d}", key.Name, name, ptr, t.use(key)))
	}
	if v := t.set.Versions[version]; slices.Contains(v.Needs(v.Packages[t.pkg.ImportPath]), "crypto/rand") {
		b.WriteString("func init() { ‹crypto/rand›Reader = ‹harness›Dice() }\n")
	}
	fmt.Fprintf(&b, "func init() {\n‹harness›Register(%q, func() *‹harness›Package {\nreturn &‹harness›Package{\nPath: %q,\n", t.pkg.ImportPath, t.pkg.Source.Path)
	list("Targets", "map[string]func() []‹harness›Func", t.targets)
	list("Makers", "[]‹harness›Func", t.makers)
	list("Methods", "[]‹harness›Func", t.methods)
	list("Fakes", "[]‹harness›Fake", t.fakes)
	list("Types", "[]‹reflect›Type", t.concrete)
	list("Values", "[]‹harness›Value", t.values)
	list("Globals", "[]‹harness›Global", globals)
	if t.reflects {
		b.WriteString("Samples: HeddleSamples(),\n")
	}
	b.WriteString("Shapes: map[string]string{")
	for _, key := range slices.Sorted(maps.Keys(t.shapes)) {
		fmt.Fprintf(&b, "%q: %q, ", key, t.shapes[key])
	}
	b.WriteString("},\n}\n})\n}\n")
	return b.String() + t.declarations()
}

// declarations returns the source of the types that inputs may have, besides the package's own.
func (t *table) declarations() string {
	if !t.reflects {
		return t.fakeDecls.String()
	}
	text, _ := inject.Source.ReadFile("samples/samples.go")
	_, samples, _ := strings.Cut(string(text), "\npackage samples")
	return t.fakeDecls.String() + samples
}
