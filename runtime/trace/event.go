package trace

import "unsafe"

// An Object is the identity of a receiver: its address, and a number that tells apart the objects that have
// had that address. The zero Object is none.
type Object struct {
	Address uint64
	Serial  uint32
}

const enterWords = 4

// Record writes an Enter, an At or an Exit, by a goroutine that has so many panics in progress. The receiver
// is nil if its fields may not be read. It is one function because calls are most of what a record costs.
//
// Fields are read without a lock, and unseen by the race detector. A value may be torn, so no pointer is
// followed but that of a string, and that only as far as is safe.
func (r *Recorder) Record(op Op, p *Point, w *Writer, panics int, o Object, receiver unsafe.Pointer) {
	c, file, at := p.class, r.file, uint8(1)
	if op == Enter && p.pointerType != nil {
		at = enterWords
	}
	words := int(at)
	if receiver != nil {
		words += c.words
	}
	tag := NewTag(op, words, p.id).WithPanics(panics)
	if follows := w.follow(file, words); !follows || w.waits(file) || w.wraps(words) {
		if !r.reserve(w, words, follows) {
			return
		}
	}
	s := file.open(w.end, words)
	if at == enterWords {
		s[1], s[2], s[3] = uint32(o.Address), uint32(o.Address>>32), o.Serial
	}
	if words > int(at) {
		var flags uint64
		for i := range c.bools {
			f := &c.bools[i]
			flags |= uint64(*(*byte)(unsafe.Add(receiver, f.offset))&1) << (f.at % 64)
		}
		for i := range c.pointers {
			f := &c.pointers[i]
			if *(*uintptr)(unsafe.Add(receiver, f.offset)) != 0 {
				flags |= 1 << (f.at % 64)
			}
		}
		if s[at] = uint32(flags); flags>>32 != 0 { // without flags, a value takes this word
			s[at+1] = uint32(flags >> 32)
		}
		for i := range c.ordinals {
			f := &c.ordinals[i]
			*(*uint8)(unsafe.Add(unsafe.Pointer(&s[at]), f.at)) = f.ordinal(unsafe.Add(receiver, f.offset))
		}
		if len(c.values) > 0 {
			r.putValues(s, at, c.values, receiver)
		}
	}
	s.commit(tag)
}

// ordinal tells nothing of a value outside the run, which could be a secret.
func (f *field) ordinal(p unsafe.Pointer) uint8 {
	var n uint64
	switch f.size {
	case 8:
		n = *(*uint64)(p) - uint64(f.first)
	case 4:
		n = uint64(*(*uint32)(p) - uint32(f.first))
	case 2:
		n = uint64(*(*uint16)(p) - uint16(f.first))
	default:
		n = uint64(*(*uint8)(p) - uint8(f.first))
	}
	return uint8(min(n, uint64(f.count)))
}

func (r *Recorder) putValues(s *slot, at uint8, values []field, receiver unsafe.Pointer) {
	for i := range values {
		f := &values[i]
		switch p := unsafe.Add(receiver, f.offset); {
		case f.encoding == String:
			r.putString(s, at+f.at, *(*string)(p))
		case f.size == 8:
			n := *(*uint64)(p)
			s[at+f.at], s[at+f.at+1] = uint32(n), uint32(n>>32)
		default:
			s[at+f.at] = f.short(p)
		}
	}
}

// short reads a number of up to four bytes.
func (f *field) short(p unsafe.Pointer) uint32 {
	switch {
	case f.size == 4:
		return *(*uint32)(p)
	case f.size == 2 && f.encoding == Int32:
		return uint32(*(*int16)(p))
	case f.size == 2:
		return uint32(*(*uint16)(p))
	case f.encoding == Int32:
		return uint32(*(*int8)(p))
	}
	return uint32(*(*uint8)(p))
}

func (r *Recorder) putString(s *slot, at uint8, value string) {
	kept := min(len(value), StringBytes)
	if kept != 0 && r.Readable(uintptr(unsafe.Pointer(unsafe.StringData(value)))) < uintptr(kept) {
		s[at] = Unreadable
		return
	}
	s[at] = uint32(min(len(value), StringBytes+1))
	for i := range kept { // the race detector would see a copy
		*(*byte)(unsafe.Add(unsafe.Pointer(&s[at+1]), i)) = value[i]
	}
}
