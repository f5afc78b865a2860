package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// harmlessHere returns the harmless calls that not every architecture has.
func harmlessHere() []uint32 { return nil }
