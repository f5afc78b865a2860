package trace

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	format "github.com/heddle/heddle/runtime/trace"
)

// A definition is the text that a trace has for one number, and what that has been read as.
type definition struct {
	text   []byte
	point  *point
	layout *layout
}

// A point is a site as one process has defined it.
type point struct {
	*layout
	site     *Site
	panic    *Site // for a panic that passes here
	last     *Site // for an object whose last method this is
	function int   // equal for the sites of one function
	depth    int
	enters   bool // it starts a frame
	yields   bool
	identity bool // its receiver has one
}

// A layout is a class as one process has recorded it.
type layout struct {
	class  *Class
	kept   bool
	words  int
	fields []field // those that the reader keeps
	shared *object // for functions, and for receivers without identity
	latest *object

	key, lastKey []byte
	last         *Attributes
	known        map[string]*Attributes
}

type field struct {
	name         string
	encoding     format.Encoding
	at           int // the word; for a flag the bit, and for an ordinal the byte
	first, count int // of an ordinal's run
	constants    map[string]string
}

// point returns nil if the trace has no proper definition of the site.
func (p *process) point(id uint32) *point {
	if int(id) >= len(p.definitions) {
		return nil
	}
	d := &p.definitions[id]
	if d.point == nil {
		d.point = p.parsePoint(strings.Split(string(d.text), format.PartEnd))
	}
	return d.point
}

func (p *process) parsePoint(parts []string) *point {
	if len(parts) != 10 {
		return nil
	}
	var numbers [5]int
	for i, digits := range append([]string{parts[0]}, parts[3:7]...) {
		n, err := strconv.ParseUint(digits, 10, 31)
		if numbers[i] = int(n); err != nil {
			return nil
		}
	}
	if numbers[0] >= len(p.definitions) {
		return nil
	}
	d := &p.definitions[numbers[0]]
	if d.layout == nil {
		if d.layout = p.parseLayout(strings.Split(string(d.text), format.PartEnd)); d.layout == nil {
			return nil
		}
	}
	pt := &point{layout: d.layout, depth: numbers[2]}
	s := Site{Class: pt.class, ID: numbers[3], File: parts[1], Line: numbers[4], Name: escape(parts[7], "#"), Value: escape(parts[8], "#"), Callee: parts[9]}
	switch role := parts[2]; role {
	case format.RoleFunction, format.RoleMethod:
		s.Kind, pt.enters, pt.identity = Method, true, role == format.RoleMethod
	case format.RoleLiteral:
		s.Kind, s.Value, pt.enters, pt.identity = Branch, "true", true, s.Value == format.RoleMethod
	case format.RoleYield:
		s.Kind, s.Value, pt.enters, pt.yields, pt.identity = Loop, "true", true, true, s.Value == format.RoleMethod
	case format.RoleSelfCall:
		s.Kind = SelfCall
	case format.RoleCall:
		s.Kind = Call
	case format.RoleBranch:
		s.Kind = Branch
	case format.RoleLoop:
		s.Kind = Loop
	case format.RoleAction:
		s.Kind = Action
	default:
		return nil
	}
	key := function{pt.class, numbers[1]}
	if _, ok := p.functions[key]; !ok {
		p.functions[key] = len(p.functions)
	}
	pt.site, pt.function = p.site(s), p.functions[key]
	return pt
}

func (p *process) parseLayout(parts []string) *layout {
	if len(parts) < 3 || slices.Contains(parts, "") {
		return nil
	}
	l := &layout{class: p.class(parts[0], parts[1]), known: map[string]*Attributes{}}
	l.kept = p.kept[l.class.Index]
	actions, fields, _ := strings.Cut(parts[2], format.FieldEnd)
	for name := range strings.FieldsSeq(actions) {
		learn(&l.class.Actions, name)
	}
	for name := range strings.FieldsSeq(fields) {
		learn(&l.class.Fields, name)
	}
	flags, ordinals := 0, 0
	for _, part := range parts[3:] {
		if e := format.Encoding(part[0]); e == format.Ordinal {
			ordinals++
		} else if e.Words() == 0 {
			flags++
		}
	}
	nextOrdinal, packed := format.Packed(flags, ordinals)
	l.words, flags = packed, 0
	for _, part := range parts[3:] {
		items := strings.Split(part[1:], format.FieldEnd)
		if len(items) != 4 {
			return nil
		}
		f := field{name: items[0], encoding: format.Encoding(part[0]), at: l.words, constants: map[string]string{}}
		if l.words += f.encoding.Words(); f.encoding == format.Ordinal {
			f.first, f.count, _ = format.Run(items[2])
			f.at, nextOrdinal = nextOrdinal, nextOrdinal+1
		} else if f.encoding.Words() == 0 {
			f.at, flags = flags, flags+1
		}
		for pair := range strings.FieldsSeq(items[3]) {
			value, name, _ := strings.Cut(pair, "=")
			f.constants[value] = name
		}
		if p.AllFields || slices.Contains(p.Fields, f.name) {
			l.fields = append(l.fields, f)
		}
	}
	return l
}

// attributes returns what the words at the end of a record stand for. They are missing if the receiver could
// not be read.
func (p *process) attributes(l *layout, words record) *Attributes {
	if len(l.fields) == 0 || len(words) != 4*l.words {
		return p.none
	}
	l.key = l.key[:0]
	for i := range l.fields {
		if f := &l.fields[i]; f.encoding == format.Ordinal {
			l.key = append(l.key, words[f.at])
		} else if f.encoding.Words() == 0 {
			l.key = append(l.key, words[f.at/8]>>(f.at%8)&1)
		} else {
			l.key = append(l.key, words[4*f.at:4*(f.at+f.encoding.Words())]...)
		}
	}
	if string(l.key) == string(l.lastKey) {
		return l.last
	}
	if l.last = l.known[string(l.key)]; l.last == nil {
		var text []byte
		for _, f := range l.fields {
			text = fmt.Appendf(text, "%s=%s^", f.name, f.value(words))
		}
		if len(l.known) > maxCached {
			clear(l.known)
		}
		l.last = p.intern(text)
		l.known[string(l.key)] = l.last
	}
	l.key, l.lastKey = l.lastKey, l.key
	return l.last
}

func (f *field) value(words record) (text string) {
	switch f.encoding {
	case format.Ordinal:
		if int(words[f.at]) >= f.count {
			return "?"
		}
		text = fmt.Sprint(f.first + int(words[f.at]))
	case format.Int32:
		text = fmt.Sprint(int32(words.word(f.at)))
	case format.Uint32:
		text = fmt.Sprint(words.word(f.at))
	case format.Int64:
		text = fmt.Sprint(int64(words.long(f.at)))
	case format.Uint64:
		text = fmt.Sprint(words.long(f.at))
	case format.Float32:
		return fmt.Sprint(math.Float32frombits(words.word(f.at)))
	case format.Float64:
		return fmt.Sprint(math.Float64frombits(words.long(f.at)))
	case format.String:
		size := words.word(f.at)
		if size == format.Unreadable {
			return "?"
		} else if size > format.StringBytes {
			size, text = format.StringBytes, "..."
		}
		return escape(string(words[4*f.at+4:][:size]), "#^%") + text
	case format.NotNil:
		return [...]string{"nil", "set"}[words[f.at/8]>>(f.at%8)&1]
	default:
		return [...]string{"false", "true"}[words[f.at/8]>>(f.at%8)&1]
	}
	if name, ok := f.constants[text]; ok {
		return name
	}
	return text
}

// escape writes as %XX the bytes that would break a log: the special ones, and those of what cannot be printed.
func escape(s, special string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r != utf8.RuneError && strconv.IsPrint(r) && !strings.ContainsRune(special, r) {
			b.WriteRune(r)
		} else {
			for _, c := range []byte(s[:size]) {
				fmt.Fprintf(&b, "%%%02X", c)
			}
		}
		s = s[size:]
	}
	return b.String()
}
