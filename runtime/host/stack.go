package host

import "unsafe"

// A Stack is the current goroutine's stack, from one frame outward. It stays valid when the stack moves:
// the runtime adjusts its pointer, and depths are distances from the stack's base.
type Stack struct {
	at    unsafe.Pointer // a frame pointer, or without those any address in the frame
	depth uintptr

	done, count int // of the return addresses that Next has fetched, if there are no frame pointers
}

// NewStack returns the stack from the frame at the given depth.
func NewStack(at unsafe.Pointer, depth uintptr) Stack { return Stack{at: at, depth: depth} }

// Depth returns the depth of the innermost frame.
func (s *Stack) Depth() uintptr { return s.depth }

// At returns the address that has the given depth, which is at most s.Depth().
func (s *Stack) At(depth uintptr) unsafe.Pointer { return unsafe.Add(s.at, s.depth-depth) }

const word = unsafe.Sizeof(uintptr(0))

// Next returns the next return address, or 0 at the end. Every call gets the same room.
func (s *Stack) Next(room *[32]uintptr) uintptr {
	if !framePointers {
		if s.done == 0 {
			s.count = callers(room[:])
		}
		if s.done++; s.done > s.count {
			return 0
		}
		return room[s.done-1]
	}
	if s.at == nil {
		return 0
	}
	pc := *(*uintptr)(unsafe.Add(s.at, word))
	s.up()
	return pc
}

// up moves to the calling frame, unless the chain leaves the stack, as it does in a callback from C.
func (s *Stack) up() {
	if step := *(*uintptr)(s.at) - uintptr(s.at); step-1 < s.depth-1 {
		s.at, s.depth = unsafe.Add(s.at, step), s.depth-step
	} else {
		s.at = nil
	}
}

// A FrameID tells one activation from most others that later have its place on the stack.
type FrameID struct {
	Depth    uintptr
	ReturnTo uintptr
}

// FrameOf identifies the frame that holds the given depth. Without frame pointers, all look alike.
func (s Stack) FrameOf(depth uintptr) FrameID {
	if !framePointers {
		return FrameID{}
	}
	var inner FrameID
	for ; s.at != nil; s.up() {
		id := FrameID{s.depth, *(*uintptr)(unsafe.Add(s.at, word))}
		if s.depth < depth {
			if localsAboveFramePointer {
				return inner
			}
			return id
		}
		inner = id
	}
	return inner
}

// FramesPerPC returns how many frames, at most, belong to one of Next's addresses. Without frame pointers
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
