package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/heddle/heddle/driver/textfile"
	"github.com/heddle/heddle/runtime/record"
)

func writeJSON(w io.Writer, r *Report) error { return encode(w, r) }

func encode[T *Report | sarifLog](w io.Writer, r T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Read reads a JSON report.
func Read(name string) (*Report, error) {
	data, err := textfile.Read(name)
	if err != nil {
		return nil, err
	}
	r := new(Report)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s is not a JSON report of heddle's, or is damaged (%w); run the command that writes it again", name, err)
	}
	if r.Findings == nil && r.Version <= record.Version { // it would read as a pass
		return nil, fmt.Errorf("%s is not a JSON report of heddle's: it has no list of findings; name the files that --report X.json has written", name)
	} else if r.Version != record.Version {
		return nil, fmt.Errorf("%s has report format %d, and this heddle reads format %d; write and read it with one version of heddle", name, r.Version, record.Version)
	}
	for _, f := range r.Findings {
		if f.Severity != record.Error && f.Severity != record.Warning { // it would fail nothing
			return nil, fmt.Errorf("%s is damaged: a finding has the severity %q; run the command that writes it again", name, f.Severity)
		}
	}
	return r, nil
}
