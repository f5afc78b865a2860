// Package program builds, for each version of a package, a program that runs its functions on request.
//
// Everything goes through an overlay: the covered source, a table of the package's functions and types,
// the harness, and a main package. The standard library and all other packages come from the build cache.
package program

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/inject"
	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/coverage"
	"github.com/heddle/heddle/rewrite/coverage/probe"
)

// InjectedFile ends the name of a file whose variables are given generated values in every run.
const InjectedFile = "heddle_undefined.go"

// folder is where in the module the harness appears to be.
const folder = "heddleharness"

// A Unit is the pair of programs for one package.
type Unit struct {
	Package     *changes.Package // the old version
	Executables [2]string
	Roots       []changes.Key // the functions that they may call, and the types whose methods the code may call
	Fakes       string        // the declarations of the fakes and samples, in the harness's notation
	Shapes      map[string]string
	Err         error // why they could not be built

	table *table
}

// Web reports whether the package's inputs involve net/http.
func (u *Unit) Web() bool { return u.table.web }

// Needs returns what a target needs around it.
func (u *Unit) Needs(target string) tape.Needs { return u.table.needs[target] }

// Programs are the programs for a set of changes.
type Programs struct {
	Units map[string]*Unit // by import path
	// These hold each version's coverage sites; see coverage.Pass.
	Statements, Relations, Conditions [2]Sites
	// Twins holds the sites of the statements that both versions have, in the same order.
	Twins [2][]uint32

	set    *changes.Set
	module string
	files  [2]map[string][]byte
}

// Plan weaves the packages that hold some targets. It gives an Obstacle to those that cannot be called.
func Plan(set *changes.Set, targets []*changes.Target) (*Programs, error) {
	p := &Programs{Units: map[string]*Unit{}, set: set, files: [2]map[string][]byte{{}, {}}}
	all := shapes(set)
	for _, target := range targets {
		if target.Obstacle != "" {
			continue
		}
		u := p.Units[target.Package]
		if u == nil {
			pkg := target.Decls[changes.Old].Pkg
			u = &Unit{Package: pkg, Shapes: maps.Clone(all)}
			maps.DeleteFunc(u.Shapes, func(key, _ string) bool {
				return !slices.ContainsFunc(append([]string{pkg.Source.Path}, set.Versions[changes.New].Needs(target.Decl().Pkg)...), func(path string) bool { return strings.HasPrefix(key, path+".") })
			})
			u.table = &table{set: set, pkg: pkg, newPkg: target.Decls[changes.New].Pkg, shapes: u.Shapes, seen: map[string]bool{}, needs: map[string]tape.Needs{}, fields: map[string]bool{}}
			p.Units[target.Package], p.module = u, pkg.Module.Path
		}
		if !u.table.addTarget(target) {
			target.Obstacle = "no type arguments were found that meet its constraints"
		}
	}
	var roots []changes.Key
	for _, u := range p.Units {
		t := u.table
		t.explore()
		t.findGlobals()
		for _, key := range t.globals {
			if t.use(key) > tape.Observed {
				t.need(set.Versions[changes.Old].Decls[key].Object.Type(), 0)
			}
		}
		t.explore()
		u.Roots, u.Fakes, roots = slices.Concat(t.roots, t.offered), t.declarations(), append(roots, t.roots...)
	}
	if len(p.Units) == 0 {
		return p, nil
	}
	for v := range set.Versions {
		if err := p.weave(v, roots); err != nil {
			return nil, err
		}
	}
	p.findTwins()
	return p, nil
}

// harnessPath returns the import path that a package of the harness has in the module.
func (p *Programs) harnessPath(name string) string { return p.module + "/" + folder + "/" + name }

func (p *Programs) weave(version int, roots []changes.Key) error {
	v, files := p.set.Versions[version], p.files[version]
	reached := map[ast.Decl]bool{}
	for _, d := range v.Reach(roots, true) {
		reached[d.Top] = true
	}
	for _, c := range p.set.Changes {
		if d := c.Decls[version]; d != nil && d.Kind == token.FUNC {
			reached[d.Top] = true
		}
	}
	pass := &coverage.Pass{Probe: p.harnessPath("probe"), Only: func(_ *rewrite.File, d ast.Decl) bool { return reached[d] }}
	for _, importPath := range slices.Sorted(maps.Keys(v.Packages)) {
		pkg := v.Packages[importPath]
		if pkg.Err != nil || len(pkg.Source.Files) == 0 {
			continue
		}
		// Each package's sites start at a round number, so that a change to one does not recompile the next.
		pass.Next = (pass.Next + 1023) &^ 1023
		if err := pass.Weave(pkg.Source); err != nil {
			return err
		}
		table := seams(v, pkg) + p.shared(pkg)
		if u := p.Units[importPath]; u != nil {
			table += u.table.text(version)
		}
		pkg.Source.Add("heddle_table.go", p.file(pkg, table))
		for _, f := range pkg.Source.Files {
			if f.Edited() {
				var err error
				if files[f.Name], err = f.Woven(); err != nil {
					return err
				}
			}
		}
		for _, added := range pkg.Source.Added {
			files[filepath.Join(pkg.Dir, added.Name)] = added.Text
		}
	}
	if pass.Next > probe.Size {
		return fmt.Errorf("the changes reach more than %d statements and comparisons; name fewer packages", probe.Size)
	}
	p.Statements[version], p.Relations[version], p.Conditions[version] = byDecl(v, pass.Statements), byDecl(v, pass.Relations), byDecl(v, pass.Conditions)
	harness, _ := Harness(p.module, v.Dir)
	maps.Copy(files, harness)
	return nil
}

// shared gives the tables of other packages the variables of this one that they restore.
func (p *Programs) shared(pkg *changes.Package) (text string) {
	for _, d := range pkg.Decls {
		for _, u := range p.Units {
			if d.Kind == token.VAR && u.Package.ImportPath != pkg.ImportPath && slices.Contains(u.table.globals, d.Key) {
				text += fmt.Sprintf("func init() { ‹harness›Share(%q, &%s) }\n", d.Package+"."+d.Name, d.Name)
				break
			}
		}
	}
	return text
}

func (p *Programs) file(pkg *changes.Package, declarations string) []byte {
	aliases := map[string]string{pkg.Source.Path: ""}
	declarations = strings.NewReplacer("‹harness›", "‹"+p.harnessPath("harness")+"›", "‹kit›", "‹"+p.harnessPath("kit")+"›").Replace(declarations)
	text, imports := Qualify(declarations, func(path string) string {
		if _, ok := aliases[path]; !ok {
			aliases[path] = pkg.Source.Fresh("Import"+strconv.Itoa(len(aliases))) + "."
		}
		return aliases[path]
	})
	if u := p.Units[pkg.ImportPath]; u != nil && u.Web() {
		imports += fmt.Sprintf("import _ %q\n", p.harnessPath("web"))
	}
	return fmt.Appendf(nil, "//go:build go1.26\n\npackage %s\n\n%s%s", pkg.Name, imports, text)
}

// Harness returns the files that add the harness to a module in dir, and its import path there.
func Harness(module, dir string) (files map[string][]byte, importPath string) {
	const probePath = "github.com/heddle/heddle/rewrite/coverage/probe"
	below := module + "/" + folder + "/"
	paths := strings.NewReplacer(inject.ImportPath+"/", below, probePath, below+"probe")
	files = map[string][]byte{filepath.Join(dir, folder, "probe", "probe.go"): []byte(coverage.ProbeSource)}
	names, _ := fs.Glob(inject.Source, "*/*.go")
	for _, name := range names {
		if text, _ := inject.Source.ReadFile(name); !strings.HasSuffix(name, "_test.go") && name != "kit/check.go" {
			files[filepath.Join(dir, folder, filepath.FromSlash(name))] = []byte(paths.Replace(string(text)))
		}
	}
	return files, below + "harness"
}

// Build builds the programs into dir. With together, all packages share one pair of programs, which suits
// many small ones; those that it fails for are then built apart.
func (p *Programs) Build(ctx context.Context, dir string, together bool) error {
	var units []*Unit
	for _, importPath := range slices.Sorted(maps.Keys(p.Units)) {
		if u := p.Units[importPath]; u.Err == nil {
			units = append(units, u)
		}
	}
	if together && len(units) > 1 && p.Link(ctx, dir, units...) == nil {
		return nil
	}
	for _, u := range units {
		u.Err = p.Link(ctx, dir, u)
	}
	return ctx.Err()
}

// Link builds one pair of programs for some packages.
func (p *Programs) Link(ctx context.Context, dir string, units ...*Unit) error {
	out, err := os.MkdirTemp(dir, "programs-")
	if err != nil {
		return err
	}
	return changes.Both(func(version int) error {
		v, files, first := p.set.Versions[version], maps.Clone(p.files[version]), units[0].Package
		main := first.ImportPath
		if first.Name != "main" { // below the package, it may import it even if that is internal
			main = path.Join(main, folder, "main")
			text := fmt.Sprintf("package main\n\nimport %q\n", p.harnessPath("harness"))
			for _, u := range units {
				text += fmt.Sprintf("import _ %q\n", u.Package.ImportPath)
			}
			files[filepath.Join(first.Dir, folder, "main", "main.go")] = []byte(text + "\nfunc main() { harness.Serve() }\n")
		}
		args, err := v.Args(files, main)
		if err != nil {
			return err
		}
		executable := filepath.Join(out, strconv.Itoa(version)+".exe")
		own, _ := args.Value("ldflags")
		args = args.With("ldflags", own+" -s -w -checklinkname=0").With("o", executable)
		for _, pattern := range append(slices.Sorted(maps.Keys(v.Packages)), main) { // compiling takes longer than running
			args.Flags = append(args.Flags, gotool.Flag{Name: "gcflags", Value: pattern + "=-N -l -dwarf=false"})
		}
		if _, err := gotool.Output(ctx, "build", args.Words()...); err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "go build failed:\n"))
		}
		for _, u := range units {
			u.Executables[version] = executable
		}
		return nil
	})
}
