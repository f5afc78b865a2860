package weave

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
	"github.com/heddle/heddle/rewrite/monitors"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

// Monitor is the weave that checks specs.
const Monitor = "monitor"

func monitorPasses(p Plan, proj *project.Project) ([]rewrite.Pass, error) {
	pass, err := MonitorPass(proj)
	if p.Has(Explore) {
		pass.Later = goroot.Explore()
	}
	return []rewrite.Pass{goroot.Monitor(), pass}, err
}

// MonitorPass returns the pass for the shipped specs and the project's own.
func MonitorPass(proj *project.Project) (monitors.Pass, error) {
	own, err := OwnSpecs(proj)
	return monitors.Pass{
		Sources: append(specs.Shipped(), own...),
		Own: func(file string) bool {
			file, err := filepath.Abs(file)
			rel := "/" + proj.Rel(file)
			return err == nil && !strings.HasPrefix(rel, "/../") && !strings.Contains(rel, "/vendor/") && !strings.Contains(rel, "@v")
		},
	}, err
}

// OwnSpecs returns the spec files of the project.
func OwnSpecs(proj *project.Project) ([]specs.Source, error) {
	files, err := proj.Files("*.spec")
	var sources []specs.Source
	for _, f := range files {
		sources = append(sources, specs.Source{Name: f.Name, Text: f.Text})
	}
	return sources, err
}

// Specs returns the shipped specs and the project's own, whose formulas it has checked.
func Specs(proj *project.Project) ([]*specs.Spec, error) {
	pass, err := MonitorPass(proj)
	if err != nil {
		return nil, err
	}
	all, err := specs.Load(pass.Sources)
	for _, s := range all {
		if !s.File.Shipped {
			if _, err := s.Machine(); err != nil {
				return nil, err
			}
		}
	}
	return all, err
}

// monitorInputs returns the project's own specs. A broken one is reported here, once, before go compiles
// anything.
func monitorInputs(proj *project.Project) ([]string, error) {
	own, err := OwnSpecs(proj)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	var inputs []string
	for _, s := range own {
		inputs = append(inputs, s.Name, string(s.Text))
	}
	_, err = Specs(proj)
	return inputs, err
}

func checkMonitor(proj *project.Project, list options.List) error {
	all, err := Specs(proj)
	if err != nil {
		return err
	}
	return options.Select(list).Check(specs.Names(all))
}

// SelectedSpecs returns the specs that run-time options select.
func SelectedSpecs(proj *project.Project, list options.List) ([]*specs.Spec, error) {
	all, err := Specs(proj)
	selection := options.Select(list)
	return slices.DeleteFunc(all, func(s *specs.Spec) bool { return !selection.Includes(s.Name, !s.Off) }), err
}
