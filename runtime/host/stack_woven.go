//go:build heddle_woven

package host

import (
	"internal/goarch"
	_ "unsafe"
)

// The declarations are documented in stack_plain.go.

const (
	framePointers           = goarch.IsAmd64|goarch.IsArm64 == 1
	localsAboveFramePointer = goarch.IsArm64 == 1
)

//go:linkname Callers runtime.heddleCallers
//go:noescape
func Callers(pcs []uintptr) int

//go:linkname PageOf runtime.heddlePageOf
func PageOf(address uintptr) *Uintptr

//go:linkname Collect runtime.heddleCollect
func Collect()

//go:linkname Args runtime.heddleArgs
func Args() []string
