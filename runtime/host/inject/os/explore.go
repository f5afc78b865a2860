//go:build heddle_inject

package os

import (
	"internal/filepathlite"
	"internal/stringslite"
	"runtime"

	heddleplan "github.com/heddle/heddle/runtime/plan"
	heddleprocess "github.com/heddle/heddle/runtime/process"
)

// HeddleJob is the job of a worker, or nil.
var HeddleJob *heddleplan.Job

// exploreFolder holds the job, and the temporary files of the worker.
var exploreFolder string

// The job is read before most other packages start, because they may take a seed or a time limit from the clock.
func init() {
	name := runtime.HeddleJob()
	if name == "" || name == runtime.HeddlePlain {
		return
	}
	exploreFolder = filepathlite.Dir(name)
	data, err := ReadFile(name)
	if err == nil {
		HeddleJob, err = heddleplan.ParseJob(string(data))
	}
	if err != nil {
		heddleprocess.Refuse(name + ": " + err.Error())
	}
	if HeddleJob.Started != 0 {
		runtime.HeddleSetDate(HeddleJob.Started)
	}
}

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

// HeddleTrespassed is set when a worker changes a file that other workers may use too.
var HeddleTrespassed bool

// exploreChanges comes before a file or a folder is written, made or removed.
//
//go:norace
func exploreChanges(name string) {
	if HeddleJob != nil && !stringslite.HasPrefix(name, exploreFolder) && !stringslite.HasPrefix(name, "/dev/") {
		HeddleTrespassed = true
	}
}

func exploreExit(code int) { runtime.HeddleExit(code) }

// exploreStartProcess keeps a copy of the test binary, which a test starts as its helper, from searching on its
// own. An environment that is inherited already does.
func exploreStartProcess(name string, attr *ProcAttr) *ProcAttr {
	runtime.HeddleForeign()
	if attr == nil || attr.Env == nil {
		return attr
	}
	for _, pair := range attr.Env {
		if stringslite.HasPrefix(pair, runtime.HeddleWorkerVar) {
			return attr
		}
	}
	if self, _ := Executable(); name != self && (len(Args) == 0 || name != Args[0]) {
		return attr
	}
	marked := *attr
	marked.Env = append(attr.Env[:len(attr.Env):len(attr.Env)], runtime.HeddleWorkerVar+runtime.HeddlePlain)
	return &marked
}

// HeddleStartProcess starts a process whose findings are its own, and not those of the caller's test.
func HeddleStartProcess(name string, argv []string, attr *ProcAttr) (*Process, error) {
	return startProcess(name, argv, attr)
}
