//go:build unix

package toolexec

import (
	"os"
	"os/exec"
	"syscall"
)

// become replaces heddle with the command.
func become(command []string) error {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}
