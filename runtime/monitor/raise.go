package monitor

import "github.com/heddle/heddle/runtime/host"

// A Call is one occurrence of an event.
type Call struct {
	Event     *Event
	G         *Goroutine
	Stack     host.Stack
	Args      [MaxArgs]int64 // the parts of the conditions and actions that the hook has evaluated
	Panicking bool
	Processor int // the one that the goroutine is pinned to
	Place

	ending  ending
	bound   Mask
	onStack bool // some object is
	objects binding
	homes   [MaxParams]host.Ref[shard] // those that have been found
	locals  [MaxParams]struct{ depth, size uintptr }
	others  int64
}

// A Place is where a call raises its event. The zero Place has not been looked for.
type Place struct{ spot *spot }

// Bind gives a parameter its object.
func (c *Call) Bind(p int, o Object) {
	if o.ID != 0 {
		c.objects[p], c.locals[p].depth, c.locals[p].size = o.ID, o.Depth, o.Size
		c.bound, c.onStack = c.bound|1<<p, c.onStack || o.ID.place() == onStack
	}
}

// Only returns the parameter of an event that gets just one object from its hook.
func (e *Event) Only() int { return (e.Binds &^ e.Goroutine &^ e.Holding).first() }

func (c *Call) object(p int) Object { return Object{c.objects[p], c.locals[p].depth, c.locals[p].size} }

func (e *Event) quiet(state int32) bool {
	return e.Apply == nil && !e.Noted && e.spec.idle(state, e.Symbol)
}

// Matters reports whether the event could have any effect. A hook asks before it evaluates a costly
// condition, and passes the objects that it has by then.
func (c *Call) Matters() bool {
	e := c.Event
	if c.G.muted > 0 || !c.inReach() {
		return false
	}
	if e.Kind != Plain || e.Holding != 0 || !c.complete() {
		return true
	}
	for _, d := range e.spec.domains {
		if c.peek(index{e.spec, d, d & e.Binds}, &glimpse{}) != none {
			return true
		}
	}
	return false
}

// complete binds the goroutine, and reports whether all that the event binds has an identity.
func (c *Call) complete() bool {
	e := c.Event
	if e.Goroutine != 0 {
		c.objects[e.Goroutine.first()] = isGoroutine | ID(c.G.id)
	}
	return c.bound|e.Goroutine|e.Holding == e.Binds
}

// Raise delivers the event, and reports whether it reached a monitor whose condition held. The caller
// has pinned the goroutine.
func (c *Call) Raise() bool {
	e, b := c.Event, &c.objects
	if !c.complete() || c.G.muted > 0 && c.G.guarded != e || e.Holding != 0 && !c.G.HoldsAny() || !c.inReach() {
		return false
	}
	switch {
	case e.Kind == Hold || e.Kind == Release:
		c.G.changeHolds(e, b[e.Only()])
		return true
	case e.Kind == Mark:
		c.mark(e.Only())
		return true
	case e.spec.stateless():
		return c.check()
	}
	for p := 0; c.onStack && p < MaxParams; p++ {
		if b[p].place() == onStack {
			c.G.verify(c, c.object(p), e.Results>>p&1 != 0)
		}
	}
	if e.Holding != 0 {
		return c.raiseForHeld()
	}
	return c.route()
}

// check reports a plain check's event.
func (c *Call) check() bool {
	m := monitor{spec: c.Event.spec, test: c.G.test}
	if !c.applies(&m) {
		return false
	}
	m.violate(c)
	return true
}

// route gives the event to every monitor that has all of its objects, after making those that the event
// calls for: first by extending monitors that share some of its objects, the best informed first, and
// then, for a creation event, from nothing.
func (c *Call) route() (reached bool) {
	e, s := c.Event, c.Event.spec
	var found glimpse
	if len(s.domains) == 1 && e.Binds&^s.domains[0] == 0 {
		return c.stepAll(index{s, s.domains[0], e.Binds}, e.Kind == Create && s.domains[0] == e.Binds)
	} else if e.Binds == s.domains[0] && c.peek(index{s, e.Binds, e.Binds}, &found) == single {
		// The monitor for all these objects exists, so there is nothing to extend, and no other to step.
		if same, reached := found.step(c); same {
			return reached
		}
	}
	for _, d := range s.domains {
		if d&e.Binds != 0 && e.Binds&^d != 0 {
			c.extend(d)
		}
	}
	for _, d := range s.domains {
		if e.Binds&^d == 0 {
			reached = c.stepAll(index{s, d, e.Binds}, e.Kind == Create && d == e.Binds) || reached
		}
	}
	return reached
}

// stepAll steps the monitors that an index finds. If there is none and create is set, it starts one.
func (c *Call) stepAll(x index, create bool) (reached bool) {
	var found glimpse
	seen := unsure
	if !create || c.Event.Results == 0 { // a result is most likely new
		seen = c.peek(x, &found)
	}
	switch {
	case seen == single && c.Event.quiet(found.state):
		return true
	case seen == single:
		if same, reached := found.step(c); same {
			return reached
		}
	case seen == none && !create:
		return false
	}
	if create {
		if started, reached := c.start(x.domain, nil); started {
			return reached
		}
	}
	c.visit(x, func(m *monitor) { reached = m.step(c) || reached })
	return reached
}

// step steps the single monitor that was glimpsed, unless its memory has gone to another since.
func (found *glimpse) step(c *Call) (same, reached bool) {
	m := found.monitor.Load()
	m.lock.Lock()
	same = m.life.Load() == found.life
	reached = same && m.step(c)
	m.lock.Unlock()
	return same, reached
}
