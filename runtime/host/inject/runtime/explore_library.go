//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"internal/runtime/sys"
	"unsafe"

	heddlehost "github.com/heddle/heddle/runtime/host"
	heddlelibrary "github.com/heddle/heddle/runtime/library"
	heddleprocess "github.com/heddle/heddle/runtime/process"
	heddlesched "github.com/heddle/heddle/runtime/sched"
	heddletext "github.com/heddle/heddle/runtime/text"
)

// This file takes in what woven code says of its calls of the standard library, and of other uses of memory
// that are no single step. The first object of a use is a loose step for every strategy. Exhaustive search is
// told of them all. Woven packages link to the functions whose names start with heddle.

// exploreState stands for the variables of the standard library.
var exploreState byte

//go:linkname heddleLend
func heddleLend(pointer, how any) (_ struct{}) {
	if !explore.on {
		return
	}
	t := exploreRunning()
	if t == nil || t.Muted > 0 {
		return
	}
	e, use := efaceOf(&pointer), heddlelibrary.Use(*(*int)(efaceOf(&how).data))
	value, typ := noescape(e.data), (*ptrtype)(unsafe.Pointer(e._type)).Elem
	if use&(heddlelibrary.Ordered|heddlelibrary.Sink) != 0 {
		exploreRemember(value, typ, use)
	}
	if use&heddlelibrary.Quiet == 0 && exploreS.Shared() && !exploreIsWoven(value, typ, use) {
		if first := exploreFirstUse(value, typ, use); first.Writes {
			exploreAccess(heddlesched.LooseWrite, first.Object, first.Size, sys.GetCallerPC(), sys.GetCallerSP())
		} else {
			exploreAccess(heddlesched.LooseRead, first.Object, first.Size, sys.GetCallerPC(), sys.GetCallerSP())
		}
	}
	if exploreS.Audited() && (exploreS.Shared() || use&heddlelibrary.Later != 0) && !exploreIsWoven(value, typ, use) {
		exploreAudit(t, value, typ, use)
	}
	return
}

func exploreRemember(value unsafe.Pointer, typ *_type, use heddlelibrary.Use) {
	if use&heddlelibrary.Ordered != 0 && typ.Kind() == abi.Map {
		if m := *(**maps.Map)(value); m != nil && m.Used() > 1 {
			exploreS.Doubts |= heddlesched.MapOrder
		}
	}
	if use&heddlelibrary.Sink != 0 { // the library keeps it, so it is on no stack
		if typ.Kind() == abi.Interface {
			typ, value = exploreDynamic(value, typ)
		}
		if exploreSink.typ = nil; typ != nil && typ.Kind() == abi.Pointer {
			exploreSink.typ, exploreSink.pointer = typ, *(*unsafe.Pointer)(value)
		}
	}
}

// exploreSink is where the standard logger was last told to write.
var exploreSink struct {
	typ     *_type
	pointer unsafe.Pointer
}

// exploreIsWoven is the short way for the commonest case: a call of the user's own code through a variable.
func exploreIsWoven(value unsafe.Pointer, typ *_type, use heddlelibrary.Use) bool {
	if use&heddlelibrary.State != 0 {
		return false
	} else if typ.Kind() == abi.Func {
		f := *(**funcval)(value)
		return f == nil || exploreCodeAt(f.fn+1).harmless(use)
	} else if use&heddlelibrary.Methods == 0 {
		return false
	}
	if typ.Kind() == abi.Interface {
		typ, _ = exploreDynamic(value, typ)
	}
	return typ == nil || exploreTypeOf(typ).inert
}

func exploreFirstUse(value unsafe.Pointer, typ *_type, use heddlelibrary.Use) (first heddlesched.Use) {
	if use&(heddlelibrary.Flat|heddlelibrary.Spare) == heddlelibrary.Flat && typ.Kind() == abi.Slice {
		s := (*slice)(value)
		return heddlesched.Use{Object: s.array, Size: uintptr(s.len) * typ.Elem().Size_, Writes: use&heddlelibrary.Writes != 0}
	}
	systemstack(func() {
		if uses, _ := exploreReach.from(value, typ, use, 1); len(uses) > 0 {
			first = uses[0]
		}
		exploreReach.forget()
	})
	return first
}

func exploreAudit(t *exploreTask, value unsafe.Pointer, typ *_type, use heddlelibrary.Use) {
	site, _ := exploreSite(t, exploreAtomics)
	gp := getg()
	systemstack(func() {
		auditor := exploreS.Auditor()
		if typ.Kind() == abi.Func && use&heddlelibrary.State == 0 {
			auditor.Unseen(site)
			return
		}
		uses, complete := exploreReach.from(value, typ, use, exploreMaxUses)
		if !complete || len(uses) > exploreReach.own && use&heddlelibrary.Later != 0 {
			auditor.Unseen(site)
		} else if len(uses) > 0 {
			auditor.Used(t, uses, site, exploreDepthOf(gp, site, use))
		}
		exploreReach.forget()
	})
}

// exploreDepthOf returns how deep in the stack the call at a site is made, or 0 if the use is no call.
func exploreDepthOf(gp *g, site uintptr, use heddlelibrary.Use) uintptr {
	if use&heddlelibrary.Quiet != 0 {
		return 0
	}
	var u unwinder
	for u.init(gp, unwindSilentErrors); u.valid(); u.next() {
		if u.frame.pc == site {
			return gp.stack.hi - u.frame.sp
		}
	}
	return 1
}

// heddleUnseen comes before code whose use of memory is not known.
//
//go:linkname heddleUnseen
//go:nosplit
func heddleUnseen() {
	if t := exploreRunning(); t != nil && t.Muted == 0 && exploreS.Audited() {
		exploreUnseen(sys.GetCallerPC())
	}
}

func exploreUnseen(site uintptr) { systemstack(func() { exploreS.Auditor().Unseen(site) }) }

// heddleClaim notes that a package is woven, although its path is like those of the standard library.
//
//go:linkname heddleClaim
func heddleClaim(path any) (_ struct{}) {
	heddlelibrary.Claim(path.(string))
	return
}

// heddleDice comes before a use of the system's random numbers.
//
//go:linkname heddleDice
func heddleDice() {
	if exploreRunning() != nil {
		exploreS.Doubts |= heddlesched.Random
	}
}

// An exploreCursor is where a range statement reads next. It is _heddleCursor in rewrite/yields/woven.
type exploreCursor struct {
	at, _        unsafe.Pointer
	stride, left uintptr // both 0 for a map
}

// heddleRange comes before a range statement reads a map, a slice, or an array through a pointer.
//
//go:linkname heddleRange
func heddleRange(pointer any, cursor *exploreCursor) {
	if !explore.on || exploreRunning() == nil {
		return
	}
	e := efaceOf(&pointer)
	typ, c, size := (*ptrtype)(unsafe.Pointer(e._type)).Elem, exploreCursor{at: *(*unsafe.Pointer)(e.data)}, uintptr(1)
	switch typ.Kind() {
	case abi.Map:
		exploreRemember(noescape(e.data), typ, heddlelibrary.Ordered)
	case abi.Slice:
		c.stride, c.left = typ.Elem().Size_, uintptr((*slice)(e.data).len)
		size = c.stride * c.left
	case abi.Pointer:
		c.stride, c.left = typ.Elem().Elem().Size_, uintptr(typ.Elem().Len())
		size = c.stride * c.left
	}
	if *cursor = (exploreCursor{}); exploreS.Audited() && size > 0 && exploreShareable(c.at) {
		c.at = noescape(c.at)
		*cursor = c
	}
	exploreAccess(heddlesched.LooseRead, c.at, size, sys.GetCallerPC(), sys.GetCallerSP())
}

// heddleRanged comes after each of its reads.
//
//go:linkname heddleRanged
func heddleRanged(c *exploreCursor) {
	use, site := heddlesched.Use{Object: c.at, Size: max(c.stride, 1)}, sys.GetCallerPC()
	if c.left > 1 {
		c.at, c.left = add(c.at, c.stride), c.left-1
	}
	if t := exploreRunning(); t != nil && exploreS.Audited() && exploreS.Shared() {
		systemstack(func() {
			exploreReach.uses[0] = use
			exploreS.Auditor().Used(t, exploreReach.uses[:1], site, 0)
			exploreReach.uses[0].Object = nil
		})
	}
}

// An exploreCode is what is known of the code at a return address.
type exploreCode struct {
	pc      uintptr
	nature  heddlelibrary.Nature // of the function
	closure bool                 // it is a function literal or a method value, and so holds memory
	inside  bool                 // it, or a function inlined here, is of the library and not modelled
}

var exploreCodes [1 << 10]exploreCode

func exploreCodeAt(pc uintptr) *exploreCode {
	c := &exploreCodes[pc*0x9e3779b1>>12%uintptr(len(exploreCodes))]
	if c.pc != pc {
		systemstack(func() { c.learn(pc) })
	}
	return c
}

func (c *exploreCode) learn(pc uintptr) {
	var frames [16]heddlehost.Frame
	*c = exploreCode{pc: pc}
	for _, f := range frames[:heddleFrames(pc, frames[:])] {
		bound := heddletext.HasSuffix(f.Function, "-fm")
		c.nature, c.closure = heddlelibrary.Woven, bound || heddletext.Contains(f.Function, ".func")
		if bound {
			c.nature = heddlelibrary.OfFunction(f.Function)
		} else if heddleprocess.Code.InGoroot(f.File) {
			path, _ := heddletext.CutLast(heddleprocess.Code.Show(f.File), '/')
			c.nature = heddlelibrary.OfPackage(path)
		}
		c.inside = c.inside || c.nature > heddlelibrary.Modelled
	}
}

// harmless reports whether a call of the function needs no description. Writes is set if it has parameters
// that can reach memory.
func (c *exploreCode) harmless(use heddlelibrary.Use) bool {
	return c.nature <= heddlelibrary.Modelled || c.nature == heddlelibrary.Plain && !c.closure && use&heddlelibrary.Writes == 0
}

func (exploreWorld) LibraryDepth(t *exploreTask) uintptr {
	gp := (*g)(t.Host)
	var u unwinder
	for u.initAt(gp.sched.pc, gp.sched.sp, gp.sched.lr, gp, unwindSilentErrors); u.valid(); u.next() {
		if exploreCodeAt(u.frame.pc).inside {
			return gp.stack.hi - u.frame.sp
		}
	}
	return 0
}

func (exploreWorld) Collections() uint32 { return memstats.numgc }

func (exploreWorld) InHeap(address uintptr) bool { return spanOf(address) != nil }
