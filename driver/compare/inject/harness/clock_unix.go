//go:build go1.26 && unix

package harness

import (
	"syscall"
	"time"
)

// processorTime returns what the process has had.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
