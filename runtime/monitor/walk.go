package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// Finding an event's place means classifying frames until one is the user's. What each return address does
// to a search is worked out once and kept as a hop. No hop changes once it is published. A cache of leaps,
// each over several hops, lets most searches end with one look.

// A hop leads from a spot, by a return address, to the next spot.
type hop struct {
	from *spot
	pc   uintptr
	to   *spot
	next *hop // in the bucket
}

// A leap leads from a spot, by the next stride return addresses, to another spot. It is written without a lock, so
// check ties the two words together: it is the hash of the way, exclusive-or the address of the goal.
type leap struct {
	check host.Word
	to    host.Ref[spot]
}

// stride is the usual number of frames, and that of HashThree: the hook, the woven function and its caller.
const stride = 3

// A site is the frames at a return address, and the spots that searches have come to there. Equal spots are
// shared, or recursion in the standard library would make new ones without end.
type site struct {
	pc     uintptr
	frames []frame
	spots  *knownSpot
	next   *site
}

type knownSpot struct {
	spot
	next *knownSpot
}

var walks struct {
	lock  spinLock
	leaps [1 << 11]leap
	hops  [1 << 12]host.Ref[hop]
	sites [1 << 11]host.Ref[site] // only under the lock
}

// locate returns the spot at which the search for the event's place ends.
func (e *Event) locate(stack host.Stack) *spot {
	if !stack.HasFramePointers() {
		return e.start.followCallers()
	}
	if known := e.Recall(stack); known.spot != nil {
		return known.spot
	}
	at, stack := e.start.walk(stack)
	for !at.settled && !stack.Ended() {
		way, rest := stack.Hash(at.address(), stride)
		for ; !at.settled && stack != rest; stack = stack.Up() {
			at = at.follow(stack.Return())
		}
		l := leapFor(way)
		l.to.Publish(at)
		l.check.Store(way ^ at.address())
		at, stack = at.walk(rest)
	}
	return at
}

// walk goes as far as there are leaps.
//
//go:nosplit
func (s *spot) walk(stack host.Stack) (*spot, host.Stack) {
	for !s.settled && !stack.Ended() {
		way, rest := stack.Hash(s.address(), stride)
		to := leapFor(way).to.Load()
		if leapFor(way).check.Load()^to.address() != way {
			break
		}
		s, stack = to, rest
	}
	return s, stack
}

// nowhere is where every search ends that finds its event out of reach.
var nowhere = spot{settled: true}

// Recall returns the event's place, if one leap leads there. Otherwise it returns the zero Place.
//
//go:nosplit
func (e *Event) Recall(stack host.Stack) Place {
	way := stack.HashThree(e.start.address())
	if to := leapFor(way).to.Load(); leapFor(way).check.Load()^to.address() == way && (to == &nowhere || to.settled) {
		return Place{to}
	}
	return Place{}
}

// Unreached reports whether the caller is known to be one that does not raise the event, as most callers of a lock or a
// pool are.
func (p Place) Unreached() bool { return p.spot == &nowhere }

func leapFor(way uint64) *leap { return &walks.leaps[way>>53] }

func (s *spot) address() uint64 { return uint64(uintptr(unsafe.Pointer(s))) }

func (s *spot) bucket(pc uintptr) *host.Ref[hop] {
	return &walks.hops[(uint64(pc)^s.address()<<20)*0x9e3779b97f4a7c15>>52]
}

func (s *spot) hop(pc uintptr) *hop {
	h := s.bucket(pc).Load()
	for h != nil && (h.pc != pc || h.from != s) {
		h = h.next
	}
	return h
}

func (s *spot) followCallers() *spot {
	var room [32]uintptr
	for _, pc := range room[:host.Callers(room[:])] {
		if s = s.follow(pc); s.settled {
			break
		}
	}
	return s
}

func (s *spot) follow(pc uintptr) *spot {
	if h := s.hop(pc); h != nil {
		return h.to
	}
	bucket := s.bucket(pc)
	host.Pin()
	walks.lock.Lock()
	h := host.New[hop]()
	h.from, h.pc, h.to, h.next = s, pc, siteAt(pc).after(s), bucket.Load()
	bucket.Publish(h)
	walks.lock.Unlock()
	host.Unpin()
	return h.to
}

func siteAt(pc uintptr) *site {
	bucket := &walks.sites[uint64(pc)*0x9e3779b97f4a7c15>>53]
	for s := bucket.Load(); s != nil; s = s.next {
		if s.pc == pc {
			return s
		}
	}
	s := host.New[site]()
	s.pc, s.frames, s.next = pc, framesAt(pc), bucket.Load()
	bucket.Store(s)
	return s
}

// after returns the spot that a search reaches through the site's frames.
func (s *site) after(from *spot) *spot {
	to := spot{place: from.place, event: from.event, woven: from.woven, inReach: from.inReach}
	for i := range s.frames {
		to.visit(&s.frames[i])
	}
	if to.settled && !to.inReach && to.event.Reach != Anywhere {
		return &nowhere
	}
	for k := s.spots; k != nil; k = k.next {
		if k.place == to.place && k.event == to.event && k.woven == to.woven && k.settled == to.settled && k.inReach == to.inReach {
			return &k.spot
		}
	}
	k := host.New[knownSpot]()
	k.place, k.event, k.woven, k.settled, k.inReach = to.place, to.event, to.woven, to.settled, to.inReach
	k.next, s.spots = s.spots, k
	return &k.spot
}

// where returns the spot of the call.
func (c *Call) where() *spot {
	if c.spot == nil {
		c.spot = c.Event.locate(c.Stack)
	}
	return c.spot
}

// inReach reports whether the call is one that raises the event.
func (c *Call) inReach() bool {
	return c.Event.Reach == Anywhere && (!c.Event.Returned || !c.Panicking) || c.where().inReach
}
