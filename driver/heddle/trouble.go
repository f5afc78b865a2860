package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/heddle/heddle/driver/terminal"
)

// complain prints an error and, if a disk is at fault, the next step.
func complain(err error) {
	fmt.Fprintln(os.Stderr, "heddle:", err)
	failed, ok := errors.AsType[*fs.PathError](err)
	temporary := ok && (failed.Path == os.TempDir() || strings.HasPrefix(failed.Path, filepath.Join(os.TempDir(), "heddle-")))
	switch {
	case temporary:
		fmt.Fprintln(os.Stderr, "Set TMPDIR to a folder that can be written, and has room.")
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		fmt.Fprintln(os.Stderr, "Make room on that disk, and run the command again.")
	case errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission) && ok && (failed.Op == "write" || failed.Op == "mkdir"):
		fmt.Fprintln(os.Stderr, "Make that folder writable, or use another.")
	}
}

// unlessInterrupted returns the result of work that does not watch ctx, and abandons it if ctx ends first.
// Meanwhile it shows what is being done. The work must start no process, and the caller must then end the command.
func unlessInterrupted[T any](ctx context.Context, what string, work func() (T, error)) (T, error) {
	defer terminal.Await(what)()
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer catch(&err)
		result, err = work()
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// catch, when deferred, turns a panic into an error, and keeps its stack in a file.
func catch(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	evidence := "the command that you ran"
	if f, failed := os.CreateTemp("", "heddle-fault-*.txt"); failed == nil {
		_, _ = fmt.Fprintf(f, "%v\n\n%s", cause, debug.Stack())
		_, evidence = f.Close(), evidence+", and the file "+f.Name()
	}
	*err = fmt.Errorf("internal error: %v\nThis is a fault in heddle. Please report it with %s", cause, evidence)
}
