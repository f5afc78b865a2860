package trace

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/text"
)

// A Site is a place in woven code. The compiler lays it out, with two strings in interfaces, because woven
// code cannot rely on the name "string".
type Site struct {
	points      host.Pointer[Point]
	Text, Class any
}

// A Point is a site that has been reached with one type of receiver. Generic code has several.
type Point struct {
	// Off is set if the point is not recorded.
	Off bool
	// Size is how many bytes of the receiver its attributes need.
	Size uintptr

	id    uint32
	class *class
	next  *Point
}

// A class says which fields of a type are recorded.
type class struct {
	text        string
	pointerType unsafe.Pointer
	id          uint32
	off         bool
	flags       []field
	values      []field
	words       int
	size        uintptr
	next        *class
}

type field struct {
	offset, size uintptr
	encoding     Encoding
}

// Point returns nil if the site has not been reached with the type.
func (s *Site) Point(pointerType unsafe.Pointer) *Point {
	p := s.points.Load()
	for p != nil && p.class.pointerType != pointerType {
		p = p.next
	}
	return p
}

// Any returns some point of the site, or nil.
func (s *Site) Any() *Point { return s.points.Load() }

// Define makes a point, and writes its definition if it is wanted and its type is.
func (r *Recorder) Define(s *Site, pointerType unsafe.Pointer, file string, wanted bool) *Point {
	r.defining.Lock()
	defer r.defining.Unlock()
	if p := s.Point(pointerType); p != nil {
		return p
	}
	p := host.New[Point]()
	p.class, p.next = r.class(s.Class.(string), pointerType), s.points.Load()
	if p.Off, p.Size = p.class.off || !wanted, p.class.size; p.next != nil {
		p.Off = p.next.Off // an Exit has no type, and must agree with its Enter
	}
	if !p.Off {
		p.id = r.newID()
		var digits [8]byte
		for i, n := len(digits)-1, p.class.id; i >= 0; i, n = i-1, n/10 {
			digits[i] = byte('0' + n%10)
		}
		r.define(p.id, unsafe.String(&digits[0], len(digits)), PartEnd, file, PartEnd, s.Text.(string))
	}
	s.points.Store(p)
	return p
}

func (r *Recorder) newID() uint32 {
	if r.ids == MaxID {
		r.stop(Full)
		return MaxID
	}
	r.ids++
	return r.ids
}

func (r *Recorder) class(definition string, pointerType unsafe.Pointer) *class {
	for c := r.classes; c != nil; c = c.next {
		if c.pointerType == pointerType && c.text == definition {
			return c
		}
	}
	c := host.New[class]()
	c.text, c.pointerType, c.next, r.classes = definition, pointerType, r.classes, c
	name, rest, _ := text.Cut(definition, PartEnd)
	path, fields, _ := text.Cut(rest, PartEnd)
	c.off = len(r.Types) > 0
	for _, asked := range r.Types {
		c.off = c.off && !IsType(asked, name, path)
	}
	if !c.off {
		c.id = r.newID()
		r.define(c.id, name, PartEnd, path)
		if pointerType != nil {
			r.layOut(c, fields)
		}
	}
	return c
}

// IsType reports whether a name such as Conn, pkg.Conn or example.com/m/pkg.Conn means a class.
func IsType(asked, name, path string) bool {
	ends := func(s string, before byte) bool {
		return s == asked || len(s) > len(asked) && text.HasSuffix(s, asked) && s[len(s)-len(asked)-1] == before
	}
	return ends(name, '.') || ends(path, '/')
}

// maxFields bounds the recorded fields of a class. Named ones come first.
const maxFields = 64

func (r *Recorder) layOut(c *class, all string) {
	var chosen [maxFields]field
	n, flags := 0, 0
	for _, named := range [...]bool{true, false} {
		for rest := all; rest != "" && n < maxFields; {
			var definition string
			definition, rest, _ = text.Cut(rest, PartEnd)
			name, tail, _ := text.Cut(definition, FieldEnd)
			route, tail, _ := text.Cut(tail, FieldEnd)
			if r.names(name) != named || !named && !text.HasPrefix(tail, "1") {
				continue
			}
			var f field
			f.offset, f.size, f.encoding = r.Field(c.pointerType, route)
			if f.encoding == NoRecord || c.words+f.encoding.Words() > MaxWords-enterWords-maxFields/32 {
				continue
			} else if f.encoding.Words() == 0 {
				flags++
			}
			chosen[n], n, c.words, c.size = f, n+1, c.words+f.encoding.Words(), max(c.size, f.offset+f.size)
			r.define(c.id, PartEnd, unsafe.String((*byte)(&f.encoding), 1), definition)
		}
	}
	c.flags, c.values, c.words = host.Make[field](flags)[:0], host.Make[field](n - flags)[:0], c.words+(flags+31)/32
	for _, f := range chosen[:n] {
		if f.encoding.Words() == 0 {
			c.flags = append(c.flags, f)
		} else {
			c.values = append(c.values, f)
		}
	}
}

func (r *Recorder) names(field string) bool {
	for _, name := range r.Fields {
		if name == field {
			return true
		}
	}
	return false
}
