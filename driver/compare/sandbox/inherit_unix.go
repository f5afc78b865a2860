//go:build !windows

package sandbox

import (
	"os"
	"os/exec"
)

// inherit hands two files to a command, and returns the numbers that they have there.
func inherit(cmd *exec.Cmd, a, b *os.File) string {
	cmd.ExtraFiles = []*os.File{a, b}
	return "3 4"
}
