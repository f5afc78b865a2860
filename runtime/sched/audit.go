package sched

import "unsafe"

// This file has what exhaustive search needs to know beyond the steps.

// A Use is a stretch of memory that code without yield points may read or write.
type Use struct {
	Object unsafe.Pointer
	Size   uintptr
	Writes bool
}

// An Auditor is an Observer that is told what tasks do between their steps.
type Auditor interface {
	// Used says that t uses memory. Depth is that of the stack which makes a call for it, or 0 if there is no call.
	Used(t *Task, uses []Use, site, depth uintptr)
	// Unseen says that the code at a site may use any memory, now or later.
	Unseen(site uintptr)
}

// An Inspector is a World that can look at stacks and at the heap.
type Inspector interface {
	// LibraryDepth returns how deep in the stack of t the innermost call of the standard library is, or 0.
	LibraryDepth(t *Task) uintptr
	// Collections counts the cycles of the garbage collector.
	Collections() uint32
	// InHeap reports whether an address is in the heap.
	InHeap(address uintptr) bool
}

// Audited reports whether the execution has an observer, which must be an Auditor too if the host asks.
func (s *Scheduler) Audited() bool { return s.observer != nil }

// Auditor returns that of an execution which is audited.
func (s *Scheduler) Auditor() Auditor { return s.observer.(Auditor) }
