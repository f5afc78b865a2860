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

// Usage returns the processor time that the program has had, and whether it wants more. Here it is not known.
func (*Process) Usage() (used time.Duration, runnable bool) { return 0, false }

// Cost returns what Usage would have come to in a program that has been closed.
func (*Process) Cost() time.Duration { return 0 }
