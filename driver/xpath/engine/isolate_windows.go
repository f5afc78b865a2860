package engine

import (
	"os/exec"
	"syscall"
)

// isolate keeps Ctrl-C from a worker, where it would look like a crash.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
