package monitor

// A mark is an entry without monitors. It lasts until its object dies.

func (s *Spec) marks() index { return index{s, 0, 1} }

// mark marks an object in memory.
func (c *Call) mark(id ID) {
	if id.place() == inMemory {
		c.ensureEntry(c.Event.spec.marks(), &binding{id})
	}
}

// Marked reports whether a mark event of the event's spec has been raised for the object.
func (e *Event) Marked(id ID) bool {
	var found glimpse
	for found.seen == unsure {
		e.spec.marks().peek(&binding{id}, &found)
	}
	return found.seen == vacant
}
