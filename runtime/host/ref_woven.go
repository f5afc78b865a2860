//go:build heddle_woven

package host

import (
	"internal/runtime/atomic"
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
