// Package host is what heddle's runtime needs from Go's: atomics, memory outside the heap, symbols
// and a little I/O.
//
// In a woven program these are Go's runtime internals, reached through the files that the driver adds
// to Go's own packages from the folder inject. Elsewhere they are the standard library.
package host

import "unsafe"

// A Frame is one function activation, inlined or not. Its strings are not on the heap.
type Frame struct {
	Function, File string
	Line           int
	Entry          uintptr // of the machine function that holds the frame
	Wrapper        bool    // made by the compiler: for go, defer, a method value or a promoted method
}

// New returns a zero T that the collector neither scans nor frees, and that no allocation count
// includes. It must not point into the heap. A T of a multiple of 64 bytes has its cache lines to itself.
func New[T any]() *T { return &Make[T](1)[0] }

// Make is New for n elements.
func Make[T any](n int) []T {
	var element T
	size, align := unsafe.Sizeof(element)*uintptr(n), uintptr(8)
	if size%64 == 0 {
		align = 64
	}
	return unsafe.Slice((*T)(alloc(max(size, 1), align)), n)
}

// Static promises that the elements will never point into the heap. If they are global variables, the collector stops
// looking at them. Only an initialiser of heddle's runtime may call it.
func Static[T any](elements []T) {
	static(unsafe.Pointer(unsafe.SliceData(elements)), uintptr(len(elements))*unsafe.Sizeof(elements[0]))
}

// Keep returns a copy of s in the memory of New.
func Keep(s string) string {
	if s == "" {
		return ""
	}
	b := Make[byte](len(s))
	copy(b, s)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// A Lock is a spin lock that the race detector and the scheduler do not see. Its holder must be pinned
// (see [Pin]) and must not block or allocate on the heap, because the collector takes these locks too.
type Lock struct{ held Count }

// Lock waits for the lock and takes it.
func (l *Lock) Lock() {
	if !l.held.CompareAndSwap(0, 1) {
		l.wait()
	}
}

func (l *Lock) wait() {
	for tries := 0; l.held.Load() != 0 || !l.held.CompareAndSwap(0, 1); tries++ {
		Pause(tries)
	}
}

// Unlock releases the lock.
func (l *Lock) Unlock() { l.held.Release(0) }
