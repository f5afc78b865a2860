package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
)

// instances gives each object a number that no other has had.
type instances struct {
	of    map[int]int
	count int
}

// number returns 0 for an event that says that its object is gone.
func (in *instances) number(e *Event) int {
	if e.Phase == Gone {
		delete(in.of, e.Object)
	} else if in.of[e.Object] == 0 {
		in.count++
		put(&in.of, e.Object, in.count)
	}
	return in.of[e.Object]
}

// ExportLog reads files, and writes their events as one of LTSE's logs.
func (r *Reader) ExportLog(w io.Writer, files ...string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var objects instances
	names, taken := map[*Class]string{}, map[string]bool{}
	r.Handle = func(e *Event) {
		instance := objects.number(e)
		if e.Phase == Gone || e.Phase == Abandon {
			return
		}
		s := e.Site
		if names[s.Class] == "" {
			if names[s.Class] = s.Class.Name; taken[s.Class.Name] {
				names[s.Class] = s.Class.Path
			}
			taken[s.Class.Name] = true
		}
		b := append(out.AvailableBuffer(), s.Kind.logName()...)
		if e.Phase != Begin {
			b = append(b, "_END"...)
		} else if s.Kind != Action {
			b = append(b, "_ENTER"...)
		}
		if b = append(append(b, ':'), s.Name...); e.Phase == Begin && s.Kind.hasValue() {
			b = append(append(b, '#'), s.Value...)
		}
		b = strconv.AppendInt(append(append(append(b, '#'), names[s.Class]...), '='), int64(instance), 10)
		if s.Kind == Call {
			b = append(append(b, '#'), s.Callee...)
		}
		if e.Attributes != nil {
			b = append(append(append(b, "#{"...), e.Attributes.Text...), '}')
		}
		if s.Kind != Action {
			b = strconv.AppendInt(append(b, '#'), int64(s.ID), 10)
		}
		_, _ = out.Write(append(b, ";\n"...)) // Flush returns the first error
	}
	if err := r.Read(files...); err != nil {
		return err
	}
	return out.Flush()
}

// A chromeEvent is an element of Chrome's Trace Event Format.
type chromeEvent struct {
	Name    string            `json:"name,omitempty"`
	Phase   string            `json:"ph"`
	Micros  float64           `json:"ts"`
	Process int               `json:"pid"`
	Thread  uint32            `json:"tid"`
	Args    map[string]string `json:"args,omitempty"`
}

// ExportChrome reads files, and writes JSON that Perfetto opens. A function is a slice on its goroutine's
// track, and a mark or a panic is an instant. Where a trace has no times, each event takes a microsecond.
func (r *Reader) ExportChrome(w io.Writer, files ...string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	encoder, separator := json.NewEncoder(out), ""
	write := func(e chromeEvent) {
		_, _ = out.WriteString(separator) // Flush returns the first error
		_ = encoder.Encode(e)
		separator = ","
	}
	_, _ = out.WriteString(`{"traceEvents":[` + "\n")
	var objects instances
	for i, file := range files {
		write(chromeEvent{Name: "process_name", Phase: "M", Process: i + 1, Args: map[string]string{"name": filepath.Base(file)}})
		steps := 0
		r.Handle = func(e *Event) {
			instance := objects.number(e)
			if e.Phase == Gone || e.Phase == Late || e.Site.Kind != Method && e.Site.Kind != Action {
				return
			}
			c := chromeEvent{Phase: "E", Process: i + 1, Thread: e.Goroutine}
			if e.Site.File == "" { // a log has no threads, and its objects interleave
				c.Thread = uint32(instance)
			}
			if c.Micros = float64(e.Nanos) / 1000; e.Nanos == 0 {
				steps++
				c.Micros = float64(steps)
			}
			if e.Phase == Begin {
				c.Name, c.Phase, c.Args = e.Site.Name, "i", map[string]string{"object": strconv.Itoa(instance)}
				if e.Site.File != "" {
					c.Args["source"] = fmt.Sprint(e.Site.File, ":", e.Site.Line)
				}
				if e.Site.Kind == Method {
					c.Name, c.Phase, c.Args["fields"] = e.Site.Class.Name+"."+c.Name, "B", e.Attributes.String()
				}
			}
			write(c)
		}
		if err := r.Read(file); err != nil {
			return err
		}
		if steps > 0 {
			r.Warnings = append(r.Warnings, file+" has no times, so the timeline shows only the order of events; heddle trace --clock records them")
		}
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}
