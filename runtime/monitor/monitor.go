package monitor

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/process"
)

// A monitor is the state of one spec for one combination of objects.
type monitor struct {
	lock  spinLock
	life  host.Count // counts the uses of this memory
	state host.Count

	users      uint8 // one while any link is in use, and one for each goroutine that is relinking
	dead       Mask
	givenUp    bool
	unfinished bool // an end of life now would break the rule

	own     link // in the entry for all its objects; the others are its siblings
	spec    *Spec
	test    *Test
	attempt *attempt
	objects binding
	memory

	// The goroutine that last changed the monitor. While it runs, it may be about to finish the work.
	worker   host.Ref[Goroutine]
	workerID uint64

	// Its place among the suspects of its test.
	suspected      host.Count
	earlier, later host.Ref[monitor]
}

// memory is what a monitor passes on to one that extends it.
type memory struct {
	vars  [MaxVars]int64
	stack *cell
	history
	lasting bool // made by code that runs once in a process
}

// start makes a monitor for the objects, unless there is one. Without a seed it is new, and takes the
// call's event as its first.
func (c *Call) start(domain Mask, b *binding, from *seed) (started, reached bool) {
	spec := c.Event.spec
	spec.arm()
	for p := range b {
		if part := (index{spec, domain, 1 << p}); domain&part.by != 0 && domain != part.by {
			key, shard := part.locate(b)
			shards[shard].prefetch(key)
		}
	}
	own := index{spec, domain, domain}
	key, home := own.locate(b)
	s := &shards[home]
	s.lock()
	e := s.findLocked(key)
	if e != nil && e.first.Load() != nil {
		s.unlock()
		return false, false
	}
	depot := depotOf(c.Processor)
	m := depot.monitors.get()
	m.lock.Lock() // a stale reader may be looking
	m.init(c, b, from)
	var first *link
	for by := range domain + 1 {
		if spec.indexes[domain]>>by&1 != 0 {
			l := &m.own
			if by != domain {
				l = depot.links.get()
			}
			l.monitor.Store(m)
			l.entry.Store(nil)
			l.sibling.Store(first)
			l.by, l.given, first = by, false, l
		}
	}
	if first.shard = home; e == nil {
		e = c.newEntry(own, b, key, home)
	}
	e.add(first)
	s.unlock()
	if from == nil {
		reached = m.step(c)
	}
	more := first.sibling.Load() != nil
	if more {
		m.users++
	}
	m.lock.Unlock()
	if more {
		c.spread(m, domain, b)
	}
	if len(spec.domains) > 1 {
		c.watchForLarger(domain, b)
	}
	return true, reached
}

func (m *monitor) init(c *Call, b *binding, from *seed) {
	m.spec, m.test = c.Event.spec, c.G.test
	m.objects[0], m.objects[1], m.objects[2] = b[0], b[1], b[2]
	m.worker.Store(nil)
	for _, id := range b {
		m.spec.seen.Load().mark(id)
	}
	m.users, m.dead = 1, 0
	m.attempt, m.givenUp, m.unfinished = nil, false, false
	if from != nil {
		m.memory = from.memory
		m.enter(from.state)
	} else {
		at := c.where().at
		m.vars, m.stack, m.history = [MaxVars]int64{}, nil, history{}
		m.lasting = c.G.once > 0 || at != nil && at.runsOnce
		// Go's own packages do not say when their functions fail, even when they are under test.
		m.givenUp = at != nil && at.library && at.origin == process.User && !at.testFile
		m.enter(0)
	}
	if m.spec.Abandons {
		m.attempt = c.G.attempt.use()
	}
}

// spread puts a new monitor in the entries for parts of its domain.
func (c *Call) spread(m *monitor, domain Mask, b *binding) {
	var lost Mask
	for l := m.own.sibling.Load(); l != nil; l = l.sibling.Load() {
		x := index{m.spec, domain, l.by}
		key, number := x.locate(b)
		s := &shards[number]
		s.lock()
		m.lock.Lock()
		e := s.findLocked(key)
		if e == nil && x.mortal(b) != 0 && l.by&c.Event.Binds == 0 {
			lost |= l.by // an object that came from the seed has just died
		} else if !l.given {
			if l.shard = number; e == nil {
				e = c.newEntry(x, b, key, number)
			}
			e.add(l)
		}
		m.lock.Unlock()
		s.unlock()
	}
	if m.lock.Lock(); lost != 0 {
		m.lose(lost, &Call{G: c.G})
	} else {
		m.leave()
	}
}

// watchForLarger makes the entries that extensions of a monitor will need. An object can be watched only
// while it is known to be alive, as the objects of the current event are.
func (c *Call) watchForLarger(domain Mask, b *binding) {
	for _, d := range c.Event.spec.domains {
		for p := range b {
			x := index{c.Event.spec, d, 1 << p}
			if d != domain && domain&^d == 0 && c.Event.Binds&x.by != 0 && x.mortal(b) != 0 {
				c.ensureEntry(x, b)
			}
		}
	}
}

// ensureEntry makes the index's entry for the objects, unless there is one.
func (c *Call) ensureEntry(x index, b *binding) {
	key, number := x.locate(b)
	shards[number].lock()
	if shards[number].findLocked(key) == nil {
		c.newEntry(x, b, key, number)
	}
	shards[number].unlock()
}

// mortal returns the object by which the index finds monitors, if it is a single one that can die.
func (x index) mortal(b *binding) ID {
	if x.by == 0 || x.by&(x.by-1) != 0 || b[x.by>>1].place() == isValue {
		return 0
	}
	return b[x.by>>1]
}

// newEntry adds an entry to its locked shard, and has its object watched.
func (c *Call) newEntry(x index, b *binding, key uint64, shard uint8) *entry {
	e := depotOf(c.Processor).entries.get()
	shards[shard].insert(e, x, key, shard)
	if e.object = x.mortal(b); e.object != 0 {
		c.watch(e)
	}
	return e
}

// step gives an event to a locked monitor, and reports whether its condition held.
func (m *monitor) step(c *Call) bool {
	e, before, vars := c.Event, m.state.Load(), m.vars
	if m.users == 0 || !c.applies(m) {
		return false
	}
	broken := m.spec.rejects(before, e.Symbol)
	after := m.advance(e.Symbol)
	if after != before {
		m.enter(after)
	}
	if broken {
		m.violate(c)
	} else if e.Kind != End && (after != before || m.clock == 0 || e.Noted || m.stack != nil || e.Apply != nil && vars != m.vars) {
		m.work(c.where(), c.G)
	}
	return true
}

// work records who has changed the monitor, and where.
func (m *monitor) work(at *spot, g *Goroutine) {
	m.note(at)
	m.worker.Store(g)
	m.workerID = g.id
	g.involved |= 1 << (m.spec.number % 64)
}

// enter sets the state.
func (m *monitor) enter(state int32) {
	if m.spec.entered.Load()>>min(uint32(state), lastState)&1 == 0 {
		m.spec.armFor(state)
	}
	m.state.Store(state)
	m.unfinished = m.spec.open>>uint32(state)&1 != 0 || state >= 64 && m.spec.rejectsEnd(state)
	if m.unfinished && m.suspected.Load() == 0 && m.test != nil && m.spec.mayFail {
		m.suspect()
	}
}
