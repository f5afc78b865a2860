//go:build !heddle_woven

package host

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Atomic types. In a woven program they make no happens-before edge for the race detector.
type (
	// Int32 is an atomic int32.
	Int32 = atomic.Int32
	// Int64 is an atomic int64.
	Int64 = atomic.Int64
	// Uint64 is an atomic uint64.
	Uint64 = atomic.Uint64
	// Uintptr is an atomic uintptr.
	Uintptr = atomic.Uintptr
	// Pointer is an atomic *T.
	Pointer[T any] = atomic.Pointer[T]
)

// Getenv returns a variable of the environment that the process started with.
func Getenv(key string) string { return os.Getenv(key) }

// Print writes s to the standard error that the process started with. It does not allocate.
func Print(s string) { _, _ = os.Stderr.WriteString(s) }

// Exit ends the process at once.
func Exit(code int) { os.Exit(code) }

// WriteFile replaces the content of a file.
func WriteFile(name, data string) error { return os.WriteFile(name, []byte(data), 0o666) }

// Pin keeps the goroutine from being preempted until Unpin, and returns the number of its processor.
func Pin() int { return 0 }

// Unpin undoes one Pin.
func Unpin() {}

// Frames stores the frames at the return address pc, innermost first, as far as they fit, and returns
// how many it stored. It does not allocate.
func Frames(pc uintptr, into []Frame) int {
	f, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return copy(into, []Frame{{Function: f.Function, File: f.File, Line: f.Line, Entry: f.Entry}})
}

// StdFile returns the name that a file of package runtime has in this program.
func StdFile() string {
	pcs := make([]uintptr, 1)
	runtime.Callers(0, pcs)
	f, _ := runtime.CallersFrames(pcs).Next()
	return f.File
}

var arena struct {
	sync.Mutex
	blocks [][]uint64
}

func alloc(size, _ uintptr) unsafe.Pointer {
	block := make([]uint64, (size+7)/8)
	arena.Lock()
	defer arena.Unlock()
	arena.blocks = append(arena.blocks, block)
	return unsafe.Pointer(&block[0])
}

func static(unsafe.Pointer, uintptr) {}

// Pause waits a little, and longer after many tries, for another thread to release a lock.
func Pause(int) { runtime.Gosched() }
