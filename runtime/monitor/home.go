package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// Each object has a home: the shard with the nodes that go when it dies. Objects on one page of the heap share theirs.
// Go fills a page at a time, and gives each processor its own, so the home of a new object is in that processor's
// cache. A goroutine, and each object on its stack, has a home to itself. What never dies is spread over the commons.

// A Page holds the home of the objects on one page of the heap, from the time that one is needed.
type Page = host.Uintptr

var commons [64]Page

func homeAt(p *Page) *shard {
	address := p.Load()
	return *(**shard)(unsafe.Pointer(&address))
}

// page returns where the home of an object in memory, or of a value, is kept.
func (id ID) page() *Page {
	if id.place() == inMemory {
		if p := host.PageOf(id.address()); p != nil {
			return p
		}
	}
	return &commons[id.key(0)>>58]
}

// home returns the home of an object that the goroutine can see, or nil if it has needed none.
func (g *Goroutine) home(id ID) *shard {
	switch id.place() {
	case onStack:
		if l := g.local(id); l != nil {
			return l.home
		}
		return nil
	case isGoroutine:
		if g.watched {
			return g.ownHome
		}
		return nil
	}
	return homeAt(id.page())
}

// home returns the home of a parameter's object, or nil.
func (c *Call) home(p int) *shard {
	if c.homes[p].Load() == nil {
		c.homes[p].Store(c.G.home(c.objects[p]))
	}
	return c.homes[p].Load()
}

// makeHome is home for a node that is about to be filed.
func (c *Call) makeHome(p int) *shard {
	if s := c.home(p); s != nil {
		return s
	}
	switch id := c.objects[p]; id.place() {
	case onStack:
		c.G.addLocal(c, p)
	case isGoroutine:
		if c.G.watched = true; c.G.ownHome == nil {
			c.G.ownHome = newShard()
		}
	default:
		id.page().CompareAndSwap(0, uintptr(unsafe.Pointer(newShard())))
	}
	return c.home(p)
}
