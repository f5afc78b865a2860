package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

type spinLock = host.Lock

// A pool hands out memory that is not on the heap, and only ever holds a T. A reader that races with get and
// giveBack therefore sees stale values, never a wild pointer. Values come back as they were given. The caller
// is pinned, and may hold any lock.
type pool[T any] struct{ shelf }

type shelf struct {
	lock spinLock
	free host.Ref[tag]
	made int
}

// A tag stands before each value. It leads to the value's shelf or, while the value is there, to the next tag.
type tag struct {
	_  [0]host.Word
	to host.Ref[byte]
}

func (p *pool[T]) get() *T { return (*T)(p.take(unsafe.Sizeof(*(*T)(nil)))) }

func (s *shelf) take(size uintptr) unsafe.Pointer {
	s.lock.Lock()
	if s.free.Load() == nil {
		s.stock(size)
	}
	t := s.free.Load()
	next := t.to.Load()
	s.free.Store((*tag)(unsafe.Pointer(next)))
	s.lock.Unlock()
	for offset := uintptr(0); offset < min(size+64, 512); offset += 64 {
		host.Prefetch(uintptr(unsafe.Pointer(next)) + offset)
	}
	t.to.Store((*byte)(unsafe.Pointer(s)))
	return unsafe.Add(unsafe.Pointer(t), unsafe.Sizeof(*t))
}

// stock fills an empty shelf, with more values the more it has needed.
func (s *shelf) stock(size uintptr) {
	n, width := min(s.made+1, 1+16<<10/int(size)), 1+int((size+unsafe.Sizeof(tag{})-1)/unsafe.Sizeof(tag{}))
	tags := host.Make[tag](n * width)
	for i := width; i < len(tags); i += width {
		tags[i-width].to.Store((*byte)(unsafe.Pointer(&tags[i])))
	}
	s.free.Store(&tags[0])
	s.made += n
}

// giveBack returns a value to the pool that it came from.
func giveBack[T any](value *T) {
	(*tag)(unsafe.Add(unsafe.Pointer(value), -int(unsafe.Sizeof(tag{})))).shelve()
}

func (t *tag) shelve() {
	s := (*shelf)(unsafe.Pointer(t.to.Load()))
	s.lock.Lock()
	t.to.Store((*byte)(unsafe.Pointer(s.free.Load())))
	s.free.Store(t)
	s.lock.Unlock()
}

// A depot has the pools of one processor. What dies goes back there, so memory follows the number of monitors
// that are alive, and is used again while it is in that processor's cache.
type depot struct {
	monitors [masks]shelf // by the number of their nodes
	marks    pool[node]
	attempts pool[attempt]
	_        [64]byte
}

var depots [64]depot

func depotOf(processor int) *depot { return &depots[uint(processor)%uint(len(depots))] }

// mix scrambles the bits of x, one to one.
func mix(x uint64) uint64 {
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

// Hash returns a hash of the bytes of s that is the same in every run.
func Hash(s string) uint64 {
	h := uint64(len(s))
	for ; len(s) >= 8; s = s[8:] {
		h = mix(h ^ (uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56))
	}
	var rest uint64
	for i := range len(s) {
		rest = rest<<8 | uint64(s[i])
	}
	return mix(mix(h) ^ rest)
}
