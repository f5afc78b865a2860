package toolexec

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
	"github.com/heddle/heddle/runtime"
)

// heddle's runtime is compiled together with Go's package runtime, which imports it, and travels inside
// that package's archive. So it always agrees with the build's flags, and the go command's cache is the
// only one there is.

// runtimeImports returns the packages of heddle's runtime that the files import.
func runtimeImports(files []rewrite.Source) []string {
	var paths []string
	for _, f := range files {
		// The compiler reports any syntax error.
		syntax, _ := parser.ParseFile(token.NewFileSet(), f.Name, f.Text, parser.ImportsOnly)
		for _, spec := range syntax.Imports {
			if p := strings.Trim(spec.Path.Value, `"`); strings.HasPrefix(p, runtime.ImportPath+"/") {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// hurry makes the compiler collect less often, unless the user has said how often. It is for Go's runtime, on which
// the whole of a cold build waits, and to which heddle adds its own: a fifth less time for a fifth more memory.
func hurry() error { return os.Setenv("GOGC", cmp.Or(os.Getenv("GOGC"), "400")) }

// buildRuntime compiles the packages with the given paths and those that they import, and adds them to cfg.
func (c *call) buildRuntime(pkg *rewrite.Package, paths []string, cfg *importcfg, dir string) ([]member, error) {
	var built []member
	for _, p := range paths {
		if cfg.Files[p] != "" {
			continue
		}
		files, err := goroot.Sources(pkg, strings.TrimPrefix(p, runtime.ImportPath+"/"), runtime.Tag)
		if err != nil {
			return nil, err
		}
		files = append(files, pkg.Linked[p]...)
		imported, err := c.buildRuntime(pkg, runtimeImports(files), cfg, dir)
		if err != nil {
			return nil, err
		}
		own := filepath.Join(dir, path.Base(p))
		archive, err := c.compileRuntimePackage(p, files, cfg, own)
		if err != nil {
			return nil, err
		}
		data, err := os.ReadFile(archive)
		if err != nil {
			return nil, err
		}
		cfg.add(p, archive)
		built = append(append(built, imported...), member{p, data})
	}
	return built, nil
}

func (c *call) compileRuntimePackage(importPath string, files []rewrite.Source, cfg *importcfg, dir string) (archive string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	names, err := writeSources(&rewrite.Package{Added: files}, dir)
	if err != nil {
		return "", err
	}
	archive, cfgName := filepath.Join(dir, "_pkg_.a"), filepath.Join(dir, "importcfg")
	if err := cfg.write(cfgName); err != nil {
		return "", err
	}
	args := []string{"-o", archive, "-p", importPath, "-pack", "-importcfg", cfgName, "-trimpath", dir + "=>", "-dwarf=false"}
	for _, a := range c.args {
		if name, _, _ := strings.Cut(a, "="); slices.Contains(codegenFlags, name) {
			args = append(args, a)
		}
	}
	// Other -toolexec tools are not shown heddle's runtime.
	direct := &call{command: c.command[len(c.command)-1:], args: c.args}
	if out, err := direct.output(append(args, names...)); err != nil {
		return "", failure(out, err)
	}
	return archive, nil
}

// codegenFlags are the compiler's flags on which all packages of a program must agree.
var codegenFlags = []string{"-shared", "-dynlink", "-linkshared", "-spectre"}

// unpackRuntime adds to cfg the packages that the archive of Go's runtime carries.
func unpackRuntime(cfg *importcfg, dir string) error {
	if cfg.Files["runtime"] == "" {
		return errors.New("a file that imports heddle's runtime is added to a package that does not import Go's")
	}
	members, err := readMembers(cfg.Files["runtime"])
	if err != nil {
		return err
	}
	if len(members) == 0 {
		return fmt.Errorf("%s was not compiled by heddle", cfg.Files["runtime"])
	}
	for _, m := range members {
		name := filepath.Join(dir, path.Base(m.path)+".a")
		if err := os.WriteFile(name, m.archive, 0o666); err != nil {
			return err
		}
		cfg.add(m.path, name)
	}
	return nil
}
