//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
)

// This file tells the monitors about the lives of goroutines, objects and the process.

type heddlePage = heddlemonitor.Page

// A heddleGoroutine goes with every g. Inside, it would make g too large for the collector's fast way of scanning.
type heddleGoroutine = heddlehost.Ref[heddlemonitor.Goroutine]

func (gp *g) heddle() *heddlemonitor.Goroutine { return gp.heddleMonitor.Load() }

//go:linkname heddleCallers
func heddleCallers(pcs []uintptr) int {
	if gp := getg(); gp != gp.m.curg && gp.m.curg != nil {
		return gcallers(gp.m.curg, 0, pcs)
	}
	return callers(1, pcs)
}

//go:linkname heddleArgs
func heddleArgs() []string { return argslice }

// heddleForced is the latest cycle that heddleCollect has asked for. The program would not have had it, so it does not
// make the scavenger give memory back, which the program would then have to fault in again.
var heddleForced atomic.Uint32

func heddleIsForced() bool {
	cycle := work.cycles.Load()
	return cycle != 0 && heddleForced.CompareAndSwap(cycle, 0)
}

// heddleCollect does less than GC, which yields after each span that it sweeps and so wakes other threads.
//
//go:linkname heddleCollect
func heddleCollect() {
	cycle := work.cycles.Load() + 1
	gcWaitOnMark(cycle - 1)
	heddleForced.Store(cycle)
	gcStart(gcTrigger{kind: gcTriggerCycle, n: cycle})
	gcWaitOnMark(cycle)
	for work.cycles.Load() == cycle && !isSweepDone() {
		if sweepone() == ^uintptr(0) {
			Gosched() // the last spans are with other sweepers
		}
	}
}

//go:linkname heddlePageOf
//go:nosplit
func heddlePageOf(address uintptr) *heddlePage {
	if i := arenaIndex(address); uint(i) < 1<<arenaBits && mheap_.arenas[i.l1()] != nil {
		if arena := mheap_.arenas[i.l1()][i.l2()]; arena != nil {
			return &arena.heddlePages[address/pageSize%pagesPerArena]
		}
	}
	return nil
}

//go:linkname heddleCurrent
func heddleCurrent() *heddlemonitor.Goroutine { return getg().heddle() }

func heddleStack(gp *g, at unsafe.Pointer) heddlehost.Stack {
	return heddlehost.NewStack(at, gp.stack.hi-uintptr(at))
}

func heddleAge() { heddlemonitor.Age() }

// heddleSweep runs when the span's marks are final, and all in gcmarkBits. Those that were inline in the
// span, which markBitsForIndex would read, have been cleared by then.
func heddleSweep(s *mspan) {
	counted := false
	for i := range s.npages {
		if page := heddlePageOf(s.base() + i*pageSize); page.Load() != 0 {
			if !counted && s.countAlloc() == int(s.allocCount) {
				return // nothing has died
			}
			counted = true
			heddlemonitor.Sweep(page, func(address uintptr) bool {
				bits, mask := s.gcmarkBits.bitp(s.objIndex(address))
				return *bits&mask != 0
			})
		}
	}
}

// heddleEquip is for a new g, which may be a thread's own, and then is freed with it.
func heddleEquip(gp *g) { gp.heddleMonitor.Store(&heddlemonitor.Threads) }

func heddleGoStart(gp *g, parent *heddlemonitor.Goroutine) {
	if gp.heddle() == &heddlemonitor.Threads {
		gp.heddleMonitor.Store(heddlehost.New[heddlemonitor.Goroutine]())
	}
	gp.heddle().Start(gp.goid, parent)
}

// heddleAnnounce prints new findings, if the goroutine is free to.
func heddleAnnounce(gp *g) {
	if heddlemonitor.HasFresh() && heddleOrdinary(gp) && !gp.heddle().Muted() {
		heddlemonitor.Announce(gp.heddle())
	}
}

func heddleOrdinary(gp *g) bool {
	return gp == gp.m.curg && gp.m.locks == 0 && gp.m.mallocing == 0 && gp.m.preemptoff == ""
}

// heddleDying runs when nothing has recovered a panic.
func heddleDying() {
	heddleAnnounce(getg())
	heddlemonitor.LastWords()
}

func heddleLastWords() { heddlemonitor.LastWords() }

func heddleExiting(code int, mainReturned bool) {
	gp := getg()
	if !heddleOrdinary(gp) || gp.heddle().Muted() {
		return
	}
	if changed := heddlemonitor.Finish(gp.heddle(), code, mainReturned); changed != code {
		runExitHooks(changed)
		exit(int32(changed))
	}
}

//go:linkname heddleOnce
func heddleOnce(delta int32) { getg().heddle().Once(delta) }

// heddleAttempt starts an attempt. Its argument is the address of the error result, or nil.
//
//go:linkname heddleAttempt
func heddleAttempt(result any) {
	gp := getg()
	depth := gp.stack.hi - uintptr(efaceOf(&result).data)
	if depth > gp.stack.hi-gp.stack.lo {
		depth = 0
	}
	gp.heddle().Attempt(depth)
}

//go:linkname heddleConclude
func heddleConclude(result any) {
	gp, failed := getg(), heddleIsSet(result)
	var local *heddlemonitor.Event
	gp.heddle().Conclude(failed, gp._panic != nil, heddleStack(gp, heddleFrame(unsafe.Pointer(getfp()), &local)))
}

// heddleIsSet reports whether there is a result at the address, and it is not a nil pointer or interface.
func heddleIsSet(result any) bool {
	at := efaceOf(&result).data
	return at != nil && *(*unsafe.Pointer)(at) != nil
}

// heddleGiveUp abandons the output of the writer that a variable points to, if a result is an error.
//
//go:linkname heddleGiveUp
func heddleGiveUp(result, variable any) {
	if e := efaceOf(&variable); heddleIsSet(result) {
		t := e._type.Elem()
		getg().heddle().GiveUp(heddleAt(getg(), t, *(*unsafe.Pointer)(e.data), 0).ID)
	}
}

//go:linkname heddleFail
func heddleFail() { getg().heddle().Fail() }

//go:linkname heddleNote
//go:noinline
func heddleNote(kind heddlemonitor.NoteKind, text string, more int) bool {
	heddlemonitor.Note(kind, text, sys.GetCallerPC(), more)
	return true
}

// heddlePure reports whether the compiler found that a function, or a method of a value, has no effects.
//
//go:linkname heddlePure
func heddlePure(x any, method string) bool {
	e := efaceOf(&x)
	if e._type == nil || e.data == nil {
		return false
	}
	var pc uintptr
	if method == "" && e._type.Kind() == abi.Func {
		pc = *(*uintptr)(e.data)
	} else if t := e._type; t.Kind() == abi.Pointer {
		// A value's method comes first: the pointer has only a wrapper for it.
		if pc = heddleMethod(t.Elem(), method); pc == 0 {
			pc = heddleMethod(t, method)
		}
	} else {
		pc = heddleMethod(t, method)
	}
	f := findfunc(pc)
	if !f.valid() {
		return false
	}
	file, _ := funcline1(f, pc, false)
	return heddlemonitor.Noted("pure", file, int(f.startLine))
}

func heddleMethod(t *abi.Type, name string) uintptr {
	if u := t.Uncommon(); u != nil {
		for _, m := range u.ExportedMethods() {
			if toRType(t).nameOff(m.Name).Name() == name {
				return uintptr(toRType(t).textOff(m.Tfn))
			}
		}
	}
	return 0
}
