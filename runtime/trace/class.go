package trace

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/text"
)

// A class says which fields of a type are recorded.
type class struct {
	text        string
	pointerType unsafe.Pointer
	id          uint32
	wanted, off bool
	words       int
	size        uintptr
	next        *class

	bools, pointers, ordinals, values []field
}

type field struct {
	offset   uintptr
	first    int32 // of an ordinal's run of constants
	count    uint8
	size     uint8
	at       uint8 // among the attributes: a flag's bit, an ordinal's byte, or a value's word
	encoding Encoding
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
	path, rest, _ := text.Cut(rest, PartEnd)
	members, fields, _ := text.Cut(rest, PartEnd)
	c.off = len(r.Types) > 0
	for _, asked := range r.Types {
		c.off = c.off && !IsType(asked, name, path)
	}
	if wanted { // even if it is off, so that a misspelt type can be put right
		c.id = r.newID()
		r.define(c.id, name, PartEnd, path, PartEnd, members)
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
	var n, flags, ordinals, words int
	for _, named := range [...]bool{true, false} {
		for rest := all; rest != "" && n < maxFields; {
			var definition string
			definition, rest, _ = text.Cut(rest, PartEnd)
			name, tail, _ := text.Cut(definition, FieldEnd)
			route, tail, _ := text.Cut(tail, FieldEnd)
			unasked, _, _ := text.Cut(tail, FieldEnd)
			if r.names(name) != named || !named && unasked == Never {
				continue
			}
			offset, size, e := r.Field(c.pointerType, route)
			if e == NoRecord || words+e.Words() > MaxWords-enterWords-maxFields/4-1 {
				continue
			}
			f := field{offset: offset, size: uint8(size), encoding: e}
			if first, count, ok := Run(unasked); ok && !named {
				f.encoding, f.first, f.count, f.at, ordinals = Ordinal, int32(first), uint8(count), uint8(ordinals), ordinals+1
			} else if e.Words() == 0 {
				f.at, flags = uint8(flags), flags+1
			} else {
				f.at, words = uint8(words), words+e.Words()
			}
			chosen[n], n, c.size = f, n+1, max(c.size, offset+size)
			r.define(c.id, PartEnd, unsafe.String((*byte)(&f.encoding), 1), definition)
		}
	}
	firstOrdinal, packed := Packed(flags, ordinals)
	c.words = packed + words
	for _, f := range chosen[:n] {
		list := &c.values
		switch f.encoding {
		case Bool:
			list = &c.bools
		case NotNil:
			list = &c.pointers
		case Ordinal:
			list, f.at = &c.ordinals, f.at+uint8(firstOrdinal)
		default:
			f.at += uint8(packed)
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
