package changes

import (
	"bytes"
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// affected returns the declarations that lead to a change, the nearest first, and their distances.
func (s *Set) affected(c *Change) (order []Key, distance map[Key]int) {
	order, distance = []Key{c.Key}, map[Key]int{c.Key: 0}
	for i := 0; i < len(order); i++ {
		key := order[i]
		users := s.users[key]
		if receiver, method, ok := strings.Cut(key.Name, "."); ok {
			users = slices.Concat(users, s.users[Key{Name: "." + method}])
			// Such a method is found by the standard library, for any value of its type.
			if i == 0 && slices.ContainsFunc([]string{"String", "Error", "Format", "Unwrap", "Is", "Marshal", "Unmarshal", "Less"}, func(name string) bool {
				return method == name || strings.HasSuffix(name, "arshal") && strings.HasPrefix(method, name)
			}) {
				users = slices.Concat(users, slices.DeleteFunc(slices.Clone(s.users[Key{key.Package, receiver}]), func(user Key) bool { return !s.formats(user) }))
			}
		}
		for _, user := range users {
			if _, seen := distance[user]; !seen {
				order, distance[user] = append(order, user), distance[key]+1
				if other := s.pair(user); other.Decl().Kind != token.FUNC || other.Decl().initialiser() {
					distance[user]-- // a value that is worked out from a changed one has changed too
				}
			}
		}
	}
	return order, distance
}

// formats reports whether a declaration uses a package that looks for methods of the values it is given.
func (s *Set) formats(key Key) bool {
	c := s.pair(key)
	for used := range c.Decl().Uses {
		if first, _, _ := strings.Cut(used.Package, "/"); slices.Contains([]string{"fmt", "errors", "encoding", "sort", "log", "text", "html"}, first) {
			return true
		}
	}
	return false
}

// pervasive reports whether all direct users of a change have to be compared, because it cannot be itself.
func (c *Change) pervasive() bool {
	a, b := c.Decls[Old], c.Decls[New]
	switch {
	case a == nil || b == nil:
		return c.Decl().initialiser() // any other user has changed too
	case a.Kind == token.FUNC:
		return c.obstacle() != ""
	case a.Kind != token.TYPE || a.Object == nil || b.Object == nil:
		return true
	}
	x, okX := a.Object.Type().Underlying().(*types.Struct)
	y, okY := b.Object.Type().Underlying().(*types.Struct)
	for i := 0; okX && okY && i < x.NumFields(); i++ {
		for j := range y.NumFields() {
			if x.Field(i).Name() == y.Field(j).Name() && (x.Tag(i) != y.Tag(j) || TypeString(x.Field(i).Type()) != TypeString(y.Field(j).Type())) {
				return true
			}
		}
	}
	return !okX || !okY // a field that was only added or removed matters to few
}

// choose decides which functions to compare.
func (s *Set) choose(scope Scope) {
	chosen, through, left := map[Key]bool{}, map[Key][]*Change{}, map[Key]bool{}
	leads := map[Key]bool{}
	for _, c := range s.Sorted() {
		order, distance := s.affected(c)
		var callers []Key
		for _, key := range order {
			if leads[key] = true; key != c.Key {
				through[key] = append(through[key], c)
			}
			other := s.pair(key)
			switch {
			case other.Decl().Kind != token.FUNC || !s.wanted(key):
			case s.Changes[key] != nil:
				chosen[key] = true
			case other.obstacle() != "":
			case distance[key] <= 1 && c.pervasive():
				chosen[key] = true
			case c.Decls[Old] != nil && c.Decls[New] != nil || token.IsExported(c.Base()) && c.Name != c.Base():
				callers, left[key] = append(callers, key), true
			}
		}
		// Exported callers make the inputs that a helper really gets, and tests show how to call them.
		rank := func(key Key) (n int) {
			if n = 2 * distance[key]; !token.IsExported(key.Base()) {
				n += 5
			}
			if key.Package != c.Package {
				n += 100
			}
			return n - min(s.mentions(key), 8)
		}
		ranks := map[Key]int{}
		for _, key := range callers {
			ranks[key] = rank(key)
		}
		slices.SortStableFunc(callers, func(a, b Key) int { return cmp.Compare(ranks[a], ranks[b]) })
		for i, key := range callers {
			chosen[key] = chosen[key] || scope.Callers < 0 || i < scope.Callers
		}
	}
	maps.DeleteFunc(chosen, func(_ Key, yes bool) bool { return !yes })
	maps.DeleteFunc(left, func(key Key, _ bool) bool { return chosen[key] })
	keys := slices.SortedFunc(maps.Keys(chosen), Key.Compare)
	if scope.Only != nil {
		keys, left = scope.Only, nil
	}
	s.Targets, s.Skipped = nil, len(left)
	for _, key := range keys {
		t := &Target{Change: s.pair(key), Through: through[key]}
		if t.Decl() == nil {
			continue
		}
		if c := s.Changes[key]; c != nil {
			t.Change, t.Direct = *c, true
		}
		for v := 0; v < 2 && !t.Direct; v++ {
			for used, lines := range t.Decls[v].Uses {
				if leads[used] {
					t.Lines[v] = append(t.Lines[v], lines...)
				}
			}
		}
		t.Obstacle = t.obstacle()
		s.Targets = append(s.Targets, t)
	}
}

// reached returns the changes that some other target leads to.
func (s *Set) reached() map[*Change]bool {
	all := map[*Change]bool{}
	for _, t := range s.Targets {
		for _, c := range t.Through {
			all[c] = true
		}
	}
	return all
}

// importers returns the packages that are not loaded yet, and may hold callers that should be compared.
func (s *Set) importers(scope Scope) (paths []string) {
	names := map[string][]string{} // by package, the exported names worth following
	reached := s.reached()
	for _, c := range s.Sorted() {
		if scope.Only != nil || c.Decls[Old] == nil {
			continue
		}
		order, distance := s.affected(c)
		// A function that can be compared itself needs no callers from afar, which cost a program each.
		enough := scope.Callers == 0 || scope.Callers > 0 && reached[c]
		for _, key := range order {
			if token.IsExported(key.Base()) && (!enough || distance[key] == 0 && c.pervasive()) {
				names[key.Package] = append(names[key.Package], key.Base())
			}
		}
	}
	v := s.Versions[New]
	for path, l := range v.Own {
		for _, dep := range l.Imports {
			if v.Packages[path] == nil && names[dep] != nil && !slices.Contains(paths, path) && v.mentionsAny(l, names[dep]) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (v *Version) mentionsAny(l *Listing, names []string) bool {
	return slices.ContainsFunc(l.GoFiles, func(file string) bool {
		text, _ := v.Read(filepath.Join(l.Dir, file))
		return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(text, []byte("."+name)) })
	})
}

// Reach returns the loaded declarations that some lead to, the nearest first. Unless wide, it follows only
// what they name; if wide, also the methods of the types that they name and of the interfaces they call.
func (v *Version) Reach(roots []Key, wide bool) (order []*Decl) {
	seen := map[*Decl]bool{nil: true}
	add := func(decls ...*Decl) {
		for _, d := range decls {
			if !seen[d] {
				seen[d], order = true, append(order, d)
			}
		}
	}
	for _, key := range roots {
		add(v.Decls[key])
	}
	for i := 0; i < len(order); i++ {
		for _, key := range slices.SortedFunc(maps.Keys(order[i].Uses), Key.Compare) {
			if add(v.Decls[key]); wide {
				add(v.methods[key.Package+key.Name]...)
			}
		}
	}
	return order
}

// Unused returns the exported constants, variables and types that have changed, and that no target reaches.
func (s *Set) Unused() []*Change {
	reached := s.reached()
	return slices.DeleteFunc(s.Sorted(), func(c *Change) bool {
		return c.Decls[Old] == nil || c.Decl().Kind == token.FUNC || !token.IsExported(c.Name) || c.Decls[New] != nil && !c.pervasive() || !s.wanted(c.Key) || reached[c]
	})
}

func (s *Set) wanted(key Key) bool { return s.scope.Packages == nil || s.scope.Packages(key.Package) }
