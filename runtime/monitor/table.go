package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// An index is one way to find the monitors of a spec that have the parameters in domain: by the objects
// of those in by.
type index struct {
	spec       *Spec
	domain, by Mask
}

// An entry lists the monitors that one index finds for some objects.
//
// The entry for a single object that can die is watched: it stays until the object dies, and is on the
// list of the object's span or goroutine. Any other entry goes with its last monitor.
type entry struct {
	key   host.Word
	next  host.Ref[entry] // in the bucket
	first host.Ref[link]

	spec       *Spec
	object     ID // if watched
	domain, by Mask
	shard      uint8
	neighbour  host.Ref[entry] // on the list of watched entries
}

// A link is the place of a monitor in one entry. Here and in an entry, a Ref also spares the write barrier.
type link struct {
	monitor  host.Ref[monitor]
	next     host.Ref[link]
	previous host.Ref[link]
	entry    host.Ref[entry] // nil while in no entry
	sibling  host.Ref[link]  // of the same monitor
	by       Mask
	shard    uint8
	given    bool // up: the link has been, or is being, taken out for good
}

// A shard is one part of the table. Objects of one page share a shard, and Go gives each processor its
// own pages, so that cores seldom meet.
//
// Locks are taken in the order shard, monitor, and never two of a kind.
type shard struct {
	// version is odd while the shard is locked. A reader that sees the same even value before and after
	// needs no lock.
	version host.Count
	count   int32
	buckets host.Ref[buckets]
	_       [64 - 8 - unsafe.Sizeof(uintptr(0))]byte
}

// buckets are never freed, since a reader may be in them. Each size is four times the last.
type buckets struct {
	shift uint8
	heads []host.Ref[entry]
}

var shards [1 << shardBits]shard

const shardBits = 6

// locate returns the key under which the index files the objects, and the number of its shard.
func (x index) locate(b *binding) (key uint64, shard uint8) {
	p, q, r := b[0]&-ID(x.by&1), b[1]&-ID(x.by>>1&1), b[2]&-ID(x.by>>2&1)
	sum := p + q + r
	if x.by&(x.by-1) == 0 {
		return sum.key(x.seed()), sum.shard()
	}
	// The same objects in another order share the bucket, whose number is the top of the key.
	return sum.key(0)&^(1<<44-1) | mix(r.key(q.key(p.key(x.seed()))))>>20, sum.shard()
}

// seed differs between indexes in all its bits, so that no difference of two addresses makes up for it.
func (x index) seed() uint64 { return x.spec.seed + uint64(x.domain<<3|x.by)*0xd6e8feb86659fd93 }

// key adds the object to a key.
func (id ID) key(key uint64) uint64 { return (key ^ key>>32 ^ uint64(id)) * 0x9e3779b97f4a7c15 }

func (id ID) shard() uint8 {
	return uint8(uint32(id>>13) * 0x9e3779b9 >> (32 - shardBits))
}

func (s *shard) lock() {
	for tries := 0; ; tries++ {
		if v := s.version.Load(); v&1 == 0 && s.version.CompareAndSwap(v, v+1) {
			return
		}
		host.Pause(tries)
	}
}

func (s *shard) unlock() { s.version.Release(s.version.Load() + 1) }

// find returns the entry with the key, or nil. Without the lock, the answer counts only if the version
// has not changed.
func (s *shard) find(key uint64, version int32) *entry {
	b := s.buckets.Load()
	if b == nil {
		return nil
	}
	e := b.heads[key>>(b.shift&63)].Load()
	for e != nil && e.key.Load() != key && s.version.Load() == version {
		e = e.next.Load()
	}
	return e
}

// head returns the first link of an entry, which may be nil.
func (e *entry) head() *link {
	if e == nil {
		return nil
	}
	return e.first.Load()
}

// findLocked is find for the holder of the lock.
func (s *shard) findLocked(key uint64) *entry { return s.find(key, s.version.Load()) }

// A glimpse is what a reader without the lock learns about an entry.
type glimpse struct {
	seen    occupancy
	version int32 // of the shard
	// If there is a single monitor: it, the life that its memory is in, and its state.
	monitor     host.Ref[monitor]
	life, state int32
}

type occupancy uint8

const (
	unsure occupancy = iota // several monitors, or a writer interfered
	single
	vacant // the entry has no monitor
	absent // there is no entry
)

func (o occupancy) none() bool { return o >= vacant }

// peek looks for the monitors under a key, without writing to shared memory.
func (s *shard) peek(key uint64, into *glimpse) {
	version, seen := s.version.Load(), absent
	if e := s.find(key, version); e != nil {
		if l := e.first.Load(); l == nil {
			seen = vacant
		} else if m := l.monitor.Load(); m == nil || l.next.Load() != nil {
			seen = unsure
		} else {
			into.monitor.Store(m)
			seen, into.life, into.state = single, m.life.Load(), m.state.Load()
		}
	}
	if version&1 != 0 || s.version.Load() != version {
		seen = unsure
	}
	into.seen, into.version = seen, version
}

// peek looks for the monitors that the index has for the objects.
func (x index) peek(b *binding, into *glimpse) occupancy {
	key, shard := x.locate(b)
	shards[shard].peek(key, into)
	return into.seen
}

// prefetch starts to load the bucket of a key, which is seldom in the processor's cache.
func (s *shard) prefetch(key uint64) {
	if b := s.buckets.Load(); b != nil {
		host.Prefetch(uintptr(unsafe.Pointer(&b.heads[key>>(b.shift&63)])))
	}
}

// insert adds an empty entry.
func (s *shard) insert(e *entry, x index, key uint64, number uint8) {
	b := s.buckets.Load()
	if s.count++; b == nil || int(s.count) > len(b.heads)/2 {
		b = s.grow(b)
	}
	e.key.Store(key)
	e.first.Store(nil)
	e.spec, e.domain, e.by, e.shard, e.object = x.spec, x.domain, x.by, number, 0
	b.add(e)
}

func (b *buckets) add(e *entry) {
	head := &b.heads[e.key.Load()>>b.shift]
	e.next.Store(head.Load())
	head.Store(e)
}

func (s *shard) grow(old *buckets) *buckets {
	b := host.New[buckets]()
	b.shift = 64 - 4
	if old != nil {
		b.shift = old.shift - 2
	}
	b.heads = host.Make[host.Ref[entry]](1 << (64 - b.shift))
	s.each(b.add)
	s.buckets.Publish(b)
	return b
}

// each visits every entry. The visitor may move it to other buckets.
func (s *shard) each(visit func(*entry)) {
	if b := s.buckets.Load(); b != nil {
		for i := range b.heads {
			for e := b.heads[i].Load(); e != nil; {
				next := e.next.Load()
				visit(e)
				e = next
			}
		}
	}
}

// remove takes an empty entry out, and frees it.
func (s *shard) remove(e *entry) {
	b := s.buckets.Load()
	at := &b.heads[e.key.Load()>>b.shift]
	for at.Load() != e {
		at = &at.Load().next
	}
	at.Store(e.next.Load())
	s.count--
	giveBack(e)
}

func (e *entry) add(l *link) {
	first := e.first.Load()
	l.entry.Store(e)
	l.previous.Store(nil)
	l.next.Store(first)
	if first != nil {
		first.previous.Store(l)
	}
	e.first.Store(l)
}

// unlink takes a link out of its entry, if it is in one.
func (s *shard) unlink(l *link) {
	e, next, previous := l.entry.Load(), l.next.Load(), l.previous.Load()
	if e == nil {
		return
	}
	if l.entry.Store(nil); next != nil {
		next.previous.Store(previous)
	}
	if previous != nil {
		previous.next.Store(next)
	} else if e.first.Store(next); next == nil && e.object == 0 {
		s.remove(e)
	}
}

// visit calls f for each monitor that the index has for the objects, with its shard and the monitor locked.
func (x index) visit(b *binding, f func(*monitor)) {
	key, shard := x.locate(b)
	s := &shards[shard]
	s.lock()
	if e := s.findLocked(key); e != nil {
		for l := e.first.Load(); l != nil; l = l.next.Load() {
			m := l.monitor.Load()
			m.lock.Lock()
			f(m)
			m.lock.Unlock()
		}
	}
	s.unlock()
}
