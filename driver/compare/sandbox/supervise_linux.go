//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A request is struct seccomp_notif: a system call that waits for an answer.
type request struct {
	id         uint64
	pid, flags uint32
	call       int32
	arch       uint32
	pc         uint64
	args       [6]uint64
}

// A response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

func proceed() response              { return response{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE} }
func fail(errno unix.Errno) response { return response{errno: -int32(errno)} }

// A supervisor answers the system calls that the filter does not let through.
type supervisor struct {
	process  *Process
	launched bool // the launcher has become the program
}

// serve returns when the program has ended.
func (s *supervisor) serve(listener int) {
	defer unix.Close(listener)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		var r request
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&r))); errno != 0 {
			continue // the caller was interrupted
		}
		answer := s.answer(&r)
		answer.id = r.id
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		// If a signal has interrupted the launcher's call, the answer is not delivered and the call is made again.
		s.launched = s.launched || r.call == unix.SYS_EXECVE && errno != unix.ENOENT
	}
}

func (s *supervisor) note(format string, args ...any) {
	line := strings.NewReplacer(s.process.bin()+"/", "", s.process.dir+"/scratch", "$SCRATCH", s.process.dir, "$SCRATCH/..").Replace(fmt.Sprintf(format, args...))
	_, _ = s.process.effects.WriteString(line + "\n")
}

func (s *supervisor) refuse(errno unix.Errno, format string, args ...any) response {
	s.note("refused "+format, args...)
	return fail(errno)
}

func (s *supervisor) answer(r *request) response {
	a := r.args
	cwd := unix.AT_FDCWD
	switch r.call {
	case unix.SYS_OPENAT:
		if path := r.path(a[0], a[1], true); path != os.DevNull {
			return s.change("write", unix.EACCES, path)
		}
		return proceed()
	case unix.SYS_MKDIRAT:
		return s.change("make the folder", unix.EACCES, r.path(a[0], a[1], false))
	case unix.SYS_UNLINKAT: // to say that it is not there stops a recursive removal
		return s.change("remove", unix.ENOENT, r.path(a[0], a[1], false))
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2:
		return s.change("rename", unix.EACCES, r.path(a[0], a[1], false), r.path(a[2], a[3], false))
	case unix.SYS_LINKAT:
		return s.change("link", unix.EACCES, r.path(a[0], a[1], true), r.path(a[2], a[3], false))
	case unix.SYS_SYMLINKAT:
		return s.change("make the link", unix.EACCES, r.path(a[1], a[2], false))
	case unix.SYS_TRUNCATE:
		return s.change("truncate", unix.EACCES, r.path(uint64(cwd), a[0], true))
	case unix.SYS_FCHMOD:
		return s.attribute(r.path(a[0], 0, true), "mode %o", a[1]&0o7777)
	case unix.SYS_FCHMODAT:
		return s.attribute(r.path(a[0], a[1], true), "mode %o", a[2]&0o7777)
	case unix.SYS_FCHOWN:
		return s.attribute(r.path(a[0], 0, true), "owner %d:%d", int32(a[1]), int32(a[2]))
	case unix.SYS_FCHOWNAT:
		return s.attribute(r.path(a[0], a[1], true), "owner %d:%d", int32(a[2]), int32(a[3]))
	case unix.SYS_UTIMENSAT:
		return s.attribute(r.path(a[0], a[1], true), "times %x", r.read(a[2], 32))
	case unix.SYS_FLOCK:
		return s.attribute(r.path(a[0], 0, true), "lock %d", a[1])
	case unix.SYS_CHDIR, unix.SYS_FCHDIR:
		s.note("wrote")
		return proceed()
	case unix.SYS_NEWFSTATAT: // every program is found, so that the attempt to run it can be seen
		if path := r.text(a[1]); filepath.Dir(path) == s.process.bin() && filepath.Clean(path) == path {
			_ = os.WriteFile(path, nil, 0o700)
		}
		return proceed()
	case unix.SYS_CLONE: // the first half of starting a program, which is refused in the second
		if a[0]&^(unix.CLONE_PIDFD|0xff) == unix.CLONE_VFORK|unix.CLONE_VM {
			return proceed()
		}
		return s.refuse(unix.EPERM, "start a process")
	case unix.SYS_EXECVE:
		if !s.launched {
			return proceed()
		}
		return s.refuse(unix.EACCES, "run %q with %q", r.text(a[0]), r.texts(a[1]))
	case unix.SYS_SOCKET, unix.SYS_SOCKETPAIR: // a stream does nothing until it is connected or bound
		if family := a[0]; a[1]&0xf == unix.SOCK_STREAM && (a[2] == 0 || a[2] == unix.IPPROTO_TCP) && (family == unix.AF_INET || family == unix.AF_INET6 || family == unix.AF_UNIX) {
			return proceed()
		}
		return s.refuse(unix.EACCES, "open a socket of family %d and type %d", a[0], a[1]&0xf)
	case unix.SYS_CONNECT:
		return s.refuse(unix.ECONNREFUSED, "connect to %s", address(r.read(a[1], int(min(a[2], 128)))))
	case unix.SYS_BIND:
		where := address(r.read(a[1], int(min(a[2], 128))))
		if where == "[::1]:0" || where == "[::ffff:127.0.0.1]:0" { // package net asks once whether there is IPv6
			return fail(unix.EADDRNOTAVAIL)
		}
		return s.refuse(unix.EACCES, "listen on %s", where)
	case unix.SYS_KILL, unix.SYS_TGKILL:
		return s.refuse(unix.EPERM, "send a signal")
	case unix.SYS_FCNTL:
		if a[1] == unix.F_DUPFD_CLOEXEC {
			return proceed()
		}
		return fail(unix.EINVAL)
	case unix.SYS_IOCTL:
		if code := uint32(a[1]); code == unix.TCGETS || code == unix.TIOCGWINSZ {
			return fail(unix.ENOTTY)
		}
	case unix.SYS_CLONE3, unix.SYS_PIDFD_OPEN, unix.SYS_PRCTL, unix.SYS_FCHMODAT2, unix.SYS_OPENAT2:
		return fail(unix.ENOSYS) // callers do without these
	}
	return s.refuse(unix.EPERM, "make system call %d", r.call)
}

func (s *supervisor) inside(path string) bool {
	return strings.HasPrefix(path, s.process.scratch()+"/")
}

// change lets a change to some files happen if all are inside the scratch folder.
func (s *supervisor) change(verb string, errno unix.Errno, paths ...string) response {
	for _, path := range paths {
		_, err := os.Lstat(path)
		switch {
		case s.inside(path):
		case path == "":
			return fail(unix.ENOENT)
		case path == s.process.scratch() && verb == "write":
			return fail(unix.EISDIR)
		case verb == "remove" && err != nil:
			return s.refuse(errno, "%s %q%s", verb, paths, NoChange)
		case verb == "make the folder" && err == nil:
			return s.refuse(unix.EEXIST, "%s %q%s", verb, paths, NoChange)
		default:
			return s.refuse(errno, "%s %q", verb, paths)
		}
	}
	s.note("wrote")
	return proceed()
}

// attribute records a change that Landlock cannot keep inside a folder, and never makes it.
func (s *supervisor) attribute(path, format string, args ...any) response {
	what := fmt.Sprintf("give %q the %s", path, fmt.Sprintf(format, args...))
	if _, err := os.Lstat(path); err != nil && (path == "" || s.inside(path)) {
		return fail(unix.ENOENT)
	} else if !s.inside(path) {
		return s.refuse(unix.EPERM, "%s", what)
	}
	s.note("skipped %s", what)
	return response{}
}

// read returns up to n bytes of the caller's memory.
func (r *request) read(address uint64, n int) []byte {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", r.pid))
	if err != nil {
		return nil
	}
	defer memory.Close()
	data := make([]byte, n)
	n, _ = memory.ReadAt(data, int64(address))
	return data[:n]
}

func (r *request) text(address uint64) string {
	text, _, ended := bytes.Cut(r.read(address, unix.PathMax), []byte{0})
	if !ended {
		return "/(unreadable)"
	}
	return string(text)
}

func (r *request) texts(address uint64) (all []string) {
	for list := r.read(address, 8*256); len(list) >= 8 && binary.NativeEndian.Uint64(list) != 0; list = list[8:] {
		all = append(all, r.text(binary.NativeEndian.Uint64(list)))
	}
	return all
}

// path returns the file that a folder's descriptor and a name lead to, or "" for an empty name. Without a
// name it is the descriptor's own file.
func (r *request) path(dir, name uint64, follow bool) string {
	var path string
	if name != 0 {
		if path = r.text(name); path == "" {
			return ""
		}
	}
	if !filepath.IsAbs(path) {
		link := "fd/" + strconv.Itoa(int(int32(dir)))
		if int32(dir) == unix.AT_FDCWD {
			link = "cwd"
		}
		base, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", r.pid, link))
		path = base + "/" + path
	}
	parent, last := filepath.Split(strings.TrimRight(path, "/"))
	if real, err := filepath.EvalSymlinks(path); err == nil && follow {
		return real
	} else if real, err := filepath.EvalSymlinks(parent); err == nil && parent != "" {
		return filepath.Join(real, last)
	}
	return filepath.Clean(path)
}

// address describes a struct sockaddr.
func address(raw []byte) string {
	if len(raw) < 4 {
		return "nowhere"
	}
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_INET && len(raw) >= 8:
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	case family == unix.AF_INET6 && len(raw) >= 24:
		ip = netip.AddrFrom16([16]byte(raw[8:]))
	default:
		return strconv.Quote(string(bytes.Trim(raw[2:], "\x00")))
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:])).String()
}
