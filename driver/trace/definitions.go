package trace

import (
	"slices"
	"strconv"
	"strings"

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
	starts   bool // a goroutine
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
		s.Kind, pt.starts = Call, s.Callee == "go"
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
