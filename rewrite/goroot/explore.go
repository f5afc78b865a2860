package goroot

import (
	"go/ast"
	"strings"

	"github.com/heddle/heddle/rewrite"
)

// Explore returns the hooks that put goroutines, channels, package sync, timers and tests under heddle's
// scheduler.
func Explore() Set {
	return Set{Name: "explore", Hooks: append(append(exploreRuntime(), exploreSync()...), []Hook{
		{"os", "File.write", Entry, "if f.exploreOutput() { defer exploreOutputDone() }"},
		{"os", "OpenFile", Entry, "if flag&(O_WRONLY|O_RDWR|O_CREATE) != 0 { exploreChanges(name) }"},
		{"os", "Mkdir", Entry, "exploreChanges(name)"},
		{"os", "Remove", Entry, "exploreChanges(name)"},
		{"os", "Rename", Entry, "exploreChanges(oldpath); exploreChanges(newpath)"},
		{"os", "Exit", Entry, "exploreExit(code)"},
		{"os", "startProcess", Entry, "attr = exploreStartProcess(name, attr)"},
		{"net", "netFD.Close", Entry, "fd.exploreClose()"},
		{"crypto/internal/sysrand", "Read", Entry, "exploreDice()"},

		{"testing", "MainStart", After("Init"), "tests = exploreMain(&M{deps: deps, tests: tests, fuzzTargets: fuzzTargets, examples: examples})"},
		{"testing", "M.Run", After("runExamples"), "testOk = exploreRemainder(testOk) && testOk"},
		{"testing", "M.Run", Instead("fmt.Print"), "explorePrint"},
		{"testing", "tRunner", Before("fn"), "fn = exploreTest(t, fn)"},
		{"testing", "runTests", Entry, "exploreTests(matchString, tests)"},
		{"testing", "common.Context", Entry, "c.exploreContext()"},
		{"testing", "T.Run", Entry, "t.exploreBarrier()"},
		{"testing", "T.Parallel", Entry, "t.exploreParallel()"},
		{"testing", "common.log", Entry, "exploreLogged(s)"},
		{"testing", "common.Fail", Entry, "c.exploreFailed()"},
	}...)}
}

// Scheduled returns the hooks that a program needs if it has both the monitor and the explore weave.
func Scheduled() Set {
	return Set{Name: "scheduled", Hooks: []Hook{{"testing", "tRunner", After("t.checkRaces"), "scheduledEnding(t)"}}}
}

func exploreRuntime() []Hook {
	const p, task = "runtime", "getg().exploreTask != nil"
	return []Hook{
		{p, "g", LastField, "exploreCall uint64; exploreEpoch uint32; exploreTask *exploreTask"},
		{p, "main", After("gcenable"), "exploreStart()"},
		{p, "newproc", Entry, "exploreGo()"},
		{p, "newproc", After("newproc1"), "if exploreAdopt(newg) { return }"},
		{p, "newproc1", Instead("isSystemGoroutine"), "exploreIsSystem"},
		{p, "gdestroy", Instead("isSystemGoroutine"), "exploreIsSystem"},
		{p, "ready", Entry, "if exploreReady(gp) { return }"},
		{p, "park_m", Entry, "exploreHeld := exploreParks(gp)"},
		{p, "park_m", Before("schedule"), "if exploreHeld { exploreRun(exploreNext()) }"},
		{p, "goexit1", Entry, "exploreRelease()"},
		{p, "goexit0", Entry, "exploreHeld := exploreExit(gp)"},
		{p, "goexit0", Before("schedule"), "if exploreHeld { exploreRun(exploreNext()) }"},
		{p, "coroswitch_m", Entry, "exploreHeld := exploreDetach(gp)"},
		{p, "coroswitch_m", Before("gogo"), "exploreAttach(gnext, exploreHeld)"},
		{p, "newstack", Entry, "if gp := getg().m.curg; gp.stackguard0 == stackPreempt { exploreInterrupt(gp) }"},
		{p, "asyncPreempt2", Entry, "exploreInterrupt(getg())"},
		{p, "Gosched", Entry, "if exploreYield() { return }"},

		{p, "chansend", Entry, "if " + task + " && exploreComm(c, true, block) { return false }"},
		{p, "chanrecv", Entry, "if " + task + " && exploreComm(c, false, block) { return false, false }"},
		{p, "selectgo", Entry, "if " + task + " && exploreSelect(cas0, nsends, nrecvs, block) { return -1, false }"},
		{p, "block", Entry, "exploreComm(nil, false, true)"},
		{p, "closechan", Entry, "exploreChannel(exploreClose, c)"},
		{p, "chanlen", Entry, "exploreChannel(exploreLength, c)"},
		{p, "notifyListAdd", Entry, "exploreCond(exploreEnlist, l, 0)"},
		{p, "notifyListWait", Entry, "exploreCond(exploreSignalled, l, t)"},
		{p, "notifyListNotifyOne", Entry, "exploreCond(exploreNotify, l, 0)"},
		{p, "notifyListNotifyAll", Entry, "exploreCond(exploreNotify, l, 0)"},

		{p, "timer", LastField, "exploreTask *exploreTask"},
		{p, "time_runtimeNow", Entry, "if exploreVirtual() { return exploreNow() }"},
		{p, "time_runtimeNano", Entry, "if exploreVirtual() { return exploreS.Now }"},
		{p, "time_runtimeIsBubbled", Entry, "if exploreVirtual() { return true }"},
		{p, "timeSleep", Entry, "if exploreSleep(ns) { return }"},
		{p, "newTimer", Before("t.modify"), "if exploreNewTimer(t, when, period, f, arg, c) { return t }"},
		{p, "stopTimer", Entry, "if t.exploreTask != nil { return exploreResetTimer(t, 0, 0) }"},
		{p, "resetTimer", Entry, "if t.exploreTask != nil { return exploreResetTimer(t, when, period) }"},
		{p, "synctestRun", Entry, "if exploreBubble(f) { return }"},
		{p, "synctestWait", Entry, "if exploreBubbleWait() { return }"},

		{p, "reentersyscall", Entry, "exploreEnterCall()"},
		{p, "entersyscallblock", Entry, "exploreEnterCall()"},
		{p, "exitsyscall", afterStatement("gp.throwsplit = false"), "exploreLeaveCall()"},
		{p, "pollDesc", LastField, "exploreDeadlines exploreDeadlines"},
		{p, "poll_runtime_pollWait", Entry, "if code, settled := explorePollWait(pd, mode); settled { return code }"},
		{p, "poll_runtime_pollReset", Entry, "if exploreExpired(pd, mode) { return pollErrTimeout }"},
		{p, "poll_runtime_pollSetDeadline", Entry, "d = exploreSetDeadline(pd, d, mode)"},
		{p, "poll_runtime_pollUnblock", Entry, "exploreUnblock(pd)"},
		{p, "poll_runtime_Semacquire", Entry, "exploreSema(addr)"},
		{p, "signal_recv", Entry, "exploreSignals()"},
		{p, "signal_enable", Entry, "exploreListen()"},
		{p, "signalWaitUntilIdle", Entry, "exploreAwaitSignals()"},
		{p, "GC", Entry, "exploreListen()"},

		{p, "schedinit", After("mallocinit"), "exploreHashKeys.on = true"},
		{p, "schedinit", Before("mcommoninit"), "exploreHashKeys.on = false"},
		{p, "bootstrapRand", Entry, "if exploreHashKeys.on { return exploreHashKeys.next.Next() }"},
		{p, "rand", Entry, "if " + task + " && exploreS.Running { return exploreDraw(exploreCallerPC()) }"},
		{p, "maps_rand", Entry, "if " + task + " { return exploreRandom() }"},

		{p, "fatalpanic", Entry, "exploreCrash()"},
		{p, "fatalthrow", Entry, "exploreCrash()"},
		{p, "NumGoroutine", Entry, "if " + task + " { return exploreCount() }"},
		{p, "tracebackothers", Entry, "if me.exploreTask != nil { tracebacksomeothers(me, exploreShown); return }"},
	}
}

func exploreSync() []Hook {
	const p = "sync"
	hooks := []Hook{
		{p, "Mutex.Lock", Entry, "m.explore(exploreLock)"},
		{p, "Mutex.TryLock", Entry, "m.explore(exploreTryLock)"},
		{p, "Mutex.Unlock", Entry, "m.explore(exploreUnlock)"},
		{p, "RWMutex.RLock", Entry, "rw.explore(exploreRLock)"},
		{p, "RWMutex.TryRLock", Entry, "rw.explore(exploreTryRLock)"},
		{p, "RWMutex.RUnlock", Entry, "rw.explore(exploreRUnlock)"},
		{p, "RWMutex.Lock", Entry, "rw.explore(exploreWLock)"},
		{p, "RWMutex.TryLock", Entry, "rw.explore(exploreTryLock)"},
		{p, "RWMutex.Unlock", Entry, "rw.explore(exploreUnlock)"},
		{p, "Once.Do", Entry, "o.explore(exploreOnce)"},
		{p, "Once.doSlow", Before("f"), "defer o.explore(exploreOnceDone)"},
		{p, "WaitGroup.Add", Entry, "wg.exploreAdd(delta)"},
		{p, "WaitGroup.Wait", Entry, "wg.exploreWait()"},
		{p, "Map.Load", Entry, "m.explore(exploreLoad)"},
		{p, "Map.Range", Entry, "if m.exploreRange(f) { return }"},
		{p, "Pool", LastField, "explored *explorePool"},
		{p, "Pool.Put", Entry, "if s := p.exploreStack(); s != nil { s.put(x); return }"},
		{p, "Pool.Get", Entry, "if s := p.exploreStack(); s != nil { return s.get(p) }"},

		// A mutex or an atomic inside another primitive is no step of its own.
		{p, "WaitGroup.Add", Instead("wg.state.Add"), "wg.exploreChange"},
		{p, "WaitGroup.Wait", Instead("wg.state.Load"), "wg.exploreState"},
		{p, "RWMutex.Lock", Instead("rw.w.Lock"), "rw.w.mu.Lock"},
		{p, "RWMutex.TryLock", Instead("rw.w.TryLock"), "rw.w.mu.TryLock"},
		{p, "RWMutex.TryLock", Instead("rw.w.Unlock"), "rw.w.mu.Unlock"},
		{p, "RWMutex.Unlock", Instead("rw.w.Unlock"), "rw.w.mu.Unlock"},
		{p, "Once.doSlow", Instead("o.m.Lock"), "o.m.mu.Lock"},
		{p, "Once.doSlow", Instead("o.m.Unlock"), "o.m.mu.Unlock"},
		{p, "Pool.pinSlow", Instead("allPoolsMu.Lock"), "allPoolsMu.mu.Lock"},
		{p, "Pool.pinSlow", Instead("allPoolsMu.Unlock"), "allPoolsMu.mu.Unlock"},

		{"sync/atomic", "Value.Load", Entry, "v.explore(false)"},
	}
	for _, method := range strings.Fields("Store Clear LoadOrStore LoadAndDelete Delete Swap CompareAndSwap CompareAndDelete") {
		hooks = append(hooks, Hook{p, "Map." + method, Entry, "m.explore(exploreStore)"})
	}
	for _, method := range strings.Fields("Store Swap CompareAndSwap") {
		hooks = append(hooks, Hook{"sync/atomic", "Value." + method, Entry, "v.explore(true)"})
	}
	for _, typ := range strings.Fields("Bool Pointer Int32 Int64 Uint32 Uint64 Uintptr") {
		methods := strings.Fields("Load Store Swap CompareAndSwap Add And Or")
		if typ == "Bool" || typ == "Pointer" {
			methods = methods[:4]
		}
		for _, method := range methods {
			hooks = append(hooks, Hook{"sync/atomic", typ + "." + method, calleePrefix(method), AtomicPrefix})
		}
	}
	return hooks
}

// AtomicPrefix turns the name of a function of sync/atomic into that of its twin with a yield point.
const AtomicPrefix = "Heddle"

// afterStatement is just after each assignment that is written as text.
func afterStatement(text string) Anchor {
	return func(f *rewrite.File, decl ast.Node, code string) (found bool) {
		for n := range ast.Preorder(decl) {
			if s, ok := n.(*ast.AssignStmt); ok && f.Text(s) == text {
				f.Wrap(s, "", "; "+code)
				found = true
			}
		}
		return found
	}
}

// calleePrefix is just before the name of each function that is called, if that name starts with prefix.
func calleePrefix(prefix string) Anchor {
	return func(f *rewrite.File, decl ast.Node, code string) (found bool) {
		for n := range ast.Preorder(decl) {
			if call, ok := n.(*ast.CallExpr); ok && strings.HasPrefix(f.Text(call.Fun), prefix) {
				f.Wrap(call.Fun, code, "")
				found = true
			}
		}
		return found
	}
}
