package trace

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/text"
)

// A Site is a place in woven code. The compiler lays it out, with two strings in interfaces, because woven
// code cannot rely on the name "string".
type Site struct {
	points      *Point // stored atomically; what is loaded through it is ordered by that alone
	Text, Class any
}

// A Point is a site that has been reached with one type of receiver. Generic code has several.
type Point struct {
	// Off is set if the point is not recorded.
	Off bool
	// Size is how many bytes of the receiver its attributes need.
	Size uintptr

	id          uint32
	pointerType unsafe.Pointer
	class       *class
	next        *Point
}

// A class says which fields of a type are recorded.
type class struct {
	text        string
	pointerType unsafe.Pointer
	id          uint32
	wanted, off bool
	flagWords   uint8
	words       int
	size        uintptr
	next        *class

	bools, pointers, longs, others []field
}

type field struct {
	offset   uintptr
	size     uint8
	at       uint8 // a flag's bit, or a value's word after the flags
	encoding Encoding
}

// Point returns nil if the site has not been reached with the type.
func (s *Site) Point(pointerType unsafe.Pointer) *Point {
	p := s.points
	for p != nil && p.pointerType != pointerType {
		p = p.next
	}
	return p
}

// Any returns some point of the site, or nil.
func (s *Site) Any() *Point { return s.points }

// Define makes a point, and writes its definition if it is wanted and its type is.
func (r *Recorder) Define(s *Site, pointerType unsafe.Pointer, file string, wanted bool) *Point {
	r.defining.Lock()
	defer r.defining.Unlock()
	if p := s.Point(pointerType); p != nil {
		return p
	}
	p := host.New[Point]()
	p.pointerType, p.class, p.next = pointerType, r.class(s.Class.(string), pointerType, wanted), s.points
	if p.Off, p.Size = p.class.off, p.class.size; p.next != nil {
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
	(*host.Uintptr)(unsafe.Pointer(&s.points)).Store(uintptr(unsafe.Pointer(p))) // p is not on the heap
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

func (r *Recorder) class(definition string, pointerType unsafe.Pointer, wanted bool) *class {
	for c := r.classes; c != nil; c = c.next {
		if c.pointerType == pointerType && c.wanted == wanted && c.text == definition {
			return c
		}
	}
	c := host.New[class]()
	c.text, c.pointerType, c.wanted, c.next, r.classes = definition, pointerType, wanted, r.classes, c
	name, rest, _ := text.Cut(definition, PartEnd)
	path, fields, _ := text.Cut(rest, PartEnd)
	c.off = len(r.Types) > 0
	for _, asked := range r.Types {
		c.off = c.off && !IsType(asked, name, path)
	}
	if wanted { // even if it is off, so that a misspelt type can be put right
		c.id = r.newID()
		r.define(c.id, name, PartEnd, path)
	}
	if c.off = c.off || !wanted; !c.off && pointerType != nil {
		r.layOut(c, fields)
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
	n, flags := 0, uint8(0)
	for _, named := range [...]bool{true, false} {
		for rest := all; rest != "" && n < maxFields; {
			var definition string
			definition, rest, _ = text.Cut(rest, PartEnd)
			name, tail, _ := text.Cut(definition, FieldEnd)
			route, tail, _ := text.Cut(tail, FieldEnd)
			if r.names(name) != named || !named && !text.HasPrefix(tail, "1") {
				continue
			}
			offset, size, e := r.Field(c.pointerType, route)
			if e == NoRecord || c.words+e.Words() > MaxWords-enterWords-maxFields/32 {
				continue
			}
			if chosen[n] = (field{offset, uint8(size), uint8(c.words), e}); e.Words() == 0 {
				chosen[n].at = flags
				flags++
			}
			n, c.words, c.size = n+1, c.words+e.Words(), max(c.size, offset+size)
			r.define(c.id, PartEnd, unsafe.String((*byte)(&e), 1), definition)
		}
	}
	c.flagWords = (flags + 31) / 32
	c.words += int(c.flagWords)
	for _, f := range chosen[:n] {
		list := &c.others
		switch {
		case f.encoding == Bool:
			list = &c.bools
		case f.encoding == NotNil:
			list = &c.pointers
		case f.encoding.Words() == 2:
			list = &c.longs
		}
		if *list == nil {
			*list = host.Make[field](n)[:0]
		}
		*list = append(*list, f)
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
