package impact

import (
	"go/token"
	"maps"
	"slices"
	"strings"
)

// A node is a declaration, or one of the things that tie declarations together: the start-up of a package,
// the start-up of its tests, and the values of a type.
//
// A declaration depends on the names that it mentions. Through the name of a type it also depends on the
// type's values, and these on each method that can be called dynamically, so that whoever makes a value
// depends on all that may be done with it. Any other method is used by those that select its name.
type node struct {
	*decl // nil for a tie
	in    *scope
	file  *file
	gone  bool // only the old version has this declaration

	values *node   // of a type
	of     *node   // the type whose values these are
	ties   []*node // what a start-up runs, other than the start-ups of imports
	users  []*node
}

// A scope is the names of a package, or of its external tests.
type scope struct {
	pkg      *Package
	path     string
	names    map[string][]*node
	methods  map[string][]*node // by type
	nodes    []*node
	external *scope // for the package itself

	start, tests *node // start-ups, which both scopes of a package share
}

// isTest reports whether go test runs the declaration by its name.
func (n *node) isTest() bool {
	return n.decl != nil && !n.gone && n.Kind == function && n.file.test() && n.Name != "TestMain" &&
		slices.ContainsFunc([]string{"Test", "Benchmark", "Fuzz", "Example"}, func(prefix string) bool { return strings.HasPrefix(n.Name, prefix) })
}

// scopeOf returns the scope of a package, which it reads if that has not been done.
func (a *analysis) scopeOf(p *Package) *scope {
	if s := a.scopes[p]; s != nil {
		return s
	}
	fill(a.files, []*Package{p}, a.filesOf)
	start, tests := new(node), new(node)
	newScope := func(path string) *scope {
		return &scope{pkg: p, path: path, names: map[string][]*node{}, methods: map[string][]*node{}, start: start, tests: tests}
	}
	s := newScope(p.ImportPath)
	s.external, start.in, tests.in, tests.ties = newScope(p.ImportPath+"_test"), s, s, []*node{start}
	for i := range a.files[p] {
		f := &a.files[p][i]
		for j := range f.Decls {
			if f.Decls[j].Kind != imported {
				s.add(&node{decl: &f.Decls[j], file: f})
			}
		}
	}
	for _, n := range s.all() {
		if n.Alias != "" { // methods may be declared on either name
			n.in.methods[n.Alias] = append(n.in.methods[n.Alias], n.in.methods[n.Name]...)
		}
	}
	a.scopes[p] = s
	return s
}

// load reads many packages at once.
func (a *analysis) load(packages []*Package) {
	fill(a.files, packages, a.filesOf)
	for _, p := range packages {
		a.scopeOf(p)
	}
}

// add puts a node in the package's scope, or in that of its external tests.
func (s *scope) add(n *node) *node {
	if n.file.External {
		s = s.external
	}
	n.in, s.nodes = s, append(s.nodes, n)
	if receiver, _, ok := strings.Cut(n.Name, "."); ok {
		s.methods[receiver] = append(s.methods[receiver], n)
	} else {
		s.names[n.Name] = append(s.names[n.Name], n)
	}
	if n.Kind == typeName {
		n.values = &node{in: s, of: n}
	}
	if n.Runs {
		startUp := s.startUp(n.file)
		startUp.ties = append(startUp.ties, n)
	}
	return n
}

// startUp returns the start-up that a file is part of.
func (s *scope) startUp(f *file) *node {
	if f.test() {
		return s.tests
	}
	return s.start
}

// all returns the declarations of a package and of its tests.
func (s *scope) all() []*node { return slices.Concat(s.nodes, s.external.nodes) }

// resolve returns the declarations that a reference of n may mean. The standard library has none.
func (a *analysis) resolve(n *node, r ref) []*node {
	in := n.in
	if r.Path != "" {
		p := a.listing.packages[r.Path]
		if p == nil || p.Standard {
			return nil
		}
		in = a.scopeOf(p)
	}
	found := in.names[r.Name]
	if slices.ContainsFunc(found, func(m *node) bool { return !n.sees(m) }) {
		found = slices.DeleteFunc(slices.Clone(found), func(m *node) bool { return !n.sees(m) })
	}
	return found
}

// sees reports whether one declaration can name another, as far as test files go.
func (n *node) sees(m *node) bool { return !m.file.test() || n.file.test() && n.in.pkg == m.in.pkg }

// needs returns what a node depends on, apart from methods that it selects.
func (a *analysis) needs(n *node) (needed []*node) {
	switch {
	case n.of != nil:
		for _, m := range n.in.methods[n.of.Name] {
			if a.open(m.short()) {
				needed = append(needed, m)
			}
		}
		return needed
	case n.decl == nil:
		imports := n.in.pkg.Imports
		if n == n.in.tests {
			imports = slices.Concat(n.in.pkg.TestImports, n.in.pkg.XTestImports)
		}
		for _, p := range a.listing.lookup(imports) {
			if !p.Standard {
				needed = append(needed, a.scopeOf(p).start)
			}
		}
		return append(needed, n.ties...)
	case n.isTest():
		needed = append(needed, n.in.tests)
	case n.Kind == method: // a receiver is no new value
		receiver, _, _ := strings.Cut(n.Name, ".")
		needed = append(needed, n.in.names[receiver]...)
	}
	for _, r := range n.Refs {
		for _, m := range a.resolve(n, r) {
			if needed = append(needed, m); m.values != nil {
				needed = append(needed, m.values)
			}
		}
	}
	return needed
}

// link gives the nodes of some packages to those that they depend on, as users.
func (a *analysis) link(packages []*Package) {
	for _, p := range packages {
		s := a.scopeOf(p)
		nodes := append(s.all(), s.start)
		if !p.DepOnly {
			nodes = append(nodes, s.tests)
		}
		for _, n := range nodes {
			if n.values != nil {
				nodes = append(nodes, n.values)
			}
		}
		for _, n := range nodes {
			if n.gone {
				continue
			}
			for _, m := range a.needs(n) {
				m.users = append(m.users, n)
			}
			if n.decl != nil {
				for _, name := range n.Selects {
					a.selectors[name] = append(a.selectors[name], n)
				}
			}
		}
	}
}

// dependents returns the start and all that depends on it. Who calls a method dynamically is left out unless
// callers is set: a test that cannot make the value is not affected by the method.
func (a *analysis) dependents(start []*node, callers bool) set[*node] {
	return closure(start, func(n *node) []*node {
		if n.decl == nil || n.Kind != method {
			return n.users
		}
		users := slices.Clone(n.users)
		open := a.open(n.short())
		for _, m := range a.selectors[n.short()] {
			if open && callers && a.mayMeet(m, n) || !open && m.sees(n) && a.mayHold(m, n) {
				users = append(users, m)
			}
		}
		return users
	})
}

// mayHold reports whether the code of m can have a variable of the type whose method is n.
func (a *analysis) mayHold(m, n *node) bool {
	p := m.in.pkg
	if a.linked[p] == nil {
		a.linked[p] = a.listing.linked(p)
	}
	return p == n.in.pkg || token.IsExported(n.short()) && a.linked[p][n.in.pkg]
}

// mayMeet reports whether m, which selects the name of the method n, may call it: directly, or through an
// interface of the user's own.
func (a *analysis) mayMeet(m, n *node) bool {
	if a.mayHold(m, n) {
		return true
	}
	for p := range a.linked[m.in.pkg] {
		if p.local() && slices.Contains(a.outlines[p].Dynamic, n.short()) {
			return true
		}
	}
	return false
}

// dependencies returns the start and all that it depends on, as far as follow allows. A method that is not
// open counts once its type has been reached and its name selected.
func (a *analysis) dependencies(start set[*node], follow func(*node) bool) set[*node] {
	selected, waiting := set[string]{}, map[string][]*node{}
	return closure(slices.Collect(maps.Keys(start)), func(n *node) []*node {
		if n.gone {
			return nil
		}
		next := a.needs(n)
		if n.decl != nil {
			for _, name := range n.Selects {
				selected[name], next = true, append(next, waiting[name]...)
				delete(waiting, name)
			}
		}
		if n.values != nil {
			for _, m := range n.in.methods[n.Name] {
				if selected[m.short()] {
					next = append(next, m)
				} else {
					waiting[m.short()] = append(waiting[m.short()], m)
				}
			}
		}
		return slices.DeleteFunc(next, func(m *node) bool { return m.gone || !follow(m) })
	})
}

// changedBy returns the variables whose values a declaration may change.
func (a *analysis) changedBy(n *node, indirectly bool) (variables []*node) {
	if n.decl == nil {
		return nil
	}
	for i, r := range slices.Concat(n.Assigns, n.Handles) {
		for _, v := range a.resolve(n, r) {
			if v.Kind == variable && (i < len(n.Assigns) || indirectly && !v.Plain) {
				variables = append(variables, v)
			}
		}
	}
	return variables
}
