//go:build heddle_woven

package host

import (
	"internal/goarch"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// The declarations are documented in ref_plain.go.

type Ref[T any] struct{ address uintptr }

func (r *Ref[T]) Load() *T { return (*T)(unsafe.Pointer(atomic.Loaduintptr(&r.address))) }

func (r *Ref[T]) Store(p *T) { r.address = uintptr(unsafe.Pointer(p)) }

func (r *Ref[T]) Publish(p *T) { atomic.Storeuintptr(&r.address, uintptr(unsafe.Pointer(p))) }

type Word struct {
	_     [0]atomic.Uint64
	value uint64
}

func (w *Word) Load() uint64 { return atomic.Load64(&w.value) }

func (w *Word) Store(v uint64) { w.value = v }

type Count struct{ value uint32 }

func (c *Count) Load() int32 { return int32(atomic.Load(&c.value)) }

func (c *Count) Store(v int32) { c.value = uint32(v) }

func (c *Count) CompareAndSwap(old, new int32) bool {
	return atomic.Cas(&c.value, uint32(old), uint32(new))
}

func (c *Count) Release(v int32) {
	if goarch.IsAmd64 == 1 {
		c.value = uint32(v) // amd64 keeps stores in order, and so does the compiler
	} else {
		atomic.Store(&c.value, uint32(v))
	}
}

func Fence() {
	if goarch.IsAmd64 == 0 {
		fence()
	}
}

//go:linkname fence runtime.heddleFence
func fence()

func Prefetch(address uintptr) { sys.Prefetch(address) }
