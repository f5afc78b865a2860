package monitor

import "github.com/heddle/heddle/runtime/host"

// holds are the objects that a goroutine has taken and not given back, such as locks. Beyond the room for
// them, the oldest is forgotten.
type holds struct {
	held  int
	items [16]hold
}

type hold struct {
	spec   *Spec
	object ID
	strays int32
}

// strays counts, by a hash of the object, releases by a goroutine that did not hold it. Such a release
// voids the hold of whoever did.
var strays [1024]host.Int32

func straysOf(id ID) *host.Int32 { return &strays[mix(uint64(id))>>54] }

func (g *Goroutine) holdsAny() bool { return g.more != nil && g.more.held > 0 }

func (g *Goroutine) changeHolds(e *Event, id ID) {
	if id.place() != inMemory {
		return
	}
	h := &g.scratch().holds
	if e.Kind == Hold {
		if h.held == len(h.items) {
			h.remove(0)
		}
		h.items[h.held] = hold{e.spec, id, straysOf(id).Load()}
		h.held++
		return
	}
	for i := h.held - 1; i >= 0; i-- {
		if h.items[i].object == id && h.items[i].spec == e.spec {
			h.remove(i)
			return
		}
	}
	straysOf(id).Add(1)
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
	for i, item := range h.items[:h.held] {
		if item.spec != e.spec || item.object == own {
			continue
		}
		c.others = 0
		for j, other := range h.items[:h.held] {
			if j != i && other.spec == e.spec {
				c.others |= 1 << (mix(uint64(other.object)) >> 58)
			}
		}
		b[p] = item.object
		reached = c.route(b) || reached
	}
	return reached
}
