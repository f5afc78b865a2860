//go:build unix

package engine

import (
	"os/exec"
	"syscall"
)

// isolate gives a worker a process group of its own. Ctrl-C then reaches only heddle, and does not look
// like a crash, and whatever the worker starts is killed with it.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
