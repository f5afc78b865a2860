//go:build heddle_inject

package os

import "runtime"

// exploreOutput reports whether a write goes to a worker's own output. No test reads that back, so it is
// no outside event. If it does, the caller must call exploreOutputDone.
//
//go:norace
func (f *File) exploreOutput() bool {
	if runtime.HeddleExecution() == 0 || f.name != "/dev/stdout" && f.name != "/dev/stderr" {
		return false
	}
	runtime.HeddlePrinted = true
	runtime.HeddleMute(1)
	return true
}

func exploreOutputDone() { runtime.HeddleMute(-1) }

func exploreExit(code int) { runtime.HeddleExit(code) }

func exploreStartProcess() { runtime.HeddleForeign() }
