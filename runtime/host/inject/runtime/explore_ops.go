//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"unsafe"

	heddlesched "github.com/heddle/heddle/runtime/sched"
)

// This file has the yield points of memory, atomics, package sync and channels. Each describes its
// operation and waits for its turn. The real operation follows, and does not block.

// exploreShareable reports whether other goroutines could reach p.
//
//go:nosplit
func exploreShareable(p unsafe.Pointer) bool {
	stack := &getg().stack
	return uintptr(p) >= minLegalPointer && (uintptr(p) < stack.lo || uintptr(p) >= stack.hi)
}

func exploreDescribe(t *exploreTask, kind heddlesched.Kind, object unsafe.Pointer, size, site uintptr) *heddlesched.Op {
	op := &t.Op
	op.Kind, op.Object, op.Size, op.Site = kind, noescape(object), size, site
	op.Polls, op.Hidden, op.Delta = false, false, 0
	return op
}

// exploreAccess comes before an access to plain memory, by the code with the given return address and frame.
func exploreAccess(kind heddlesched.Kind, p unsafe.Pointer, size, site, frame uintptr) {
	t := exploreRunning()
	if t == nil || !exploreS.Shared() || !exploreShareable(p) || size == 0 || t.Muted > 0 {
		return
	}
	t.Frame = frame
	exploreDescribe(t, kind, p, size, site)
	if !exploreS.Proceed(t) {
		exploreStep()
	}
}

// exploreAccessTo is exploreAccess for what a pointer points to, or for a map.
func exploreAccessTo(kind heddlesched.Kind, x any, site, frame uintptr) {
	e, size := efaceOf(&x), uintptr(1)
	if e._type.Kind() == abi.Pointer {
		size = (*ptrtype)(unsafe.Pointer(e._type)).Elem.Size_
	}
	exploreAccess(kind, e.data, size, site, frame)
}

// exploreAccessIn is exploreAccess for the elements of a slice, or for the one that append would write.
func exploreAccessIn(kind heddlesched.Kind, pointer any, spare bool, site, frame uintptr) {
	e := efaceOf(&pointer)
	s, size := (*slice)(e.data), (*ptrtype)(unsafe.Pointer(e._type)).Elem.Elem().Size_
	if !spare {
		exploreAccess(kind, s.array, uintptr(s.len)*size, site, frame)
	} else if s.len < s.cap {
		exploreAccess(kind, add(s.array, uintptr(s.len)*size), size, site, frame)
	}
}

// Woven packages link to the functions from here to heddleUnlessPanic. See rewrite/yields/woven.

//go:linkname heddleRead
func heddleRead(x any) (_ struct{}) {
	if explore.on {
		exploreAccessTo(heddlesched.Read, x, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleWrite
func heddleWrite(x any) (_ struct{}) {
	if explore.on {
		exploreAccessTo(heddlesched.Write, x, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleLooseRead
func heddleLooseRead(x any) (_ struct{}) {
	if explore.on {
		exploreAccessTo(heddlesched.LooseRead, x, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleLooseWrite
func heddleLooseWrite(x any) (_ struct{}) {
	if explore.on {
		exploreAccessTo(heddlesched.LooseWrite, x, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleReadElements
func heddleReadElements(x any) (_ struct{}) {
	if explore.on {
		exploreAccessIn(heddlesched.LooseRead, x, false, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleWriteElements
func heddleWriteElements(x any) (_ struct{}) {
	if explore.on {
		exploreAccessIn(heddlesched.LooseWrite, x, false, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleWriteSpare
func heddleWriteSpare(x any) (_ struct{}) {
	if explore.on {
		exploreAccessIn(heddlesched.LooseWrite, x, true, sys.GetCallerPC(), sys.GetCallerSP())
	}
	return
}

//go:linkname heddleUnlessPanic
func heddleUnlessPanic(f func()) (_ struct{}) {
	if explore.on {
		defer func() { recover() }()
		f()
	}
	return
}

// heddleAtomic comes before an atomic operation. Package sync/atomic links to it.
//
//go:linkname heddleAtomic
func heddleAtomic(p unsafe.Pointer, size uintptr, stores bool) {
	t := exploreRunning()
	if t == nil || !exploreShareable(p) || t.Muted > 0 {
		return
	}
	if site, caller := exploreSite(t, exploreAtomics); caller == exploreVisible {
		kind := heddlesched.Load
		if stores {
			kind = heddlesched.Store
		}
		exploreDescribe(t, kind, p, size, site)
		exploreStep()
	}
}

// HeddleSync comes before an operation of package sync.
func HeddleSync(kind heddlesched.Kind, object unsafe.Pointer, delta int) {
	t := exploreRunning()
	if t == nil || !exploreShareable(object) {
		return
	}
	site, caller := exploreSite(t, exploreLocks)
	hidden := caller != exploreVisible || t.Muted > 0
	if hidden {
		needs := kind.Needs()
		if kind == heddlesched.WLock {
			needs = heddlesched.CanTake
		}
		if exploreReal.State(kind, object)&needs == needs {
			exploreS.Frees(noescape(object))
			return
		}
	}
	op := exploreDescribe(t, kind, object, 0, site)
	op.Hidden, op.Delta = hidden, delta
	if !exploreS.Continue(t) {
		exploreStep()
	}
}

// HeddleFirstWaiter reports whether the goroutine is a task that will be the first to wait for a counter.
func HeddleFirstWaiter(object unsafe.Pointer) bool {
	t := exploreRunning()
	if t == nil || exploreReal.State(heddlesched.Wait, object) != 0 {
		return false
	}
	for _, other := range exploreS.Goroutines() {
		if other != t && other.Op.Kind == heddlesched.Wait && other.Op.Object == object {
			return false
		}
	}
	return true
}

// HeddleExecution returns the number of the execution that the goroutine takes part in, or 0.
func HeddleExecution() uint32 {
	if getg().exploreTask == nil || !exploreS.Running {
		return 0
	}
	return exploreS.Epoch
}

// exploreCond comes before an operation of a sync.Cond.
//
//go:yeswritebarrierrec
func exploreCond(kind heddlesched.Kind, l *notifyList, ticket uint32) {
	if t := exploreRunning(); t != nil && exploreShareable(unsafe.Pointer(l)) {
		site, _ := exploreSite(t, exploreLocks)
		exploreDescribe(t, kind, unsafe.Pointer(&l.notify), 0, site).Delta = int(ticket)
		exploreStep()
	}
}

const (
	exploreEnlist    = heddlesched.Enlist
	exploreSignalled = heddlesched.Signalled
	exploreNotify    = heddlesched.Notify
	exploreClose     = heddlesched.Close
	exploreLength    = heddlesched.Length
)

// exploreChannelOp starts to describe an operation on channels. It returns nil if that is no step.
func exploreChannelOp(kind heddlesched.Kind, c *hchan) *exploreTask {
	t := exploreRunning()
	if t == nil {
		return nil
	}
	site, caller := exploreSite(t, exploreChannels)
	if t.Internal = caller == exploreInternal; t.Internal {
		return nil
	}
	exploreDescribe(t, kind, unsafe.Pointer(c), 0, site)
	t.Op.Cases = t.Op.Cases[:0]
	return t
}

func exploreAddCase(t *exploreTask, c *hchan, index int, send bool) {
	if c == nil {
		return
	}
	if len(t.Op.Cases) == 0 {
		t.Op.Object = unsafe.Pointer(c)
	}
	if len(t.Op.Cases) == cap(t.Op.Cases) {
		systemstack(func() { t.Op.Cases = append(t.Op.Cases, heddlesched.Case{})[:len(t.Op.Cases)] })
	}
	t.Op.Cases = append(t.Op.Cases, heddlesched.Case{Chan: unsafe.Pointer(c), Index: int32(index), Send: send, Sync: c.dataqsiz == 0, Ticks: c.dataqsiz == 1 && exploreS.Ticks(unsafe.Pointer(c))})
}

// exploreChannel comes before close and len.
//
//go:yeswritebarrierrec
func exploreChannel(kind heddlesched.Kind, c *hchan) {
	if getg().exploreTask != nil && c != nil && exploreChannelOp(kind, c) != nil {
		exploreStep()
	}
}

// exploreComm comes before a lone send or receive, and reports whether to take the default case.
//
//go:yeswritebarrierrec
func exploreComm(c *hchan, send, block bool) bool {
	t := exploreChannelOp(heddlesched.Comm, nil)
	if t == nil {
		return false
	}
	exploreAddCase(t, c, 0, send)
	if t.Op.Polls = !block; block && c != nil && c.timer != nil && c.timer.exploreTask != nil {
		explorePause(t, c.timer.exploreTask)
	}
	exploreStep()
	return t.Case == heddlesched.Default
}

// exploreSelect comes before a select, and reports whether to take the default case. If another case is
// chosen, it takes the rest out of the select, whose array of cases is filled anew for each run.
func exploreSelect(cas0 *scase, nsends, nrecvs int, block bool) bool {
	t := exploreChannelOp(heddlesched.Comm, nil)
	if t == nil {
		return false
	}
	cases := unsafe.Slice(cas0, nsends+nrecvs)
	for i := range cases {
		exploreAddCase(t, cases[i].c, i, i < nsends)
	}
	t.Op.Polls = !block
	exploreStep()
	if t.Case >= 0 {
		for i := range cases {
			if i != int(t.Op.Cases[t.Case].Index) {
				cases[i].c = nil
			}
		}
	}
	return t.Case == heddlesched.Default
}

// exploreYield stands in for Gosched, and reports whether it did.
//
//go:yeswritebarrierrec
func exploreYield() bool {
	t := exploreRunning()
	if t == nil || getg().syscallsp != 0 {
		return false
	}
	site, caller := exploreSite(t, exploreLocks)
	if caller == exploreInternal {
		return false
	}
	exploreDescribe(t, heddlesched.Yield, nil, 0, site)
	exploreStep()
	return true
}

// The keys of the hash functions are fixed, so that a map has the same order in every process.
var exploreHashKeys struct {
	on   bool
	next heddlesched.Rand
}

// exploreDraw is exploreRandom for the code at a return address.
//
//go:yeswritebarrierrec
func exploreDraw(pc uintptr) uint64 {
	if exploreCallerAt(pc, exploreAtomics) == exploreDice {
		exploreS.Doubts |= heddlesched.Random
	}
	return exploreRandom()
}

// exploreCallerPC must be called by the function whose caller it is to find.
//
//go:noinline
func exploreCallerPC() uintptr {
	var pcs [1]uintptr
	if fp := getfp(); fp != 0 {
		pcs[0] = *(*uintptr)(unsafe.Pointer(*(*uintptr)(unsafe.Pointer(fp)) + unsafe.Sizeof(fp)))
	} else {
		callers(2, pcs[:])
	}
	return pcs[0]
}

// exploreRandom returns a random number that follows the schedule.
//
//go:yeswritebarrierrec
func exploreRandom() uint64 { return exploreS.Random(getg().exploreTask) }
