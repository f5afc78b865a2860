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

// Sweep ends the lives of the objects of a page for which alive is false. The collector calls it after
// finalizers have revived their objects, and before any address on the page can be used again.
func Sweep(p *Page, alive func(address uintptr) bool) {
	homeAt(p).bury(died, func(id ID) bool { return !alive(id.address()) })
}

// buryAll ends the life of the one object whose home the shard is. The shard may be nil.
func (s *shard) buryAll(why ending) { s.bury(why, func(ID) bool { return true }) }

// bury takes out the nodes of the objects that have died, and tells their monitors.
func (s *shard) bury(why ending, dead func(ID) bool) {
	if s == nil || s.specs.Load() == 0 && s.count.Load() == 0 && s.buckets.Load() == &s.first.buckets {
		return
	}
	var gone *node
	var specs uint64
	s.lock()
	s.shrink() // by what it has needed since the last burial, as it is likely to again
	for i, heads := 0, s.buckets.Load().heads(); i < min(len(heads), 512); i++ {
		if n := heads[i].Load(); n != nil {
			host.Prefetch(uintptr(unsafe.Pointer(n)))
		}
	}
	s.each(func(n *node) bool {
		if dead(n.object) {
			s.remove(n)
			n.next.Store(gone)
			gone = n
			host.Prefetch(uintptr(unsafe.Pointer(n.monitor.Load())))
		} else {
			specs |= n.specBit()
		}
		return true
	})
	s.specs.Store(specs)
	s.keepOnly(specs)
	s.unlock()
	c := Call{ending: why}
	for n := gone; n != nil; n = gone {
		gone = n.next.Load()
		if m := n.monitor.Load(); m == nil {
			giveBack(n)
		} else {
			m.lock.Lock()
			m.lose(1<<n.anchor, &c)
		}
	}
}

const allDead = masks - 1

// lose ends the lives of some objects of a locked monitor. The monitor leaves the keys that name them,
// or all keys if the rule can no longer be broken. lose gives up the lock and the caller's use.
func (m *monitor) lose(lost Mask, c *Call) {
	if lost &^= m.dead; lost != 0 {
		m.end(lost, c)
		if m.dead |= lost; c.ending == forgotten || !m.spec.Machine.hopeful(m.state.Load(), m.dead) {
			m.dead, m.unfinished = allDead, false
		}
	}
	for i, nodes := 0, m.nodes(); i < len(nodes); i++ {
		if n, s := &nodes[i], nodes[i].shard.Load(); s != nil && n.by&m.dead != 0 {
			m.lock.Unlock()
			s.lock()
			there := n.shard.Load() == s
			if there {
				s.remove(n)
			}
			s.unlock()
			if m.lock.Lock(); there {
				m.users--
			}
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
	var ending uint64
	for _, s := range installed {
		if s.ends != nil && s.armed.Load() != 0 {
			ending |= s.bit()
		}
	}
	for s := newest.Load(); s != nil; s = s.older.Load() {
		if s.specs.Load()&ending == 0 {
			continue
		}
		host.Pin()
		s.lock()
		s.each(func(n *node) bool {
			if m := n.monitor.Load(); n.specBit()&ending != 0 && m.spec.ends != nil && n.by.isSingle() && n.by&m.spec.Values == 0 {
				m.lock.Lock()
				visit(m, n.by)
				m.lock.Unlock()
			}
			return true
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
