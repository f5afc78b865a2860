//go:build unix && !linux

package engine

import "syscall"

// dieWithParent does nothing, since only Linux offers it. An orphan ends when it next reads its input.
func dieWithParent(*syscall.SysProcAttr) {}
