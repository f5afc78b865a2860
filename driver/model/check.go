package model

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/extract"
	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/driver/model/verify"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/record"
)

// A checker checks the systems of one FSP file.
type checker struct {
	file     string
	report   *report.Report
	failures []*failure
}

// A failure is a counterexample, to a property or else to freedom from deadlock and error.
type failure struct {
	*verify.Counterexample
	system   fsp.System
	property fsp.Property

	// These are set for an extracted model.
	model    *extract.Model
	observed *run
}

// CheckFile checks the properties, assertions and freedom from deadlock of the processes in an FSP file.
// As in LTSA, a file without a composition stands for the composition of all its processes.
func CheckFile(name string, r *report.Report) error {
	spec, err := compileFile(name)
	if err != nil {
		return err
	}
	if len(spec.Systems) > 1 && !slices.ContainsFunc(spec.Systems, func(s fsp.System) bool { return s.Composite }) {
		var parts []*lts.LTS
		var names []string
		for _, s := range spec.Systems {
			parts, names = append(parts, s.Process), append(names, s.Name)
		}
		all := fsp.System{Name: strings.Join(names, " || "), Line: spec.Systems[0].Line}
		if all.Process, err = lts.Compose(all.Name, parts); err != nil {
			return err
		}
		spec.Systems = []fsp.System{all}
	}
	c := &checker{file: name, report: r}
	if err := c.check(spec); err != nil {
		return err
	}
	for _, f := range c.failures {
		r.Add(c.finding(f))
	}
	return nil
}

func compileFile(name string) (spec fsp.Spec, err error) {
	src, err := os.ReadFile(name)
	if err != nil {
		return spec, err
	}
	file, err := fsp.Parse(name, src)
	if err != nil {
		return spec, err
	}
	if spec, err = file.Compile(nil); err == nil && len(spec.Systems) == 0 {
		err = fmt.Errorf("%s defines no process. To check it against traces: heddle model TRACES %[1]s", name)
	}
	return spec, err
}

// check checks extracted models. They are made deterministic first, because hidden steps would let the
// parts of a composition commit to different branches, and so deadlock where the program cannot.
func (j *Job) check(models []*extract.Model, files []string) (*report.Report, error) {
	given, source := map[string]*lts.LTS{}, map[*lts.LTS]*extract.Model{}
	var systems []fsp.System
	for _, m := range models {
		l, err := m.LTS().Minimal()
		if err != nil {
			return nil, err
		}
		given[l.Name], source[l], systems = l, m, append(systems, fsp.System{Name: m.Name, Process: l})
	}
	spec, err := j.spec.Compile(given)
	if err != nil {
		return nil, err
	}
	c := &checker{file: j.spec.Name, report: report.New("claim")}
	for _, s := range spec.Systems {
		if s.Composite {
			systems = append(systems, s)
			continue
		}
		c.report.Summary.Unchecked++
		j.warn(`%s:%d: %s is not checked: it is in no composition, and "property" does not stand before it`, c.file, s.Line, s.Name)
	}
	if spec.Systems = systems; len(spec.Properties) == 0 && len(systems) == len(models) {
		return nil, fmt.Errorf("%s has no property, assertion or composition to check", c.file)
	}
	if err := c.check(spec); err != nil {
		return nil, err
	}
	for _, f := range c.failures {
		f.model = source[f.system.Process]
	}
	if err := j.observe(c.failures, files); err != nil {
		return nil, err
	}
	for _, f := range c.failures {
		finding := c.finding(f)
		if f.model == nil {
			finding.Detail += "Inferred from the composition of the models."
		}
		c.report.Add(finding)
	}
	return c.report, nil
}

func (c *checker) check(spec fsp.Spec) error {
	for _, s := range spec.Systems {
		if s.Line > 0 { // an extracted model cannot get stuck
			c.report.Summary.Checked++
			for _, found := range verify.Stuck(s.Process) {
				c.failures = append(c.failures, &failure{Counterexample: &found, system: s})
			}
		}
		for _, p := range s.Properties {
			if err := c.checkProperty(s, p); err != nil {
				return err
			}
		}
	}
	for _, p := range spec.Properties {
		for _, s := range concerned(spec.Systems, p) {
			if err := c.checkProperty(s, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// concerned returns the systems that have the most of a property's actions. If none has any, one will do.
func concerned(systems []fsp.System, p fsp.Property) (best []fsp.System) {
	fewest := len(p.Alphabet()) + 1
	for _, s := range systems {
		if n := len(unknown(s, p)); n < fewest {
			best, fewest = []fsp.System{s}, n
		} else if n == fewest && (n == 0 || n < len(subject(p))) {
			best = append(best, s)
		}
	}
	if fewest > 0 && fewest == len(subject(p)) {
		if i := slices.IndexFunc(systems, func(s fsp.System) bool { return respelt(s, subject(p)) != "" }); i >= 0 {
			return systems[i : i+1]
		}
	}
	return best
}

// subject returns a property's actions, without the one that all models share.
func subject(p fsp.Property) []string {
	return slices.DeleteFunc(slices.Clone(p.Alphabet()), func(action string) bool { return action == lts.Exit })
}

func unknown(s fsp.System, p fsp.Property) []string {
	return slices.DeleteFunc(subject(p), func(action string) bool { return slices.Contains(s.Process.Alphabet, action) })
}

// respelt returns advice if the system has one of the actions in another letter case.
func respelt(s fsp.System, actions []string) string {
	for _, action := range actions {
		for _, known := range s.Process.Alphabet {
			if strings.EqualFold(fsp.PlainName(known), fsp.PlainName(action)) {
				return fmt.Sprintf("Write %s in place of %s.", known, action)
			}
		}
	}
	return ""
}

func (c *checker) checkProperty(s fsp.System, p fsp.Property) error {
	if missing := unknown(s, p); len(missing) > 0 {
		advice := respelt(s, missing)
		if advice != "" && len(missing) == len(subject(p)) {
			return fmt.Errorf("%s:%d: %s has none of the actions of %s. %s", c.file, p.Line, s.Name, p.Name, advice)
		}
		c.report.Add(report.Finding{
			Kind: record.Property, Severity: record.Warning, File: c.file, Line: p.Line, Advice: advice,
			Message: fmt.Sprintf("%s mentions %s, which %s never does", p.Name, strings.Join(missing, ", "), s.Name),
		})
	}
	found, err := verify.Check(s.Process, p)
	if c.report.Summary.Checked++; found != nil {
		c.failures = append(c.failures, &failure{Counterexample: found, system: s, property: p})
	}
	return err
}

func (c *checker) finding(f *failure) report.Finding {
	out := report.Finding{Kind: record.Property, Severity: record.Error, File: c.file, Line: f.system.Line}
	switch {
	case f.property.Name != "":
		out.Line, out.Message = f.property.Line, f.system.Name+" violates "+f.property.Name
	case f.Fault != "":
		out.Message = f.system.Name + " reaches the error state of " + f.Fault
	default:
		out.Kind, out.Message = record.Deadlock, f.system.Name+" can deadlock"
	}
	if f.model != nil {
		f.tell(&out, c.file)
		return out
	}
	out.Detail = "trace: " + arrows(f.Path) + "\n"
	if f.Forever && len(f.Cycle) == 0 {
		out.Detail += "and then nothing\n"
	} else if f.Forever {
		out.Detail += "and then, for ever, only: " + strings.Join(f.Cycle, ", ") + "\n"
	}
	return out
}

func arrows(path []string) string {
	if len(path) == 0 {
		return "(at the start)"
	}
	return strings.Join(path, " -> ")
}
