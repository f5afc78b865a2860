//go:build !linux || !(amd64 || arm64)

package sandbox

import "errors"

// Available returns why programs cannot be confined here, or nil if they can.
func Available() error { return errors.New("confinement needs Linux on amd64 or arm64") }

// Enter confines this process and replaces it by the program.
func Enter(string) error { return Available() }

func (*Process) startConfined() error { return Available() }
