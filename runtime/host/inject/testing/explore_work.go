//go:build heddle_inject

package testing

import (
	"context"
	"flag"
	"internal/race"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	heddleplan "github.com/heddle/heddle/runtime/plan"
	heddleprocess "github.com/heddle/heddle/runtime/process"
	heddlerecord "github.com/heddle/heddle/runtime/record"
	heddlesched "github.com/heddle/heddle/runtime/sched"
	heddlesearch "github.com/heddle/heddle/runtime/search"
)

// This file runs the executions of a worker, each with a fresh T.

// The files in a worker's folder. A worker that is given a schedule file, by someone with a debugger, has none.
const (
	exploreJobFile     = "heddle.job"
	exploreResultFile  = "heddle.result"
	exploreInputsFile  = "heddle.inputs"
	exploreAgainFile   = "heddle.again" // TestMain has called m.Run again after the job
	exploreStopFile    = "heddle.stop"  // the result is no longer wanted
	exploreOutputFile  = "heddle.output"
	exploreEndOfOutput = "\x1fheddle: end of output\n"
)

// exploreTeardown is how long TestMain has to finish after the job.
const exploreTeardown = 10 * time.Second

// exploreBallast is the size of an array that is never touched. It spaces out the collections of a small heap,
// and does not multiply a large one as a higher GOGC would.
const exploreBallast = 8 << 20

// exploreMonitors is the monitor weave's part in an execution. It is nil without that weave.
var exploreMonitors interface {
	begin(t *T)
	end(excused bool) []heddlerecord.Finding
}

// An exploreMachine implements heddlesearch.Machine.
type exploreMachine struct {
	scheduler *heddlesched.Scheduler
	job       *heddleplan.Job
	test      InternalTest
	root      T // the parent of each execution's T
	state     *testState
	stdout    *os.File
	result    *os.File // nil under a debugger
	resultFD  uintptr
	t         *T
	races     int
	output    exploreOutput
	ballast   []byte
}

// exploreSeen is what goroutines note about the execution. Only one runs at a time, and it is written where
// the race detector does not look.
var exploreSeen = &runtime.HeddleSeen

// exploreOutput takes what tests log. It prints it at once for a schedule that is followed, which is
// expected to fail. Otherwise it holds it back, for speed.
type exploreOutput struct {
	live *os.File
	held []byte
}

func (o *exploreOutput) Write(p []byte) (int, error) {
	if o.live != nil {
		return o.live.Write(p)
	}
	o.held = append(o.held, p...)
	return len(p), nil
}

func exploreWork(t *T, jobFile string) {
	m, dir, supervised := &exploreMachine{job: os.HeddleJob, stdout: os.Stdout}, filepath.Dir(jobFile), filepath.Base(jobFile) == exploreJobFile
	if call := exploreAll.calls - 1; call != m.job.Call {
		if call > m.job.Call && supervised {
			os.WriteFile(filepath.Join(dir, exploreAgainFile), nil, 0o666)
		}
		return
	}
	worker := &heddlesearch.Worker{Machine: m}
	if m.scheduler = runtime.HeddleHost(worker); supervised {
		m.result = exploreOpenFolder(dir)
		m.resultFD = m.result.Fd()
	}
	m.prepare(t)
	worker.Scheduler, worker.Job = m.scheduler, m.job
	worker.Run()
	m.stdout.Write(m.output.held)
	if m.result != nil {
		m.stdout.WriteString(exploreEndOfOutput)
		_, now := m.Clocks()
		runtime.HeddleDeadline(now + int64(exploreTeardown))
	} else if failure := worker.Failure(); failure != nil {
		io.WriteString(t.Output(), failure.Text())
		t.Fail()
	}
}

// exploreOpenFolder starts to list the inputs of this process in its folder, and returns the file for its result.
func exploreOpenFolder(dir string) *os.File {
	result, err := os.Create(filepath.Join(dir, exploreResultFile))
	if err == nil {
		err = os.HeddleListInputs(filepath.Join(dir, exploreInputsFile), dir)
	}
	if err != nil {
		heddleprocess.Refuse(err.Error())
	}
	return result
}

func (m *exploreMachine) prepare(t *T) {
	m.ballast = make([]byte, exploreBallast)
	_ = time.Local.String() // reads a file, which would count as an outside event
	m.state = newTestState(1<<30, newMatcher(t.tstate.match.matchFunc, m.job.Run, "-test.run", m.job.Skip))
	m.root.w, m.root.tstate, m.root.modulePath, m.root.importPath = &m.output, m.state, t.modulePath, t.importPath
	if m.job.Method == heddleplan.Following {
		m.output.live = m.stdout
		m.root.chatty = newChattyPrinter(&m.output)
		m.root.chatty.json = false
	}
	if m.job.Program { // the program has the command line to itself
		os.Args = append(os.Args[:1], flag.Args()...)
		own := flag.NewFlagSet(os.Args[0], flag.ExitOnError)
		flag.VisitAll(func(f *flag.Flag) {
			if !strings.HasPrefix(f.Name, "test.") {
				own.Var(f.Value, f.Name, f.Usage)
			}
		})
		flag.CommandLine = own
	}
	runtime.HeddlePrinted = true
}

func (m *exploreMachine) Select(name string) bool {
	i := slices.IndexFunc(exploreAll.tests, func(test InternalTest) bool { return test.Name == name })
	if i >= 0 {
		m.test = exploreAll.tests[i]
	}
	return i >= 0
}

func (m *exploreMachine) Execute(strategy heddlesched.Strategy, seed uint64, limit int, date int64) heddlesearch.Execution {
	if runtime.HeddlePrinted && m.result != nil {
		runtime.HeddlePrinted = false
		os.Truncate(filepath.Join(filepath.Dir(m.result.Name()), exploreOutputFile), 0)
	}
	m.output.held, m.state.running, m.races, *exploreSeen = m.output.held[:0], 1, race.Errors(), runtime.HeddleSighting{}
	if len(m.state.match.subNames) > 0 {
		clear(m.state.match.subNames)
	}
	// The root has no barrier, so Parallel returns at once.
	fresh := new(struct {
		T
		outputWriter
	})
	t := &fresh.T
	t.name, t.parent, t.level, t.chatty, t.modulePath, t.importPath = m.test.Name, &m.root.common, 1, m.root.chatty, m.root.modulePath, m.root.importPath
	t.tstate, t.w, t.o, t.runner, fresh.outputWriter.c = m.state, indenter{&t.common}, &fresh.outputWriter, "testing.exploreRun", &t.common
	if race.Enabled {
		t.barrier = make(chan bool)
		t.ctx, t.cancelCtx = context.WithCancel(context.Background())
	}
	if m.t = t; exploreMonitors != nil {
		exploreMonitors.begin(t)
	}
	runtime.HeddleBegin(strategy, seed, limit, date)
	m.scheduler.Program = m.job.Program
	go exploreRun(t, m.test.F)
	runtime.HeddleAwait()
	seen := exploreSeen
	if seen.Parallel {
		m.scheduler.Doubts |= heddlesched.Alone
	}
	if t.skipped && t.chatty == nil {
		m.output.held = append(m.output.held, t.output...)
	}
	return heddlesearch.Execution{Failed: seen.Failed, Skipped: t.skipped, Raced: race.Errors() > m.races, Message: seen.Message, At: seen.At, Subtest: seen.Subtest}
}

// exploreRun calls a test's function. It leaves the rest to tRunner, which costs as much as a small test,
// only if there is anything to do. A panic ends the process without that.
func exploreRun(t *T, fn func(*T)) {
	returned := false
	defer func() {
		if !returned && runtime.HeddlePanicking(runtime.HeddleTask()) {
			return
		}
		if returned && t.isPlain() {
			t.done = true
			return
		}
		t.signal = make(chan bool, 1)
		tRunner(t, func(t *T) {
			if !returned && !t.finished {
				panic(errNilPanicOrGoexit)
			}
		})
	}()
	fn(t)
	returned = true
}

// isPlain reports whether a test has passed, and left nothing to run. No other goroutine is running.
//
//go:norace
func (t *T) isPlain() bool {
	return !t.failed && len(t.sub) == 0 && len(t.cleanups) == 0 && t.ctx == nil
}

func (m *exploreMachine) Violations() []heddlerecord.Finding {
	excused := m.t.skipped || exploreSeen.Failed || m.scheduler.Verdict != heddlesched.Finished
	if m.t = nil; exploreMonitors == nil {
		return nil
	}
	return exploreMonitors.end(excused)
}

// Some methods run on the system stack, where code that is instrumented for races cannot.

//go:norace
func (m *exploreMachine) Clocks() (date, mono int64) { return runtime.HeddleClocks() }

func (m *exploreMachine) Dismissed() bool {
	if m.result == nil {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(m.result.Name()), exploreStopFile))
	return err == nil
}

func (m *exploreMachine) Owned() func(unsafe.Pointer) bool { return runtime.HeddleOwned().Has }

func (m *exploreMachine) Memory() uint64 { return runtime.HeddleMemory() }

//go:norace
func (m *exploreMachine) Failing() bool { return exploreSeen.Failed }

//go:norace
func (m *exploreMachine) Trespassed() bool { return os.HeddleTrespassed }

//go:norace
func (m *exploreMachine) Panicking(t *heddlesched.Task) bool { return runtime.HeddlePanicking(t) }

func (m *exploreMachine) Deadline(mono int64) { runtime.HeddleDeadline(mono) }

//go:norace
func (m *exploreMachine) Stack(t *heddlesched.Task, pcs []uintptr) int {
	return runtime.HeddleStack(t, pcs)
}

//go:norace
func (m *exploreMachine) WaitReason(t *heddlesched.Task) string { return runtime.HeddleWaitReason(t) }

//go:norace
func (m *exploreMachine) Deliver(result string) {
	if m.result != nil {
		runtime.HeddleWrite(m.resultFD, result)
	}
}

// exploreContext makes the context of an execution's T when it is first asked for. The race
// detector would see that, so with it the context is there from the start.
func (c *common) exploreContext() {
	if !race.Enabled && c.level == 1 && runtime.HeddleExecution() != 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.ctx == nil {
			if c.ctx, c.cancelCtx = context.WithCancel(context.Background()); c.cleanupStarted.Load() || c.done {
				c.cancelCtx()
			}
		}
	}
}

// exploreBarrier does the same for the channel on which parallel subtests wait.
func (t *T) exploreBarrier() {
	if !race.Enabled && t.level == 1 && t.barrier == nil && runtime.HeddleExecution() != 0 {
		t.barrier = make(chan bool)
	}
}

//go:norace
func (t *T) exploreParallel() {
	if t.level == 1 && runtime.HeddleExecution() != 0 {
		exploreSeen.Parallel = true
	}
}

//go:norace
func exploreLogged(s string) {
	if runtime.HeddleExecution() != 0 && !exploreSeen.Failed {
		exploreSeen.Message = s
	}
}

// exploreFailed notes the first failure of an execution, at the line that its log names.
//
//go:norace
func (c *common) exploreFailed() {
	if runtime.HeddleExecution() == 0 || exploreSeen.Failed {
		return
	}
	exploreSeen.Failed, exploreSeen.Message = true, heddlesearch.Headline(exploreSeen.Message)
	if c.level > 1 {
		exploreSeen.Subtest = c.name
	}
	var pcs [maxStackLen]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	c.mu.RLock()
	defer c.mu.RUnlock()
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if heddleprocess.Code.Origin(f.Function, f.File) == heddleprocess.User {
			exploreSeen.At = heddlehost.Frame{Function: f.Function, File: f.File, Line: f.Line}
			_, helper := c.helperNames[f.Function]
			more = more && helper
		}
	}
}
