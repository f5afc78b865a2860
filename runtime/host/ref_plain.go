//go:build !heddle_woven

package host

import "sync/atomic"

// A Ref points to memory from [New]. It is written under a lock, and may be read without one.
type Ref[T any] struct{ p atomic.Pointer[T] }

// Load returns the pointer.
func (r *Ref[T]) Load() *T { return r.p.Load() }

// Store sets the pointer, with no promise of order before the lock is released.
func (r *Ref[T]) Store(p *T) { r.p.Store(p) }

// Publish sets the pointer, such that a reader who sees it also sees what it points to.
func (r *Ref[T]) Publish(p *T) { r.p.Store(p) }

// A Word is to a number what a Ref is to a pointer.
type Word struct{ value atomic.Uint64 }

// Load returns the number.
func (w *Word) Load() uint64 { return w.value.Load() }

// Store sets the number, as Ref.Store does.
func (w *Word) Store(v uint64) { w.value.Store(v) }
