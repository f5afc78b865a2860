package trace

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
)

// instances gives each object a number that no other has had.
type instances struct {
	of    []int // by object
	count int
}

// number returns 0 for an event that says that its object is gone.
func (in *instances) number(e *Event) int {
	for len(in.of) <= e.Object {
		in.of = append(in.of, 0)
	}
	if e.Phase == Gone {
		in.of[e.Object] = 0
	} else if in.of[e.Object] == 0 {
		in.count++
		in.of[e.Object] = in.count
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
	return cmp.Or(r.checkTypes(), out.Flush())
}

// checkTypes returns an error if one of the chosen types is in none of the files that were read.
func (r *Reader) checkTypes() error {
	for _, name := range r.Types {
		if !slices.ContainsFunc(r.Classes, func(c *Class) bool { return c.Is(name) }) {
			return r.UnknownType(name)
		}
	}
	return nil
}
