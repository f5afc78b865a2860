package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

type spinLock = host.Lock

// A pool hands out memory that is not on the heap, and only ever holds a T. A reader that races with put
// and get therefore sees stale values, never a wild pointer. Values come back as they were put.
type pool[T any] struct{ free host.Ref[pooled[T]] }

type pooled[T any] struct {
	value T
	next  host.Ref[pooled[T]]
}

func (p *pool[T]) get() *T {
	first := p.free.Load()
	if first == nil {
		return &host.New[pooled[T]]().value
	}
	p.free.Store(first.next.Load())
	return &first.value
}

func (p *pool[T]) put(value *T) {
	first := (*pooled[T])(unsafe.Pointer(value))
	first.next.Store(p.free.Load())
	p.free.Store(first)
}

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
