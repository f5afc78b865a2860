package monitor

import "github.com/heddle/heddle/runtime/host"

// holds has the objects that a goroutine has taken and not given back, such as locks; Goroutine.held says how many.
// Beyond the room for them, the oldest is forgotten.
type holds [16]hold

type hold struct {
	object ID
	spec   uint16
	since  uint16 // see collections
	strays int32
}

// collections counts those of the garbage collector.
var collections host.Count

// Age runs while the world is stopped, before a collection starts to sweep.
func Age() { collections.Store(collections.Load() + 1) }

// certain reports whether the object is surely the one that was taken. One that was never given back may have died
// in a collection since, and another have its address.
func (h *hold) certain() bool { return h.since == uint16(collections.Load()) }

func (h *hold) is(e *Event, id ID) bool { return h.object == id && h.spec == e.spec.number }

// strays counts, by a hash of the object, releases by a goroutine that did not hold it. Such a release
// voids the hold of whoever did.
var strays [1024]host.Int32

func straysOf(id ID) *host.Int32 { return &strays[uint64(id)*0x9e3779b97f4a7c15>>54] }

func (h *hold) void() bool { return h.strays != straysOf(h.object).Load() }

// HoldsAny reports whether the goroutine holds any object, by the hold and release events of any spec.
func (g *Goroutine) HoldsAny() bool { return g.held > 0 }

// Holds reports whether the goroutine holds an object, by the hold and release events of the event's spec.
func (g *Goroutine) Holds(e *Event, o Object) bool {
	for i := range g.held {
		if h := &g.more.holds[i]; h.is(e, o.ID) && h.certain() && !h.void() {
			return true
		}
	}
	return false
}

// mayMeetHeld reports whether an event with holding could have any effect. That is cheaper to learn than its place.
func (e *Event) mayMeetHeld(g *Goroutine, id ID) bool {
	if !g.HoldsAny() || e.Kind == Create || len(e.spec.domains) != 1 {
		return g.HoldsAny()
	}
	var b binding
	b[e.Only()] = id
	x := index{e.spec, e.spec.domains[0], e.Binds}
	for i := range g.held {
		b[e.Holding>>1] = g.more.holds[i].object
		if g.home(b[x.anchor()]).peek(x.key(&b), &glimpse{}) != none {
			return true
		}
	}
	return false
}

// CanTake reports whether Take can raise a hold. These three are small enough to be inlined.
func (g *Goroutine) CanTake() bool { return g.more != nil && g.muted == 0 && g.held < len(holds{}) }

// Take adds an object in memory to those that the goroutine holds.
func (g *Goroutine) Take(e *Event, id ID) {
	g.more.holds[uint(g.held)%uint(len(holds{}))] = hold{id, e.spec.number, uint16(collections.Load()), straysOf(id).Load()}
	g.held++
}

// LetGo raises a release if the object is the latest that was taken, and reports whether it was.
func (g *Goroutine) LetGo(e *Event, id ID) bool {
	if last := uint(g.held - 1); last >= uint(len(holds{})) || g.muted > 0 || !g.more.holds[last].is(e, id) {
		return false
	}
	g.held--
	return true
}

// ChangeHolds raises any hold or release.
func (g *Goroutine) ChangeHolds(e *Event, id ID) {
	if id.place() != inMemory || g.muted > 0 && g.guarded != e {
		return
	}
	h := &g.scratch().holds
	if e.Kind == Hold {
		if g.held == len(h) {
			g.forget(0)
		}
		g.Take(e, id)
		return
	}
	for i := g.held - 1; i >= 0; i-- {
		if h[i].is(e, id) {
			g.forget(i)
			return
		}
	}
	straysOf(id).Add(1)
}

func (g *Goroutine) forget(i int) {
	for g.held--; i < g.held; i++ {
		g.more.holds[i] = g.more.holds[i+1]
	}
}

// raiseForHeld raises the event once for each object that the goroutine holds.
func (c *Call) raiseForHeld() (reached bool) {
	g, e, p := c.G, c.Event, c.Event.Holding>>1
	for i := g.held - 1; i >= 0; i-- {
		if g.more.holds[i].void() {
			g.forget(i)
		}
	}
	own, held := c.objects[e.Only()], g.more.holds[:g.held]
	for i := range held {
		if held[i].spec != e.spec.number || held[i].object == own || !held[i].certain() {
			continue
		}
		c.others = 0
		for j := range held {
			if j != i && held[j].spec == e.spec.number {
				c.others |= 1 << (mix(uint64(held[j].object)) >> 58)
			}
		}
		c.objects[p] = held[i].object
		c.homes[p].Store(nil)
		reached = c.route() || reached
	}
	return reached
}
