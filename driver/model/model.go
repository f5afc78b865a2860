// Package model carries out heddle model: it extracts state machines from traces, writes and draws them,
// checks them against a specification, and compares them.
package model

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/extract"
	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/picture"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/trace"
	"github.com/heddle/heddle/runtime/text"
)

// A Job is one extraction.
type Job struct {
	Inputs   []string // logs, traces and folders of them
	Types    []string // empty for all
	Fields   []string
	Options  extract.Options
	Out      string
	Pictures []string // formats
	Graphs   bool     // the report is to hold the graphs of the models and of counterexamples

	Stdout, Stderr io.Writer

	filterFile string
	specText   []byte
	spec       *fsp.File
}

// Run extracts the models, checks them and writes them. Bad input leaves no file behind. A trace that ends
// before its program did is used, and counts as something that could not be checked.
func (j *Job) Run() (*report.Report, error) {
	files, err := trace.Files(j.Inputs...)
	if err != nil {
		return nil, err
	}
	x := new(extract.Extractor)
	reader := j.reader(x)
	if err := read(reader, files); err != nil {
		return nil, err
	}
	for _, warning := range reader.Warnings {
		j.warn("%s", warning)
	}
	for _, name := range j.Types {
		if !slices.ContainsFunc(x.Models, func(m *extract.Model) bool { return m.Class.Is(name) }) {
			return nil, reader.UnknownType(name)
		}
	}
	if len(x.Models) == 0 {
		return nil, fmt.Errorf("%s: there is no record to build a model from; trace code that the tests run, which --include chooses", strings.Join(j.Inputs, ", "))
	}
	j.warnOfInput(reader, x)
	r := report.New("model")
	r.Summary.Skipped = len(x.Models)
	if j.spec != nil {
		if r, err = j.check(x.Models, reader, files); err != nil {
			return nil, err
		}
	}
	if j.Graphs {
		for _, m := range x.Models {
			r.Models = append(r.Models, picture.Portray(m.Name, m.View(), nil))
		}
	}
	if r.Summary.Unchecked += reader.Incomplete; reader.Incomplete > 0 {
		fmt.Fprintf(j.Stderr, "heddle: the models may lack behaviour, because of %s\n", report.Plural(reader.Incomplete, "incomplete trace"))
	}
	return r, j.write(x.Models)
}

// Checks reports whether the job has a specification.
func (j *Job) Checks() bool { return j.spec != nil }

// reader returns a reader that feeds x.
func (j *Job) reader(x *extract.Extractor) *trace.Reader {
	r := &trace.Reader{Handle: x.Handle, Fields: j.Fields, Types: j.Types}
	x.Options = j.Options
	x.Source = &r.File
	return r
}

func read(reader *trace.Reader, files []string) error {
	defer terminal.Await("reading " + report.Plural(len(files), "file"))()
	return reader.Read(files...)
}

func (j *Job) warnOfInput(reader *trace.Reader, x *extract.Extractor) {
	if j.filterFile != "" && len(j.Options.Filter) == 0 {
		j.warn("%s lists no action, so all are kept", j.filterFile)
	}
	for _, entry := range x.Unmatched() {
		j.warn("%s: %q matches no action", j.filterFile, entry)
	}
	var fields []string
	for _, m := range x.Models {
		if fields = append(fields, m.Class.Fields...); m.Name != m.Class.Name && len(j.Types) > 0 {
			j.warn("several types are called %s, so this one's model is named %s; --type takes that name too", m.Class.Name, m.Name)
		}
	}
	for _, field := range j.Fields {
		if !reader.Saw(field) {
			j.warn("no record has the field %q%s", field, whyNot(field, fields))
		}
	}
	if len(j.Types) > 0 && len(j.Fields) == 0 && len(fields) > 0 {
		const shown = 12
		fmt.Fprintf(j.Stderr, "heddle: --fields would tell states apart, by fields such as %s\n", strings.Join(fields[:min(len(fields), shown)], ","))
	}
}

// whyNot says why a field is in no record, given those that the types have.
func whyNot(field string, fields []string) string {
	if slices.Contains(fields, field) {
		return "; a number or a string is recorded only if heddle trace --fields names it"
	} else if i := slices.IndexFunc(fields, func(f string) bool { return strings.HasSuffix(f, "."+field) }); i >= 0 {
		return fmt.Sprintf("; did you mean %q?", fields[i])
	} else if outer, _, dotted := strings.Cut(field, "."); dotted && slices.Contains(fields, outer) {
		return "; pointers are not followed"
	} else if nearest, _ := text.Nearest(field, fields); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

func (j *Job) warn(format string, args ...any) {
	fmt.Fprintf(j.Stderr, "heddle: warning: "+format+"\n", args...)
}
