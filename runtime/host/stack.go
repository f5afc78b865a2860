package host

import "unsafe"

// A Stack is the current goroutine's stack, from one frame outward. It stays valid when the stack moves:
// the runtime adjusts its pointer, and depths are distances from the stack's base.
type Stack struct {
	at    unsafe.Pointer // a frame pointer, or without those any address in the frame
	depth uintptr
}

// NewStack returns the stack from the frame at the given depth.
func NewStack(at unsafe.Pointer, depth uintptr) Stack { return Stack{at, depth} }

// Depth returns the depth of the innermost frame.
func (s Stack) Depth() uintptr { return s.depth }

// At returns the address that has the given depth, which is at most s.Depth().
func (s Stack) At(depth uintptr) unsafe.Pointer { return unsafe.Add(s.at, s.depth-depth) }

// HasFramePointers reports whether Return and Up can be used. Otherwise there is [Callers].
func (Stack) HasFramePointers() bool { return framePointers }

// Return returns the return address of the innermost frame.
func (s Stack) Return() uintptr { return *(*uintptr)(unsafe.Add(s.at, unsafe.Sizeof(s.depth))) }

// Up returns the stack from the calling frame. That has ended if the chain of frames leaves the stack, as
// it does in a callback from C.
func (s Stack) Up() Stack {
	if step := *(*uintptr)(s.at) - uintptr(s.at); step-1 < s.depth-1 {
		return Stack{unsafe.Add(s.at, step), s.depth - step}
	}
	return Stack{}
}

// Hash adds the return addresses of n frames to a hash, and returns the stack beyond them.
//
//go:nosplit
func (s Stack) Hash(hash uint64, n int) (uint64, Stack) {
	for ; n > 0 && !s.Ended(); n, s = n-1, s.Up() {
		hash = addReturn(hash, s.at)
	}
	return hash, s
}

// HashThree is a quicker Hash of three frames, for a function that Go code has called.
//
//go:nosplit
func (s Stack) HashThree(hash uint64) uint64 {
	second := *(*unsafe.Pointer)(s.at)
	if hash = addReturn(addReturn(hash, s.at), second); *(*unsafe.Pointer)(second) == nil {
		return hash
	}
	return addReturn(hash, *(*unsafe.Pointer)(second))
}

func addReturn(hash uint64, fp unsafe.Pointer) uint64 {
	return (hash>>32 ^ hash<<32 ^ uint64((*[2]uintptr)(fp)[1])) * 0x9e3779b97f4a7c15
}

// Ended reports whether no frame is left.
func (s Stack) Ended() bool { return s.depth == 0 }

// A FrameID tells one activation from most others that later have its place on the stack.
type FrameID struct {
	Depth    uintptr
	ReturnTo uintptr
}

// FrameOf identifies the frame that holds the given depth. Without frame pointers, all look alike.
func (s Stack) FrameOf(depth uintptr) FrameID {
	id, _ := s.CallOf(depth)
	return id
}

// CallOf is FrameOf, and also returns the return address of the call that the frame is making, or 0.
func (s Stack) CallOf(depth uintptr) (id FrameID, call uintptr) {
	if !framePointers {
		return FrameID{}, 0
	}
	for up := s.Up(); !up.Ended() && s.depth >= depth && (!localsAboveFramePointer || up.depth >= depth); up = s.Up() {
		s, call = up, s.Return()
	}
	return FrameID{s.depth, s.Return()}, call
}

// FramesPerPC returns how many frames, at most, belong to one return address. Among those from Callers,
// each inlined call has an address of its own.
func FramesPerPC(most int) int {
	if framePointers {
		return most
	}
	return 1
}

// NoEscape returns p, and hides from the compiler that it does.
func NoEscape(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
