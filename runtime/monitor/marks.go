package monitor

import "github.com/heddle/heddle/runtime/host"

func (s *Spec) marks() index { return index{s, 0, 1} }

// mark marks the object of a parameter, for as long as it lives.
func (c *Call) mark(p int) {
	id := c.objects[p]
	if id.place() == onStack {
		return
	}
	s, key := c.makeHome(p), id.key(c.Event.spec.marks().seed())
	s.lock()
	if !s.has(key) {
		n := depotOf(c.Processor).marks.get()
		n.key.Store(key)
		n.object = id
		s.insert(n)
	}
	s.unlock()
}

// Marked reports whether a mark event of the event's spec has been raised for the object.
func (g *Goroutine) Marked(e *Event, id ID) bool {
	for tries := 0; ; tries++ {
		if seen := g.home(id).peek(id.key(e.spec.marks().seed()), &glimpse{}); seen != unsure {
			return seen == marked
		}
		host.Pause(tries)
	}
}
