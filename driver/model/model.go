// Package model carries out heddle model: it extracts state machines from traces, writes and draws them,
// checks them against a specification, and compares them.
package model

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/extract"
	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/report"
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

	Stdout, Stderr io.Writer

	filterFile string
	specText   []byte
	spec       *fsp.File
}

// Run extracts the models, checks them and writes them. Bad input leaves no file behind.
func (j *Job) Run() (*report.Report, error) {
	files, err := trace.Files(j.Inputs...)
	if err != nil {
		return nil, err
	}
	x := new(extract.Extractor)
	reader, classes := j.reader(x)
	if err := reader.Read(files...); err != nil {
		return nil, err
	}
	for _, name := range j.Types {
		if !slices.ContainsFunc(x.Models, func(m *extract.Model) bool { return m.Class.Is(name) }) {
			return nil, unknownType(name, *classes)
		}
	}
	if len(x.Models) == 0 {
		return nil, fmt.Errorf("%s: there is no record to build a model from", strings.Join(j.Inputs, ", "))
	}
	j.warnOfInput(reader, x)
	r := report.New("model")
	r.Summary.Skipped = len(x.Models)
	if j.spec != nil {
		if r, err = j.check(x.Models, files); err != nil {
			return nil, err
		}
	}
	return r, j.write(x.Models)
}

// unknownType suggests one of the classes, spelt with its package if the name is.
func unknownType(name string, classes []string) error {
	if !strings.Contains(name, ".") {
		for i, class := range classes {
			classes[i] = class[strings.LastIndexByte(class, '.')+1:]
		}
	}
	return errors.New("no method of the type was traced: " + text.Unknown("type", name, classes))
}

// Checks reports whether the job has a specification.
func (j *Job) Checks() bool { return j.spec != nil }

// reader returns a reader that feeds x, and the names of the classes that it meets.
func (j *Job) reader(x *extract.Extractor) (*trace.Reader, *[]string) {
	classes := new([]string)
	r := &trace.Reader{Handle: x.Handle, Fields: j.Fields, Keep: func(c *trace.Class) bool {
		*classes = append(*classes, c.Name)
		return len(j.Types) == 0 || slices.ContainsFunc(j.Types, c.Is)
	}}
	x.Options = j.Options
	x.Source = &r.File
	return r, classes
}

func (j *Job) warnOfInput(reader *trace.Reader, x *extract.Extractor) {
	for _, warning := range reader.Warnings {
		j.warn("%s", warning)
	}
	for _, entry := range x.Unmatched() {
		j.warn("%s: %q matches no action", j.filterFile, entry)
	}
	for _, field := range j.Fields {
		if !reader.Saw(field) {
			j.warn("no record has the field %q. Check its spelling; a number or a string is recorded only if heddle trace --fields names it", field)
		}
	}
}

func (j *Job) warn(format string, args ...any) {
	fmt.Fprintf(j.Stderr, "heddle: warning: "+format+"\n", args...)
}

// readNames reads a filter or a refinement: one name a line.
func readNames(file string) (names []string, err error) {
	data, err := os.ReadFile(file)
	if strings.ContainsRune(string(data), 0) {
		return nil, errors.New(file + " is not text in UTF-8; save it so")
	}
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(data), "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if name := strings.TrimSpace(line); name != "" {
			names = append(names, name)
		}
	}
	return names, err
}
