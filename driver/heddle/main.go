// Heddle is an instrumenting compiler for Go. It runs as the go command's -toolexec tool, and as a
// wrapper around the go command. See "heddle help".
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"time"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/toolexec"
)

// An exitCode is an error that has been reported already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx := context.Background()
	if !toolexec.Invoked(args) {
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, terminal.StopSignals()...)
		defer stop()
		// A further signal then ends heddle at once. One Ctrl-C can come twice, as when go tool passes it on.
		context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	}
	err := dispatch(ctx, args)
	code, reported := errors.AsType[exitCode](err)
	switch {
	case reported && code == report.ExitOK:
	case ctx.Err() != nil: // any error is only its echo
		fmt.Fprintln(os.Stderr, "heddle: interrupted before the work was done")
		return cmp.Or(int(code), report.ExitTrouble)
	case !reported && err != nil:
		complain(err)
		return report.ExitTrouble
	}
	return int(code)
}

func dispatch(ctx context.Context, args []string) (err error) {
	defer catch(&err)
	if !toolexec.Invoked(args) {
		return runCommand(ctx, args)
	}
	err = toolexec.Run(args)
	if tool, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitCode(tool.ExitCode())
	}
	return err
}
