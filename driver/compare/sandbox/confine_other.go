//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"errors"
	"time"
)

// Available returns why programs cannot be confined here, or nil if they can.
func Available() error { return errors.New("confinement needs Linux on amd64 or arm64") }

// Enter confines this process and replaces it by the program.
func Enter(string) error { return Available() }

func (*Process) startConfined() error { return Available() }

// Used returns the processor time that a running program has had. Here all its time counts as sleep.
func (*Process) Used() time.Duration { return 0 }

// Runnable reports whether the program is known to want a processor.
func (*Process) Runnable() bool { return false }

// Cost returns what Used would have come to in a program that has been closed.
func (*Process) Cost() time.Duration { return 0 }
