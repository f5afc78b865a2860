package monitor

import "github.com/heddle/heddle/runtime/host"

// A hold is an object that a goroutine has taken and not given back, such as a lock.
type hold struct {
	object ID
	spec   uint16
	since  int32 // the epoch
}

// epoch counts the two things that put holds in doubt: collections, and releases by a goroutine that did not hold the object.
var epoch host.Int32

// The epochs of the latest collection, and by a hash of the object, of the latest such release.
var (
	collected host.Count
	strays    [1024]host.Count
)

// Age runs while the world is stopped, before a collection starts to sweep.
func Age() { collected.Store(epoch.Add(1)) }

// certain reports whether the object is surely the one that was taken. One that was never given back may have died
// in a collection since, and another have its address.
func (h *hold) certain() bool { return h.since-collected.Load() >= 0 }

// void reports whether another goroutine may have released the object.
func (h *hold) void() bool {
	return uint32(strayOf(h.object).Load()-h.since-1) < uint32(epoch.Load()-h.since)
}

func strayOf(id ID) *host.Count { return &strays[id.key(0)>>54] }

func (h *hold) is(e *Event, id ID) bool { return h.object == id && h.spec == e.number }

// HoldsAny reports whether the goroutine holds any object, by the hold and release events of any spec.
func (g *Goroutine) HoldsAny() bool { return g.held > 0 }

// Holds reports whether the goroutine holds an object, by the hold and release events of the event's spec.
func (g *Goroutine) Holds(e *Event, o Object) bool {
	for i := range g.held {
		if h := &g.holds[i]; h.is(e, o.ID) && h.certain() && !h.void() {
			return true
		}
	}
	return false
}

// mayMeetHeld reports whether an event with holding could have any effect. That is cheaper to learn than its place.
func (e *Event) mayMeetHeld(g *Goroutine, id ID) bool {
	if e.Kind == Create || e.pairSeed == 0 {
		return g.HoldsAny()
	}
	for _, h := range g.holds[:g.held] {
		first, second := id, h.object
		if e.Holding < e.Binds&^e.Holding {
			first, second = second, first
		}
		if g.home(first).peek(second.key(first.key(e.pairSeed)), &glimpse{}) != none {
			return true
		}
	}
	return false
}

// Take raises a hold of an object in memory, unless that needs a Call. It and LetGo are small enough to be inlined.
func (g *Goroutine) Take(e *Event, id ID) (done bool) {
	if done = g.muted == 0 && uint32(g.held) < uint32(len(g.holds)); done {
		g.take(e, id)
	}
	return done
}

func (g *Goroutine) take(e *Event, id ID) {
	g.holds[g.held&15] = hold{id, e.number, epoch.Load()}
	g.held++
}

// LetGo is Take for a release.
func (g *Goroutine) LetGo(e *Event, id ID) (done bool) {
	if done = g.muted == 0 && g.held > 0 && g.holds[(g.held-1)&15].is(e, id); done {
		g.held--
	}
	return done
}

// changeHolds raises any hold or release.
func (g *Goroutine) changeHolds(e *Event, id ID) {
	if id.place() != inMemory || g.muted > 0 && g.guarded != e {
		return
	}
	h := &g.holds
	if e.Kind == Hold {
		if int(g.held) == len(h) {
			g.forget(0)
		}
		g.take(e, id)
		return
	}
	for i := g.held - 1; i >= 0; i-- {
		if h[i].is(e, id) {
			g.forget(i)
			return
		}
	}
	strayOf(id).Store(epoch.Add(1))
}

func (g *Goroutine) forget(i int32) {
	for g.held--; i < g.held; i++ {
		g.holds[i] = g.holds[i+1]
	}
}

// raiseForHeld raises the event once for each object that the goroutine holds.
func (c *Call) raiseForHeld() (reached bool) {
	g, e, p := c.G, c.Event, c.Event.Holding.first()
	for i := g.held - 1; i >= 0; i-- {
		if g.holds[i].void() {
			g.forget(i)
		}
	}
	own, held := c.objects[e.Only()], g.holds[:g.held]
	for i := range held {
		if held[i].spec != e.number || held[i].object == own || !held[i].certain() {
			continue
		}
		c.others = 0
		for j := range held {
			if j != i && held[j].spec == e.number {
				c.others |= 1 << (mix(uint64(held[j].object)) >> 58)
			}
		}
		c.objects[p] = held[i].object
		c.homes[p].Store(nil)
		reached = c.route() || reached
	}
	return reached
}
