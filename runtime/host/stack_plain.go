//go:build !heddle_woven

package host

import (
	"os"
	"runtime"
)

const (
	framePointers = false
	// On arm64 a frame pointer is at the bottom of its frame, and on amd64 at the top.
	localsAboveFramePointer = false
)

// Callers stores the return addresses of the calling goroutine, as far as they fit, and returns how many.
func Callers(pcs []uintptr) int { return runtime.Callers(1, pcs) }

// PageOf returns the word that the page of the heap at an address keeps for the monitors, or nil if the
// address is not on the heap. Tests supply their own heap.
var PageOf = func(uintptr) *Uintptr { return nil }

// Collect runs the collector, and waits until it has swept.
var Collect = runtime.GC

// Args returns the process's arguments.
func Args() []string { return os.Args }
