package trace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/heddle/heddle/driver/textfile"
)

// maxRecord bounds one record of a log, in bytes.
const maxRecord = 16 << 20

// A logReader reads one of LTSE's logs. Once it has seen a site, an object and a set of attributes, their
// records cost no allocation.
type logReader struct {
	*Reader
	owners   map[string]*owner // by the text Class=instance
	order    []*owner
	last     *owner
	known    map[string]*Site // by the fields that name a site
	key      []byte
	selected []byte
}

type owner struct {
	text      string
	class     *Class
	object    int
	open      []*Site
	abandoned []*Site
}

// ReadLog reads a log in LTSE's format.
func (r *Reader) ReadLog(in io.Reader) error {
	l := &logReader{Reader: r, owners: map[string]*owner{}, known: map[string]*Site{}, last: new(owner)}
	lines := bufio.NewScanner(textfile.Reader(in))
	lines.Buffer(make([]byte, 64<<10), maxRecord)
	lines.Split(scanLines)
	var joined []byte
	line, start := 0, 0
	fail := func(err error) error { return fmt.Errorf("%s:%d: %w", r.File, start, err) }
	for lines.Scan() {
		text := lines.Bytes()
		line++
		record := trim(text)
		if len(record) == 0 {
			continue
		}
		complete := record[len(record)-1] == ';'
		if _, _, _, err := cutKind(record); len(joined) > 0 && err == nil {
			return fail(errCutOff)
		} else if len(joined) > 0 || !complete { // a value may span lines
			if len(joined) == 0 {
				if start = line; err != nil {
					return fail(err)
				}
			}
			if joined = append(joined, text...); len(joined) > maxRecord {
				return fail(errTooLong)
			} else if !complete {
				continue
			}
			record, joined = trim(joined), joined[:0]
		} else {
			start = line
		}
		if err := l.record(record[:len(record)-1], start); err != nil {
			return fail(err)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		start = line + 1
		return fail(errTooLong)
	} else if err != nil {
		return err
	} else if len(joined) > 0 {
		return fail(errCutOff)
	}
	for _, o := range l.order {
		r.retire(o.object)
	}
	return nil
}

// scanLines is bufio.ScanLines, for which a lone CR ends a line too.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if advance, line, err = bufio.ScanLines(data, atEOF); advance == 0 {
		line = bytes.TrimSuffix(data, []byte("\r"))
	}
	if cr := bytes.IndexByte(line, '\r'); cr >= 0 {
		return cr + 1, line[:cr], nil
	} else if advance == 0 {
		line = nil
	}
	return advance, line, err
}

var (
	errCutOff  = errors.New(`the record is cut off: it does not end in ";"`)
	errTooLong = errors.New("the record is longer than 16 MiB")
)

func (l *logReader) record(text []byte, line int) (err error) {
	var f fields
	if f.kind, f.phase, text, err = cutKind(text); err != nil {
		return err
	}
	if !f.split(text) || len(f.name) == 0 {
		return f.malformed()
	}
	o := l.owner(f.owner)
	if o == nil {
		return f.malformed()
	}
	id, err := strconv.Atoi(string(f.id))
	if err != nil && f.kind != Action {
		return f.malformed()
	}
	l.Records++
	l.event = Event{Object: o.object, Line: line}
	if f.phase == End {
		return l.end(o, f.kind, id)
	}
	site := l.siteOf(&f, o.class, id)
	if f.kind != Action {
		if l.event.Attributes, err = l.choose(f.attrs); err != nil {
			return err
		}
		o.open = append(o.open, site)
	}
	l.emit(Begin, site)
	return nil
}

func (l *logReader) emit(phase Phase, site *Site) {
	if l.kept[site.Class.Index] {
		l.event.Phase, l.event.Site = phase, site
		l.Handle(&l.event)
	}
}

// owner returns nil if the text is not Class=instance.
func (l *logReader) owner(text []byte) *owner {
	if l.last.text == string(text) && len(text) > 0 {
		return l.last
	}
	o := l.owners[string(text)]
	if o == nil {
		class, instance, ok := bytes.Cut(text, []byte("="))
		if class = trim(class); !ok || len(class) == 0 {
			return nil
		}
		clean := string(class) + "=" + string(trim(instance))
		if o = l.owners[clean]; o == nil {
			o = &owner{text: clean, class: l.class(string(class), string(class)), object: l.newObject()}
			l.order = append(l.order, o)
		}
		l.owners[clean], l.owners[string(text)] = o, o
	}
	l.last = o
	return o
}

func (l *logReader) siteOf(f *fields, class *Class, id int) *Site {
	l.key = append(l.key[:0], byte(f.kind))
	for _, field := range [...][]byte{f.name, f.value, f.callee, f.id} {
		l.key = append(append(l.key, field...), '#')
	}
	l.key = append(l.key, class.Path...)
	site := l.known[string(l.key)]
	if site == nil {
		site = l.site(Site{Class: class, Kind: f.kind, Name: string(f.name), Value: string(f.value), Callee: string(f.callee), ID: id})
		l.known[string(l.key)] = site
		for pair := range bytes.SplitSeq(f.attrs, []byte("^")) {
			if name, _, ok := bytes.Cut(pair, []byte("=")); ok {
				learn(&class.Fields, string(trim(name)))
			}
		}
	}
	return site
}

// choose returns those of the attributes that are to be kept.
func (l *logReader) choose(attrs []byte) (*Attributes, error) {
	l.selected = l.selected[:0]
	for attrs = trim(attrs); len(attrs) > 0; {
		var pair []byte
		pair, attrs, _ = bytes.Cut(attrs, []byte("^"))
		name, value, ok := bytes.Cut(pair, []byte("="))
		if !ok {
			return nil, fmt.Errorf(`%.60q is not field=value; a value cannot hold "^"`, pair)
		}
		if name = trim(name); l.AllFields || slices.Contains(l.Fields, string(name)) {
			l.selected = append(append(append(append(l.selected, name...), '='), trim(value)...), '^')
		}
	}
	return l.intern(l.selected), nil
}

// end closes a site, and all that the object has opened since. An early return leaves such sites open, and
// a second thread in the object ends them later.
func (l *logReader) end(o *owner, kind Kind, id int) error {
	matches := func(s *Site) bool { return s.ID == id && (s.Kind == kind || s.Kind.hasValue() && kind.hasValue()) }
	for i, site := range slices.Backward(o.open) {
		if matches(site) {
			for _, inner := range slices.Backward(o.open[i+1:]) {
				if l.emit(Abandon, inner); !slices.Contains(o.abandoned, inner) {
					o.abandoned = append(o.abandoned, inner)
				}
			}
			o.open = o.open[:i]
			l.emit(End, site)
			return nil
		}
	}
	i := slices.IndexFunc(o.abandoned, matches)
	if i < 0 {
		return fmt.Errorf("this %s_END of %s has no %[1]s_ENTER with the number %[3]d before it", kind.logName(), o.text, id)
	}
	l.emit(Late, o.abandoned[i])
	return nil
}
