package evolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/textfile"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

const rppFile = "rpp.json"

// rppState is what prioritisation remembers.
type rppState struct {
	Ran      bool     `json:"ran"`
	Critical []string `json:"critical"`
}

// A phase is one run of the tests.
type phase struct {
	name  string
	specs []*specs.Spec
}

// phases divides the specs into the critical ones and the rest. A phase without specs is left out, but the
// tests always run once.
func (c *check) phases(selected []*specs.Spec) ([]phase, error) {
	if !c.RPP {
		return []phase{{specs: selected}}, nil
	}
	critical, err := c.critical()
	if err != nil {
		return nil, err
	}
	first, second := phase{name: "critical"}, phase{name: "background"}
	for _, s := range selected {
		if critical(s.Name) {
			first.specs = append(first.specs, s)
		} else {
			second.specs = append(second.specs, s)
		}
	}
	switch {
	case len(first.specs) == 0:
		return []phase{second}, nil
	case len(second.specs) == 0:
		return []phase{first}, nil
	}
	return []phase{first, second}, nil
}

// critical returns the test for a critical spec.
func (c *check) critical() (func(spec string) bool, error) {
	critical, err := c.readSpecList("--critical-specs-file", c.CriticalSpecsFile)
	if err != nil {
		return nil, err
	}
	background, err := c.readSpecList("--background-specs-file", c.BackgroundSpecsFile)
	if err != nil {
		return nil, err
	}
	stored, err := state.Load[rppState](c.store, rppFile)
	return func(spec string) bool {
		switch {
		case c.BackgroundSpecsFile != "":
			return critical[spec] || !background[spec]
		case c.CriticalSpecsFile != "":
			return critical[spec]
		}
		return !stored.Ran || slices.Contains(stored.Critical, spec)
	}, err
}

// readSpecList reads a file with a name or a pattern on each line. # starts a comment.
func (c *check) readSpecList(flag, file string) (map[string]bool, error) {
	if file == "" {
		return nil, nil
	}
	text, err := textfile.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	listed, names := map[string]bool{}, specs.Names(c.all)
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		for pattern := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
			if err := options.CheckPattern(pattern, names); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
			}
			for _, name := range names {
				listed[name] = listed[name] || options.Matches(pattern, name)
			}
		}
	}
	return listed, nil
}

// recount counts each package and test once, by the worse of its two results.
func recount(r *report.Report) {
	order := []report.Result{report.Skipped, report.Passed, report.Failed, report.Unchecked}
	var outcomes []report.Outcome
	index := map[[2]string]int{}
	for _, o := range r.Outcomes {
		if i, ok := index[[2]string{o.Package, o.Test}]; !ok {
			index[[2]string{o.Package, o.Test}], outcomes = len(outcomes), append(outcomes, o)
		} else if slices.Index(order, o.Result) > slices.Index(order, outcomes[i].Result) {
			outcomes[i] = o
		}
	}
	summary := report.Summary{Unit: r.Summary.Unit}
	for _, o := range outcomes {
		if o.Test == "" {
			summary.Count(o.Result)
		}
	}
	summary.Unchecked = max(summary.Unchecked, min(r.Summary.Unchecked, 1)) // go may have stopped between packages
	r.Summary, r.Outcomes = summary, outcomes
}

// learnRPP makes the violated specs critical. A spec is demoted only if it was checked.
func (c *check) learnRPP(r *report.Report, p *plan) error {
	if !c.RPP || !p.runs() || r.Summary.Unchecked > 0 {
		return nil
	}
	return state.Update(c.store, rppFile, func(s *rppState) {
		if checked := specs.Names(p.specs); c.DemoteCritical {
			s.Critical = slices.DeleteFunc(s.Critical, func(name string) bool { return slices.Contains(checked, name) })
		}
		for _, f := range r.Findings {
			s.Critical = append(s.Critical, f.Spec)
		}
		s.Ran, s.Critical = true, slices.Compact(slices.Sorted(slices.Values(s.Critical)))
	})
}
