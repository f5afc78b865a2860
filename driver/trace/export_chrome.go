package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
)

// A timeline writes Chrome's Trace Event Format. Encoding text is most of the cost, so each is encoded once.
type timeline struct {
	*bufio.Writer // whose Flush returns the first error
	objects       instances
	process       int
	steps         int // the events of this process that had no time
	sites         map[*Site]slice
	fields        map[*Attributes]string
}

// A slice is the text before and after what differs between the events that begin at one site.
type slice struct{ head, tail string }

// ExportChrome reads files, and writes JSON that Perfetto opens. A function is a slice on its goroutine's
// track, and a mark or a panic is an instant. Where a trace has no times, each event takes a microsecond.
func (r *Reader) ExportChrome(w io.Writer, files ...string) error {
	t := &timeline{Writer: bufio.NewWriterSize(w, 64<<10), sites: map[*Site]slice{}, fields: map[*Attributes]string{}}
	r.Handle = t.handle
	_, _ = t.WriteString(`{"traceEvents":[` + "\n")
	for i, file := range files {
		if t.process, t.steps = i+1, 0; i > 0 {
			_ = t.WriteByte(',')
		}
		fmt.Fprintf(t, `{"name":"process_name","ph":"M","ts":0,"pid":%d,"tid":0,"args":{"name":%s}}`+"\n", t.process, quote(filepath.Base(file)))
		if err := r.Read(file); err != nil {
			return err
		}
		if t.steps > 0 {
			r.Warnings = append(r.Warnings, file+" has no times, so the timeline shows only the order of events; heddle trace --clock records them")
		}
	}
	_, _ = t.WriteString("]}\n")
	return cmp.Or(r.checkTypes(), t.Flush())
}

func (t *timeline) handle(e *Event) {
	instance := t.objects.number(e)
	if e.Phase == Gone || e.Phase == Late || e.Site.Kind != Method && e.Site.Kind != Action {
		return
	}
	s, thread := slice{`,{"ph":"E","ts":`, "}\n"}, int64(e.Goroutine)
	if e.Phase == Begin {
		s = t.sliceOf(e.Site)
	}
	if e.Site.File == "" { // a log has no threads, and its objects interleave
		thread = int64(instance)
	}
	b := append(t.AvailableBuffer(), s.head...)
	if e.Nanos == 0 {
		t.steps++
		b = strconv.AppendInt(b, int64(t.steps), 10)
	} else {
		b = strconv.AppendFloat(b, float64(e.Nanos)/1000, 'f', -1, 64)
	}
	b = strconv.AppendInt(append(b, `,"pid":`...), int64(t.process), 10)
	b = strconv.AppendInt(append(b, `,"tid":`...), thread, 10)
	if e.Phase == Begin {
		if b = append(b, `,"args":{`...); e.Site.Kind == Method {
			b = append(b, t.fieldsOf(e.Attributes)...)
		}
		b = strconv.AppendInt(append(b, `"object":"`...), int64(instance), 10)
	}
	_, _ = t.Write(append(b, s.tail...))
}

func (t *timeline) sliceOf(site *Site) slice {
	s, ok := t.sites[site]
	if !ok {
		name, phase, source := site.Name, "i", ""
		if site.Kind == Method {
			name, phase = site.Class.Name+"."+name, "B"
		}
		if site.File != "" {
			source = `,"source":` + quote(fmt.Sprint(site.File, ":", site.Line))
		}
		s = slice{`,{"name":` + quote(name) + `,"ph":"` + phase + `","ts":`, `"` + source + "}}\n"}
		t.sites[site] = s
	}
	return s
}

func (t *timeline) fieldsOf(a *Attributes) string {
	text, ok := t.fields[a]
	if !ok {
		if len(t.fields) > maxCached {
			clear(t.fields)
		}
		text = `"fields":` + quote(a.String()) + ","
		t.fields[a] = text
	}
	return text
}

func quote(s string) string {
	text, _ := json.Marshal(s) // a string cannot fail
	return string(text)
}
