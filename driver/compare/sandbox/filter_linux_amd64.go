package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// harmlessHere returns the harmless calls that not every architecture has.
func harmlessHere() []uint32 {
	return []uint32{
		unix.SYS_ARCH_PRCTL, unix.SYS_ACCESS, unix.SYS_STAT, unix.SYS_LSTAT, unix.SYS_READLINK,
		unix.SYS_POLL, unix.SYS_EPOLL_WAIT, unix.SYS_DUP2, unix.SYS_TIME, unix.SYS_GETRLIMIT,
	}
}
