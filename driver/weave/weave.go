// Package weave names the weaves, and gives the passes that make up each.
package weave

import (
	"errors"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/text"
)

// A kind is one weave.
type kind struct {
	name   string
	passes func(Plan, *project.Project) ([]rewrite.Pass, error)
}

// kinds is in the order in which passes run.
var kinds = []kind{
	{Monitor, monitorPasses},
	{Explore, explorePasses},
	{Trace, tracePasses},
}

// A Plan says what to weave. All of it goes into the compiler's tool ID.
type Plan struct {
	Weaves []string
	Traced Scope
}

// Default is the plan when the user names no weave.
var Default = Plan{Weaves: []string{Monitor}}

// Parse reads a comma-separated list of weaves.
func Parse(list string) (Plan, error) {
	var known []string
	for _, k := range kinds {
		known = append(known, k.name)
	}
	asked := text.List(strings.ToLower(list))
	if len(asked) == 0 {
		return Plan{}, errors.New("--weave needs at least one of " + strings.Join(known, ", "))
	}
	for _, name := range asked {
		if !slices.Contains(known, name) {
			return Plan{}, errors.New(text.Unknown("weave", name, known))
		}
	}
	return Plan{Weaves: slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(asked, name) })}, nil
}

// Has reports whether the plan includes a weave.
func (p Plan) Has(name string) bool { return slices.Contains(p.Weaves, name) }

// Flags returns the plan as flags of the -toolexec command. Equal plans give equal flags.
func (p Plan) Flags() []string {
	return append([]string{"--weave=" + strings.Join(p.Weaves, ",")}, p.Traced.flags()...)
}

// Passes returns the passes that carry out the plan in a project.
func (p Plan) Passes(proj *project.Project) ([]rewrite.Pass, error) {
	all := []rewrite.Pass{goroot.Host}
	for _, k := range kinds {
		if p.Has(k.name) {
			passes, err := k.passes(p, proj)
			if err != nil {
				return nil, err
			}
			all = append(all, passes...)
		}
	}
	return all, nil
}

// Inputs returns all that decides how the plan weaves code in a project, apart from heddle itself.
func (p Plan) Inputs(proj *project.Project) ([]string, error) {
	inputs := p.Flags()
	if !p.Has(Monitor) {
		return inputs, nil
	}
	own, err := monitorInputs(proj)
	return append(inputs, own...), err
}

// Check returns an error if the plan cannot be carried out in a project with these run-time options.
func (p Plan) Check(proj *project.Project, list options.List) error {
	if err := checkExplore(p, list); err != nil {
		return err
	}
	if !p.Has(Monitor) {
		return nil
	}
	return checkMonitor(proj, list)
}
