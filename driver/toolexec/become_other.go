//go:build !unix

package toolexec

import (
	"os"
	"os/exec"
)

// become runs the command on heddle's standard streams.
func become(command []string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
