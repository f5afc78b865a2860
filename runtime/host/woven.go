//go:build heddle_woven

package host

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Use only the methods that these types share with those of sync/atomic.
type (
	Int32          = atomic.Int32
	Int64          = atomic.Int64
	Uint64         = atomic.Uint64
	Uintptr        = atomic.Uintptr
	Pointer[T any] = atomic.Pointer[T]
)

// The functions are documented in plain.go and defined in inject/runtime/host.go.

//go:linkname Getenv runtime.heddleGetenv
func Getenv(key string) string

//go:linkname Print runtime.heddlePrint
//go:noescape
func Print(s string)

//go:linkname Exit runtime.heddleExit
func Exit(code int)

//go:linkname Pin runtime.heddlePin
func Pin() int

//go:linkname Unpin runtime.heddleUnpin
func Unpin()

//go:linkname Frames runtime.heddleFrames
//go:noescape
func Frames(pc uintptr, into []Frame) int

//go:linkname StdFile runtime.heddleStdFile
func StdFile() string

//go:linkname alloc runtime.heddleAlloc
func alloc(size, align uintptr) unsafe.Pointer

//go:linkname static runtime.heddleStatic
func static(p unsafe.Pointer, size uintptr)

//go:linkname Pause runtime.heddlePause
func Pause(tries int)

// writeFile is set by package os, through inject/os/host.go.
//
//go:linkname writeFile
var writeFile func(name, data string) error

type noOS struct{}

func (noOS) Error() string { return "the program does not import package os" }

func WriteFile(name, data string) error {
	if writeFile == nil {
		return noOS{}
	}
	return writeFile(name, data)
}
