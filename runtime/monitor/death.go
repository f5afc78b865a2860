package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// An ending says why an object's life is judged.
type ending uint8

const (
	died      ending = iota
	reachable        // the process ends, and the object is still in use or was never collected
	forgotten        // it may or may not be the same object, so nothing is judged
)

// A Watched is the list of entries whose objects lie in one span of the heap.
type Watched = host.Uintptr

// watch arranges for a new entry to be buried when its object dies. Global variables never do.
func (c *Call) watch(e *entry) {
	switch e.object.place() {
	case inMemory:
		list := host.SpanList(e.object.address())
		if list == nil {
			list = &immortal
		}
		push(list, e, e)
	case onStack:
		c.G.watchLocal(c, e)
	case isGoroutine:
		e.neighbour.Store(c.G.own)
		c.G.own = e
	}
}

// push puts the entries from first to last at the head of a list.
func push(list *Watched, first, last *entry) {
	for {
		head := list.Load()
		last.neighbour.Store(entryAt(head))
		if list.CompareAndSwap(head, uintptr(unsafe.Pointer(first))) {
			return
		}
	}
}

func entryAt(address uintptr) *entry { return *(**entry)(unsafe.Pointer(&address)) }

// Sweep ends the lives of the objects of a span for which alive is false. The collector calls it after
// finalizers have revived their objects, and before any address in the span can be used again.
func Sweep(list *Watched, alive func(address uintptr) bool) {
	var first, last, dead *entry
	for e := entryAt(list.Swap(0)); e != nil; {
		next := e.neighbour.Load()
		host.Prefetch(uintptr(unsafe.Pointer(next)))
		if !alive(e.object.address()) {
			host.Prefetch(uintptr(unsafe.Pointer(e.first.Load())))
			shards[e.shard].prefetch(e.key.Load())
			e.neighbour.Store(dead)
			dead = e
		} else {
			e.stayInSieve()
			e.neighbour.Store(first)
			if first = e; last == nil {
				last = e
			}
		}
		e = next
	}
	if first != nil {
		push(list, first, last)
	}
	var c Call
	for dead != nil {
		next := dead.neighbour.Load()
		if l := next.head(); l != nil {
			host.Prefetch(uintptr(unsafe.Pointer(l.monitor.Load())))
			host.Prefetch(uintptr(unsafe.Pointer(l.sibling.Load())))
		}
		bury(dead, &c)
		dead = next
	}
}

// bury tells the monitors of a watched entry that its object is gone, and frees the entry.
func bury(e *entry, c *Call) {
	s, by := &shards[e.shard], e.by
	c.buried = true
	for last := false; !last; {
		s.lock()
		l := e.first.Load()
		if l != nil {
			s.unlink(l)
		}
		if last = e.first.Load() == nil; last {
			s.remove(e)
		}
		if l == nil {
			s.unlock()
			return
		}
		m := l.monitor.Load()
		m.lock.Lock()
		m.users++
		s.unlock()
		m.lose(by, c)
	}
}

// lose ends the lives of some objects of a locked monitor. The monitor leaves the entries that name them,
// or all entries if the rule can no longer be broken. lose gives up the lock and the caller's use.
func (m *monitor) lose(lost Mask, c *Call) {
	if lost &^= m.dead; lost != 0 {
		m.end(lost, c)
		m.dead |= lost
	}
	hopeful := m.dead == 0 || c.ending != forgotten && m.spec.Machine.hopeful(m.state.Load(), m.dead)
	var leaving [masks]*link
	var n, staying int
	for l := &m.own; l != nil; l = l.sibling.Load() {
		if !l.given && (!hopeful || l.by&m.dead != 0) {
			l.given, leaving[n] = true, l
			if n++; l.by == lost && c.buried {
				leaving[n-1] = nil
			}
		} else if !l.given {
			staying++
		}
	}
	if n > 0 && staying == 0 {
		m.users--
		m.dead, m.unfinished = masks-1, false
	}
	for _, l := range leaving[:n] {
		if l != nil {
			s := &shards[l.shard]
			m.lock.Unlock()
			s.lock()
			s.unlink(l)
			s.unlock()
			m.lock.Lock()
		}
	}
	m.leave()
}

// leave gives up the lock of a monitor, and one use of it.
func (m *monitor) leave() {
	if m.users--; m.users > 0 {
		m.lock.Unlock()
		return
	}
	m.life.Store(m.life.Load() + 1)
	if m.unfinished = false; m.suspected.Load() != 0 {
		m.test.lock.Lock()
		m.test.clear(m)
		m.test.lock.Unlock()
	}
	m.lock.Unlock()
	freeStack(m.stack)
	m.attempt.release()
	for l := m.own.sibling.Load(); l != nil; {
		next := l.sibling.Load()
		giveBack(l)
		l = next
	}
	giveBack(m)
}

func (m *Machine) hopeful(state int32, dead Mask) bool { return m.Hopeful[state]>>dead&1 != 0 }

// end raises the end events of some parameters.
func (m *monitor) end(of Mask, c *Call) {
	for _, e := range m.spec.ends {
		if c.ending != forgotten && (e.Binds&of != 0 || e.Binds == of) {
			c.Event = e
			m.step(c)
		}
	}
}

// eachJudged visits, locked, the monitors of specs with end events: once for each object that can die, or once
// if the spec has no parameters.
func eachJudged(visit func(m *monitor, of Mask)) {
	for i := range shards {
		s := &shards[i]
		if s.buckets.Load() == nil {
			continue
		}
		host.Pin()
		s.lock()
		s.each(func(e *entry) {
			for l := e.first.Load(); l != nil && e.spec.ends != nil && (e.object != 0 || e.domain == 0); l = l.next.Load() {
				m := l.monitor.Load()
				m.lock.Lock()
				visit(m, e.by)
				m.lock.Unlock()
			}
		})
		s.unlock()
		host.Unpin()
	}
}

var judged bool

// JudgeRest judges the objects that are left when the process ends. It spares one that another goroutine,
// still running, was the last to work on.
func JudgeRest(g *Goroutine) {
	if judged {
		return
	}
	judged = true
	unfinished := false
	eachJudged(func(m *monitor, _ Mask) { unfinished = unfinished || m.unfinished })
	if !unfinished {
		return
	}
	host.Collect()
	eachJudged(func(m *monitor, of Mask) {
		if worker := m.worker.Load(); m.unfinished && of&m.dead == 0 && (worker == nil || worker == g || worker.id != m.workerID) {
			m.end(of, &Call{ending: reachable})
			m.dead |= of
		}
	})
}
