// Package sandbox starts a program such that it can change nothing outside a scratch folder, start no
// other program and open no connection. What it attempts is written down instead.
//
// A launcher confines itself and then becomes the program, so the limits hold from its first instruction.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Process is a running program.
//
// Its folder holds the scratch folder in which it runs, and the files stdout, stderr and effects. Each
// line of effects is "wrote", for a change inside the scratch folder, or "skipped" or "refused" and what
// was attempted. A skipped effect is one that the program was told had succeeded.
type Process struct {
	// In and Out are pipes. The program finds the numbers of its ends in HEDDLE_PIPES.
	In, Out *os.File

	dir     string
	cmd     *exec.Cmd
	effects *os.File
	release func() // ends the supervision
}

// NoChange ends the description of a refused effect that would have left everything as it is.
const NoChange = " (no change)"

// Start starts a program, with its folder in parent. The launcher is a command that calls [Enter] with
// one more argument; without one the program is not confined.
func Start(program, parent string, launcher []string) (_ *Process, err error) {
	p := &Process{release: func() {}}
	if p.dir, err = os.MkdirTemp(parent, "side-"); err != nil {
		return nil, err
	}
	var theirs []*os.File
	defer func() {
		for _, f := range theirs {
			_ = f.Close()
		}
		if err != nil {
			p.Close()
		}
	}()
	if p.dir, err = filepath.EvalSymlinks(p.dir); err != nil {
		return nil, err
	}
	if err := errors.Join(os.Mkdir(p.scratch(), 0o700), os.Mkdir(p.bin(), 0o700)); err != nil {
		return nil, err
	}
	journal := func(name string) *os.File {
		f, failed := os.OpenFile(filepath.Join(p.dir, name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		err = errors.Join(err, failed)
		return f
	}
	requests, in, errIn := os.Pipe()
	out, outcomes, errOut := os.Pipe()
	stdout, stderr := journal("stdout"), journal("stderr")
	p.In, p.Out, p.effects, theirs = in, out, journal("effects"), []*os.File{requests, outcomes, stdout, stderr}
	if err = errors.Join(err, errIn, errOut); err != nil {
		return nil, err
	}

	argv := append(launcher[:len(launcher):len(launcher)], program)
	p.cmd = exec.Command(argv[0], argv[1:]...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = p.scratch(), stdout, stderr
	p.cmd.Env = []string{"PATH=" + p.bin(), "TZ=UTC", "GODEBUG=asynctimerchan=0", "GOMAXPROCS=1", "GOTRACEBACK=single"}
	for _, name := range []string{"HOME", "TMPDIR", "USERPROFILE", "TMP"} {
		p.cmd.Env = append(p.cmd.Env, name+"="+p.scratch())
	}
	for _, name := range []string{"LD_LIBRARY_PATH", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			p.cmd.Env = append(p.cmd.Env, name+"="+value)
		}
	}
	p.cmd.Env = append(p.cmd.Env, "HEDDLE_PIPES="+inherit(p.cmd, requests, outcomes))
	if launcher == nil {
		p.cmd.Args[0] = "program"
		return p, p.cmd.Start()
	}
	if err := p.startConfined(); err != nil {
		return nil, fmt.Errorf("confining the program: %w %s", err, strings.TrimSpace(p.Stderr()))
	}
	return p, nil
}

func (p *Process) scratch() string { return filepath.Join(p.dir, "scratch") }

// bin is the only folder of the program's PATH.
func (p *Process) bin() string { return filepath.Join(p.dir, "bin") }

// Stderr returns what is in the program's standard error.
func (p *Process) Stderr() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, "stderr"))
	return string(text)
}

// Effects returns the lines of the file effects.
func (p *Process) Effects() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, "effects"))
	return string(text)
}

// Kill ends the program. It may be called at any time.
func (p *Process) Kill() { _ = p.cmd.Process.Kill() }

// Wait waits until the program has ended, and returns its exit code, or -1 for a signal.
func (p *Process) Wait() int {
	if p.cmd.ProcessState == nil {
		_ = p.cmd.Wait()
	}
	return p.cmd.ProcessState.ExitCode()
}

// Close ends the program and removes its folder.
func (p *Process) Close() {
	if p.cmd != nil && p.cmd.Process != nil {
		p.Kill()
		p.Wait()
	}
	p.release()
	for _, f := range []*os.File{p.In, p.Out, p.effects} {
		_ = f.Close()
	}
	_ = os.RemoveAll(p.dir)
}
