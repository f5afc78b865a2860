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

func (f *File) word(position uint64) *uint32 { return &f.Ring[position%RingWords] }

func (f *File) tag(position uint64) *host.Int32 {
	return (*host.Int32)(unsafe.Pointer(f.word(position)))
}

// begin reserves a record and writes its second word. The tag that it leaves lets a reader step over a
// record that the end of the process has cut short.
func (r *Recorder) begin(words int, second uint32) (position uint64, ok bool) {
	f := r.file
	end := uint64(f.Head.Add(int64(words)))
	if end > f.Free.Load()+RingWords && !r.makeRoom(end) {
		return 0, false
	}
	position = end - uint64(words)
	*f.word(position), *f.word(position + 1) = uint32(words), second
	return position, true
}

func (r *Recorder) makeRoom(end uint64) bool {
	for tries := 0; r.On(); tries++ {
		r.flushing.Lock()
		if end > r.file.Free.Load()+RingWords && r.On() {
			r.flush()
		}
		r.flushing.Unlock()
		if end <= r.file.Free.Load()+RingWords {
			return true
		}
		host.Pause(tries) // an earlier record is still being written
	}
	return false
}

// flush moves the complete records at the start of the ring to the end of the file.
func (r *Recorder) flush() {
	f := r.file
	from := f.Free.Load()
	to := from
	for to < from+RingWords {
		tag := Tag(f.tag(to).Load())
		if tag.Op() == Pending {
			break
		}
		to += uint64(tag.Words())
	}
	if uint64(unsafe.Sizeof(*f))+4*to > r.Limit {
		r.stop(Full)
		return
	}
	start := from % RingWords
	first := min(to-from, RingWords-start)
	pieces := [2][]uint32{f.Ring[start : start+first], f.Ring[:to-from-first]}
	for _, piece := range pieces {
		if len(piece) > 0 && !r.Append(unsafe.Pointer(&piece[0]), 4*uintptr(len(piece))) {
			r.stop(WriteFailed)
			return
		}
	}
	f.Flushed.Store(to)
	clear(pieces[0])
	clear(pieces[1])
	f.Free.Store(to)
}

func (r *Recorder) stop(cause Stop) {
	if r.file.Stopped.CompareAndSwap(0, cause) {
		r.Stopped(cause)
	}
}

// Pair writes a record that has two more words: a Retire or a Clock.
func (r *Recorder) Pair(op Op, goroutine, a, b uint32) {
	if at, ok := r.begin(4, goroutine); ok {
		*r.file.word(at + 2), *r.file.word(at + 3) = a, b
		r.file.commit(at, NewTag(op, 4, 0))
	}
}

// define adds to the definition of a site or a class.
func (r *Recorder) define(id uint32, texts ...string) {
	for _, text := range texts {
		for text != "" {
			size := min(len(text), 4*(MaxWords-2))
			words := 2 + (size+3)/4
			at, ok := r.begin(words, uint32(size))
			if !ok {
				return
			}
			r.file.putText(at+2, text[:size])
			r.file.commit(at, NewTag(Text, words, id))
			text = text[size:]
		}
	}
}

// putText fills words that are zero.
func (f *File) putText(position uint64, text string) {
	for i := range len(text) {
		*f.word(position + uint64(i/4)) |= uint32(text[i]) << (i % 4 * 8)
	}
}
