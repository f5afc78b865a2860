package baseline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/whole"
	"github.com/heddle/heddle/runtime/options"
)

// FileName is the name of the baseline in a heddle folder.
const FileName = "baseline.json"

const version = 1

type file struct {
	Version  int     `json:"version"`
	Findings []Entry `json:"findings"`
}

// Load returns the entries of the project's baseline. In a workspace, those of its modules count too.
func Load(proj *project.Project) ([]Entry, error) {
	files, err := proj.Files(FileName)
	var all []Entry
	for _, f := range files {
		var stored file
		if err := json.Unmarshal(f.Text, &stored); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w; restore it, or remove it and run heddle baseline", f.Name, err)
		}
		if stored.Version != version {
			return nil, fmt.Errorf("%s has format %d, and this heddle reads format %d; remove it and run heddle baseline", f.Name, stored.Version, version)
		}
		for _, e := range stored.Findings {
			if e.Twin != nil { // in the user's code
				e.File = path.Join(path.Dir(path.Dir(f.Name)), e.File)
			}
			if e.Origin != nil && e.Origin.File != "" {
				e.Origin.File = path.Join(path.Dir(path.Dir(f.Name)), e.Origin.File)
			}
			all = append(all, e)
		}
	}
	return Distinct(all), err
}

// Save replaces the baseline at the project's root, and returns its name.
func Save(proj *project.Project, entries []Entry) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(file{version, Distinct(append([]Entry{}, entries...))}); err != nil {
		return "", err
	}
	name := filepath.Join(proj.Root, "heddle", FileName)
	return proj.Rel(name), whole.WriteFile(name, out.Bytes())
}

// Options returns the baseline as the run-time options of a program that is made of the given packages.
func Options(proj *project.Project, packages []string) (options.List, error) {
	entries, err := Load(proj)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	modules, err := proj.Modules()
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, pkg := range packages {
		folders = append(append(folders, foldersOf(proj, modules, pkg)...), foldersOf(proj, modules, strings.TrimSuffix(pkg, "_test"))...)
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	tree := NewTree(proj.Root)
	if !slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasPrefix(pkg, "command-line-arguments") }) {
		entries = slices.DeleteFunc(entries, func(e Entry) bool { // a link should not pay for code that it leaves out
			_, err := os.Stat(tree.path(e.File))
			return err == nil && e.Twin != nil && !slices.Contains(folders, path.Dir(e.File))
		})
	}
	var list options.List
	for _, p := range tree.Resolve(entries, folders) {
		if p.File != "" {
			list = append(list, options.Option{Key: options.Known, Value: p.option()})
		}
	}
	return list, nil
}

// Exists reports whether a project still has a test, whatever build constraints say.
func (t Test) Exists(proj *project.Project, modules []project.Module, tree *Tree) bool {
	return slices.ContainsFunc(foldersOf(proj, modules, t.Package), func(dir string) bool {
		return tree.search(tree.peers(path.Join(dir, "any_test.go")), func(d *declaration) bool { return t.Name == "" || d.name == t.Name }) != nil
	})
}

// foldersOf returns the folders in which the project's modules may have a package.
func foldersOf(proj *project.Project, modules []project.Module, pkg string) (folders []string) {
	for _, m := range modules {
		if rest, ok := strings.CutPrefix(pkg+"/", m.Path+"/"); ok {
			folders = append(folders, path.Join(proj.Rel(m.Dir), rest))
		}
	}
	return folders
}

// option returns the place as a woven program reads it. If the object's origin matters, the declarations in
// which it may have been made follow, each after a tab.
func (p *Place) option() string {
	value := fmt.Sprintf("%s:%s:%d-%d:%s", p.Entry.Spec, p.Entry.Severity, p.First, p.Last, p.File)
	if p.Entry.Origin == nil || p.at == nil {
		return value
	}
	for _, d := range append(slices.Clone(p.origins), p.at.in) {
		first, last := d.statements[0].first, 0
		for _, s := range d.statements {
			first, last = min(first, s.first), max(last, s.last)
		}
		value += fmt.Sprintf("\t%d-%d:%s", first, last, d.statements[0].file)
	}
	return value
}
