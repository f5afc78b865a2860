package trace

import "unsafe"

// An Object is the identity of a receiver: its address, and a number that tells apart the objects that have
// had that address. The zero Object is none.
type Object struct {
	Address uint64
	Serial  uint32
}

const enterWords = 5

// Record writes an Enter, an At or an Exit, by a goroutine that has so many panics in progress. The receiver
// is nil if its fields may not be read. It is one function because calls are most of what a record costs.
//
// Fields are read without a lock, and unseen by the race detector. A value may be torn, so no pointer is
// followed but that of a string, and that only as far as is safe.
func (r *Recorder) Record(op Op, p *Point, goroutine uint32, panics int, o Object, receiver unsafe.Pointer) {
	c, at := p.class, uint8(2)
	if op == Enter && p.pointerType != nil {
		at = enterWords
	}
	words := int(at)
	if receiver != nil {
		words += c.words
	}
	tag := NewTag(op, words, p.id).WithPanics(panics)
	end := uint64(r.file.Head.Add(int64(words)))
	if end > r.file.Free.Load()+RingWords && !r.makeRoom(end) {
		return
	}
	s := r.file.open(end, words, goroutine)
	if at == enterWords {
		s[2], s[3], s[4] = uint32(o.Address), uint32(o.Address>>32), o.Serial
	}
	if words > int(at) {
		var flags uint64
		for _, f := range c.bools {
			flags |= uint64(*(*byte)(unsafe.Add(receiver, f.offset))&1) << (f.at % 64)
		}
		for _, f := range c.pointers {
			if *(*uintptr)(unsafe.Add(receiver, f.offset)) != 0 {
				flags |= 1 << (f.at % 64)
			}
		}
		if s[at] = uint32(flags); flags>>32 != 0 { // without flags, a value takes this word
			s[at+1] = uint32(flags >> 32)
		}
		at += c.flagWords
		for _, f := range c.longs {
			n := *(*uint64)(unsafe.Add(receiver, f.offset))
			s[at+f.at], s[at+f.at+1] = uint32(n), uint32(n>>32)
		}
		for _, f := range c.others {
			if field := unsafe.Add(receiver, f.offset); f.encoding == String {
				r.putString(s, at+f.at, *(*string)(field))
			} else {
				s[at+f.at] = f.short(field)
			}
		}
	}
	s.commit(tag)
}

// short reads a number of up to four bytes.
func (f field) short(p unsafe.Pointer) uint32 {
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
