package impact

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Change is how the code on disk differs from an old version.
type Change struct {
	// Files holds the path of each file that differs. For a Go file that the old version has, it holds its content.
	Files map[string][]byte
	Env   []string // variables whose values differ
	Tests []string // packages whose tests are affected for a reason that the source does not show
	All   bool     // everything counts as changed
}

// findChanges marks the nodes that the change touches directly.
func (a *analysis) findChanges(c Change) {
	var locals []*Package
	for _, p := range a.listing.packages {
		if p.local() {
			locals = append(locals, p)
		}
	}
	sources, data := map[string]map[string][]byte{}, []string{}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		dir := filepath.Dir(name)
		if filepath.Ext(name) == ".go" {
			if sources[dir] == nil {
				sources[dir] = map[string][]byte{}
			}
			sources[dir][filepath.Base(name)] = c.Files[name]
		}
		if filepath.Ext(name) != ".go" || a.inTestdata(name) {
			data = append(data, name)
		}
	}
	if c.All || len(data)+len(c.Env) > 0 {
		a.load(locals)
	}
	for _, p := range locals {
		if sources[p.Dir] != nil {
			a.compare(a.scopeOf(p), sources[p.Dir])
		}
		if c.All || slices.ContainsFunc(data, func(name string) bool { return compiles(p, name) }) {
			a.mark(append(a.scopeOf(p).all(), a.scopeOf(p).start)...)
		}
		if len(p.EmbedPatterns)+len(p.TestEmbedPatterns)+len(p.XTestEmbedPatterns) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(c.Files)), p.embeds) {
			a.markIf(p, func(n *node) bool { return n.Embeds })
		}
		if len(data)+len(c.Env) > 0 {
			names := namesFrom(p.Dir, data)
			a.markIf(p, func(n *node) bool {
				return slices.ContainsFunc(n.Literals, func(text string) bool { return slices.Contains(c.Env, text) || names.match(text) })
			})
		}
	}
	for _, p := range slices.Concat(a.listing.lookup(c.Tests), a.owners(data)) {
		a.mark(a.scopeOf(p).tests)
	}
	if len(a.changed)+len(sources) > 0 {
		for _, p := range locals {
			a.markBuilders(p)
		}
	}
}

func (a *analysis) mark(nodes ...*node) {
	for _, n := range nodes {
		a.changed[n], a.touched[n.in.pkg] = true, true
	}
}

func (a *analysis) markIf(p *Package, changed func(*node) bool) {
	for _, n := range a.scopeOf(p).all() {
		if changed(n) {
			a.mark(n)
		}
	}
}

// markBuilders marks code that runs the go command, since what that builds may be any package.
func (a *analysis) markBuilders(p *Package) {
	if slices.Contains(slices.Concat(p.Imports, p.TestImports, p.XTestImports), "os/exec") {
		a.markIf(p, func(n *node) bool {
			return slices.Contains(n.Literals, "go") && slices.ContainsFunc(n.Literals, func(verb string) bool {
				return verb == "build" || verb == "run" || verb == "install" || verb == "test"
			})
		})
	}
}

// A key names a declaration within a package and its tests.
type key struct {
	name           string
	external, test bool
}

// compare marks the declarations of a package that differ from those in the old versions of its files.
func (a *analysis) compare(s *scope, old map[string][]byte) {
	now := a.files[s.pkg]
	before := slices.DeleteFunc(slices.Clone(now), func(f file) bool { _, changed := old[f.Name]; return changed })
	for name, text := range old {
		if text == nil || name[0] == '.' || name[0] == '_' || s.pkg.DepOnly && strings.HasSuffix(name, "_test.go") {
			continue
		}
		if f := summarise(name, text, a.listing, true); !a.stillIgnored(s.pkg, &f) {
			before = append(before, f)
		}
	}
	slices.SortFunc(before, func(f, g file) int { return strings.Compare(f.Name, g.Name) })
	was, is := digests(before), digests(now)
	differs := func(f *file, d *decl) bool { k := keyOf(f, d); return !slices.Equal(was[k], is[k]) }
	a.markIf(s.pkg, func(n *node) bool { return differs(n.file, n.decl) })
	for i, files := range [][]file{now, before} {
		for j := range files {
			f := &files[j]
			if f.Broken {
				a.mark(s.startUp(f))
			}
			for k := range f.Decls {
				switch d := &f.Decls[k]; {
				case d.Kind == imported && differs(f, d) && (d.Runs || registers(a.listing, d)):
					a.mark(s.startUp(f))
				case d.Kind != imported && i == 1 && differs(f, d):
					a.mark(s.add(&node{decl: d, file: f, gone: true}))
				}
			}
		}
	}
	if !slices.Equal(imports(before), imports(now)) {
		a.touched[s.pkg] = true
	}
}

// imports returns the imports of each file, without the names of the files. If they differ, the package may
// not compile although no declaration has changed.
func imports(files []file) (all []string) {
	for _, f := range files {
		for _, d := range f.Decls {
			if d.Kind == imported {
				all = append(all, d.Name)
			}
		}
	}
	slices.Sort(all)
	return all
}

// stillIgnored reports whether a file is not built now, for a reason that held for its old version too.
func (a *analysis) stillIgnored(p *Package, old *file) bool {
	if !slices.Contains(p.IgnoredGoFiles, old.Name) {
		return false
	}
	text, err := os.ReadFile(filepath.Join(p.Dir, old.Name))
	return err == nil && summarise(old.Name, text, a.listing, false).Constraint == old.Constraint
}

func keyOf(f *file, d *decl) key { return key{d.Name, f.External, f.test()} }

// digests returns those of the declarations of each name. Their order counts only for init.
func digests(files []file) map[key][]string {
	all := map[key][]string{}
	for i := range files {
		for _, d := range files[i].Decls {
			k := keyOf(&files[i], &d)
			if all[k] = append(all[k], d.Digest); d.Name != "init" {
				slices.Sort(all[k])
			}
			if d.Kind == imported {
				all[k] = slices.Compact(all[k])
			}
		}
	}
	return all
}

// registers reports whether merely importing a package may change what other code does.
func registers(l *Listing, d *decl) bool {
	path, _ := strconv.Unquote(d.Name) // the parser has checked it
	if p := l.packages[path]; p != nil && !p.Standard || strings.Contains(path, ".") {
		return true
	}
	return strings.HasPrefix(path, "image/") || strings.HasPrefix(path, "crypto/") || path == "expvar" || path == "net/http/pprof" || path == "time/tzdata"
}

// below returns the path of a file within a folder, with slashes.
func below(dir, name string) (string, bool) {
	rest, ok := strings.CutPrefix(name, dir+string(filepath.Separator))
	return filepath.ToSlash(rest), ok
}

// compiles reports whether a file in another language may be part of the package. Headers may be anywhere.
func compiles(p *Package, name string) bool {
	ext := filepath.Ext(name)
	return slices.Contains(strings.Fields(".c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .F .for .f90 .s .S .sx .swig .swigcxx .syso"), ext) &&
		(filepath.Dir(name) == p.Dir || len(p.CgoFiles) > 0)
}

func (p *Package) embeds(name string) bool {
	rel, ok := below(p.Dir, name)
	for ; ok && rel != "."; rel = path.Dir(rel) {
		for _, pattern := range slices.Concat(p.EmbedPatterns, p.TestEmbedPatterns, p.XTestEmbedPatterns) {
			if match, _ := path.Match(strings.TrimPrefix(pattern, "all:"), rel); match { // go reports a bad pattern
				return true
			}
		}
	}
	return false
}

// owner returns the package that was asked for and is nearest above a file, and the file's path from there.
func (a *analysis) owner(name string) (owner *Package, rel string) {
	for _, p := range a.listing.Roots {
		if r, ok := below(p.Dir, name); ok && p.Dir != "" && (owner == nil || len(r) < len(rel)) {
			owner, rel = p, r
		}
	}
	return owner, rel
}

func (a *analysis) inTestdata(name string) bool {
	rel, _ := below(a.root, name)
	return strings.Contains("/"+rel, "/testdata/")
}

// owners returns the packages whose tests may read some files without naming them. Outside testdata that is
// not assumed of prose, of module files, or of anything whose name starts with a dot.
func (a *analysis) owners(data []string) (owners []*Package) {
	for _, name := range data {
		p, rel := a.owner(name)
		base := filepath.Base(name)
		aside := strings.Contains("/"+rel, "/.") || base == "go.sum" || base == "go.mod" || strings.HasPrefix(base, "LICENSE") ||
			slices.Contains([]string{".md", ".rst", ".adoc"}, strings.ToLower(filepath.Ext(name)))
		if p != nil && (!aside || a.inTestdata(name)) {
			owners = append(owners, p)
		}
	}
	return owners
}

// fileNames are the words by which code in one folder could name some files: their own names, and the first
// step down to each from the folder that they share with it.
type fileNames set[string]

func namesFrom(dir string, files []string) fileNames {
	names := fileNames{}
	for _, name := range files {
		rel, err := filepath.Rel(dir, name)
		if err != nil {
			continue // on another drive
		}
		first, _, _ := strings.Cut(strings.ReplaceAll(filepath.ToSlash(rel), "../", ""), "/")
		names[first], names[filepath.Base(name)] = true, true
	}
	return names
}

// match reports whether a string may be part of the path of one of the files, or a pattern for one.
func (names fileNames) match(text string) bool {
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
		if names[step] {
			return true
		}
		if strings.Contains(step, "*.") {
			for name := range names {
				if match, _ := path.Match(step, name); match { // most strings are no patterns
					return true
				}
			}
		}
	}
	return false
}
