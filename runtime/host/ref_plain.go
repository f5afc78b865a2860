//go:build !heddle_woven

package host

import (
	"sync/atomic"
	"unsafe"
)

// A Ref points to memory from [New]. It is written under a lock, and may be read without one.
type Ref[T any] struct{ p unsafe.Pointer }

// Load returns the pointer.
func (r *Ref[T]) Load() *T { return (*T)(atomic.LoadPointer(&r.p)) }

// Store sets the pointer, with no promise of order before the lock is released.
func (r *Ref[T]) Store(p *T) { r.Publish(p) }

// Publish sets the pointer, such that a reader who sees it also sees what it points to.
func (r *Ref[T]) Publish(p *T) { atomic.StorePointer(&r.p, unsafe.Pointer(p)) }

// A Word is to a number what a Ref is to a pointer.
type Word struct{ value atomic.Uint64 }

// Load returns the number.
func (w *Word) Load() uint64 { return w.value.Load() }

// Store sets the number, as Ref.Store does.
func (w *Word) Store(v uint64) { w.value.Store(v) }

// A Count is a smaller Word, of which locks are made.
type Count struct{ value atomic.Int32 }

// Load returns the number.
func (c *Count) Load() int32 { return c.value.Load() }

// Store sets the number, as Ref.Store does.
func (c *Count) Store(v int32) { c.value.Store(v) }

// CompareAndSwap atomically replaces old by new.
func (c *Count) CompareAndSwap(old, new int32) bool { return c.value.CompareAndSwap(old, new) }

// Release sets the number, such that whoever sees it also sees all that was stored before.
func (c *Count) Release(v int32) { c.value.Store(v) }

// Fence keeps later stores from being seen before earlier ones.
func Fence() {}

// Prefetch hints that the memory at an address, which need not be valid, will soon be used.
func Prefetch(uintptr) {}
