//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// stat returns those fields of a stat file that follow the name. The first is the state.
func stat(name string) []string {
	text, _ := os.ReadFile(name)
	return strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
}

// Used returns the processor time that a running program has had.
func (p *Process) Used() time.Duration {
	const tick, userTime, systemTime = 10 * time.Millisecond, 11, 12
	fields := stat(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	if len(fields) <= systemTime {
		return 0
	}
	user, _ := strconv.Atoi(fields[userTime])
	system, _ := strconv.Atoi(fields[systemTime])
	return time.Duration(user+system) * tick
}

// Runnable reports whether the program wants a processor.
func (p *Process) Runnable() bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", p.cmd.Process.Pid))
	return slices.ContainsFunc(threads, func(dir string) bool { return slices.Index(stat(dir+"/stat"), "R") == 0 })
}

// Cost returns all the processor time of a program that has been closed.
func (p *Process) Cost() time.Duration {
	if state := p.cmd.ProcessState; state != nil {
		return state.UserTime() + state.SystemTime()
	}
	return 0
}
