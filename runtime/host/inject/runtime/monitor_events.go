//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
)

// This file has the functions that hooks call. Hooks declare them with //go:noescape, so that an event
// moves nothing to the heap.

// heddleIdentify returns the object that a value stands for. What a pointer, map, channel, function or
// slice refers to is an object, unless it has no size; a number or a string is its value.
func heddleIdentify(gp *g, x any) heddlemonitor.Object {
	t, p := efaceOf(&x)._type, efaceOf(&x).data
	if t == nil {
		return heddlemonitor.Object{}
	}
	size := uintptr(0)
	switch kind := t.Kind(); {
	case kind == abi.Pointer:
		if size = heddlePointee(t); size == 0 {
			p = nil
		}
	case kind == abi.Map: // the same map under any type that it is converted to
		t = abi.TypeFor[map[int]int]()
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
	return heddleAt(gp, t, p, size)
}

func heddlePointee(t *abi.Type) uintptr { return (*abi.PtrType)(unsafe.Pointer(t)).Elem.Size_ }

func heddleAt(gp *g, t *abi.Type, p unsafe.Pointer, size uintptr) heddlemonitor.Object {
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
	var o heddlemonitor.Object
	if t, p := efaceOf(&x)._type, efaceOf(&x).data; t != nil && t.Kind() == abi.Pointer && heddlePointee(t) != 0 {
		o = heddleAt(gp, t, p, heddlePointee(t)) // the usual case, without a call
	} else {
		o = heddleIdentify(gp, x)
	}
	if event.Misses(o.ID) {
		return false
	}
	fp := heddleFrame(unsafe.Pointer(getfp()), &event)
	if gp._panic == nil {
		if outcome := event.Try(&gp.heddleMonitor, o, heddleStack(gp, fp)); outcome != heddlemonitor.Undecided {
			KeepAlive(x)
			return outcome == heddlemonitor.Reached
		}
	}
	var call heddlemonitor.Call
	heddlePrepare(gp, &call, event, fp)
	call.Bind(event.Only(), o)
	return heddleDeliver(gp, &call, x, nil, nil)
}

// heddleRaise raises an event, and reports whether it reached a monitor.
//
//go:linkname heddleRaise
func heddleRaise(event *heddlemonitor.Event, a, b, c any, args *[heddlemonitor.MaxArgs]int64) bool {
	gp := getg()
	var call heddlemonitor.Call
	heddlePrepare(gp, &call, event, heddleFrame(unsafe.Pointer(getfp()), &event))
	heddleBind(gp, &call, a, b, c)
	call.Args[0], call.Args[1], call.Args[2], call.Args[3] = args[0], args[1], args[2], args[3]
	return heddleDeliver(gp, &call, a, b, c)
}

// heddleFrame returns the frame pointer or, on a platform without those, another address in the frame.
func heddleFrame(fp unsafe.Pointer, local **heddlemonitor.Event) unsafe.Pointer {
	if !(heddlehost.Stack{}).HasFramePointers() {
		return noescape(unsafe.Pointer(local))
	}
	return fp
}

func heddlePrepare(gp *g, call *heddlemonitor.Call, event *heddlemonitor.Event, fp unsafe.Pointer) {
	call.Event, call.G, call.Stack, call.Panicking = event, &gp.heddleMonitor, heddleStack(gp, fp), gp._panic != nil
}

func heddleBind(gp *g, call *heddlemonitor.Call, a, b, c any) {
	if a != nil {
		call.Bind(0, heddleIdentify(gp, a))
	}
	if b != nil {
		call.Bind(1, heddleIdentify(gp, b))
	}
	if c != nil {
		call.Bind(2, heddleIdentify(gp, c))
	}
}

// heddleDeliver raises the event. The call has only the addresses of its objects, which must outlive it.
func heddleDeliver(gp *g, call *heddlemonitor.Call, a, b, c any) bool {
	mp := acquirem()
	reached := noEscapePtr(call).Raise()
	releasem(mp)
	KeepAlive(a)
	KeepAlive(b)
	KeepAlive(c)
	if heddlemonitor.HasFresh() {
		heddleAnnounce(gp)
	}
	return reached
}

// heddleEnter reports whether an event can matter. If so, the hook evaluates its condition and then calls
// heddleLeave. Meanwhile the goroutine raises no events.
//
//go:linkname heddleEnter
func heddleEnter(event *heddlemonitor.Event, a, b, c any) bool {
	gp := getg()
	var call heddlemonitor.Call
	heddlePrepare(gp, &call, event, heddleFrame(unsafe.Pointer(getfp()), &event))
	heddleBind(gp, &call, a, b, c)
	if !noEscapePtr(&call).Matters() {
		return false
	}
	gp.heddleMonitor.Guard(event)
	if event.Aloof() {
		heddleRaceSync(false)
	}
	return true
}

// heddleLeave is deferred, so that a condition that panics does not harm the program.
//
//go:linkname heddleLeave
func heddleLeave(event *heddlemonitor.Event) {
	gp := getg()
	if event.Aloof() {
		heddleRaceSync(true)
	}
	gp.heddleMonitor.Guard(nil)
	if recover() != nil {
		var call heddlemonitor.Call
		heddlePrepare(gp, &call, event, heddleFrame(unsafe.Pointer(getfp()), &event))
		noEscapePtr(&call).Crashed()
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
