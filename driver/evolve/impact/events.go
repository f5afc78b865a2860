package impact

import (
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/specs"
)

// A usage is what some code asks of the standard library, and which declarations it consists of.
//
// Events are woven into the function that is called, often an inner one. So the code raises an event if it
// names a function that leads there within the library's package, or selects such a method and may hold a
// value from that package.
type usage struct {
	refs     set[ref]
	selects  set[string]
	declares set[ref]      // its own declarations
	methods  set[string]   // the names of those that are methods
	holds    set[*Package] // it may have values of their types
	runs     set[*Package] // their code may run on its behalf
}

func (a *analysis) usageOf(code set[*node]) *usage {
	u := &usage{refs: set[ref]{}, selects: set[string]{}, declares: set[ref]{}, methods: set[string]{}}
	named := set[string]{}
	for n := range code {
		if n.decl == nil {
			continue
		}
		if u.declares[ref{n.in.path, n.Name}] = true; n.Kind == method {
			u.methods[n.short()] = true
		}
		for _, r := range n.Refs {
			if r.Path == "" {
				r.Path = n.in.path
			}
			u.refs[r], named[r.Path] = true, true
		}
		for _, name := range n.Selects {
			u.selects[name] = true
		}
	}
	std := slices.DeleteFunc(a.listing.lookup(slices.Collect(maps.Keys(named))), func(p *Package) bool { return !p.Standard })
	u.runs = closure(std, a.listing.imports)
	u.holds = closure(std, func(p *Package) []*Package { return a.listing.lookup(a.outlines[p].Exposes) })
	return u
}

// starts reports whether the code may start a monitor of the spec.
func (a *analysis) starts(u *usage, s *specs.Spec) bool {
	return slices.ContainsFunc(s.Events, func(e *specs.Event) bool {
		return e.Kind == specs.Create && slices.ContainsFunc(e.Calls, func(c *specs.Call) bool {
			switch c.Form {
			case specs.InterfaceMethod:
				return e.Reach == specs.Anywhere || u.methods[c.Name] || u.selects[c.Name] && e.Reach == specs.FromUser
			case specs.FuncValue:
				return a.meets(u, s)
			}
			return a.calls(u, c) || e.Reach != specs.FromUser && u.runs[a.listing.packages[c.Package]]
		})
	})
}

// meets reports whether the code itself may make any call that the spec names.
func (a *analysis) meets(u *usage, s *specs.Spec) bool {
	return slices.ContainsFunc(s.Events, func(e *specs.Event) bool {
		return slices.ContainsFunc(e.Calls, func(c *specs.Call) bool { return a.calls(u, c) })
	})
}

func (a *analysis) calls(u *usage, c *specs.Call) bool {
	p, target := a.listing.packages[c.Package], strings.TrimPrefix(c.Type+"."+c.Name, ".")
	switch {
	case p == nil:
		return false
	case c.Form == specs.MapWrite:
		return u.holds[p] || u.declares[ref{c.Package, c.Type}]
	case !p.Standard:
		return u.declares[ref{c.Package, target}] || u.refs[ref{c.Package, target}] || c.Form == specs.Method && u.selects[c.Name]
	case c.Form == specs.Method && !token.IsExported(c.Type) && u.selects[c.Name]: // any interface may hold the value
		return true
	case hidden(p) || p.ImportPath == "runtime" && !token.IsExported(c.Name): // other packages lead there, or link to it
		return u.runs[p] || p.ImportPath == "runtime"
	case !u.holds[p]:
		return false
	}
	for d := range a.leadingTo(p, target) {
		if d.Kind == method && u.selects[d.short()] || u.refs[ref{c.Package, d.Name}] {
			return true
		}
	}
	return false
}

// leadingTo returns the declarations of a standard package from which calls within it lead to the named one.
func (a *analysis) leadingTo(p *Package, target string) set[*decl] {
	if found, ok := a.entries[ref{p.ImportPath, target}]; ok {
		return found
	}
	if a.callers[p] == nil {
		fill(a.files, []*Package{p}, a.filesOf)
		callers := map[string][]*decl{}
		for _, f := range a.files[p] {
			for i := range f.Decls {
				d := &f.Decls[i]
				for _, r := range d.Refs {
					if r.Path == "" {
						callers[r.Name] = append(callers[r.Name], d)
					}
				}
				for _, name := range d.Selects {
					callers["."+name] = append(callers["."+name], d)
				}
			}
		}
		a.callers[p] = callers
	}
	start := &decl{Name: target}
	if strings.Contains(target, ".") {
		start.Kind = method
	}
	found := closure([]*decl{start}, func(d *decl) []*decl {
		if d.Kind == method {
			return a.callers[p]["."+d.short()]
		}
		return a.callers[p][d.Name]
	})
	a.entries[ref{p.ImportPath, target}] = found
	return found
}
