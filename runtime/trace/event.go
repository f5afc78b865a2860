package trace

import "unsafe"

// A Goroutine is who writes a record.
type Goroutine struct {
	ID     uint32
	Panics int // in progress
}

// An Object is the identity of a receiver: its address, and a number that tells apart the objects that have
// had that address. The zero Object is none.
type Object struct {
	Address uint64
	Serial  uint32
}

const enterWords = 5

// Enter records the start of a function. The receiver is nil if its fields may not be read.
func (r *Recorder) Enter(p *Point, g Goroutine, o Object, receiver unsafe.Pointer) {
	words := enterWords
	if p.class.pointerType == nil {
		words = 2
	} else if receiver != nil {
		words += p.class.words
	}
	at, ok := r.begin(words, g.ID)
	if !ok {
		return
	}
	f := r.file
	if words > 2 {
		*f.word(at + 2), *f.word(at + 3), *f.word(at + 4) = uint32(o.Address), uint32(o.Address>>32), o.Serial
		if words > enterWords {
			r.putAttributes(at+enterWords, p.class, receiver)
		}
	}
	f.commit(at, NewTag(Enter, words, p.id).WithPanics(g.Panics))
}

// Mark records an At or an Exit. The receiver is nil if its fields may not be read.
func (r *Recorder) Mark(op Op, p *Point, g Goroutine, receiver unsafe.Pointer) {
	words := 2
	if receiver != nil {
		words += p.class.words
	}
	at, ok := r.begin(words, g.ID)
	if !ok {
		return
	} else if words > 2 {
		r.putAttributes(at+2, p.class, receiver)
	}
	r.file.commit(at, NewTag(op, words, p.id).WithPanics(g.Panics))
}

// putAttributes reads fields without a lock, and unseen by the race detector. A value may be torn, so no
// pointer is followed but that of a string, and that only as far as is safe.
func (r *Recorder) putAttributes(at uint64, c *class, receiver unsafe.Pointer) {
	f := r.file
	for i := range c.flags {
		flag := &c.flags[i]
		p := unsafe.Add(receiver, flag.offset)
		if flag.encoding == Bool && *(*byte)(p) != 0 || flag.encoding == NotNil && *(*uintptr)(p) != 0 {
			*f.word(at + uint64(i)/32) |= 1 << (uint(i) % 32)
		}
	}
	at += uint64(len(c.flags)+31) / 32
	for i := range c.values {
		value := &c.values[i]
		switch p := unsafe.Add(receiver, value.offset); {
		case value.encoding == String:
			r.putString(at, p)
			at += StringBytes / 4
		case value.size == 8:
			n := *(*uint64)(p)
			*f.word(at), *f.word(at + 1) = uint32(n), uint32(n>>32)
			at++
		case value.size == 4:
			*f.word(at) = *(*uint32)(p)
		case value.size == 2 && value.encoding == Int32:
			*f.word(at) = uint32(*(*int16)(p))
		case value.size == 2:
			*f.word(at) = uint32(*(*uint16)(p))
		case value.encoding == Int32:
			*f.word(at) = uint32(*(*int8)(p))
		default:
			*f.word(at) = uint32(*(*uint8)(p))
		}
		at++
	}
}

func (r *Recorder) putString(at uint64, field unsafe.Pointer) {
	s := *(*string)(field)
	kept := min(len(s), StringBytes)
	if kept != 0 && r.Readable(uintptr(unsafe.Pointer(unsafe.StringData(s)))) < uintptr(kept) {
		*r.file.word(at) = Unreadable
		return
	}
	*r.file.word(at) = uint32(min(len(s), StringBytes+1))
	r.file.putText(at+1, s[:kept])
}
