//go:build heddle_inject

package runtime

import (
	"internal/runtime/syscall/linux"
	"unsafe"
)

// heddleTraceOwnMkdir serves a program that has no package syscall.
func heddleTraceOwnMkdir(dir string) {
	const workingFolder = ^uintptr(99) // AT_FDCWD
	mkdirat := map[string]uintptr{"386": 296, "amd64": 258, "arm": 323, "arm64": 34, "loong64": 34, "riscv64": 34}[GOARCH]
	if heddleTraceName = dir + "\x00"; mkdirat != 0 { // in a variable of the package, the text is on the heap and cannot move
		linux.Syscall6(mkdirat, workingFolder, uintptr(unsafe.Pointer(unsafe.StringData(heddleTraceName))), 0o777, 0, 0, 0)
	}
}
