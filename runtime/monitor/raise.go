package monitor

import "github.com/heddle/heddle/runtime/host"

// A Call is one occurrence of an event.
type Call struct {
	Event     *Event
	G         *Goroutine
	Stack     host.Stack
	Objects   [MaxParams]Object
	Args      [MaxArgs]int64 // the parts of the conditions and actions that the hook has evaluated
	Panicking bool

	ending ending
	buried bool // the link of the object that has died is out of its entry already
	place  place
	placed bool
	others int64
}

// Idle reports whether an event on one object can be dropped, and whether it then counts as having
// reached a monitor. Most events end here, without a lock or a write.
func (e *Event) Idle(o Object) (idle, reached bool) {
	s := e.spec
	if o.ID.place() != inMemory || !e.steps() || len(s.domains) != 1 || e.Goroutine|e.Holding != 0 || e.Binds&^s.domains[0] != 0 {
		return false, false
	}
	key, shard := index{s, s.domains[0], e.Binds}.locate(&binding{o.ID, o.ID, o.ID})
	seen, _, _, state := shards[shard].peek(key)
	if seen == single {
		idle = e.quiet(state)
		return idle, idle
	}
	return seen == none && e.Kind == Plain, false
}

func (e *Event) quiet(state int32) bool {
	return e.Apply == nil && !e.Noted && e.spec.idle(state, e.Symbol)
}

// Matters reports whether the event could have any effect. A hook asks before it evaluates a costly
// condition, and passes the objects that it has by then.
func (c *Call) Matters() bool {
	e := c.Event
	b, complete := c.bind()
	if c.G.muted > 0 || !c.inReach() {
		return false
	}
	if e.Kind != Plain || e.Holding != 0 || !complete {
		return true
	}
	for _, d := range e.spec.domains {
		key, shard := index{e.spec, d, d & e.Binds}.locate(&b)
		if seen, _, _, _ := shards[shard].peek(key); seen != none {
			return true
		}
	}
	return false
}

// bind returns the objects of the call, and whether all that the event binds have an identity.
func (c *Call) bind() (b binding, complete bool) {
	complete = true
	for p := range c.Objects {
		one := Mask(1) << p
		if c.Event.Goroutine == one {
			c.Objects[p].ID = isGoroutine | ID(c.G.id)
		}
		if c.Event.Binds&one != 0 {
			b[p] = c.Objects[p].ID
			complete = complete && (b[p] != 0 || c.Event.Holding == one)
		}
	}
	return b, complete
}

// Raise delivers the event, and reports whether it reached a monitor whose condition held. The caller
// has pinned the goroutine.
func (c *Call) Raise() bool {
	e := c.Event
	b, complete := c.bind()
	if !complete || c.G.muted > 0 && c.G.guarded != e || e.Holding != 0 && !c.G.holdsAny() || !c.inReach() {
		return false
	}
	switch {
	case e.Kind == Hold || e.Kind == Release:
		c.G.changeHolds(e, b[0]|b[1]|b[2])
		return true
	case e.spec.stateless():
		return c.check()
	}
	for p := range b {
		if b[p].place() == onStack {
			c.G.verify(c, c.Objects[p], e.Results>>p&1 != 0)
		}
	}
	if e.Holding != 0 {
		return c.raiseForHeld(&b)
	}
	return c.route(&b)
}

// check reports a plain check's event.
func (c *Call) check() bool {
	m := monitor{spec: c.Event.spec, test: c.G.test}
	if !c.applies(&m) {
		return false
	}
	m.note(c)
	m.violate(c)
	return true
}

// route gives the event to every monitor that has all of its objects, after making those that the event
// calls for: first by extending monitors that share some of its objects, the best informed first, and
// then, for a creation event, from nothing.
func (c *Call) route(b *binding) (reached bool) {
	e, s := c.Event, c.Event.spec
	for _, d := range s.domains {
		if d&e.Binds != 0 && e.Binds&^d != 0 {
			c.extend(d, b)
		}
	}
	for _, d := range s.domains {
		if e.Binds&^d == 0 {
			reached = c.stepAll(index{s, d, e.Binds}, b, e.Kind == Create && d == e.Binds) || reached
		}
	}
	return reached
}

// stepAll steps the monitors that an index finds. If there is none and create is set, it starts one.
func (c *Call) stepAll(x index, b *binding, create bool) (reached bool) {
	key, number := x.locate(b)
	s := &shards[number]
	switch seen, m, life, state := s.peek(key); {
	case seen == single && c.Event.quiet(state):
		return true
	case seen == single:
		m.lock.Lock()
		same := m.life.Load() == life
		reached = same && m.step(c)
		m.lock.Unlock()
		if same {
			return reached
		}
	case seen == none && !create:
		return false
	}
	if create {
		if started, reached := c.start(x.domain, b, nil); started {
			return reached
		}
	}
	s.lock()
	if e := s.findLocked(key); e != nil {
		for l := e.first.Load(); l != nil; l = l.next.Load() {
			m := l.monitor.Load()
			m.lock.Lock()
			reached = m.step(c) || reached
			m.lock.Unlock()
		}
	}
	s.unlock()
	return reached
}

// A seed is a copy of a monitor, from which a larger one starts.
type seed struct {
	memory
	objects binding
	state   int32
	next    *seed
}

var seeds struct {
	lock spinLock
	pool pool[seed]
}

// extend makes, from each monitor of the domain that agrees with the event, one that has the event's
// other objects too, unless that exists.
func (c *Call) extend(domain Mask, b *binding) {
	spec, binds := c.Event.spec, c.Event.Binds
	larger := index{spec, domain | binds, domain | binds}
	if larger.domain == binds && larger.occupied(b) {
		return
	}
	key, number := index{spec, domain, domain & binds}.locate(b)
	s := &shards[number]
	if seen, _, _, _ := s.peek(key); seen == none {
		return
	}
	var copies *seed
	s.lock()
	if e := s.findLocked(key); e != nil {
		for l := e.first.Load(); l != nil; l = l.next.Load() {
			m := l.monitor.Load()
			m.lock.Lock()
			union := binding{m.objects[0] | b[0], m.objects[1] | b[1], m.objects[2] | b[2]}
			if m.dead == 0 && !larger.occupied(&union) {
				seeds.lock.Lock()
				from := seeds.pool.get()
				seeds.lock.Unlock()
				*from = seed{m.memory, union, m.state.Load(), copies}
				from.stack, copies = copyStack(m.stack), from
			}
			m.lock.Unlock()
		}
	}
	s.unlock()
	for copies != nil {
		from := copies
		if started, _ := c.start(larger.domain, &from.objects, from); !started {
			freeStack(from.stack)
		}
		copies = from.next
		seeds.lock.Lock()
		seeds.pool.put(from)
		seeds.lock.Unlock()
	}
}

// occupied reports whether the index certainly has a monitor for the objects.
func (x index) occupied(b *binding) bool {
	key, shard := x.locate(b)
	seen, _, _, _ := shards[shard].peek(key)
	return seen == single
}
