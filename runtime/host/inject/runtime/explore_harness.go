//go:build heddle_inject

package runtime

import (
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	heddlesched "github.com/heddle/heddle/runtime/sched"
	_ "github.com/heddle/heddle/runtime/search" // travels with this package, for package testing
)

// This file is what package testing needs to run executions, and what keeps heddle out of a test's sight.

// HeddlePlain is what HeddleJob returns in a process that a test has started.
const HeddlePlain = "plain"

// HeddleJob returns the name of the file that holds the worker's job, HeddlePlain, or "".
func HeddleJob() string { return explore.job }

// A HeddleHarness is told when an execution ends the process.
type HeddleHarness interface {
	// Crashed is called on the system stack for a panic or a fatal error.
	Crashed()
	// Exited is called likewise for os.Exit.
	Exited(code int)
	// Hung is called likewise when a task has not come to a yield point in time.
	Hung()
}

var exploreHarness struct {
	HeddleHarness
	deadline int64 // in real time, of the execution or of the process; 0 for none
	told     bool
}

// HeddleHost makes the goroutine the one that runs executions, and returns the scheduler.
func HeddleHost(h HeddleHarness) *heddlesched.Scheduler {
	explore.harness, exploreHarness.HeddleHarness = getg().exploreTask, h
	explore.harness.Muted++
	return &exploreS
}

// HeddleBegin starts an execution. The next goroutine that the caller starts is its main one.
func HeddleBegin(strategy heddlesched.Strategy, seed uint64, limit int, date int64) {
	for _, t := range exploreS.Goroutines() {
		if k := t.Op.Kind; t != explore.harness && !t.Parked() && (k == heddlesched.Comm && len(t.Op.Cases) > 0 || k == heddlesched.Resume) {
			exploreSleep(1) // older goroutines come to rest, so that every execution finds them the same
			break
		}
	}
	systemstack(func() { exploreS.Begin(explore.harness, strategy, seed, limit) })
	HeddleSetDate(date)
	if raceenabled { // the goroutines that are still there come after the earlier executions too
		racereleasemerge(unsafe.Pointer(&exploreS))
		for _, t := range exploreS.Goroutines() {
			raceacquireg((*g)(t.Host), unsafe.Pointer(&exploreS))
		}
	}
}

// HeddleSetDate sets the date of the virtual clock.
func HeddleSetDate(date int64) { explore.wall = date - exploreS.Now }

// HeddleMemory returns how much memory Go holds.
func HeddleMemory() uint64 { return gcController.mappedReady.Load() }

// HeddleAwait returns when the execution has its verdict.
func HeddleAwait() {
	exploreDescribe(explore.harness, heddlesched.Await, nil, 0, 0)
	exploreStep()
	exploreAcquire(nil)
}

// HeddleClocks returns the real date and the real monotonic time.
func HeddleClocks() (date, mono int64) {
	mono = nanotime()
	return mono + explore.realWall, mono
}

// HeddleDeadline sets the real time at which the execution, or the process between executions, is ended.
func HeddleDeadline(mono int64) { exploreHarness.deadline = mono }

// exploreGrace is how long an expired execution has to come to a yield point.
const exploreGrace = heddlesched.Second

func exploreCheckDeadline() {
	deadline := exploreHarness.deadline
	if deadline == 0 || nanotime() < deadline {
		return
	}
	if !exploreS.Running {
		exit(0)
	}
	if exploreS.Expired = true; nanotime() > deadline+exploreGrace {
		stopTheWorld(stwAllGoroutinesStack)
		exploreTell(func() { exploreHarness.Hung() })
		exit(2)
	}
}

func exploreTell(news func()) {
	if gp := getg(); exploreS.Running && !exploreHarness.told && gp.m.mallocing == 0 && gp != gp.m.gsignal {
		exploreHarness.told = true
		systemstack(func() { news() })
	}
}

//go:yeswritebarrierrec
func exploreCrash() { exploreTell(func() { exploreHarness.Crashed() }) }

// HeddleExit comes before os.Exit. A program that is explored ends well by it, and no test does.
func HeddleExit(code int) {
	t := exploreRunning()
	if t == nil || !exploreS.Running {
		return
	}
	if code != 0 || !exploreS.Program {
		exploreTell(func() { exploreHarness.Exited(code) })
		return
	}
	exploreS.End()
	exploreDescribe(t, heddlesched.Await, nil, 0, 0)
	exploreStep()
}

// HeddleMute makes the goroutine's operations that need not wait, and its system calls, no steps. It nests.
func HeddleMute(delta int) {
	if t := getg().exploreTask; t != nil {
		t.Muted += delta
	}
}

// HeddlePanicking reports whether a goroutine runs its deferred calls for a panic, and not for Goexit.
func HeddlePanicking(t *heddlesched.Task) bool {
	p := (*g)(t.Host)._panic
	return p != nil && !p.goexit
}

// HeddleTask returns the task of the goroutine, or nil.
func HeddleTask() *heddlesched.Task { return getg().exploreTask }

// HeddleStack stores the return addresses of a goroutine that is not running, or is the caller.
func HeddleStack(t *heddlesched.Task, pcs []uintptr) int {
	if gp := (*g)(t.Host); gp == nil || t.Timer {
		return 0
	} else if gp != getg() {
		return gcallers(gp, 0, pcs)
	}
	return callers(0, pcs)
}

// HeddleWaitReason says in the runtime's words what a goroutine waits for.
func HeddleWaitReason(t *heddlesched.Task) string { return (*g)(t.Host).waitreason.String() }

// HeddleWrite writes to a file, on any stack.
func HeddleWrite(fd uintptr, s string) {
	for len(s) > 0 {
		n := write(fd, unsafe.Pointer(unsafe.StringData(s)), int32(min(len(s), 1<<30)))
		if n <= 0 {
			return
		}
		s = s[n:]
	}
}

// HeddlePrinted is set when a task writes to standard output or standard error.
var HeddlePrinted bool

// exploreShown reports whether a test can see a goroutine. It cannot see those of earlier executions. TestMain
// sees what the last one has left.
func exploreShown(gp *g) bool {
	t := gp.exploreTask
	return t != nil && t != explore.harness && !t.Gone() && (gp.exploreEpoch == 0 || gp.exploreEpoch == exploreS.Epoch)
}

func exploreCount() (n int) {
	for _, t := range exploreS.Goroutines() {
		if exploreShown((*g)(t.Host)) {
			n++
		}
	}
	return n
}

// A HeddleSighting is what package testing has noted about an execution.
type HeddleSighting struct {
	Failed, Skipped  bool
	Parallel         bool // the top-level test has called Parallel
	Message, Subtest string
	At               heddlehost.Frame
}

// HeddleSeen is the sighting of the current execution.
var HeddleSeen HeddleSighting

var exploreDirectives map[string]string

// heddleDirective notes the //heddle:explore comment of a test. Woven packages link to it.
//
//go:linkname heddleDirective
func heddleDirective(test, directive any) (_ struct{}) {
	if exploreDirectives == nil {
		exploreDirectives = map[string]string{}
	}
	exploreDirectives[test.(string)] = directive.(string)
	return
}

// HeddleDirective returns what follows //heddle:explore above a test.
func HeddleDirective(test string) string { return exploreDirectives[test] }
