package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// inherit hands two files to a command, and returns the numbers that they have there.
func inherit(cmd *exec.Cmd, a, b *os.File) string {
	handles := []syscall.Handle{syscall.Handle(a.Fd()), syscall.Handle(b.Fd())}
	for _, h := range handles {
		_ = syscall.SetHandleInformation(h, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT) // or Start fails
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	return fmt.Sprint(a.Fd(), b.Fd())
}
