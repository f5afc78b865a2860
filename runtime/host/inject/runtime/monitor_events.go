//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"unsafe"

	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
)

// This file has the functions that hooks call. Hooks declare them with //go:noescape, so that an event
// moves nothing to the heap.

// heddleIdentify returns the object that a value stands for. What a pointer, map, channel, function or
// slice refers to is an object, unless it has no size; a number or a string is its value.
func heddleIdentify(gp *g, x any) heddlemonitor.Object {
	e := efaceOf(&x)
	t, p := e._type, e.data
	if t == nil {
		return heddlemonitor.Object{}
	}
	size := uintptr(0)
	switch kind := t.Kind(); {
	case kind == abi.Pointer:
		if size = (*abi.PtrType)(unsafe.Pointer(t)).Elem.Size_; size == 0 {
			p = nil
		}
	case t.IsDirectIface():
	case kind == abi.Slice:
		if s := (*slice)(p); s.cap > 0 && t.Elem().Size_ > 0 {
			p = s.array
		} else {
			p = nil
		}
	case kind == abi.String:
		return heddlemonitor.Value(heddlemonitor.Hash(*(*string)(p)))
	case abi.Bool <= kind && kind <= abi.Uintptr:
		return heddlemonitor.Value(heddlemonitor.Hash(unsafe.String((*byte)(p), t.Size_)))
	default:
		p = nil
	}
	if p == nil {
		return heddlemonitor.Object{}
	}
	if depth := gp.stack.hi - uintptr(p); depth-1 < gp.stack.hi-gp.stack.lo {
		return gp.heddleMonitor.OnStack(depth, size, t.Hash)
	}
	return heddlemonitor.InMemory(uintptr(p), t.Hash)
}

// heddleRaise1 is heddleRaise for an event that binds one object and passes no numbers.
//
//go:linkname heddleRaise1
func heddleRaise1(event *heddlemonitor.Event, x any) bool {
	gp := getg()
	o := heddleIdentify(gp, x)
	if idle, reached := event.Idle(o); idle {
		return reached
	}
	call := heddlemonitor.Call{Event: event, Objects: [3]heddlemonitor.Object{o, o, o}}
	return heddleDeliver(gp, &call, unsafe.Pointer(getfp()))
}

// heddleRaise raises an event, and reports whether it reached a monitor.
//
//go:linkname heddleRaise
func heddleRaise(event *heddlemonitor.Event, a, b, c any, args *[heddlemonitor.MaxArgs]int64) bool {
	gp := getg()
	call := heddlemonitor.Call{Event: event, Args: *args}
	heddleBind(gp, &call, a, b, c)
	return heddleDeliver(gp, &call, unsafe.Pointer(getfp()))
}

func heddleBind(gp *g, call *heddlemonitor.Call, a, b, c any) {
	call.Objects = [3]heddlemonitor.Object{heddleIdentify(gp, a), heddleIdentify(gp, b), heddleIdentify(gp, c)}
}

// heddleComplete fills in the rest of a call. fp is the frame pointer of the function that the hook called.
func heddleComplete(gp *g, call *heddlemonitor.Call, fp unsafe.Pointer) {
	if fp == nil {
		fp = noescape(unsafe.Pointer(call))
	}
	call.G, call.Stack, call.Panicking = &gp.heddleMonitor, heddleStack(gp, fp), gp._panic != nil
}

func heddleDeliver(gp *g, call *heddlemonitor.Call, fp unsafe.Pointer) bool {
	heddleComplete(gp, call, fp)
	mp := acquirem()
	reached := (*heddlemonitor.Call)(noescape(unsafe.Pointer(call))).Raise()
	releasem(mp)
	if heddlemonitor.HasFresh() {
		heddleAnnounce(gp)
	}
	return reached
}

// heddleEnter reports whether an event can matter. If so, the hook evaluates its condition and then calls
// heddleLeave. Meanwhile the goroutine raises no events, and makes no happens-before edges, which could
// hide a race.
//
//go:linkname heddleEnter
func heddleEnter(event *heddlemonitor.Event, a, b, c any) bool {
	gp := getg()
	call := heddlemonitor.Call{Event: event}
	heddleBind(gp, &call, a, b, c)
	heddleComplete(gp, &call, unsafe.Pointer(getfp()))
	if !(*heddlemonitor.Call)(noescape(unsafe.Pointer(&call))).Matters() {
		return false
	}
	gp.heddleMonitor.Guard(event)
	heddleRaceSync(false)
	return true
}

// heddleLeave is deferred, so that a condition that panics does not harm the program.
//
//go:linkname heddleLeave
func heddleLeave(event *heddlemonitor.Event) {
	gp := getg()
	heddleRaceSync(true)
	gp.heddleMonitor.Guard(nil)
	if recover() != nil {
		call := heddlemonitor.Call{Event: event}
		heddleComplete(gp, &call, unsafe.Pointer(getfp()))
		(*heddlemonitor.Call)(noescape(unsafe.Pointer(&call))).Crashed()
	}
	heddleAnnounce(gp)
}

// heddleID is the spec language's id.
//
//go:linkname heddleID
func heddleID(x any) int64 { return int64(heddleIdentify(getg(), x).ID) }

// heddleHash is the spec language's hash: of the bytes of a byte slice, and otherwise the same as id.
//
//go:linkname heddleHash
func heddleHash(x any) int64 {
	if e := efaceOf(&x); e._type != nil && e._type.Kind() == abi.Slice && e._type.Elem().Size_ == 1 {
		s := (*slice)(e.data)
		return int64(heddlemonitor.Value(heddlemonitor.Hash(unsafe.String((*byte)(s.array), s.len))).ID)
	}
	return heddleID(x)
}
