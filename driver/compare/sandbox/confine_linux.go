//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The limits of a confined program.
const (
	maxMemory   = 1 << 30
	maxFileSize = 64 << 20
	maxSeconds  = 900 // of CPU time; the driver keeps a much shorter watch on each input
)

// handover is the number of the socket over which the launcher sends the filter's listener.
const handover = 5

// Available returns why programs cannot be confined here, or nil if they can.
func Available() error {
	if _, err := landlockVersion(); err != nil {
		return fmt.Errorf("the kernel offers no Landlock (%w)", err)
	}
	action := uint32(unix.SECCOMP_RET_USER_NOTIF)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action))); errno != 0 {
		return fmt.Errorf("the kernel offers no seccomp notifications (%w)", errno)
	}
	return nil
}

func landlockVersion() (uintptr, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return version, nil
}

// Enter confines this process to its current folder, and replaces it by the program.
func Enter(program string) error {
	runtime.LockOSThread() // all that follows holds for one thread, which is the one that exec keeps
	if _, err := unix.GetsockoptInt(handover, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
		return errors.New("only heddle itself can start a confined program")
	}
	unix.CloseOnExec(handover)
	unix.Umask(0o022) // the modes of files are compared
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	for resource, most := range map[int]uint64{unix.RLIMIT_DATA: maxMemory, unix.RLIMIT_FSIZE: maxFileSize, unix.RLIMIT_CPU: maxSeconds, unix.RLIMIT_CORE: 0} {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: min(most, limit.Max), Max: min(most, limit.Max)}); err != nil {
			return err
		}
	}
	if err := restrictWrites(); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	rules := filter(uint32(os.Getpid()))
	code := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&code)))
	if errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	if err := unix.Sendmsg(handover, []byte{0}, unix.UnixRights(int(listener)), nil, 0); err != nil {
		return err
	}
	return syscall.Exec(program, []string{"program"}, os.Environ())
}

// restrictWrites has the kernel refuse changes outside the current folder. The supervisor refuses them
// first, but it reads paths that the program could change under it.
func restrictWrites() error {
	version, err := landlockVersion()
	if err != nil {
		return err
	}
	var fileRights uint64 = unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	var dirRights uint64 = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
	const never = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	if version >= 2 {
		dirRights |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version >= 3 {
		fileRights |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	handled := fileRights | dirRights | never // the first field of struct landlock_ruleset_attr
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	for path, rights := range map[string]uint64{".": fileRights | dirRights, os.DevNull: fileRights} {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
		if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
			return errno
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// startConfined starts the launcher, and supervises it from then on.
func (p *Process) startConfined() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "handover")
	p.cmd.ExtraFiles = append(p.cmd.ExtraFiles, theirs)
	// A group of its own keeps it from reading the terminal. A session of its own would also undo the user's nice.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := errors.Join(p.cmd.Start(), theirs.Close()); err != nil {
		return err
	}
	control := make([]byte, unix.CmsgSpace(4))
	var n int
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, n, _, _, err = unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return errors.Join(errors.New("the launcher failed"), err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return err
	}
	done := make(chan struct{})
	p.release = func() { <-done }
	go func() {
		defer close(done)
		(&supervisor{process: p}).serve(fds[0])
	}()
	return nil
}
