//go:build heddle_inject && linux && (amd64 || arm64)

package runtime

import (
	"internal/goarch"
	"internal/runtime/syscall/linux"
	"unsafe"
)

// The kernel is asked directly. The network poller runs on other threads too, so what it knows depends on timing.
const exploreAsksKernel = true

type explorePollFD struct {
	fd            int32
	wanted, found int16
}

var explorePollFDs []explorePollFD

func explorePoll(tasks []*exploreTask) {
	const (
		sysPpoll        = 271*goarch.IsAmd64 + 73*goarch.IsArm64
		pollIn, pollOut = 1, 4
	)
	explorePollFDs = explorePollFDs[:0]
	for _, t := range tasks {
		fd := explorePollFD{fd: int32((*pollDesc)(t.Op.Object).fd), wanted: pollIn}
		if t.Op.Delta == 'w' {
			fd.wanted = pollOut
		}
		explorePollFDs = append(explorePollFDs, fd)
	}
	var noWait timespec
	for errno := uintptr(_EINTR); errno == _EINTR; {
		_, _, errno = linux.Syscall6(sysPpoll, uintptr(unsafe.Pointer(&explorePollFDs[0])), uintptr(len(tasks)), uintptr(unsafe.Pointer(&noWait)), 0, 0, 0)
	}
	for i, t := range tasks {
		if explorePollFDs[i].found != 0 {
			t.Case = 1
		}
	}
}
