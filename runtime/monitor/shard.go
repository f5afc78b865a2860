package monitor

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/host"
)

// A node is the place of a monitor under one key, or without a monitor, a mark. Whoever takes it out of its
// shard has one use of the monitor to give up. A Ref also spares the write barrier.
type node struct {
	key      host.Word
	next     host.Ref[node]
	monitor  host.Ref[monitor]
	object   ID              // in whose home it is
	shard    host.Ref[shard] // nil while in none
	previous host.Ref[host.Ref[node]]
	by       Mask
	anchor   uint8 // the parameter that has the object
	spec     uint8 // its bit in shard.specs
}

// A shard is a hash table of nodes, several of which may have one key. Its memory is never put to another use.
type shard struct {
	// version is odd while the shard is locked. A reader that sees the same even value before and after
	// needs no lock.
	version host.Count
	count   host.Count
	specs   host.Word // a bit for each spec that may have a monitor here. Specs share bits
	buckets host.Ref[buckets]
	first   struct {
		buckets
		heads [1 << firstBits]host.Ref[node]
	}
	older host.Ref[shard] // see newest
	mesh  host.Ref[mesh]  // the latest that it has had to do with
	_     [2]uint64       // fills the second cache line
}

// buckets stands before the heads of the chains, of which the top bits of a key choose one.
type buckets struct{ shift uintptr }

// A shard's own buckets have firstBits, and each larger size has growthBits more.
const firstBits, growthBits = 3, 2

var spareBuckets [16]shelf // by size

func (b *buckets) heads() []host.Ref[node] {
	return unsafe.Slice((*host.Ref[node])(unsafe.Add(unsafe.Pointer(b), unsafe.Sizeof(*b))), 1<<(64-b.shift))
}

func (b *buckets) head(key uint64) *host.Ref[node] {
	return (*host.Ref[node])(unsafe.Add(unsafe.Pointer(b), unsafe.Sizeof(*b)+uintptr(key>>(b.shift&63))*unsafe.Sizeof(host.Ref[node]{})))
}

// newest starts the list of all shards.
var newest host.Pointer[shard]

func newShard() *shard {
	s := host.New[shard]()
	s.first.shift = 64 - firstBits
	s.buckets.Store(&s.first.buckets)
	for s.older.Store(newest.Load()); !newest.CompareAndSwap(s.older.Load(), s); {
		s.older.Store(newest.Load())
	}
	return s
}

func (s *shard) lock() {
	if v := s.version.Load(); !s.version.CompareAndSwap(v&^1, v+1) {
		s.wait()
	}
	host.Fence() // a reader that sees a change must see the odd version too
}

func (s *shard) wait() {
	for tries := 0; ; tries++ {
		if v := s.version.Load(); v&1 == 0 && s.version.CompareAndSwap(v, v+1) {
			return
		}
		host.Pause(tries)
	}
}

func (s *shard) unlock() { s.version.Release(s.version.Load() + 1) }

// A glimpse is what a reader without the lock learns about a key.
type glimpse struct {
	version int32 // of the shard
	// If there is a single monitor: it, the life that its memory is in, and its state.
	monitor     host.Ref[monitor]
	life, state int32
}

type occupancy uint8

const (
	none occupancy = iota
	single
	marked
	unsure // several monitors, or a writer interfered
)

// peek looks for the nodes under a key, without writing to shared memory. The shard may be nil.
func (s *shard) peek(key uint64, into *glimpse) (seen occupancy) {
	if s == nil {
		return none
	}
	version := s.version.Load()
	for n := s.buckets.Load().head(key).Load(); n != nil; n = n.next.Load() {
		if s.version.Load() != version {
			return unsure
		} else if n.key.Load() != key {
			continue
		} else if seen != none {
			return unsure
		}
		seen = marked
		if m := n.monitor.Load(); m != nil {
			into.monitor.Store(m)
			seen, into.life, into.state = single, m.life.Load(), m.state.Load()
		}
	}
	if into.version = version; version&1 != 0 || s.version.Load() != version {
		return unsure
	}
	return seen
}

// has reports whether the locked shard has a node with the key.
func (s *shard) has(key uint64) bool {
	n := s.buckets.Load().head(key).Load()
	for n != nil && n.key.Load() != key {
		n = n.next.Load()
	}
	return n != nil
}

// visit calls f for each monitor under a key, with the shard and the monitor locked. The shard may be nil.
func (s *shard) visit(key uint64, f func(*monitor)) {
	if s == nil {
		return
	}
	s.lock()
	for n := s.buckets.Load().head(key).Load(); n != nil; n = n.next.Load() {
		if m := n.monitor.Load(); n.key.Load() == key {
			m.lock.Lock()
			f(m)
			m.lock.Unlock()
		}
	}
	s.unlock()
}

// each visits the nodes of the locked shard, for as long as visit returns true. That may take its node out.
func (s *shard) each(visit func(*node) bool) {
	heads := s.buckets.Load().heads()
	for i := range heads {
		for n := heads[i].Load(); n != nil; {
			next := n.next.Load()
			if !visit(n) {
				return
			}
			n = next
		}
	}
}

// insert adds a node to the locked shard.
func (s *shard) insert(n *node) {
	if bits := 64 - s.buckets.Load().shift; s.count.Load() >= 3<<(bits-2) {
		s.resize(bits + growthBits)
	}
	s.count.Store(s.count.Load() + 1)
	s.specs.Store(s.specs.Load() | n.specBit())
	s.learn(n)
	n.shard.Store(s)
	s.buckets.Load().add(n)
}

func (n *node) specBit() uint64 {
	if n.monitor.Load() == nil {
		return 0
	}
	return 1 << (n.spec & 63)
}

func (b *buckets) add(n *node) {
	head := b.head(n.key.Load())
	next := head.Load()
	n.previous.Store(head)
	if n.next.Store(next); next != nil {
		next.previous.Store(&n.next)
	}
	head.Store(n)
}

// remove takes a node out of the locked shard.
func (s *shard) remove(n *node) {
	next, previous := n.next.Load(), n.previous.Load()
	if previous.Store(next); next != nil {
		next.previous.Store(previous)
	}
	n.shard.Store(nil)
	s.count.Store(s.count.Load() - 1)
}

// shrink gives back the buckets of the locked shard, if they are mostly empty.
func (s *shard) shrink() {
	bits := uintptr(firstBits)
	for s.count.Load() > 1<<bits/4 {
		bits += growthBits
	}
	if bits < 64-s.buckets.Load().shift {
		s.resize(bits)
	}
}

func (s *shard) resize(bits uintptr) {
	old, b := s.buckets.Load(), &s.first.buckets
	if bits > firstBits {
		b = (*buckets)(spareBuckets[bits/growthBits].take(unsafe.Sizeof(*b) + unsafe.Sizeof(host.Ref[node]{})<<bits))
		if b.shift == 0 { // a stale reader may be in one that has been used
			b.shift = 64 - bits
		}
	}
	for i, heads := 0, b.heads(); i < len(heads); i++ {
		heads[i].Store(nil)
	}
	if s.count.Load() > 0 {
		s.each(func(n *node) bool { b.add(n); return true })
	}
	if s.buckets.Publish(b); old != &s.first.buckets {
		giveBack(old)
	}
}
