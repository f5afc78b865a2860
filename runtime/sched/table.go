package sched

import "unsafe"

// A table maps objects to values. One of Go's maps would draw on the running task's random numbers, and be seen
// by the race detector. So would these methods, if they did not opt out: each package that uses a Scheduler compiles them.
type table[V any] struct {
	buckets []*entry[V]
	size    int
}

type entry[V any] struct {
	object unsafe.Pointer
	next   *entry[V]
	value  V
}

// link returns the pointer to the entry of an object, or the one at the end of its chain.
//
//go:norace
func (t *table[V]) link(object unsafe.Pointer) **entry[V] {
	link := &t.buckets[Mix(uint64(uintptr(object)))&uint64(len(t.buckets)-1)]
	for *link != nil && (*link).object != object {
		link = &(*link).next
	}
	return link
}

// find returns nil if the object has no value.
//
//go:norace
func (t *table[V]) find(object unsafe.Pointer) *V {
	if t.size > 0 {
		if e := *t.link(object); e != nil {
			return &e.value
		}
	}
	return nil
}

// add returns the value of an object, which is zero if it is new.
//
//go:norace
func (t *table[V]) add(object unsafe.Pointer) *V {
	if t.size == len(t.buckets) {
		t.grow()
	}
	link := t.link(object)
	if *link == nil {
		*link = &entry[V]{object: object}
		t.size++
	}
	return &(*link).value
}

// remove takes out an object that has a value.
//
//go:norace
func (t *table[V]) remove(object unsafe.Pointer) {
	link := t.link(object)
	*link = (*link).next
	t.size--
}

//go:norace
func (t *table[V]) grow() {
	old := t.buckets
	t.buckets = make([]*entry[V], max(2*len(old), 8))
	for _, chain := range old {
		for chain != nil {
			e := chain
			chain, e.next = e.next, nil
			*t.link(e.object) = e
		}
	}
}
