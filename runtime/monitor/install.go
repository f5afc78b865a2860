package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/record"
)

// Install makes the specs ready, and enables those that the process's options select.
func Install(specs ...*Spec) {
	if err := install(specs, process.Options); err != nil {
		process.Refuse(err.Error())
	}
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
		s.hide()
		s.severity = record.Severity(host.Keep(selection.Severity(s.Name)))
		for _, r := range s.Reports {
			s.mayFail = s.mayFail || s.severityOf(&r) == record.Error
		}
		s.enable(selection.Includes(s.Name, !s.Off))
	}
	installed = append(installed, specs...)
	return nil
}

// hide spares every collection the thousands of pointers in the tables.
func (s *Spec) hide() {
	host.Static(unsafe.Slice(s, 1))
	host.Static(s.Symbols)
	host.Static(s.Events)
	host.Static(s.Reports)
	for _, e := range s.Events {
		host.Static(unsafe.Slice(e, 1))
	}
}

func (s *Spec) severityOf(r *Report) record.Severity {
	if s.severity != "" {
		return s.severity
	}
	return r.Severity
}
