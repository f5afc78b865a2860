package toolexec

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/runtime"
	"github.com/heddle/heddle/runtime/options"
)

// link gives the linker heddle's runtime, and the options that the program starts with.
func (c *call) link() error {
	if c.flag("-importcfg") == "" {
		return c.finish(c.args)
	}
	dir, err := c.workDir()
	if err != nil {
		return err
	}
	cfg, err := readImportcfg(c.flag("-importcfg"))
	if err != nil {
		return err
	}
	if err := unpackRuntime(cfg, dir); err != nil {
		return err
	}
	name := filepath.Join(dir, "importcfg.link")
	if err := cfg.write(name); err != nil {
		return err
	}
	if err := c.findProjectOfLibrary(); err != nil {
		return err
	}
	var underTest string
	if slices.Contains(c.args, "testing.testBinary=1") {
		underTest = strings.TrimSuffix(os.Getenv("TOOLEXEC_IMPORTPATH"), ".test")
	}
	list, err := c.linkedOptions(underTest, strings.Contains(cfg.text, `\t-trimpath=true\n`))
	if err != nil {
		return err
	}
	known, err := baseline.Options(c.project, slices.Collect(maps.Keys(cfg.Files)))
	if err != nil {
		return err
	}
	list = append(known, list...)
	args := append([]string{"-X", runtime.ImportPath + "/process.linked=" + list.String()}, c.args...)
	args[slices.Index(args, "-importcfg")+1] = name
	return c.finish(args)
}

func (c *call) findProjectOfLibrary() error {
	if c.flag("-buildmode") != "c-shared" {
		return nil
	}
	members, err := readMembers(c.args[len(c.args)-1])
	if len(members) == 1 && members[0].path == projectMember {
		c.project, err = project.Find(string(members[0].archive))
	}
	return err
}

// linkedOptions returns the configuration, the options of the wrapper, and where the user's code is.
// In a trimmed program, file names start with module paths in place of folders.
func (c *call) linkedOptions(underTest string, trimmed bool) (options.List, error) {
	list, err := c.project.Config()
	if err != nil {
		return nil, err
	}
	list = append(list, c.Options...)
	modules, err := c.project.Modules()
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		shown, prefix := c.project.Rel(m.Dir), filepath.ToSlash(m.Dir)
		if shown == "." {
			shown = ""
		}
		if trimmed {
			prefix = m.Path
		}
		list = list.With(options.Module, shown+"="+prefix)
	}
	if !trimmed {
		list = list.With(options.Root, filepath.ToSlash(c.project.Root))
	}
	return list.With(options.UnderTest, underTest), nil
}
