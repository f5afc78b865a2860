package gotool

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// An Event is one line of go test -json; see "go doc test2json" and "go help buildjson".
type Event struct {
	Time        string   `json:",omitempty"`
	ImportPath  string   `json:",omitempty"`
	Action      string   `json:",omitempty"`
	Package     string   `json:",omitempty"`
	Test        string   `json:",omitempty"`
	Elapsed     *float64 `json:",omitempty"`
	Output      string   `json:",omitempty"`
	OutputType  string   `json:",omitempty"`
	FailedBuild string   `json:",omitempty"`
	Key         string   `json:",omitempty"`
	Value       string   `json:",omitempty"`
	Path        string   `json:",omitempty"`
}

// Ends reports whether the event is the verdict of a test or a package.
func (e Event) Ends() bool { return e.Action == "pass" || e.Action == "fail" || e.Action == "skip" }

// ReadEvents passes each event of r to handle. Output comes in whole lines, although test2json cuts long
// ones. A line that is no event becomes one with only its Output set.
func ReadEvents(r io.Reader, handle func(Event)) error {
	partial := map[string]Event{} // by package
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		var e Event
		if json.Unmarshal(line, &e) != nil {
			e = Event{Output: string(line)}
		}
		if begun, ok := partial[e.Package]; ok {
			delete(partial, e.Package)
			if e.Action == "output" {
				begun.Output += e.Output
				e = begun
			} else {
				handle(begun)
			}
		}
		if e.Action == "output" && !strings.HasSuffix(e.Output, "\n") {
			partial[e.Package] = e
		} else if len(line) > 0 {
			handle(e)
		}
		if err != nil {
			for _, begun := range partial {
				handle(begun)
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}
