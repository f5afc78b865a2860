package woven

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/scratch"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/runtime/options"
)

// Run builds a program and runs it, and returns its findings and its exit code. It is not go run, which
// turns every failure into exit code 1.
func (j *Job) Run(ctx context.Context) (*report.Report, int, error) {
	if len(j.Args.Packages) == 0 {
		return nil, 0, errors.New("name the package or the files to run, as in: heddle run ./cmd/server")
	}
	dir, remove, err := scratch.Dir("", "run")
	if err != nil {
		return nil, 0, err
	}
	defer remove()
	command, err := j.program(ctx, filepath.Join(dir, "bin"))
	if err != nil {
		return nil, 0, err
	}
	findings := filepath.Join(dir, "report.json")
	// Not tied to ctx: the program gets the signal, and ends when it likes.
	cmd := exec.Command(command[0], append(command[1:], j.Args.Rest...)...)
	cmd.Dir, cmd.Env = j.Args.Dir(), Environ(j.Options.With(options.Report, findings))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = j.Stdin, j.Stdout, j.Stderr
	if err := cmd.Start(); err != nil {
		return nil, 0, err
	}
	var interrupted atomic.Bool
	defer forwardSignals(cmd.Process, &interrupted)()
	code := 0
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return nil, 0, err
	} else if code = cmd.ProcessState.ExitCode(); code < 0 {
		_, _ = fmt.Fprintln(j.Stderr, err) // a signal
		code = 1
	}
	r := report.New("program")
	r.Summary.Checked, r.Dir = 1, j.Args.Dir()
	written, err := report.Read(findings)
	if err == nil {
		r.Findings = written.Findings
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	if interrupted.Load() {
		r.Summary.Checked, r.Summary.Unchecked, code = 0, 1, cmp.Or(code, report.ExitTrouble)
	}
	return r, code, nil
}

// program builds the program into dir, and returns the command that runs it.
func (j *Job) program(ctx context.Context, dir string) ([]string, error) {
	args := j.Args.Without("exec").With("o", dir+string(filepath.Separator))
	args.Rest = nil
	if err := j.build(ctx, "build", args, nil); err != nil {
		return nil, err
	}
	built, _ := os.ReadDir(dir) // an error means that there is none
	if len(built) != 1 {
		return nil, fmt.Errorf("%s is not one main package; name the folder of a single program", j.Args.Packages[0])
	}
	runner, _ := j.Args.Value("exec")
	command, err := gotool.Split(runner)
	return append(command, filepath.Join(dir, built[0].Name())), err
}

// forwardSignals passes requests to stop on to p, until the result is called.
func forwardSignals(p *os.Process, interrupted *atomic.Bool) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, terminal.StopSignals()...)
	go func() {
		for s := range signals {
			if s != os.Interrupt {
				_ = p.Signal(s)
			} else if interrupted.Store(true); !terminal.Foreground() { // or else p has it already
				time.AfterFunc(time.Second, func() { _ = p.Signal(s) }) // it may have been sent to the whole group
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
