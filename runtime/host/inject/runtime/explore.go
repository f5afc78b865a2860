//go:build heddle_inject

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"

	heddlesched "github.com/heddle/heddle/runtime/sched"
)

// This file lets one goroutine run at a time, in the order that package sched decides. It is active only
// in a worker, a process that searches the schedules of one test, and there from before the first init
// function. Every goroutine but the runtime's own is then a task.
//
// The thread that runs the current task holds the turn, and only it may touch the scheduler. Other
// threads post to the inbox. Decisions are taken on the system stack, where the race detector sees
// nothing, so a switch makes no happens-before edge.

type exploreTask = heddlesched.Task

var (
	exploreS heddlesched.Scheduler

	explore struct {
		on             bool
		job            string        // the value of the worker variable
		free           atomic.Uint32 // 1 if no thread holds the turn, because real time must pass
		call           atomic.Uint64 // the number of the system call that the holder is in, or 0
		calls          uint64
		called         bool         // a task has made a system call since files were last polled
		wall, realWall int64        // what turns monotonic time into a date, virtual and real
		firing         *exploreTask // the timer that is being run, and on which thread
		firingM        muintptr
		harness        *exploreTask

		mu     mutex
		inbox  gQueue
		posted atomic.Bool
	}
)

// HeddleWorkerVar starts the entry in the environment whose value HeddleJob returns.
const HeddleWorkerVar = "HEDDLE_WORKER="

// exploreStart makes the main goroutine a task if the process is a worker. Its own children are not.
func exploreStart() {
	for i, v := range envs {
		if n := len(HeddleWorkerVar); len(v) > n && v[:n] == HeddleWorkerVar {
			explore.job, envs[i] = v[n:], HeddleWorkerVar+HeddlePlain
		}
	}
	if explore.job == "" || explore.job == HeddlePlain {
		return
	}
	go exploreWatch()
	debug.gcshrinkstackoff = 1                                    // a stack that moves hides a loop from Fingerprint
	debug.adaptivestackstart, startingStackSize = 0, 8*fixedStack // most goroutines then never grow theirs
	sec, nsec, _ := time_now()
	exploreS.World, exploreS.Now = &exploreReal, nanotime()
	explore.wall = sec*1e9 + int64(nsec) - exploreS.Now
	explore.realWall = explore.wall
	gp := getg()
	gp.exploreTask = exploreS.Spawn(nil, unsafe.Pointer(gp), 0, false)
	exploreS.Current, explore.on = gp.exploreTask, true
}

// exploreHolder returns the task on whose behalf this thread runs, or nil.
func exploreHolder() *exploreTask {
	mp := getg().m
	if explore.firingM.ptr() == mp {
		return explore.firing
	}
	if mp.curg == nil {
		return nil
	}
	return mp.curg.exploreTask
}

// exploreRunning returns the task of this goroutine if it can stop here.
//
//go:nosplit
func exploreRunning() *exploreTask {
	if gp := getg(); gp.exploreTask != nil && gp.m.locks == 0 {
		return gp.exploreTask
	}
	return nil
}

// exploreStep returns when it is the goroutine's turn to carry out its task's Op.
func exploreStep() { mcall(exploreSwitch) }

func exploreSwitch(gp *g) {
	t := gp.exploreTask
	if explore.called {
		exploreS.Touched(t)
	}
	exploreS.Stop(t)
	if t.Op.Kind == heddlesched.Comm {
		exploreS.Offers(t)
	}
	next := exploreNext()
	if next == gp {
		gogo(&gp.sched)
	}
	gp.waitreason = exploreWaitReason(t)
	if !gp.atomicstatus.CompareAndSwap(_Grunning, _Gwaiting) {
		casgstatus(gp, _Grunning, _Gwaiting)
	}
	dropg()
	exploreRun(next)
}

// exploreWaitReason returns what a dump of all goroutines shows for a task that waits for its turn.
func exploreWaitReason(t *exploreTask) waitReason {
	switch op := &t.Op; op.Kind {
	case heddlesched.Comm:
		if len(op.Cases) != 1 || op.Polls {
			return waitReasonSelect
		} else if op.Cases[0].Send {
			return waitReasonChanSend
		}
		return waitReasonChanReceive
	case heddlesched.Lock, heddlesched.Once:
		return waitReasonSyncMutexLock
	case heddlesched.RLock:
		return waitReasonSyncRWMutexRLock
	case heddlesched.WLock:
		return waitReasonSyncRWMutexLock
	case heddlesched.Wait:
		return waitReasonSyncWaitGroupWait
	case heddlesched.Signalled:
		return waitReasonSyncCondWait
	case heddlesched.Fire:
		return waitReasonSleep
	case heddlesched.Poll:
		return waitReasonIOWait
	}
	return waitReasonPreempted
}

// exploreNext returns the goroutine to run, or nil if real time must pass.
//
//go:yeswritebarrierrec
func exploreNext() *g {
	if explore.posted.Load() {
		lock(&explore.mu)
		inbox := explore.inbox
		explore.inbox = gQueue{}
		explore.posted.Store(false)
		unlock(&explore.mu)
		for !inbox.empty() {
			exploreS.Wake(inbox.pop().exploreTask, nil)
		}
	}
	if len(exploreS.Outsiders()) > 0 && (explore.called || exploreS.Steps&1023 == 0) {
		explorePollFiles()
	}
	explore.called = false
	if t := exploreS.Next(); t != nil {
		return (*g)(t.Host)
	}
	return nil
}

// exploreRun runs gp on this thread, which has no goroutine. It never returns.
//
//go:yeswritebarrierrec
func exploreRun(gp *g) {
	if gp == nil {
		explore.free.Store(1)
		schedule()
	}
	exploreMakeRunnable(gp)
	mp := getg().m
	if pp := mp.p.ptr(); gp.lockedm != 0 || mp.lockedg != 0 || pp.preempt || sched.gcwaiting.Load() {
		runqput(pp, gp, true)
		schedule()
	}
	execute(gp, true)
}

func exploreMakeRunnable(gp *g) {
	gp.tracking = false // the latency metrics would read the clock
	if readgstatus(gp)&^_Gscan == _Gwaiting && !gp.atomicstatus.CompareAndSwap(_Gwaiting, _Grunnable) {
		casgstatus(gp, _Gwaiting, _Grunnable)
	}
}

// exploreStarts caches functions that are known not to be the runtime's own.
var exploreStarts [64]uintptr

// exploreIsSystem is isSystemGoroutine, which looks up a function's name whenever a goroutine starts or ends.
func exploreIsSystem(gp *g, fixed bool) bool {
	if !explore.on {
		return isSystemGoroutine(gp, fixed)
	}
	known := &exploreStarts[gp.startpc>>5%uintptr(len(exploreStarts))]
	if *known == gp.startpc {
		return false
	}
	if !stringslite.HasPrefix(funcname(findfunc(gp.startpc)), "runtime.") {
		*known = gp.startpc
	}
	return isSystemGoroutine(gp, fixed)
}

// exploreAdopt makes a new goroutine a task if its parent is one.
//
//go:yeswritebarrierrec
func exploreAdopt(newg *g) bool {
	parent := exploreHolder()
	if parent == nil || exploreIsSystem(newg, false) {
		return false
	}
	born := parent.Born
	if !parent.Timer {
		born = parent.Frame // from exploreGo
	}
	newg.exploreTask, newg.exploreEpoch = exploreS.Spawn(parent, unsafe.Pointer(newg), born, false), exploreS.Epoch
	if newg.exploreTask == exploreS.Main {
		newg.waitreason = waitReasonPreempted // the monitors need not watch it as one that the test has just started
	}
	return true
}

// exploreGo notes the site of a go statement.
//
//go:yeswritebarrierrec
func exploreGo() {
	if t := getg().exploreTask; t != nil {
		t.Frame, _ = exploreSite(t, exploreLocks)
	}
}

// exploreParks reports whether a goroutine that parks gives up the turn. It keeps it while it waits for
// the collector.
//
//go:yeswritebarrierrec
func exploreParks(gp *g) bool {
	t := gp.exploreTask
	if t == nil {
		return false
	}
	switch r := gp.waitreason; {
	case r.isSyncWait(), r == waitReasonChanReceiveNilChan, r == waitReasonChanSendNilChan, r.isChanWait() && !t.Internal:
		exploreS.Park(t)
		return true
	}
	return false
}

// exploreReady takes over the waking of a parked task.
//
//go:yeswritebarrierrec
func exploreReady(gp *g) bool {
	t := gp.exploreTask
	if t == nil || !t.Parked() && !t.Gone() {
		return false
	}
	if by := exploreHolder(); by != nil {
		exploreS.Wake(t, by)
	} else {
		explorePost(gp)
	}
	return true
}

func explorePost(gp *g) {
	lock(&explore.mu)
	explore.inbox.pushBack(gp)
	explore.posted.Store(true)
	unlock(&explore.mu)
}

// exploreExit ends the task of a goroutine that exits, and reports whether this thread must go on with
// the next. One that is locked to its thread takes the thread with it.
//
//go:yeswritebarrierrec
func exploreExit(gp *g) bool {
	t := gp.exploreTask
	if t == nil {
		return false
	}
	gp.exploreTask = nil
	exploreS.Exit(t)
	if gp.lockedm != 0 {
		explore.free.Store(1)
	}
	return gp.lockedm == 0
}

// exploreRelease makes all that an exiting task has done happen before the next execution.
//
//go:yeswritebarrierrec
func exploreRelease() {
	if raceenabled && getg().exploreTask != nil {
		racereleasemerge(unsafe.Pointer(&exploreS))
	}
}

// exploreDetach takes the task from a goroutine that switches to a coroutine. Both are one task.
//
//go:yeswritebarrierrec
func exploreDetach(gp *g) *exploreTask {
	t := gp.exploreTask
	gp.exploreTask = nil
	return t
}

//go:yeswritebarrierrec
func exploreAttach(gp *g, t *exploreTask) {
	if t != nil {
		gp.exploreTask, gp.exploreEpoch, t.Host = t, exploreS.Epoch, unsafe.Pointer(gp)
	}
}

// exploreWorld shows the real objects to package sched.
type exploreWorld struct{}

var exploreReal exploreWorld

func (*exploreWorld) State(kind heddlesched.Kind, object unsafe.Pointer) (state heddlesched.State) {
	take, give := false, false
	switch kind {
	case heddlesched.Lock:
		take = *(*int32)(object)&1 == 0
	case heddlesched.RLock, heddlesched.WLock:
		take, give = *(*int32)(object) == 0, *(*int32)(object) >= 0
	case heddlesched.Once:
		take = (*[2]int32)(object)[1]&1 == 0
	case heddlesched.OnceDone, heddlesched.Sema:
		take = *(*uint32)(object) != 0
	case heddlesched.Wait:
		take = heddlesched.Counter(object) == 0
	case heddlesched.Close:
		c := (*hchan)(object)
		take = c.closed != 0 && c.qcount == 0
	case heddlesched.Comm:
		c := (*hchan)(object)
		take = c.closed != 0 || c.qcount > 0 || exploreHasWaiter(&c.sendq)
		give = c.closed != 0 || c.qcount < c.dataqsiz || exploreHasWaiter(&c.recvq)
	}
	if take {
		state |= heddlesched.CanTake
	}
	if give {
		state |= heddlesched.CanGive
	}
	return state
}

// exploreHasWaiter passes over selects that have been woken by another channel.
func exploreHasWaiter(q *waitq) bool {
	for sg := q.first; sg != nil; sg = sg.next {
		if gp := sg.g; gp != nil && (!sg.isSelect || gp.selectDone.Load() == 0) {
			return true
		}
	}
	return false
}

func (*exploreWorld) Fingerprint(t *exploreTask) (print uint64) {
	gp := (*g)(t.Host)
	for at := t.Frame; gp.stack.lo <= at && at < gp.stack.hi; at += unsafe.Sizeof(at) {
		print = (print ^ uint64(*(*uintptr)(unsafe.Pointer(at)))) * 0x9e3779b97f4a7c15
		print ^= print >> 32
	}
	return print
}

// exploreInterrupt notes that a goroutine is preempted. The prologue of a function has then saved its arguments in
// its caller's frame, or a signal all registers below the stack pointer.
//
//go:nosplit
func exploreInterrupt(gp *g) {
	if gp.exploreTask != nil {
		gp.exploreTask.Interrupted = true
	}
}

func (*exploreWorld) RealTime() int64 { return nanotime() }
