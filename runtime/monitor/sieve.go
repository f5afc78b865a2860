package monitor

import "github.com/heddle/heddle/runtime/host"

// A sieve knows roughly which addresses have monitors of one spec. Most specs watch few objects, and so can dismiss
// an event on any other without a look at the table.
//
// A mark is the number of the last collection that a watched object survived, or after which it was made. So it
// lapses soon after the object's death, and nothing has to clear it. Objects share marks.
type sieve struct {
	onStack bool // some object on a stack has had a monitor
	marks   [1 << 13]uint16
}

var collections host.Count

const lapsed = 2

// now starts so that a zero mark has lapsed.
func now() uint16 { return uint16(collections.Load()) + lapsed }

// at keeps neighbours on one cache line.
func (s *sieve) at(address uintptr) *uint16 {
	return &s.marks[(uint32(address>>13)*0x9e3779b9>>19+uint32(address)>>4)%uint32(len(s.marks))]
}

// mark must not be interrupted by a collection.
func (s *sieve) mark(id ID) {
	if id.place() == onStack && !s.onStack {
		s.onStack = true
	} else if at := s.at(id.address()); id.place() == inMemory && id != 0 && *at != now() {
		*at = now()
	}
}

// Misses reports whether an event on the object at an address outside the stack certainly concerns no monitor.
func (e *Event) Misses(address uintptr) bool {
	seen := e.seen.Load()
	return seen != nil && int16(now()-*seen.at(address)) >= lapsed
}

// MissesStack is Misses for any object on a stack.
func (e *Event) MissesStack() bool {
	seen := e.seen.Load()
	return seen != nil && !seen.onStack
}

// immortal lists the entries of objects that are in no span.
var immortal Watched

// Age runs while the world is stopped, before a collection starts to sweep.
func Age() {
	collections.Store(collections.Load() + 1)
	for e := entryAt(immortal.Load()); e != nil; e = e.neighbour.Load() {
		e.stayInSieve()
	}
}

// stayInSieve renews the mark of an object that has survived a collection. A monitor that comes later makes its own.
func (e *entry) stayInSieve() {
	if e.first.Load() != nil {
		e.spec.seen.Load().mark(e.object)
	}
}
