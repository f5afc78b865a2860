// Package baseline recognises the findings of one version of the code in another.
//
// An [Entry] names a finding by its spec, its declaration and the tokens of its statement, and never by
// its line. [Tree.Resolve] finds that statement in another version. Both heddle/baseline.json and --vms go
// through it.
package baseline

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/runtime/record"
)

// An Entry is a finding apart from its position.
type Entry struct {
	Fingerprint string          `json:"fingerprint"`
	Spec        string          `json:"spec"`
	Severity    record.Severity `json:"severity"`
	Site
	// Origin is the declaration that made the object, if that is another one. It keeps one caller's misuse of a
	// shared function from excusing that of the next. Without it, the entry stands for objects from anywhere.
	Origin *Site `json:"origin,omitempty"`
	Twin   *Twin `json:"twin,omitempty"`
	Line   int   `json:"line,omitempty"` // only outside the user's Go files, as in another module
	// SeenIn is one test that has made the finding. A run without that test cannot say that it is gone.
	SeenIn Test `json:"seenIn,omitzero"`
}

// A Test is a top-level test or, without a name, all of a package's.
type Test struct {
	Package string `json:"package"`
	Name    string `json:"test,omitempty"`
}

// A Site is a statement of the user's code.
type Site struct {
	File        string `json:"file"`
	Declaration string `json:"declaration,omitempty"`
	Statement   string `json:"statement,omitempty"`
	// The rest follows a declaration to a new name or folder.
	Body   string `json:"body,omitempty"`   // a digest
	Shape  sketch `json:"shape,omitempty"`  // of its statements
	Others sketch `json:"others,omitempty"` // of the names of similar declarations beside it, which it has not become
}

func (t *Tree) site(d *declaration, text string) Site {
	file := d.statements[0].file
	var others []string
	for _, other := range t.search(t.peers(file), func(other *declaration) bool { return other != d && d.shape().similarity(other.shape()) > similar }) {
		others = append(others, other.name)
	}
	return Site{file, d.name, text, d.body, d.shape(), sketchOf(others, len(others))}
}

// Key is the same for entries of one version that stand for the same finding.
func (e Entry) Key() string {
	return strings.Join([]string{e.Fingerprint, e.File, e.Body, e.origin()}, "\x00")
}

func (e Entry) origin() string {
	if e.Origin == nil {
		return ""
	}
	return e.Origin.File + ":" + e.Origin.Declaration
}

// A Twin tells a statement from equal ones in its declaration.
type Twin struct {
	Index  int       `json:"index"`
	Of     int       `json:"of"`
	Around [2]string `json:"around"`
}

// Describe returns the entry for a finding that was made in this tree.
func (t *Tree) Describe(f *record.Finding) Entry {
	spec, s := cmp.Or(f.Spec, string(f.Kind)), t.statementOf(f)
	if s == nil {
		return Entry{Fingerprint: t.Fingerprint(f), Spec: spec, Severity: f.Severity, Site: Site{File: f.File}, Line: f.Line}
	}
	e := t.entry(s, spec, f.Severity)
	if origin, byTest := t.origin(f); byTest {
		e.Origin = &Site{Declaration: "any test"}
	} else if origin != nil {
		e.Origin = new(t.site(origin.in, origin.text))
	}
	return e
}

// Fingerprint returns that of the finding's entry, and reads only the finding's file.
func (t *Tree) Fingerprint(f *record.Finding) string {
	spec := cmp.Or(f.Spec, string(f.Kind))
	if s := t.statementOf(f); s != nil {
		return s.fingerprint(spec)
	} else if f.File == "" {
		return source.Digest(spec, f.Package, f.Test, f.Engine, f.Query, f.Message)
	}
	return source.Digest(spec, f.File, strconv.Itoa(f.Line))
}

func (t *Tree) statementOf(f *record.Finding) *statement {
	var called string
	for _, step := range f.Trail {
		if step.File == f.File && step.Line == f.Line {
			called = step.What[strings.LastIndexByte(step.What, '.')+1:]
		}
	}
	return t.at(f.File, f.Line, called)
}

// origin returns the statement of a finding's first event, if that is in another declaration than the finding.
// One test is as good as another for making the object that other code misuses, so then it only says so.
func (t *Tree) origin(f *record.Finding) (_ *statement, byTest bool) {
	if len(f.Trail) == 0 {
		return nil, false
	}
	first, last := t.at(f.Trail[0].File, f.Trail[0].Line, ""), t.at(f.File, f.Line, "")
	if first == nil || last == nil || first.in == last.in {
		return nil, false
	} else if strings.HasSuffix(first.file, "_test.go") && !strings.HasSuffix(last.file, "_test.go") {
		return nil, true
	}
	return first, false
}

func (t *Tree) entry(s *statement, spec string, severity record.Severity) Entry {
	twins := s.in.twins(s.text)
	return Entry{
		Fingerprint: s.fingerprint(spec), Spec: spec, Severity: severity, Site: t.site(s.in, s.text),
		Twin: &Twin{slices.Index(twins, s), len(twins), s.around()},
	}
}

func (s *statement) fingerprint(spec string) string {
	home := path.Dir(s.file)
	if s.in.name == "init" || s.in.name == "_" { // a package may have many
		home = s.file
	}
	return source.Digest(spec, home, s.in.name, s.text, strconv.Itoa(slices.Index(s.in.twins(s.text), s)))
}

// Distinct sorts entries, and keeps the most severe one for each statement, spec and origin.
func Distinct(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Declaration, b.Declaration), cmp.Compare(a.Spec, b.Spec),
			cmp.Compare(a.Key(), b.Key()), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.SeenIn.Package, b.SeenIn.Package), cmp.Compare(a.SeenIn.Name, b.SeenIn.Name))
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key() == b.Key() })
}

// A Place is where an entry is in a tree. Without a file, the entry's statement is gone.
type Place struct {
	Entry       Entry
	File        string
	First, Last int

	at      *statement
	tree    *Tree
	origins []*declaration
}

// Now returns the entry that a finding of some severity at this place would get.
func (p *Place) Now(severity record.Severity) Entry {
	e := p.Entry
	if p.at != nil {
		e = p.tree.entry(p.at, e.Spec, severity)
	}
	e.Severity, e.Origin, e.SeenIn = severity, p.Entry.Origin, p.Entry.SeenIn
	if len(p.origins) == 1 {
		e.Origin = new(p.tree.site(p.origins[0], e.Origin.Statement))
	}
	return e
}

// Covers reports whether a finding is the one that the place stands for. A warning does not excuse an error.
func (p *Place) Covers(f *record.Finding) bool {
	if p.File == "" || p.File != f.File || p.Entry.Spec != f.Spec || f.Line < p.First || p.Last < f.Line ||
		p.Entry.Severity != record.Error && f.Severity != record.Warning {
		return false
	} else if p.Entry.Origin == nil {
		return true
	}
	origin, _ := p.tree.origin(f)
	return origin == nil || slices.Contains(p.origins, origin.in)
}

// Resolve returns the place of each of some distinct entries. No two of one spec and origin get the same
// statement. A declaration that has left its folder is looked for in the given ones.
func (t *Tree) Resolve(entries []Entry, folders []string) []Place {
	type match struct {
		entry int
		to    *statement
		score int
	}
	var matches []match
	places := make([]Place, len(entries))
	for i, e := range entries {
		p := &places[i]
		if p.Entry, p.tree = e, t; e.Twin == nil {
			p.File, p.First, p.Last = e.File, e.Line, e.Line
			continue
		}
		if e.Origin != nil && e.Origin.File != "" {
			p.origins = t.homes(*e.Origin, folders)
		}
		for _, d := range t.homes(e.Site, folders) {
			twins := d.twins(e.Statement)
			for index, s := range twins {
				if score := e.likeness(s, index, len(twins)); score > 0 {
					matches = append(matches, match{i, s, score})
				}
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.score - a.score })
	type claim struct {
		spec, origin string
		on           *statement
	}
	taken := map[claim]bool{}
	for _, m := range matches {
		p := &places[m.entry]
		if c := (claim{p.Entry.Spec, p.Entry.origin(), m.to}); p.File == "" && !taken[c] {
			p.File, p.First, p.Last, p.at, taken[c] = m.to.file, m.to.first, m.to.last, m.to, true
		}
	}
	return places
}

// likeness scores one of n equal statements as the one that e means. Where some have gone, a statement
// whose neighbours are all different is taken for one of the others.
func (e Entry) likeness(s *statement, index, n int) int {
	around := s.around()
	score := 4*one(around[0] == e.Twin.Around[0]) + 4*one(around[1] == e.Twin.Around[1])
	if n < e.Twin.Of && score == 0 {
		return 0
	}
	return 1 + score + 6*one(n == e.Twin.Of && index == e.Twin.Index) + 16*one(s.in.body == e.Body)
}

// homes returns the declarations that may be the site's: those of its name in its file, or else in its
// folder, or else those with the same body, or of the same name in a file that has moved, or else the
// most similar one in its folder.
func (t *Tree) homes(e Site, folders []string) []*declaration {
	named := func(d *declaration) bool { return d.name == e.Declaration }
	if e.Declaration == "init" || e.Declaration == "_" {
		named = func(d *declaration) bool { return d.name == e.Declaration && len(d.twins(e.Statement)) > 0 }
	}
	if found := t.search([]string{e.File}, named); found != nil {
		return found
	}
	siblings := t.goFiles(path.Dir(e.File))
	if found := t.search(siblings, named); found != nil {
		return found
	}
	_, err := os.Stat(t.path(e.File))
	same := func(d *declaration) bool {
		return d.body == e.Body && !e.Others.has(d.name) || err != nil && named(d) && path.Base(d.statements[0].file) == path.Base(e.File)
	}
	found := t.search(siblings, same)
	for i := 0; found == nil && i < len(folders); i++ {
		found = t.search(t.goFiles(folders[i]), same)
	}
	if found != nil {
		return found
	}
	best := similar
	for _, d := range t.search(t.peers(e.File), func(d *declaration) bool { return !e.Others.has(d.name) }) {
		if score := e.Shape.similarity(d.shape()); score > best {
			found, best = []*declaration{d}, score
		}
	}
	return found
}

func (t *Tree) search(files []string, wanted func(*declaration) bool) (found []*declaration) {
	for _, file := range files {
		for _, d := range t.declarations(file) {
			if wanted(d) {
				found = append(found, d)
			}
		}
	}
	return found
}

// Folders returns the folders that hold findings, or their first events.
func Folders(findings []record.Finding) []string {
	var folders []string
	for _, f := range findings {
		folders = append(folders, path.Dir(f.File))
		if len(f.Trail) > 0 {
			folders = append(folders, path.Dir(f.Trail[0].File))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
