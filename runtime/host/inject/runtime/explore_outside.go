//go:build heddle_inject

package runtime

import (
	"unsafe"

	heddlesched "github.com/heddle/heddle/runtime/sched"
)

// This file deals with what tasks do outside the scheduler: system calls, sockets and signals.

// exploreEnterCall lets the watchdog take the turn while the goroutine is in a system call or in C.
//
//go:nosplit
func exploreEnterCall() {
	if gp := getg(); gp.exploreTask != nil && gp.exploreTask.Muted == 0 && gp.exploreCall == 0 {
		exploreS.Doubts |= heddlesched.Outside
		explore.called = true
		explore.calls++
		gp.exploreCall = explore.calls
		explore.call.Store(explore.calls)
	}
}

// exploreLeaveCall waits for the turn, if the watchdog has taken it.
//
//go:nosplit
func exploreLeaveCall() {
	gp := getg()
	if call := gp.exploreCall; call != 0 {
		if gp.exploreCall = 0; !explore.call.CompareAndSwap(call, 0) {
			mcall(exploreReturn)
		}
	}
}

func exploreReturn(gp *g) {
	gp.waitreason = waitReasonPreempted
	casgstatus(gp, _Grunning, _Gwaiting)
	dropg()
	explorePost(gp)
	schedule()
}

const (
	exploreTick      = heddlesched.Millisecond
	exploreSlowTick  = 20 * exploreTick // while no task has needed the watchdog for exploreAlert
	exploreAlert     = 2 * heddlesched.Second
	exploreCallTicks = 4 // after which a system call loses the turn
)

// exploreWatch is the watchdog. It goes on for a holder that is stuck in a system call, looks for work
// while nobody holds the turn, and ends what takes too long.
func exploreWatch() {
	var call uint64
	tick, needed := exploreTick, int64(0)
	for ticks := 0; ; timeSleep(tick) {
		if tick = exploreSlowTick; exploreS.Epoch > 0 && (explore.free.Load() != 0 || explore.call.Load() != 0) {
			needed = nanotime()
		}
		if exploreS.Epoch == 0 || nanotime()-needed < exploreAlert && needed != 0 {
			tick = exploreTick
		}
		if now := explore.call.Load(); now != call {
			call, ticks = now, 0
		}
		ticks++
		stolen := call != 0 && ticks >= exploreCallTicks && explore.call.CompareAndSwap(call, 0)
		if stolen || explore.free.CompareAndSwap(1, 0) {
			systemstack(func() { exploreTakeOver(stolen) })
		}
		exploreCheckDeadline()
	}
}

func exploreTakeOver(stolen bool) {
	if stolen {
		exploreS.Leave(exploreS.Current)
	}
	explore.called = true
	gp := exploreNext()
	if gp == nil {
		explore.free.Store(1)
		return
	}
	exploreMakeRunnable(gp)
	runqput(getg().m.p.ptr(), gp, true)
}

// exploreSignals takes the goroutine that receives signals out of the schedule.
func exploreSignals() {
	if gp := getg(); gp.exploreTask != nil {
		mcall(exploreDismiss)
	}
}

var exploreDismissed bool

// exploreAwaitSignals lets that goroutine get there, for a caller that is about to wait for it.
func exploreAwaitSignals() {
	for t := exploreRunning(); t != nil && !exploreDismissed; {
		exploreDescribe(t, heddlesched.Yield, nil, 0, 0)
		exploreS.Touched(t)
		exploreStep()
	}
}

func exploreDismiss(gp *g) {
	exploreDismissed = true
	exploreS.Exit(exploreDetach(gp))
	casgstatus(gp, _Grunning, _Grunnable)
	dropg()
	lock(&sched.lock)
	globrunqput(gp)
	unlock(&sched.lock)
	wakep()
	exploreRun(exploreNext())
}

// exploreListen notes that a finalizer or a signal may be on its way.
func exploreListen() {
	if t := getg().exploreTask; t != nil && t.Muted == 0 {
		exploreS.Listening = true
		exploreS.Doubts |= heddlesched.Outside
	}
}

// HeddleForeign notes that the goroutine starts a process.
func HeddleForeign() {
	if getg().exploreTask != nil {
		exploreS.Foreign = true
	}
}

// exploreSema comes before the wait for another user of a file.
func exploreSema(addr *uint32) {
	if t := exploreRunning(); t != nil && *addr == 0 {
		site, _ := exploreSite(t, exploreLocks)
		exploreDescribe(t, heddlesched.Sema, unsafe.Pointer(addr), 0, site)
		exploreStep()
	}
}

// exploreDeadlines are the virtual deadlines of a file, for reading and for writing.
type exploreDeadlines [2]int64

func (d *exploreDeadlines) of(mode int) *int64 {
	if mode == 'w' {
		return &d[1]
	}
	return &d[0]
}

// exploreSetDeadline keeps a deadline that is d from now, and returns the real one to set in its place.
func exploreSetDeadline(pd *pollDesc, d int64, mode int) int64 {
	if exploreRunning() == nil {
		return d
	}
	var when int64
	if d > 0 {
		when, d = max(exploreS.Now+d, 0), 0
	}
	for _, one := range [...]int{'r', 'w'} {
		if mode == one || mode == 'r'+'w' {
			*pd.exploreDeadlines.of(one) = when
		}
	}
	for _, t := range exploreS.Outsiders() {
		if t.Op.Kind == heddlesched.Poll && t.Op.Object == unsafe.Pointer(pd) {
			t.When = *pd.exploreDeadlines.of(t.Op.Delta)
		}
	}
	explore.called = true
	return d
}

func exploreExpired(pd *pollDesc, mode int) bool {
	when := *pd.exploreDeadlines.of(mode)
	return when != 0 && when <= exploreS.Now
}

// exploreUnblock comes before a file is closed.
func exploreUnblock(pd *pollDesc) {
	if pd.exploreDeadlines = (exploreDeadlines{}); getg().exploreTask != nil {
		explore.called = true
	}
}

// explorePollWait waits until a file is ready, and reports whether that settles the matter.
func explorePollWait(pd *pollDesc, mode int) (code int, settled bool) {
	t := exploreRunning()
	if t == nil {
		return 0, false
	}
	site, _ := exploreSite(t, exploreLocks)
	exploreDescribe(t, heddlesched.Poll, unsafe.Pointer(pd), 0, site).Delta = mode
	t.Case, t.When = 0, *pd.exploreDeadlines.of(mode)
	explore.called = true
	exploreStep()
	t.Op.Kind = heddlesched.Resume
	if exploreExpired(pd, mode) {
		return pollErrTimeout, true
	}
	return netpollcheckerr(pd, int32(mode)), exploreAsksKernel
}

// explorePollFiles enables the tasks whose files are ready.
func explorePollFiles() {
	explorePolled = explorePolled[:0]
	for _, t := range exploreS.Outsiders() {
		if t.Op.Kind != heddlesched.Poll || t.Case > 0 {
			continue
		}
		if netpollcheckerr((*pollDesc)(t.Op.Object), int32(t.Op.Delta)) != pollNoError {
			t.Case = 1
		} else {
			explorePolled = append(explorePolled, t)
		}
	}
	if len(explorePolled) > 0 {
		explorePoll(explorePolled)
	}
	for _, t := range explorePolled {
		if t.Case > 0 {
			exploreS.Heard()
		}
	}
}

var explorePolled []*exploreTask
