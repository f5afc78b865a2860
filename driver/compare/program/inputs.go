package program

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
)

// A queued type is one that inputs need, and how many steps from a parameter it is.
type queued struct {
	typ   types.Type
	depth int
}

// Past these a table grows no more, which bounds the time to compile it.
const (
	deepest   = 4
	mostFuncs = 300 // constructors and methods, and two more for each target
)

func (t *table) need(typ types.Type, depth int) {
	if typ = types.Unalias(typ); depth <= deepest && t.once("type "+changes.TypeString(typ)) {
		t.queue = append(t.queue, queued{typ, depth})
	}
}

// offer lets interfaces hold values of a type.
func (t *table) offer(typ types.Type, depth int) {
	t.list(typ)
	t.need(typ, depth)
}

func (t *table) list(typ types.Type) {
	if !types.IsInterface(typ) && t.once("concrete "+changes.TypeString(typ)) {
		t.concrete = append(t.concrete, "‹reflect›TypeFor["+source(typ)+"]()")
	}
}

// offerNew is offer for a type as the new version sees it.
func (t *table) offerNew(typ types.Type) {
	if !t.portable(typ) {
		return
	}
	if named := changes.Named(typ); named != nil && named.Obj().Pkg() != nil && !t.newOnly(named) {
		t.need(t.set.Versions[changes.Old].Types(t.pkg, named.Obj().Pkg().Path()).Scope().Lookup(named.Obj().Name()).Type(), 1)
	} else if u, ok := typ.Underlying().(*types.Interface); ok && u.NumMethods() > 0 && named != changes.Named(types.Universe.Lookup("error").Type()) &&
		t.portable(u) && t.once("type "+changes.TypeString(typ)) {
		t.fake(typ, slices.Collect(u.Methods()), 1)
	}
	t.list(typ)
}

// portable reports whether the old version can write a type of the new, if need be by a standard import.
func (t *table) portable(typ types.Type) bool {
	switch typ := typ.(type) {
	case *types.Basic:
		return t.nameable(typ)
	case *types.Alias:
		return typ.Obj().Pkg() == nil
	case *types.Named:
		pkg := typ.Obj().Pkg()
		if pkg == nil {
			return true
		}
		l := t.set.Versions[changes.New].Deps[pkg.Path()]
		return typ.TypeArgs().Len() == 0 && (!t.newOnly(typ) || l != nil && l.Standard && typ.Obj().Exported() && !strings.Contains(pkg.Path(), "internal"))
	case *types.TypeParam, *types.Struct:
		return false
	case *types.Interface:
		if slices.ContainsFunc(slices.Collect(typ.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			return false
		}
	}
	return !slices.ContainsFunc(parts(typ), func(part types.Type) bool { return !t.portable(part) })
}

// explore adds the constants, constructors, methods and fakes of the types that inputs need.
func (t *table) explore() {
	for len(t.queue) > 0 {
		i := 0
		for j, q := range t.queue {
			if q.depth < t.queue[i].depth {
				i = j
			}
		}
		q := t.queue[i]
		t.queue = slices.Delete(t.queue, i, i+1)
		named, _ := q.typ.(*types.Named)
		if named != nil && named.Obj().Pkg() != nil {
			if !t.nameable(named) {
				continue
			}
			if path := named.Obj().Pkg().Path(); path == "net/http" && slices.Contains([]string{"Request", "Response", "ResponseWriter", "Client"}, named.Obj().Name()) {
				t.web = true
				continue
			} else if path == "context" || path == "time" && named.Obj().Name() != "Month" && named.Obj().Name() != "Weekday" {
				continue
			}
			if key, ok := t.pkg.KeyOf(named.Obj()); ok {
				t.offered = append(t.offered, key)
			}
			t.members(named, q.depth)
		}
		switch u := q.typ.Underlying().(type) {
		case *types.Struct:
			for f := range u.Fields() {
				if f.Exported() || t.own(f) {
					t.need(f.Type(), q.depth+t.remoteness(f.Name()))
				}
			}
		case *types.Interface:
			t.abstract(q.typ, u, q.depth)
		default:
			for _, part := range parts(u) {
				t.need(part, q.depth)
			}
		}
	}
}

// remoteness is how far a field leads from what the targets use.
func (t *table) remoteness(field string) int {
	if t.fields[field] {
		return 1
	}
	return 2
}

func (t *table) standard(p *types.Package) bool {
	l := t.set.Versions[changes.Old].Deps[p.Path()]
	return l != nil && l.Standard
}

// scope returns the objects of a package. One that is imported indirectly is complete only once asked for.
func (t *table) scope(p *types.Package) (objects []types.Object) {
	t.set.Versions[changes.Old].Types(t.pkg, p.Path())
	for _, name := range p.Scope().Names() {
		objects = append(objects, p.Scope().Lookup(name))
	}
	return objects
}

func (t *table) namedTypes(p *types.Package) (all []*types.Named) {
	for _, obj := range t.scope(p) {
		if name, ok := obj.(*types.TypeName); ok && !name.IsAlias() {
			if named, ok := name.Type().(*types.Named); ok && named.TypeParams().Len() == 0 && !types.IsInterface(named) && t.nameable(named) {
				all = append(all, named)
			}
		}
	}
	return all
}

// safeMakers names the functions of the standard library that may be used to make its types.
const safeMakers = "bytes.NewBufferString bytes.NewReader strings.NewReader bufio.NewReader bufio.NewWriter bufio.NewScanner math/big.NewInt " +
	"math/big.NewRat math/big.NewFloat net/url.Parse net/url.ParseQuery net/url.UserPassword regexp.Compile net/netip.ParseAddr net/netip.ParsePrefix " +
	"net.ParseIP net.IPv4 net.CIDRMask container/list.New log.New flag.NewFlagSet encoding/json.NewDecoder " +
	"encoding/json.NewEncoder encoding/csv.NewReader encoding/csv.NewWriter math/rand.New math/rand.NewSource math/rand/v2.New math/rand/v2.NewPCG " +
	"log/slog.New log/slog.NewTextHandler log/slog.Any log/slog.Group log/slog.AnyValue log/slog.NewRecord os.Create os.Open crypto/sha256.New"

// safeMethods names those that may be used to fill them.
const safeMethods = "strings.Builder.WriteString container/list.List.PushBack net/http.Header.Add math/big.Int.SetString"

func (t *table) members(named *types.Named, depth int) {
	pkg := named.Obj().Pkg()
	std := t.standard(pkg)
	var makers, private []*types.Func
	for _, obj := range t.scope(pkg) {
		switch obj := obj.(type) {
		case *types.Const:
			if types.Identical(obj.Type(), named) {
				t.value(obj)
			}
		case *types.Func:
			name := strings.ToLower(obj.Name())
			switch {
			case !returns(obj, named) || !t.common(obj) || std && !slices.Contains(strings.Fields(safeMakers), pkg.Path()+"."+obj.Name()):
			case obj.Exported() || strings.HasPrefix(name, "new") || strings.HasPrefix(name, "make"):
				makers = append(makers, obj)
			default:
				private = append(private, obj)
			}
		}
	}
	if len(makers) == 0 {
		makers = private
	}
	for _, fn := range makers[:min(len(makers), 60>>depth)] {
		var args []types.Type
		if fn.Signature().TypeParams().Len() > 0 {
			if args = slices.Collect(named.TypeArgs().Types()); len(args) != fn.Signature().TypeParams().Len() {
				continue
			}
		}
		if text, sig := instanceSource(fn, args); sig != nil && types.Identical(changes.Named(sig.Results().At(0).Type()), named) && t.callable(fn, sig, depth) {
			t.makers = append(t.makers, text)
		}
	}
	key, _ := t.pkg.KeyOf(named.Obj())
	if d := t.set.Versions[changes.Old].Decls[key]; types.IsInterface(named) || d != nil && strings.HasSuffix(d.File.Name, InjectedFile) {
		return
	}
	methods := slices.Collect(named.Methods())
	public := slices.ContainsFunc(methods, (*types.Func).Exported) && named.Obj().Exported()
	_, isMap := named.Underlying().(*types.Map)
	for _, m := range methods {
		sig := m.Signature()
		if public && !m.Exported() || sig.TypeParams().Len() > 0 || !t.commonMethod(named, m) ||
			std && !slices.Contains(strings.Fields(safeMethods), pkg.Path()+"."+named.Obj().Name()+"."+m.Name()) {
			continue
		}
		var receiver types.Type = named
		if byPointer(m) {
			receiver = types.NewPointer(named)
		}
		weight := 0
		if (byPointer(m) || isMap) && (sig.Params().Len() > 0 || sig.Results().Len() == 0 || len(methods) < 12) || t.reshaped(named) {
			weight = 1 + 2*t.relevance(m)
		}
		derives := returns(m, named) && len(makers) > 0 && depth < 2 && len(methods) < 40
		if weight == 0 && !derives || depth > 2 && weight < 2 && len(methods) > 12 || !t.callable(m, sig, depth) {
			continue
		}
		t.methods = append(t.methods, slices.Repeat([]string{methodSource(receiver, m)}, weight)...)
		if derives && len(t.makers) < 4*len(makers)+8 {
			t.makers = append(t.makers, methodSource(receiver, m))
		}
	}
}

func (t *table) reshaped(named *types.Named) bool {
	for key, other := range t.shapes {
		if other == "" && strings.HasPrefix(key, named.Obj().Pkg().Path()+"."+named.Obj().Name()+".") {
			return true
		}
	}
	return false
}

// relevance is 1 for a method that uses a field which a target uses.
func (t *table) relevance(m *types.Func) int {
	key, _ := t.pkg.KeyOf(m.Origin())
	if d := t.set.Versions[changes.Old].Decls[key]; d != nil && slices.ContainsFunc(d.Fields, func(f string) bool { return t.remoteness(f) == 1 }) {
		return 1
	}
	return 0
}

func returns(fn *types.Func, named *types.Named) bool {
	results := fn.Signature().Results()
	if results.Len() == 0 {
		return false
	}
	first := changes.Named(results.At(0).Type())
	return first != nil && first.Origin() == named.Origin()
}

// callable reports whether there is room for a function and its arguments can be written, and then
// arranges for them.
func (t *table) callable(fn *types.Func, sig *types.Signature, depth int) bool {
	params := slices.Collect(sig.Params().Variables())
	if len(t.roots) > mostFuncs+2*len(t.targets) || slices.ContainsFunc(params, func(p *types.Var) bool { return !t.nameable(p.Type()) }) {
		return false
	}
	for _, p := range params {
		t.need(p.Type(), depth+1)
	}
	key, _ := t.pkg.KeyOf(fn.Origin())
	t.roots = append(t.roots, key)
	return true
}

// abstract adds a fake for an interface, the types that implement it, and its methods.
func (t *table) abstract(typ types.Type, u *types.Interface, depth int) {
	if !t.nameable(typ) || !u.IsMethodSet() {
		return
	}
	packages := []*types.Package{t.pkg.Typed.Package}
	named, _ := typ.(*types.Named)
	if named != nil && named.Obj().Pkg() != nil && !t.own(named.Obj()) && !t.standard(named.Obj().Pkg()) {
		packages = append(packages, named.Obj().Pkg())
	}
	offered := 0
	for _, p := range packages {
		for _, impl := range t.namedTypes(p) {
			other := t.counterpart(impl.Obj()).Type()
			for i, candidate := range []types.Type{impl, types.NewPointer(impl)} {
				stays := types.NewMethodSet(candidate).Len() <= types.NewMethodSet([]types.Type{other, types.NewPointer(other)}[i]).Len()
				if offered < 24>>depth && stays && types.Implements(candidate, u) && (u.NumMethods() > 0 || impl.Obj().Exported() && depth == 0 && offered < 4) {
					t.offer(candidate, depth+1)
					offered++
					break
				}
			}
		}
	}
	if u.NumMethods() == 0 || typ == types.Universe.Lookup("error").Type() {
		return
	}
	methods := slices.Collect(u.Methods())
	if named != nil {
		for _, m := range methods {
			if depth == 0 && t.commonMethod(named, m) && t.callable(m, m.Signature(), depth) {
				t.methods = append(t.methods, methodSource(typ, m))
			}
		}
		other, ok := t.counterpart(named.Obj()).Type().Underlying().(*types.Interface)
		if !ok {
			return
		}
		for m := range other.Methods() { // the fake must suit the new version too
			if i := slices.IndexFunc(methods, func(old *types.Func) bool { return old.Name() == m.Name() }); i >= 0 && changes.Signature(m) != changes.Signature(methods[i].Origin()) {
				return
			} else if i < 0 && (mentionsParam(m.Type()) || slices.ContainsFunc(parts(m.Type()), func(p types.Type) bool { return t.newOnly(p) })) {
				return
			} else if i < 0 {
				methods = append(methods, m)
			}
		}
	}
	if t.nameable(u) && !slices.ContainsFunc(methods, func(m *types.Func) bool { return m.Pkg() != nil && m.Pkg().Path() == "reflect" }) {
		t.fake(typ, methods, depth)
	}
}

// newOnly reports whether a type of the new version mentions one that the old version's package cannot name.
func (t *table) newOnly(typ types.Type) bool {
	if named, ok := types.Unalias(typ).(*types.Named); ok && named.Obj().Pkg() != nil {
		p := t.set.Versions[changes.Old].Types(t.pkg, named.Obj().Pkg().Path())
		return p == nil || p.Scope().Lookup(named.Obj().Name()) == nil || t.counterpart(p.Scope().Lookup(named.Obj().Name())) == nil
	}
	return slices.ContainsFunc(parts(types.Unalias(typ)), t.newOnly)
}

func (t *table) fake(typ types.Type, methods []*types.Func, depth int) {
	name := "heddleFake"
	if named, ok := typ.(*types.Named); ok {
		name += strings.ToUpper(named.Obj().Name()[:1]) + named.Obj().Name()[1:]
	}
	for name == "heddleFake" || !t.once(name) {
		name += "_"
	}
	t.fakes = append(t.fakes, fmt.Sprintf("{‹reflect›TypeFor[%s](), func(f *‹kit›Fake) interface{} { return %s{f} }}", source(typ), name))
	fmt.Fprintf(&t.fakeDecls, "\ntype %s struct{ behind *‹kit›Fake }\n", name)
	for _, m := range methods {
		sig := m.Signature()
		var params, args, results, pointers string
		for i := range sig.Params().Len() {
			text := source(sig.Params().At(i).Type())
			if sig.Variadic() && i == sig.Params().Len()-1 {
				text = "..." + strings.TrimPrefix(text, "[]")
			}
			params, args = params+fmt.Sprintf("a%d %s, ", i, text), args+fmt.Sprintf("a%d, ", i)
		}
		for i := range sig.Results().Len() {
			result := sig.Results().At(i).Type()
			results, pointers = results+fmt.Sprintf("r%d %s, ", i, source(result)), pointers+fmt.Sprintf(", &r%d", i)
			if m.Pkg() != t.newPkg.Typed.Package {
				t.need(result, depth+1)
			}
		}
		fmt.Fprintf(&t.fakeDecls, "\nfunc (f %s) %s(%s) (%s) {\nf.behind.Called(%[2]q, []interface{}{%[5]s}%s)\nreturn\n}\n", name, m.Name(), params, results, args, pointers)
	}
}
