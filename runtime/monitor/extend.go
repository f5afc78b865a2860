package monitor

import "github.com/heddle/heddle/runtime/host"

// A seed is a copy of a monitor, from which a larger one starts.
type seed struct {
	memory
	objects binding
	homes   [MaxParams]host.Ref[shard] // which may be on another goroutine's stack
	origin  glimpse
	next    *seed
}

var seeds pool[seed]

// extend makes, from each monitor of the domain that agrees with the event, one that has the event's
// other objects too, unless that exists.
func (c *Call) extend(domain Mask) {
	spec, binds := c.Event.spec, c.Event.Binds
	smaller, larger := index{spec, domain, domain & binds}, index{spec, domain | binds, domain | binds}
	if larger.domain == binds && c.peek(larger, &glimpse{}) == single || c.peek(smaller, &glimpse{}) == none {
		return
	}
	var copies *seed
	wider, locked := *c, c.home(smaller.anchor())
	c.visit(smaller, func(m *monitor) {
		from := seeds.get()
		if m.copyTo(from) && !wider.join(c, from).surelyHas(larger, locked) {
			from.stack, from.next, copies = copyStack(m.stack), copies, from
		} else {
			giveBack(from)
		}
	})
	for from := copies; from != nil; from = copies {
		if started, _ := wider.join(c, from).start(larger.domain, from); !started {
			freeStack(from.stack)
		}
		copies = from.next
		giveBack(from)
	}
}

// surelyHas reports whether the index is known to have a monitor for the call's objects. The caller has locked one shard.
func (c *Call) surelyHas(x index, locked *shard) bool {
	if c.home(x.anchor()) == locked {
		return locked.has(x.key(&c.objects))
	}
	return c.peek(x, &glimpse{}) == single
}

// copyTo fills a seed from a locked monitor, and reports whether all the monitor's objects are alive.
func (m *monitor) copyTo(to *seed) bool {
	*to = seed{memory: m.memory, objects: m.objects, origin: glimpse{life: m.life.Load(), state: m.state.Load()}}
	to.origin.monitor.Store(m)
	for i, nodes := 0, m.nodes(); i < len(nodes); i++ {
		s := nodes[i].shard.Load()
		if s == nil {
			return false
		}
		to.homes[nodes[i].anchor].Store(s)
	}
	return m.dead == 0
}

// join gives the call the objects of an event, and the rest from a seed.
func (c *Call) join(event *Call, from *seed) *Call {
	for p := range MaxParams {
		if c.objects[p], c.homes[p] = event.objects[p], event.homes[p]; c.objects[p] == 0 {
			c.objects[p], c.homes[p] = from.objects[p], from.homes[p]
		}
	}
	return c
}

// outlive gives up the use that start has of a monitor made from a seed. Only the event's own objects were sure to
// be alive. If one of the seed's has died meanwhile, its home may have been swept before the monitor was filed there.
// If the seed has taken a step, the monitor may have missed it. Either way the monitor is forgotten.
func (m *monitor) outlive(from *seed) {
	origin := from.origin.monitor.Load()
	var now seed
	origin.lock.Lock()
	same := origin.life.Load() == from.origin.life && origin.copyTo(&now) && now.origin == from.origin && now.vars == from.vars
	origin.lock.Unlock()
	if m.lock.Lock(); same {
		m.lose(0, &Call{}) // an object that died during the filing has left nodes behind
	} else {
		m.lose(allDead, &Call{ending: forgotten})
	}
}
