package trace

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// A Recorder writes one trace. Its methods need a pinned goroutine (see [host.Pin]), because others wait for
// the records that it has begun. None of them allocates on the heap.
type Recorder struct {
	Config
	file *File

	flushing, defining host.Lock
	ids                uint32
	classes            *class
}

// A Config is what a recorder needs from outside.
type Config struct {
	Fields, Types []string // to record; no types means all
	Limit         uint64   // of the file, in bytes

	// Append adds to the end of the file, and reports whether it could.
	Append func(data unsafe.Pointer, size uintptr) bool
	// Stopped is told once why tracing has stopped.
	Stopped func(Stop)
	// Field follows a route from the type that a pointer type points to, and says what it finds.
	Field func(pointerType unsafe.Pointer, route string) (offset, size uintptr, e Encoding)
	// Readable returns how many bytes from an address are safe to read.
	Readable func(address uintptr) uintptr
}

// Start makes the recorder write to a mapped file, which is all zeros.
func (r *Recorder) Start(file *File) {
	r.file = file
	copy(file.Magic[:], Magic)
	file.Version = Version
}

// On reports whether the recorder has started, and has not stopped.
func (r *Recorder) On() bool { return r.file != nil && r.file.Stopped.Load() == 0 }

// A slot is the room of one record. Only as many words as were reserved may be touched.
type slot [MaxWords + 1]uint32

func (f *File) slot(position uint64) *slot { return (*slot)(f.Ring[position%RingWords:]) }

func (s *slot) tag() *host.Int32 { return (*host.Int32)(unsafe.Pointer(s)) }

// open starts the record before end. The tag that it leaves lets a reader step over a record that the end of
// the process has cut short.
func (f *File) open(end uint64, words int, second uint32) *slot {
	s := f.slot(end - uint64(words))
	s[0], s[1] = uint32(words), second
	return s
}

// begin returns nil if tracing has stopped.
func (r *Recorder) begin(words int, second uint32) *slot {
	end := uint64(r.file.Head.Add(int64(words)))
	if !r.makeRoom(end) {
		return nil
	}
	return r.file.open(end, words, second)
}

// makeRoom waits until the ring can hold the record before end, and reports whether it can.
func (r *Recorder) makeRoom(end uint64) bool {
	full := func() bool { return end > r.file.Free.Load()+RingWords }
	for tries := 0; full() && r.On(); tries++ {
		r.flushing.Lock()
		if full() && r.On() {
			r.flush()
		}
		if r.flushing.Unlock(); full() {
			host.Pause(tries) // an earlier record may still be being written
		}
	}
	return !full()
}

// flush moves complete records from the ring to the end of the file, as far as they are in one piece.
func (r *Recorder) flush() {
	f := r.file
	from := f.Free.Load()
	start := from % RingWords
	end := start
	for end < RingWords {
		tag := Tag(f.slot(end).tag().Load())
		if tag.Op() == Pending {
			break
		}
		end += uint64(tag.Words())
	}
	switch to := from + end - start; {
	case to == from:
	case uint64(unsafe.Sizeof(*f))+4*to > r.Limit:
		r.stop(Full)
	case !r.Append(unsafe.Pointer(&f.Ring[start]), 4*uintptr(end-start)):
		r.stop(WriteFailed)
	default:
		f.Flushed.Store(to)
		clear(f.Ring[start:end])
		f.Free.Store(to)
	}
}

func (r *Recorder) stop(cause Stop) {
	if r.file.Stopped.CompareAndSwap(0, cause) {
		r.Stopped(cause)
	}
}

// Pair writes a record that has two more words: a Retire or a Clock.
func (r *Recorder) Pair(op Op, goroutine, a, b uint32) {
	if s := r.begin(4, goroutine); s != nil {
		s[2], s[3] = a, b
		s.commit(NewTag(op, 4, 0))
	}
}

// define adds to the definition of a site or a class.
func (r *Recorder) define(id uint32, texts ...string) {
	for _, text := range texts {
		for text != "" {
			size := min(len(text), 4*(MaxWords-2))
			words := 2 + (size+3)/4
			s := r.begin(words, uint32(size))
			if s == nil {
				return
			}
			s.putText(2, text[:size])
			s.commit(NewTag(Text, words, id))
			text = text[size:]
		}
	}
}

func (s *slot) putText(at uint8, text string) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&s[at])), len(text)), text)
}
