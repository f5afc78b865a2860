package monitor

import (
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/record"
)

// Install makes the specs ready, and enables those that the process's options select.
func Install(specs ...*Spec) bool {
	if err := install(specs, process.Options); err != nil {
		process.Refuse(err.Error())
	}
	return true
}

func install(specs []*Spec, list options.List) error {
	selection := options.Select(list)
	if selection.Narrows() {
		names := make([]string, len(specs))
		for i, s := range specs {
			names[i] = s.Name
		}
		if err := selection.Check(names); err != nil {
			return err
		}
	}
	for i, s := range specs {
		s.prepare(len(installed) + i)
		s.severity = record.Severity(selection.Severity(s.Name))
		for _, r := range s.Reports {
			s.mayFail = s.mayFail || s.severityOf(&r) == record.Error
		}
		s.enable(selection.Includes(s.Name, !s.Off))
	}
	installed = append(installed, specs...)
	return nil
}

func (s *Spec) severityOf(r *Report) record.Severity {
	if s.severity != "" {
		return s.severity
	}
	return r.Severity
}
