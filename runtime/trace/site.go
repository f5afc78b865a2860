package trace

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// A Site is a place in woven code. The compiler lays it out, with two strings in interfaces, because woven
// code cannot rely on the name "string".
type Site struct {
	points      *Point // stored atomically; what is loaded through it is ordered by that alone
	Text, Class any
}

// A Point is a site that has been reached with one type of receiver. Generic code has several.
type Point struct {
	// Off is set if the point is not recorded.
	Off bool
	// Size is how many bytes of the receiver its attributes need.
	Size uintptr

	id          uint32
	pointerType unsafe.Pointer
	class       *class
	next        *Point
}

// Point returns nil if the site has not been reached with the type.
func (s *Site) Point(pointerType unsafe.Pointer) *Point {
	p := s.points
	for p != nil && p.pointerType != pointerType {
		p = p.next
	}
	return p
}

// Any returns some point of the site, or nil.
func (s *Site) Any() *Point { return s.points }

// Define makes a point, and writes its definition if it is wanted and its type is.
func (r *Recorder) Define(s *Site, pointerType unsafe.Pointer, file string, wanted bool) *Point {
	r.defining.Lock()
	defer r.defining.Unlock()
	if p := s.Point(pointerType); p != nil {
		return p
	}
	p := host.New[Point]()
	p.pointerType, p.class, p.next = pointerType, r.class(s.Class.(string), pointerType, wanted), s.points
	if p.Off, p.Size = p.class.off, p.class.size; p.next != nil {
		p.Off = p.next.Off // an Exit has no type, and must agree with its Enter
	}
	if !p.Off {
		p.id = r.newID()
		var digits [8]byte
		for i, n := len(digits)-1, p.class.id; i >= 0; i, n = i-1, n/10 {
			digits[i] = byte('0' + n%10)
		}
		r.define(p.id, unsafe.String(&digits[0], len(digits)), PartEnd, file, PartEnd, s.Text.(string))
	}
	(*host.Uintptr)(unsafe.Pointer(&s.points)).Store(uintptr(unsafe.Pointer(p))) // p is not on the heap
	return p
}

func (r *Recorder) newID() uint32 {
	if r.ids == MaxID {
		r.stop(Full)
		return MaxID
	}
	r.ids++
	return r.ids
}
