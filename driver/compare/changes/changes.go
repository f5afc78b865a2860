package changes

import (
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Set is the changes between two versions of a module.
type Set struct {
	Versions [2]*Version
	Changes  map[Key]*Change
	Targets  []*Target
	Skipped  int      // functions that a change affects, and that the limit on callers left out
	Unseen   []Unseen // changed files that hold nothing to run
	Broken   []*Package

	users map[Key][]Key
	scope Scope
}

// An Unseen is a changed file whose effect cannot be compared.
type Unseen struct{ File, Package, Why string }

// A Change is a declaration whose text or value differs, or that only one version has.
type Change struct {
	Key
	Decls [2]*Decl
	Lines [2][]int
}

// Decl returns the new declaration, or else the old.
func (c *Change) Decl() *Decl { return cmp.Or(c.Decls[New], c.Decls[Old]) }

// A Target is a function to compare.
type Target struct {
	// Lines are those that differ or, if none do, those that lead to a change.
	Change
	Direct  bool      // its own text differs
	Through []*Change // the other changes that it can reach
	// Obstacle says why it cannot be called alike in both versions, if it cannot.
	Obstacle string
}

// A Scope says what to compare.
type Scope struct {
	Files    []string               // the absolute names of those that differ
	Packages func(path string) bool // if set, chooses the packages whose functions are compared
	// Callers is how many unchanged functions to compare for each changed function; less than 0 for all.
	Callers int
	Only    []Key // if set, these are compared whether they have changed or not, and nothing else is
	// Ahead, if set, gives files and a package of a module to compile with the old version's imports. Left to
	// the builds of the two versions, which run at once, it would be compiled twice.
	Ahead func(module, dir string) (files map[string][]byte, importPath string)
}

// Find loads the packages in which two trees differ, and those that their changes affect.
func Find(ctx context.Context, trees [2]*Tree, scope Scope) (*Set, error) {
	s := &Set{scope: scope}
	err := Both(func(v int) (err error) {
		s.Versions[v], err = list(ctx, trees[v])
		return err
	})
	if err != nil {
		return nil, err
	}
	if name := filepath.Join(trees[New].Dir, "go.mod"); slices.Contains(scope.Files, name) {
		if why := moduleChange(trees); why != "" {
			s.Unseen = append(s.Unseen, Unseen{File: name, Why: why})
		}
	}
	for paths := s.touched(scope); len(paths) > 0; paths = s.importers(scope) {
		if err := s.load(ctx, paths); err != nil {
			return nil, err
		}
		s.diff()
		s.choose(scope)
	}
	return s, nil
}

// touched returns the packages that have a changed file.
func (s *Set) touched(scope Scope) (paths []string) {
	for _, key := range scope.Only {
		paths = append(paths, key.Package)
	}
	byDir := map[string][]*Listing{}
	for _, v := range s.Versions {
		for _, l := range v.Own {
			byDir[l.Dir] = append(byDir[l.Dir], l)
			for _, name := range l.EmbedFiles {
				if slices.Contains(scope.Files, filepath.Join(l.Dir, name)) {
					paths = append(paths, l.ImportPath)
				}
			}
		}
	}
	for _, file := range scope.Files {
		name, built, unseen := filepath.Base(file), false, Unseen{File: file}
		for _, l := range byDir[filepath.Dir(file)] {
			switch unseen.Package = l.ImportPath; {
			case strings.HasSuffix(name, "_test.go"):
			case slices.Contains(l.GoFiles, name) || slices.Contains(l.CgoFiles, name) || l.Error != nil && strings.HasSuffix(name, ".go") && !slices.Contains(l.IgnoredGoFiles, name):
				paths, built = append(paths, l.ImportPath), true
			case slices.Contains(l.IgnoredGoFiles, name):
				unseen.Why = "build constraints leave it out here"
			case slices.Contains([]string{".s", ".c", ".h"}, filepath.Ext(name)):
				unseen.Why = "only changes to Go code are followed"
			}
		}
		if !built && unseen.Why != "" && (scope.Packages == nil || scope.Packages(unseen.Package)) {
			s.Unseen = append(s.Unseen, unseen)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *Set) diff() {
	s.Changes, s.users, s.Broken = map[Key]*Change{}, map[Key][]Key{}, nil
	for i, v := range s.Versions {
		for _, path := range slices.Sorted(maps.Keys(v.Packages)) {
			p := v.Packages[path]
			if p.Err != nil {
				s.Broken = append(s.Broken, p)
			}
			for _, d := range p.Decls {
				for used := range d.Uses {
					s.users[used] = append(s.users[used], d.Key)
					if other := v.Decls[used]; d.initialiser() && other != nil && other.Kind == token.VAR {
						s.users[d.Key] = append(s.users[d.Key], used)
					}
				}
				c := s.pair(d.Key)
				switch other := c.Decls[1-i]; {
				case other == nil:
					for _, l := range d.lines {
						c.Lines[i] = append(c.Lines[i], l.number)
					}
				case i == Old || same(d, other):
					continue
				default:
					c.Lines = differingLines(other.lines, d.lines)
					if len(c.Lines[Old])+len(c.Lines[New]) == 0 { // the same words have come to mean something else
						c.Lines = [2][]int{other.apart(d), d.apart(other)}
					}
				}
				s.Changes[d.Key] = &c
			}
		}
	}
	for key, users := range s.users {
		slices.SortFunc(users, Key.Compare)
		s.users[key] = slices.Compact(users)
	}
}

func same(a, b *Decl) bool {
	if a.Object == nil || b.Object == nil {
		return slices.EqualFunc(a.lines, b.lines, func(x, y line) bool { return x.text == y.text })
	}
	return a.fingerprint() == b.fingerprint()
}

// apart returns the lines that use something which the other version does not.
func (d *Decl) apart(other *Decl) (lines []int) {
	for key, at := range d.Uses {
		if other.Uses[key] == nil {
			lines = append(lines, at...)
		}
	}
	return lines
}

func (s *Set) pair(key Key) Change {
	return Change{Key: key, Decls: [2]*Decl{s.Versions[Old].Decls[key], s.Versions[New].Decls[key]}}
}

func (d *Decl) initialiser() bool { return strings.HasPrefix(d.Name, "init#") }

// Sorted returns the changes in a fixed order.
func (s *Set) Sorted() []*Change {
	return slices.SortedFunc(maps.Values(s.Changes), func(a, b *Change) int { return a.Compare(b.Key) })
}

// obstacle says why a function cannot be called alike in both versions, or returns "".
func (c *Change) obstacle() string {
	a, b := c.Decls[Old], c.Decls[New]
	switch {
	case a == nil:
		return Added
	case b == nil || a.Kind != b.Kind:
		return Removed
	case a.Pkg.Err != nil || b.Pkg.Err != nil:
		return cmp.Or(b.Pkg.Err, a.Pkg.Err).Error()
	case strings.Contains(c.Name, "#"):
		return Initialiser
	case Signature(a.Object) != Signature(b.Object):
		return Resigned
	case a.Node.(*ast.FuncDecl).Body == nil || b.Node.(*ast.FuncDecl).Body == nil:
		return "it has no body"
	}
	return ""
}

// Some obstacles.
const (
	Added       = "it is new"
	Removed     = "it was removed"
	Resigned    = "its signature changed"
	Initialiser = "it runs when its package starts"
)

// Signature returns the type of an object without the names of its parameters, which may differ freely.
func Signature(obj types.Object) string {
	sig, ok := obj.Type().(*types.Signature)
	if !ok {
		return TypeString(obj.Type())
	}
	text := TypeString(sig)
	for param := range sig.TypeParams().TypeParams() {
		text += " " + TypeString(param.Constraint().Underlying())
	}
	return text
}

// TypeString returns a text that is equal for types that are the same in the two versions.
func TypeString(t types.Type) string {
	list := func(n int, at func(int) types.Type) string {
		text := "("
		for i := range n {
			text += TypeString(at(i)) + ","
		}
		return text + ")"
	}
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.TypeParam:
		return "$" + string(rune('0'+t.Index()))
	case *types.Named:
		return types.Id(t.Obj().Pkg(), "·"+t.Obj().Name()) + list(t.TypeArgs().Len(), t.TypeArgs().At)
	case *types.Pointer:
		return "*" + TypeString(t.Elem())
	case *types.Slice:
		return "[]" + TypeString(t.Elem())
	case *types.Map:
		return "map[" + TypeString(t.Key()) + "]" + TypeString(t.Elem())
	case *types.Chan:
		return "chan" + string(rune('0'+t.Dir())) + TypeString(t.Elem())
	case *types.Tuple:
		return list(t.Len(), func(i int) types.Type { return t.At(i).Type() })
	case *types.Signature:
		return "func" + TypeString(t.Params()) + strconv.FormatBool(t.Variadic()) + TypeString(t.Results())
	case *types.Union:
		return "union" + list(t.Len(), func(i int) types.Type { return t.Term(i).Type() })
	case *types.Interface:
		text := "interface" + list(t.NumEmbeddeds(), t.EmbeddedType)
		for m := range t.ExplicitMethods() {
			text += m.Name() + TypeString(m.Type())
		}
		return text
	default:
		return t.String()
	}
}
