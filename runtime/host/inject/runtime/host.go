//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	_ "github.com/heddle/heddle/runtime/process" // every weave checks its options
)

// This file implements package host.

//go:linkname heddleGetenv
func heddleGetenv(key string) string { return gogetenv(key) }

//go:linkname heddlePrint
func heddlePrint(s string) {
	for len(s) > 0 {
		n := write(2, noescape(unsafe.Pointer(unsafe.StringData(s))), int32(len(s)))
		if n <= 0 {
			return
		}
		s = s[n:]
	}
}

//go:linkname heddleExit
func heddleExit(code int) { exit(int32(code)) }

//go:linkname heddlePin
//go:nosplit
func heddlePin() int { return int(acquirem().p.ptr().id) }

//go:linkname heddleUnpin
//go:nosplit
func heddleUnpin() { releasem(getg().m) }

//go:linkname heddlePause
func heddlePause(tries int) {
	if tries < 16 {
		procyield(8)
	} else {
		osyield()
	}
}

//go:linkname heddleFrames
func heddleFrames(pc uintptr, into []heddlehost.Frame) int {
	f := findfunc(pc - 1)
	if !f.valid() {
		return 0
	}
	n := 0
	u, at := newInlineUnwinder(f, pc-1)
	for ; at.valid() && n < len(into); at = u.next(at) {
		src := u.srcFunc(at)
		file, line := u.fileLine(at)
		into[n] = heddlehost.Frame{Function: src.name(), File: file, Line: line, Entry: f.entry(), Wrapper: src.funcID == abi.FuncIDWrapper}
		n++
	}
	return n
}

//go:linkname heddleStdFile
func heddleStdFile() string {
	pc := abi.FuncPCABIInternal(gopanic)
	file, _ := funcline(findfunc(pc), pc)
	return file
}
