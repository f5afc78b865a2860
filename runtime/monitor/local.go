package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// A local is a watched object on a goroutine's stack.
//
// Nothing says when its frame returns. Instead each event on it checks that it is still the same object:
// it is not if a constructor has just returned it, or if its frame is another. That leaves an object
// without a constructor in a loop, or in a function that is called again from the same place. If such an
// object is back at its first event with the bytes that it had then, or at an earlier line, it may be a
// new one, and is forgotten.
type local struct {
	id    ID
	frame host.FrameID
	home  *shard // stays with the memory
	next  *local

	first *frame  // where its first event was, if that was no constructor
	call  uintptr // and what its frame was calling then
	bytes uint64
	used  bool // it has had an event that was no constructor
}

// knows reports whether the spec has seen the local. One call raises an event for each spec that names it, so
// only a spec's second sight of a constructor, or of a first event, means another object.
func (l *local) knows(s *Spec) (known bool) {
	if l.home.specs.Load()&s.bit() != 0 {
		l.home.lock()
		l.home.each(func(n *node) bool { known = n.monitor.Load().spec == s; return !known })
		l.home.unlock()
	}
	return known
}

// find returns the place in the list of locals that has the object, or would. The innermost come first.
func (g *Goroutine) find(id ID) **local {
	at, depth := &g.locals, g.depthOf(id)
	for l := *at; l != nil && l.id != id && g.depthOf(l.id) >= depth; l = *at {
		at = &l.next
	}
	return at
}

// local returns the watched object at a place on the stack, or nil.
func (g *Goroutine) local(id ID) *local {
	if g.latest == nil || g.latest.id != id {
		l := *g.find(id)
		if l == nil || l.id != id {
			return nil
		}
		g.latest = l
	}
	return g.latest
}

// addLocal starts to watch the object of a parameter.
func (g *Goroutine) addLocal(c *Call, p int) {
	o, l := c.object(p), g.spareLocals.get()
	at := g.find(o.ID)
	if *l = (local{id: o.ID, home: l.home, next: *at}); l.home == nil {
		l.home = newShard()
	}
	l.frame, l.call = c.Stack.CallOf(o.Depth)
	if c.Event.Results>>p&1 == 0 {
		l.first, l.bytes, l.used = c.where().at, c.hashOf(o), true
	}
	*at, g.latest = l, l
}

// hashOf hashes the start of an object on the stack. Pointers in it may change when the stack grows,
// which only makes it look different.
func (c *Call) hashOf(o Object) uint64 {
	return Hash(unsafe.String((*byte)(c.Stack.At(o.Depth)), min(o.Size, 256)))
}

// precedes reports whether the object's frame is at a line before that of an earlier call.
func (c *Call) precedes(earlier uintptr, o Object) bool {
	_, call := c.Stack.CallOf(o.Depth)
	if call == earlier || call == 0 || earlier == 0 {
		return false
	}
	walks.lock.Lock()
	now, then := siteAt(call).frames, siteAt(earlier).frames
	walks.lock.Unlock()
	for i, j := len(now)-1, len(then)-1; i >= 0 && j >= 0 && now[i].Function == then[j].Function; i, j = i-1, j-1 {
		if now[i].Line != then[j].Line {
			return now[i].Line < then[j].Line
		}
	}
	return false
}

// verify ends the life of what was known at the place of o, if o is another object. First it drops
// the locals that lie beyond the top of the stack.
func (g *Goroutine) verify(c *Call, o Object, constructed bool) {
	for g.locals != nil && g.locals.frame.Depth > c.Stack.Depth() {
		g.drop(g.locals, died)
	}
	switch l := g.local(o.ID); {
	case l == nil:
	case constructed && (l.used || l.knows(c.Event.spec)) || l.frame != c.Stack.FrameOf(o.Depth):
		g.drop(l, died)
	case l.first != nil && (l.first == c.where().at && l.knows(c.Event.spec) && l.bytes == c.hashOf(o) || c.precedes(l.call, o)):
		g.drop(l, forgotten)
	default:
		l.used = l.used || !constructed
	}
}

func (g *Goroutine) drop(l *local, why ending) {
	*g.find(l.id), g.latest = l.next, nil
	l.home.buryAll(why)
	if giveBack(l); g.locals == nil {
		g.localSpecs = 0
	}
}

// DropLocals ends the lives of all objects on the stack of the goroutine, which is pinned or has ended.
func (g *Goroutine) DropLocals() {
	for g.locals != nil {
		g.drop(g.locals, died)
	}
}

// isSettled reports whether the place is that of a local which a constructor made, and which has been used since. If it is
// another object by now, an event that changes nothing can leave it to the next to find that out.
func (g *Goroutine) isSettled(id ID) bool {
	l := g.local(id)
	return l != nil && l.used && l.first == nil
}

// stillLocal is verify for the usual case: such a local is still there.
func (g *Goroutine) stillLocal(o Object, stack host.Stack) bool {
	return g.isSettled(o.ID) && g.latest.frame == stack.FrameOf(o.Depth)
}
