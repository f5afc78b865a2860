package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/process"
)

// A monitor is the state of one spec for one combination of objects.
type monitor struct {
	_     [0]host.Word // aligns its nodes
	lock  spinLock
	life  host.Count // counts the uses of this memory
	state host.Count

	filed      uint8 // the number of its nodes
	users      uint8 // its nodes that have not been given up, and whoever is still filing it
	dead       Mask
	givenUp    bool
	unfinished bool // an end of life now would break the rule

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

// nodes returns the monitor's nodes, which follow it in memory. The first is under the key of all its objects.
func (m *monitor) nodes() []node {
	return unsafe.Slice((*node)(unsafe.Add(unsafe.Pointer(m), unsafe.Sizeof(*m))), m.filed)
}

// start makes a monitor for the call's objects, unless there is one. Without a seed it is new, and takes the
// call's event as its first.
func (c *Call) start(domain Mask, from *seed) (started, reached bool) {
	spec := c.Event.spec
	if spec.armed.Load() == 0 {
		spec.arm()
	}
	own := index{spec, domain, domain}
	s, key := c.makeHome(own.anchor()), own.key(&c.objects)
	s.lock()
	if s.has(key) {
		s.unlock()
		return false, false
	}
	filings := spec.filings[domain][:spec.filed[domain]]
	m := (*monitor)(depotOf(c.Processor).monitors[len(filings)].take(unsafe.Sizeof(monitor{}) + uintptr(len(filings))*unsafe.Sizeof(node{})))
	m.lock.Lock() // a stale reader may be looking
	m.filed, m.users = uint8(len(filings)), uint8(len(filings))
	m.init(c, from)
	nodes := m.nodes()
	s.insert(nodes[0].prepare(m, filings[0], key))
	s.unlock()
	if from == nil {
		reached = m.step(c)
	} else {
		m.users++
	}
	m.lock.Unlock()
	for i := 1; i < len(nodes); i++ {
		f := filings[i]
		s, key = c.makeHome(int(f.anchor)), index{spec, domain, f.by}.key(&c.objects)
		if !f.sought {
			key = ID(uintptr(unsafe.Pointer(m))).key(key) // no chain grows long with an object's many partners
		}
		s.lock()
		s.insert(nodes[i].prepare(m, f, key))
		s.unlock()
	}
	if from != nil {
		m.outlive(from)
	}
	return true, reached
}

func (n *node) prepare(m *monitor, f filing, key uint64) *node {
	n.key.Store(key)
	n.monitor.Store(m)
	n.object, n.by, n.anchor, n.spec = m.objects[f.anchor], f.by, f.anchor, uint8(m.spec.number%specBits)
	return n
}

func (m *monitor) init(c *Call, from *seed) {
	m.spec, m.test = c.Event.spec, c.G.test
	m.objects[0], m.objects[1], m.objects[2] = c.objects[0], c.objects[1], c.objects[2]
	m.worker.Store(nil)
	if c.onStack {
		c.G.localSpecs |= m.spec.bit()
	}
	m.dead, m.attempt, m.givenUp, m.unfinished = 0, nil, false, false
	if from != nil {
		m.memory = from.memory
		m.enter(from.origin.state)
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

// step gives an event to a locked monitor, and reports whether its condition held.
func (m *monitor) step(c *Call) bool {
	e, before, vars := c.Event, m.state.Load(), m.vars
	if !c.applies(m) {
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
	g.involved |= m.spec.bit()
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
