//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
)

// This file has the functions that hooks call. Hooks declare them with //go:noescape, so that an event
// moves nothing to the heap. A Call is raised on the system stack, which pins the goroutine and spares its stack
// from growing. It has only the addresses of its objects, so these are kept alive.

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

// heddleIsPointer reports whether values of a type point to objects. Most events are on those.
func heddleIsPointer(t *abi.Type) bool {
	return t != nil && t.Kind() == abi.Pointer && heddlePointee(t) != 0
}

func heddleAt(gp *g, t *abi.Type, p unsafe.Pointer, size uintptr) heddlemonitor.Object {
	if p == nil {
		return heddlemonitor.Object{}
	}
	if depth := gp.stack.hi - uintptr(p); depth-1 < gp.stack.hi-gp.stack.lo {
		return gp.heddle().OnStack(depth, size, t.Hash)
	}
	return heddlemonitor.InMemory(uintptr(p), t.Hash)
}

func heddleOnStack(gp *g, p unsafe.Pointer) bool {
	return uintptr(p)-gp.stack.lo < gp.stack.hi-gp.stack.lo
}

// heddleRaise1 is heddleRaise for an event that binds one object and passes no numbers. Hooks declare t and p as one
// interface value.
//
//go:linkname heddleRaise1
//go:nosplit
func heddleRaise1(event *heddlemonitor.Event, t *abi.Type, p unsafe.Pointer) bool {
	gp := getg()
	if t != nil && t.Kind() == abi.Pointer {
		if event.Sifted(uintptr(p)) && (event.SiftedOnStack(gp.heddle()) || !heddleOnStack(gp, p)) {
			return false
		} else if event.Idles(gp.heddle(), heddlePointer(gp, t, p)) {
			return false
		}
	}
	return heddleLook(event, t, p)
}

func heddlePointer(gp *g, t *abi.Type, p unsafe.Pointer) heddlemonitor.Pointer {
	return heddlemonitor.Pointer{Address: uintptr(p), Type: uintptr(unsafe.Pointer(t)), StackTop: gp.stack.hi}
}

// heddleRecall returns the place of an event that only some callers raise, if that is quick.
func heddleRecall(event *heddlemonitor.Event, fp unsafe.Pointer) (place heddlemonitor.Place) {
	if (heddlehost.Stack{}).HasFramePointers() && event.Reach != heddlemonitor.Anywhere {
		place = event.Recall(heddlehost.NewStack(fp, 0))
	}
	return place
}

// heddleLook goes on with an event that may concern a monitor.
//
//go:nosplit
//go:noinline
func heddleLook(event *heddlemonitor.Event, t *abi.Type, p unsafe.Pointer) bool {
	var local *heddlemonitor.Event
	gp, fp := getg(), heddleFrame(unsafe.Pointer(getfp()), &local)
	if (heddlehost.Stack{}).HasFramePointers() {
		fp = *(*unsafe.Pointer)(fp) // that of heddleRaise1, or there would be one more frame to go through
	}
	place := heddleRecall(event, fp)
	if place.Unreached() {
		return false
	}
	var o heddlemonitor.Object
	seen := heddlemonitor.Sighting{Place: place}
	if heddleIsPointer(t) {
		o, seen.Pointer = heddleAt(gp, t, p, heddlePointee(t)), heddlePointer(gp, t, p)
	} else {
		o = heddleIdentify(gp, *(*any)(unsafe.Pointer(&eface{t, p})))
	}
	outcome := event.Glance(gp.heddle(), o.ID, noEscapePtr(&seen))
	if outcome.Final() {
		return outcome == heddlemonitor.Reached
	}
	systemstack(func() {
		if outcome == heddlemonitor.Moves {
			outcome = event.Move(gp.heddle(), o, heddleStack(gp, fp), noEscapePtr(&seen))
		}
		if !outcome.Final() && heddleRaiseOne(gp, event, o, seen.Place, fp) {
			outcome = heddlemonitor.Reached
		}
	})
	KeepAlive(p)
	if heddlemonitor.HasFresh() {
		heddleAnnounce(gp)
	}
	return outcome == heddlemonitor.Reached
}

func heddleRaiseOne(gp *g, event *heddlemonitor.Event, o heddlemonitor.Object, place heddlemonitor.Place, fp unsafe.Pointer) bool {
	var call heddlemonitor.Call
	heddlePrepare(gp, &call, event, place, fp)
	call.Bind(event.Only(), o)
	return noEscapePtr(&call).Raise()
}

// heddleTake raises a hold of what a receiver points to, and reports whether it has. If not, the hook calls heddleRaise1.
//
//go:linkname heddleTake
//go:nosplit
func heddleTake(event *heddlemonitor.Event, t *abi.Type, p unsafe.Pointer) bool {
	return !heddleOnStack(getg(), p) && heddlePointee(t) != 0 && getg().heddle().Take(event, heddlemonitor.InMemory(uintptr(p), t.Hash).ID)
}

// heddleLetGo is heddleTake for a release.
//
//go:linkname heddleLetGo
//go:nosplit
func heddleLetGo(event *heddlemonitor.Event, t *abi.Type, p unsafe.Pointer) bool {
	return getg().heddle().LetGo(event, heddlemonitor.InMemory(uintptr(p), t.Hash).ID)
}

// heddleRaise raises an event, and reports whether it reached a monitor.
//
//go:linkname heddleRaise
func heddleRaise(event *heddlemonitor.Event, a, b, c any, args *[heddlemonitor.MaxArgs]int64) bool {
	var reached bool
	gp, fp := getg(), heddleFrame(unsafe.Pointer(getfp()), &event)
	place := heddleRecall(event, fp)
	if place.Unreached() {
		return false
	}
	systemstack(func() {
		var call heddlemonitor.Call
		heddlePrepare(gp, &call, event, place, fp)
		heddleBind(gp, &call, a, b, c)
		call.Args[0], call.Args[1], call.Args[2], call.Args[3] = args[0], args[1], args[2], args[3]
		reached = noEscapePtr(&call).Raise()
	})
	KeepAlive(a)
	KeepAlive(b)
	KeepAlive(c)
	heddleAnnounce(gp)
	return reached
}

// heddleFrame returns the frame pointer or, on a platform without those, another address in the frame.
func heddleFrame(fp unsafe.Pointer, local **heddlemonitor.Event) unsafe.Pointer {
	if !(heddlehost.Stack{}).HasFramePointers() {
		return noescape(unsafe.Pointer(local))
	}
	return fp
}

func heddlePrepare(gp *g, call *heddlemonitor.Call, event *heddlemonitor.Event, place heddlemonitor.Place, fp unsafe.Pointer) {
	call.Place = place
	call.Event, call.G, call.Stack, call.Panicking = event, gp.heddle(), heddleStack(gp, fp), gp._panic != nil
	if p := gp.m.p.ptr(); p != nil {
		call.Processor = int(p.id)
	}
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

// heddleEnter reports whether an event can matter. If so, the hook evaluates its condition and then calls
// heddleLeave. Meanwhile the goroutine raises no events.
//
//go:linkname heddleEnter
func heddleEnter(event *heddlemonitor.Event, a, b, c any) bool {
	var matters bool
	gp, fp := getg(), heddleFrame(unsafe.Pointer(getfp()), &event)
	place := heddleRecall(event, fp)
	if place.Unreached() {
		return false
	}
	systemstack(func() {
		var call heddlemonitor.Call
		heddlePrepare(gp, &call, event, place, fp)
		heddleBind(gp, &call, a, b, c)
		matters = noEscapePtr(&call).Matters()
	})
	if !matters {
		return false
	}
	gp.heddle().Guard(event)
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
	gp.heddle().Guard(nil)
	if recover() != nil {
		var call heddlemonitor.Call
		heddlePrepare(gp, &call, event, heddlemonitor.Place{}, heddleFrame(unsafe.Pointer(getfp()), &event))
		noEscapePtr(&call).Crashed()
	}
	heddleAnnounce(gp)
}

// heddleID is the spec language's id.
//
//go:linkname heddleID
func heddleID(x any) int64 {
	if e := efaceOf(&x); heddleIsPointer(e._type) && e.data != nil && !heddleOnStack(getg(), e.data) {
		return int64(heddlemonitor.InMemory(uintptr(e.data), e._type.Hash).ID)
	}
	return int64(heddleIdentify(getg(), x).ID)
}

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
