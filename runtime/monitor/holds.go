package monitor

import "github.com/heddle/heddle/runtime/host"

// holds are the objects that a goroutine has taken and not given back, such as locks. Beyond the room for
// them, the oldest is forgotten.
type holds struct {
	held  int
	items [16]hold
}

type hold struct {
	object ID
	spec   uint16
	since  uint16 // see now
	strays int32
}

// certain reports whether the object is surely the one that was taken. One that was never given back may have died
// in a collection since, and another have its address.
func (h *hold) certain() bool { return h.since == now() }

// strays counts, by a hash of the object, releases by a goroutine that did not hold it. Such a release
// voids the hold of whoever did.
var strays [1024]host.Int32

func straysOf(id ID) *host.Int32 { return &strays[uint64(id)*0x9e3779b97f4a7c15>>54] }

// HoldsAny reports whether the goroutine holds any object, by the hold and release events of any spec.
func (g *Goroutine) HoldsAny() bool { return g.more != nil && g.more.held > 0 }

// mayMeetHeld reports whether an event with holding could have any effect. That is cheaper to learn than its place.
func (e *Event) mayMeetHeld(g *Goroutine, id ID) bool {
	if !g.HoldsAny() || e.Kind == Create || len(e.spec.domains) != 1 {
		return g.HoldsAny()
	}
	var b binding
	b[e.Only()] = id
	for i := range g.more.held {
		b[e.Holding>>1] = g.more.items[i].object
		if !(index{e.spec, e.spec.domains[0], e.Binds}).peek(&b, &glimpse{}).none() {
			return true
		}
	}
	return false
}

// Hold raises a hold or a release of an object in memory.
func (g *Goroutine) Hold(e *Event, id ID) {
	h := g.more
	if h == nil || g.muted > 0 || h.held == len(h.items) || e.Kind == Release && !h.is(h.held-1, e, id) {
		g.changeHolds(e, id)
	} else if e.Kind == Hold {
		h.add(e, id)
	} else {
		h.held--
	}
}

func (g *Goroutine) changeHolds(e *Event, id ID) {
	if id.place() != inMemory || g.muted > 0 && g.guarded != e {
		return
	}
	h := &g.scratch().holds
	if e.Kind == Hold {
		if h.held == len(h.items) {
			h.remove(0)
		}
		h.add(e, id)
		return
	}
	for i := h.held - 1; i >= 0; i-- {
		if h.is(i, e, id) {
			h.remove(i)
			return
		}
	}
	straysOf(id).Add(1)
}

func (h *holds) is(i int, e *Event, id ID) bool {
	return uint(i) < uint(len(h.items)) && h.items[i].object == id && h.items[i].spec == e.spec.number
}

func (h *holds) add(e *Event, id ID) {
	h.items[h.held] = hold{id, e.spec.number, now(), straysOf(id).Load()}
	h.held++
}

func (h *holds) remove(i int) {
	for h.held--; i < h.held; i++ {
		h.items[i] = h.items[i+1]
	}
}

// raiseForHeld raises the event once for each object that the goroutine holds.
func (c *Call) raiseForHeld(b *binding) (reached bool) {
	h, e, p := &c.G.more.holds, c.Event, c.Event.Holding>>1
	for i := h.held - 1; i >= 0; i-- {
		if straysOf(h.items[i].object).Load() != h.items[i].strays {
			h.remove(i)
		}
	}
	own := b[e.Only()]
	for i := range h.held {
		item := &h.items[i]
		if item.spec != e.spec.number || item.object == own || !item.certain() {
			continue
		}
		c.others = 0
		for j := range h.held {
			if other := &h.items[j]; j != i && other.spec == e.spec.number {
				c.others |= 1 << (mix(uint64(other.object)) >> 58)
			}
		}
		b[p] = item.object
		reached = c.route(b) || reached
	}
	return reached
}
