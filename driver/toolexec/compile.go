package toolexec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/rewrite"
)

// compile weaves one package and compiles it.
func (c *call) compile() error {
	first := len(c.args)
	for first > 0 && strings.HasSuffix(c.args[first-1], ".go") && c.args[max(first-2, 0)] != "-p" {
		first--
	}
	flags, files := c.args[:first:first], c.args[first:]
	if len(files) == 0 || c.flag("-importcfg") == "" {
		return c.finish(c.args) // the go command is probing for a flag
	}
	debug.SetGCPercent(400) // this process is short-lived
	passes, err := c.Plan.Passes(c.project)
	if err != nil {
		return err
	}
	fset := token.NewFileSet()
	importPath, _, _ := strings.Cut(os.Getenv("TOOLEXEC_IMPORTPATH"), " ") // a variant follows in brackets
	pkg := &rewrite.Package{
		Path:       c.flag("-p"),
		ImportPath: cmp.Or(importPath, c.flag("-p")),
		Std:        slices.Contains(flags, "-std"),
		GoVersion:  goVersion(),
		Lang:       c.flag("-lang"),
		OS:         os.Getenv("GOOS"),
		Arch:       os.Getenv("GOARCH"),
		Race:       slices.Contains(flags, "-race"),
		Importer:   rewrite.NewImporter(fset, c.archives),
		Fset:       fset,
	}
	if err := pkg.Read(files...); err != nil {
		return err
	}
	if err := pkg.Weave(passes); err != nil {
		return c.blame(pkg, err)
	}
	for _, warning := range pkg.Warnings {
		fmt.Println("heddle: warning:", warning)
	}
	if !pkg.Changed() && !c.isLibraryMain() {
		return c.finish(c.args)
	}
	if err := c.compileWoven(pkg, flags); err != nil {
		return c.blame(pkg, err)
	}
	return nil
}

func (c *call) compileWoven(pkg *rewrite.Package, flags []string) error {
	dir, err := c.workDir()
	if err != nil {
		return err
	}
	files, err := writeSources(pkg, dir)
	if err != nil {
		return err
	}
	var carried []member
	if c.isLibraryMain() {
		carried = []member{{projectMember, []byte(c.project.Root)}}
	}
	if imports := runtimeImports(pkg.Added); len(imports) > 0 {
		cfg, err := readImportcfg(c.flag("-importcfg"))
		if err != nil {
			return err
		}
		if pkg.Path == "runtime" {
			if err := hurry(); err != nil {
				return err
			}
			carried, err = c.buildRuntime(pkg, imports, cfg, dir)
		} else {
			err = unpackRuntime(cfg, dir)
		}
		if err != nil {
			return err
		}
		name := filepath.Join(dir, "importcfg")
		if err := cfg.write(name); err != nil {
			return err
		}
		flags = append(flags, "-importcfg", name) // the last one counts
	}
	out, err := c.output(append(flags, files...))
	if err != nil {
		return failure(out, err)
	}
	if _, err := os.Stdout.Write(out); err != nil {
		return err
	}
	return appendMembers(c.flag("-o"), carried)
}

// isLibraryMain reports whether the package may become a shared library. The go command links one in another
// folder, so the archive has to say where the project is.
func (c *call) isLibraryMain() bool {
	return c.flag("-p") == "main" && slices.Contains(c.args, "-shared")
}

const projectMember = "project"

// writeSources returns the files to compile. An edited file keeps its base name, by which the compiler
// recognises those of cgo.
func writeSources(pkg *rewrite.Package, dir string) ([]string, error) {
	var names []string
	write := func(base string, text []byte) error {
		name := filepath.Join(dir, base)
		if slices.Contains(names, name) {
			name += strconv.Itoa(len(names)) + ".go"
		}
		names = append(names, name)
		return os.WriteFile(name, text, 0o666)
	}
	for _, added := range pkg.Added {
		if err := write(added.Name, added.Text); err != nil {
			return nil, err
		}
	}
	for _, f := range pkg.Files {
		if !f.Edited() {
			names = append(names, f.Name)
			continue
		}
		text, err := f.ForCompiler()
		if err == nil {
			err = write(filepath.Base(f.Name), text)
		}
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// failure returns what a failed tool printed, as an error.
func failure(out []byte, err error) error {
	if _, ran := errors.AsType[*exec.ExitError](err); ran && len(out) > 0 {
		return errors.New(string(bytes.TrimSpace(out)))
	}
	return err
}

// blame finds out whose fault it is that a package could not be woven. If its own code does not compile,
// the user sees the compiler's message about that code and nothing else.
func (c *call) blame(pkg *rewrite.Package, cause error) error {
	if out, err := c.output(c.args); err != nil {
		_, _ = os.Stdout.Write(out)
		return err
	}
	return fmt.Errorf("cannot weave %s:\n%s", pkg.Path, rewrite.Ungenerated(cause.Error()))
}
