//go:build heddle_inject && !unix

package runtime

import (
	"unsafe"

	heddletrace "github.com/heddle/heddle/runtime/trace"
)

func heddleTraceCreate(string) (file *heddletrace.File, cause string) {
	return nil, "heddle cannot write traces on " + GOOS
}

func heddleTraceAppend(unsafe.Pointer, uintptr) bool { return false }
