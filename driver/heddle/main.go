// Heddle is an instrumenting compiler for Go. It runs as the go command's -toolexec tool, and as a
// wrapper around the go command. See "heddle help".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/toolexec"
)

// An exitCode is an error that has been reported already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "heddle: internal error: %v\nThis is a fault in heddle. Please report it with the command that you ran.\n", cause)
			code = report.ExitTrouble
		}
	}()
	var err error
	if toolexec.Invoked(args) {
		err = toolexec.Run(args)
		if tool, ok := errors.AsType[*exec.ExitError](err); ok {
			return tool.ExitCode()
		}
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		err = runCommand(ctx, args)
	}
	if reported, ok := errors.AsType[exitCode](err); ok {
		return int(reported)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "heddle:", err)
		return report.ExitTrouble
	}
	return report.ExitOK
}
