// Package guard reads and writes ChangeGuard's files, and turns the fragments of code in them into
// packages that compile.
package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/heddle/heddle/driver/textfile"
	"github.com/heddle/heddle/driver/whole"
)

// An Entry is one change of an input file. Its arrays hold the old version, then the new.
type Entry struct {
	Repo  string
	SHA   [2]string
	Code  [2]string
	Lines [2][]Span
	Err   error // why the entry cannot be used
}

// A Span is the first and last of some lines, from 1.
type Span [2]int

// record is an Entry in a file. ChangeGuard has two spellings for four of the keys.
type record struct {
	Repo        string `json:"repo"`
	OldSHA      string `json:"old_sha,omitempty"`
	NewSHA      string `json:"new_sha,omitempty"`
	OldCommit   string `json:"old_commit,omitempty"`
	NewCommit   string `json:"new_commit,omitempty"`
	OldCode     string `json:"old_code,omitempty"`
	NewCode     string `json:"new_code,omitempty"`
	OldFunction string `json:"old_clean_function,omitempty"`
	NewFunction string `json:"new_clean_function,omitempty"`
	OldLines    []Span `json:"old_changed_lines"`
	NewLines    []Span `json:"new_changed_lines"`
}

// The largest input file and the longest code of one version, in bytes.
const (
	maxFile = 256 << 20
	maxCode = 1 << 20
)

// Read reads an input file. What is wrong with one entry is in its Err.
func Read(name string) ([]Entry, error) {
	if info, err := os.Stat(name); err == nil && info.Size() > maxFile {
		return nil, fmt.Errorf("%s is larger than %d MB; divide it", name, maxFile>>20)
	}
	data, err := textfile.Read(name)
	if err != nil {
		return nil, err
	}
	entries, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return entries, nil
}

func parse(data []byte) ([]Entry, error) {
	var raw []json.RawMessage
	err := json.Unmarshal(data, &raw)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	} else if err != nil || raw == nil {
		return nil, errors.New("want a JSON array of changes, as in [{\"old_code\": ..., \"new_code\": ...}]")
	}
	entries := make([]Entry, len(raw))
	for i := range raw {
		var r record
		err := json.Unmarshal(raw[i], &r)
		e := Entry{
			Repo:  r.Repo,
			SHA:   [2]string{cmp.Or(r.OldSHA, r.OldCommit), cmp.Or(r.NewSHA, r.NewCommit)},
			Code:  [2]string{cmp.Or(r.OldCode, r.OldFunction), cmp.Or(r.NewCode, r.NewFunction)},
			Lines: [2][]Span{r.OldLines, r.NewLines},
		}
		switch wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); {
		case ok:
			e.Err = fmt.Errorf("%s should not be a JSON %s", cmp.Or(wrong.Field, "an entry"), wrong.Value)
		case e.Code[0] == "":
			e.Err = errors.New("it has neither old_code nor old_clean_function")
		case e.Code[1] == "":
			e.Err = errors.New("it has neither new_code nor new_clean_function")
		case max(len(e.Code[0]), len(e.Code[1])) > maxCode:
			e.Err = fmt.Errorf("its code is longer than %d MB", maxCode>>20)
		}
		entries[i] = e
	}
	return entries, nil
}

// Write writes an input file, with both spellings of the keys.
func Write(name string, entries []Entry) error {
	records := []record{}
	for _, e := range entries {
		records = append(records, record{
			e.Repo, e.SHA[0], e.SHA[1], e.SHA[0], e.SHA[1], e.Code[0], e.Code[1], e.Code[0], e.Code[1],
			append([]Span{}, e.Lines[0]...), append([]Span{}, e.Lines[1]...),
		})
	}
	return writeJSON(name, records)
}

// A Result is one element of std_out.json.
type Result struct {
	Repo        string `json:"repo"`
	SHA         string `json:"sha"`
	FinalResult string `json:"final_result"`
	Iterations  int    `json:"iterations"`
	Coverage    struct {
		Old Coverage `json:"old"`
		New Coverage `json:"new"`
	} `json:"coverage"`

	// ChangeGuard has none of the rest.
	Function string `json:"function,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Witness  string `json:"witness,omitempty"`
}

// Coverage says which of the changed lines that hold a statement have run.
type Coverage struct {
	ChangedLines  []int   `json:"changed_lines"`
	ExecutedLines []int   `json:"executed_lines"`
	Ratio         float64 `json:"ratio"`
}

// WriteResults writes std_out.json.
func WriteResults(name string, results []Result) error { return writeJSON(name, results) }

func writeJSON[T record | Result](name string, list []T) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(append([]T{}, list...)); err != nil {
		return err
	}
	return whole.WriteFile(name, out.Bytes())
}
