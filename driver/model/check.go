package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/extract"
	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/driver/model/picture"
	"github.com/heddle/heddle/driver/model/verify"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/trace"
	"github.com/heddle/heddle/runtime/record"
)

// A checker checks the systems of one FSP file.
type checker struct {
	file     string
	report   *report.Report
	failures []*failure
	graphs   bool // findings are to have them

	// These are set for extracted models.
	models   map[*lts.LTS]*extract.Model
	declared []string // the methods and marks of all the types in the traces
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

// needsEnd reports whether the failure is shown only by a run that is over.
func (f *failure) needsEnd() bool {
	if f.observed != nil {
		return f.observed.ended
	}
	return f.Forever || f.property.Name == "" && f.Fault == "" || slices.Contains(f.Path, lts.Exit)
}

// CheckFiles checks the properties, assertions and freedom from deadlock of the processes in FSP files. A file
// that defines no process is checked on the processes of all the others. With graphs, the report holds
// those of the processes and of counterexamples.
func CheckFiles(names []string, graphs bool) (*report.Report, error) {
	specs := make([]fsp.Spec, len(names))
	var all []fsp.System
	for i, name := range names {
		var err error
		if specs[i], err = compileFile(name); err != nil {
			return nil, err
		}
		for _, s := range specs[i].Systems {
			all = append(all, fsp.System{Name: s.Name, Process: s.Process})
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s defines no process. Name a model too, or check it against traces: heddle model TRACES %[1]s", names[0])
	}
	r := report.New("claim")
	for _, s := range all {
		if graphs {
			r.Models = append(r.Models, picture.Portray(s.Name, s.Process, nil))
		}
	}
	for i, spec := range specs {
		if len(spec.Systems) == 0 {
			if spec.Systems = all; len(spec.Properties) == 0 {
				return nil, fmt.Errorf("%s has no process, property or assertion to check; define one, or leave the file out", names[i])
			}
		}
		c := &checker{file: names[i], report: r, graphs: graphs}
		if err := c.check(spec); err != nil {
			return nil, err
		}
		for _, f := range c.failures {
			r.Add(c.finding(f))
		}
	}
	return r, nil
}

// compileFile takes a file without a composition for the composition of all its processes, as LTSA does.
func compileFile(name string) (spec fsp.Spec, err error) {
	file, _, err := readFSP(name)
	if err != nil {
		return spec, err
	}
	if spec, err = file.Compile(nil); len(spec.Systems) > 1 && !slices.ContainsFunc(spec.Systems, func(s fsp.System) bool { return s.Composite }) {
		var parts []*lts.LTS
		var names []string
		for _, s := range spec.Systems {
			parts, names = append(parts, s.Process), append(names, s.Name)
		}
		all := fsp.System{Name: strings.Join(names, " || "), Line: spec.Systems[0].Line}
		if err == nil {
			all.Process, err = lts.Compose(all.Name, parts)
		}
		spec.Systems = []fsp.System{all}
	}
	return spec, err
}

// check checks extracted models. They are made deterministic first, because hidden steps would let the
// parts of a composition commit to different branches, and so deadlock where the program cannot.
func (j *Job) check(models []*extract.Model, reader *trace.Reader, files []string) (*report.Report, error) {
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
	c := &checker{file: j.spec.Name, report: report.New("claim"), models: source, graphs: j.Graphs}
	for _, class := range reader.Classes {
		c.declared = append(c.declared, class.Actions...)
	}
	for _, s := range spec.Systems {
		if s.Composite {
			systems = append(systems, s)
			continue
		}
		c.report.Summary.Unchecked++
		j.warn(`%s:%d: %s is not checked: it is in no composition, and "property" does not stand before it`, c.file, s.Line, s.Name)
	}
	if spec.Systems = systems; len(spec.Properties) == 0 && len(systems) == len(models) {
		return nil, fmt.Errorf("%s has no property, assertion or composition to check; define one, or leave the file out", c.file)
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
		if reader.Incomplete > 0 && f.needsEnd() {
			continue // where a trace stops, its objects only seem to end
		}
		finding := c.finding(f)
		if f.model == nil {
			finding.Detail += "Inferred from the composition of the models."
		} else if len(j.Types) == 0 && len(f.model.Class.Actions) > 0 && slices.ContainsFunc(finding.Trail, func(s record.Step) bool { return strings.HasPrefix(s.What, "call.") }) {
			finding.Advice += " The calls that the object makes to itself count here; --type leaves them out."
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

func (c *checker) checkProperty(s fsp.System, p fsp.Property) error {
	if err := c.checkAlphabet(s, p); err != nil {
		return err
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
	if c.graphs {
		out.Graph = new(f.graph())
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

// graph draws the system with the counterexample, or with the run that the finding's trail shows in its place.
func (f *failure) graph() record.Graph {
	process, run := f.system.Process, *f.Counterexample
	if f.model != nil {
		process = f.model.View()
	}
	if r := f.observed; r != nil && r.steps <= shownSteps {
		run = verify.Counterexample{}
		for _, step := range r.last {
			run.Path = append(run.Path, step.What)
		}
	}
	return picture.Portray(f.system.Name, process, &picture.Run{Counterexample: run, Stuck: f.property.Name == ""})
}

func arrows(path []string) string {
	if len(path) == 0 {
		return "(at the start)"
	}
	return strings.Join(path, " -> ")
}
