// Package speccheck checks spec files against the real packages that they name, without a woven build.
package speccheck

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/load"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/textfile"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/monitors"
	"github.com/heddle/heddle/specs"
	"github.com/heddle/heddle/specs/syntax"
)

// Check checks the files that args has in place of packages, or else the project's own, and says so on w.
// The error lists every fault.
func Check(ctx context.Context, args gotool.Args, w io.Writer) error {
	sources, err := read(args)
	if err != nil {
		return err
	}
	all, err := specs.Load(sources)
	if err != nil {
		return err
	}
	c := &checker{specs: all, pass: monitors.Pass{Sources: sources, Own: func(string) bool { return false }}, woven: map[syntax.Pos]bool{}}
	for _, s := range all {
		c.checkAlone(s)
	}
	if err := c.checkPackages(ctx, args); err != nil {
		return err
	}
	if len(c.faults) > 0 {
		slices.Sort(c.faults)
		c.faults = slices.Compact(c.faults)
		return errors.New(report.Plural(len(c.faults), "fault") + " in the specs:\n" + strings.Join(c.faults, "\n"))
	}
	_, err = fmt.Fprintf(w, "ok: %s in %s\n", report.Plural(len(all), "spec"), report.Plural(len(sources), "file"))
	return err
}

func read(args gotool.Args) (sources []specs.Source, err error) {
	for _, name := range args.Packages {
		text, err := textfile.Read(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, specs.Source{Name: name, Text: text})
	}
	if len(sources) > 0 {
		return sources, nil
	}
	proj, err := project.Find(args.Dir())
	if err != nil {
		return nil, err
	}
	if sources, err = weave.OwnSpecs(proj); err != nil {
		return nil, err
	} else if len(sources) == 0 {
		return nil, fmt.Errorf("there is no heddle/*.spec in %s; name the files to check", proj.Root)
	}
	_, err = weave.Specs(proj) // their names must differ from the shipped ones, too
	return sources, err
}

type checker struct {
	specs  []*specs.Spec
	pass   monitors.Pass
	woven  map[syntax.Pos]bool // the calls on interfaces that have an implementation
	faults []string
	scope  *types.Scope // of the package that is being checked
}

func (c *checker) fault(format string, args ...any) {
	c.faults = append(c.faults, rewrite.Ungenerated(fmt.Sprintf(format, args...)))
}

// checkAlone finds the faults that show without any package.
func (c *checker) checkAlone(s *specs.Spec) {
	if _, err := s.Machine(); err != nil {
		c.fault("%v", err)
	}
	var known specs.Mask // the parameters that monitors can come to have
	for range s.Params {
		for _, e := range s.Events {
			if e.Kind == specs.Create || e.Kind == specs.Plain && e.Binds&known != 0 {
				known |= e.Binds
			}
		}
	}
	for _, e := range s.Events {
		if e.Symbol >= 0 && e.Binds != 0 && e.Binds&known == 0 {
			c.fault("%s: event %s can never fire: no creation event leads to a monitor for its objects", e.Pos, e.Name)
		}
	}
}

// checkPackages weaves the packages that the specs name, and with an event on an interface, all that the
// project uses.
func (c *checker) checkPackages(ctx context.Context, args gotool.Args) error {
	needed := map[string]bool{} // by import path: a call without ? names the package
	var onInterfaces []*specs.Call
	for _, s := range c.specs {
		for _, e := range s.Events {
			for _, call := range e.Calls {
				if call.Form == specs.InterfaceMethod {
					onInterfaces = append(onInterfaces, call)
				} else if call.Package != "" {
					needed[call.Package] = needed[call.Package] || !call.Optional
				}
			}
		}
	}
	homes, err := withoutAbsent(ctx, args, needed)
	if err != nil {
		return err
	}
	if args.Packages = slices.Clone(homes); len(onInterfaces) > 0 {
		args.Packages = append(args.Packages, "work")
	} else if len(homes) == 0 {
		return nil
	}
	program, err := load.List(ctx, args, false)
	if err != nil {
		return err
	}
	for _, listed := range program.Packages {
		if slices.Contains(homes, listed.ImportPath) || len(onInterfaces) > 0 && listed.ImportPath != "runtime" && listed.ImportPath != "unsafe" {
			if err := c.checkPackage(program, listed, slices.Contains(homes, listed.ImportPath)); err != nil {
				return err
			}
		}
	}
	for _, call := range onInterfaces {
		if !c.woven[call.Pos] {
			c.fault("%s: this event can never fire: no type in the project or its dependencies has the methods of %s", call.Pos, call.Iface.Name)
		}
	}
	return nil
}

// withoutAbsent returns the import paths, less those that are neither needed nor to be found.
func withoutAbsent(ctx context.Context, args gotool.Args, needed map[string]bool) ([]string, error) {
	paths := slices.Sorted(maps.Keys(needed))
	args.Packages = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return needed[path] })
	if len(args.Packages) == 0 {
		return paths, nil
	}
	optional, err := gotool.List[struct {
		ImportPath string
		Error      *struct{}
	}](ctx, args, "-e", "-find", "-json=ImportPath,Error")
	for _, p := range optional {
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == p.ImportPath && p.Error != nil })
	}
	return paths, err
}

func (c *checker) checkPackage(program *load.Program, listed *load.Listed, home bool) error {
	pkg, err := program.Read(listed)
	if err != nil || len(pkg.Files) == 0 {
		return err
	}
	calls, err := c.pass.Calls(pkg)
	if err != nil {
		c.fault("%v", err)
		return nil
	}
	isNew := func(call syntax.Pos) bool { return !c.woven[call] }
	if !home && !slices.ContainsFunc(calls, isNew) {
		return nil
	}
	for _, call := range calls {
		c.woven[call] = true
	}
	if home {
		if err := c.checkTypes(pkg); err != nil {
			return err
		}
	}
	return c.checkWoven(pkg)
}

// checkWoven type-checks the package as the compiler would get it.
func (c *checker) checkWoven(pkg *rewrite.Package) error {
	if err := c.pass.Weave(pkg); err != nil {
		return err
	}
	result := &rewrite.Package{Path: pkg.Path, Lang: pkg.Lang, Arch: pkg.Arch, Importer: pkg.Importer, Fset: token.NewFileSet()}
	for _, added := range pkg.Added {
		result.Include(added.Name, added.Text)
	}
	for _, f := range pkg.Files {
		text, err := f.Woven()
		if err != nil {
			return err
		}
		result.Include(f.Name, text)
	}
	if _, err := result.Types(); err != nil {
		c.fault("%v", err)
	}
	return nil
}
