package monitor

import "github.com/heddle/heddle/runtime/host"

// Most specs watch few objects. The sieve dismisses an event on any other with one load, where finding the object's
// home takes four. Addresses on one page share a mesh, and so do pages that are 32 MiB apart.
var sieve [1 << 12]mesh

// A mesh has the bits of the specs that may have monitors of its addresses. While they all have one home, it forgets a
// spec when that does. Once it is shared, it never forgets.
type mesh struct{ bits host.Uint64 }

// The bits of a mesh that are no spec's.
const (
	specBits = 62
	claimed  = 1 << 62
	shared   = 1 << 63
)

func meshOf(address uintptr) *mesh { return &sieve[address>>13%uintptr(len(sieve))] }

// learn adds the spec of a node that has just been filed, with its home still locked.
func (s *shard) learn(n *node) {
	if n.object.place() != inMemory {
		return
	}
	m := meshOf(n.object.address())
	for old := m.bits.Load(); ; old = m.bits.Load() {
		bits := old | claimed | n.specBit()
		if old&claimed != 0 && s.mesh.Load() != m {
			bits |= shared
		}
		if bits == old || m.bits.CompareAndSwap(old, bits) {
			s.mesh.Store(m)
			return
		}
	}
}

// keepOnly tells the mesh of a locked home which specs are left.
func (s *shard) keepOnly(specs uint64) {
	if m := s.mesh.Load(); m != nil {
		if old := m.bits.Load(); old&shared == 0 && old != claimed|specs {
			m.bits.CompareAndSwap(old, claimed|specs)
		}
	}
}

// Sifted reports whether an event on the object at an address certainly concerns no monitor. On a stack, it takes
// SiftedOnStack too.
func (e *Event) Sifted(address uintptr) bool {
	return (meshOf(address).bits.Load()|e.unsifted)&e.specBit == 0
}

// SiftedOnStack reports whether no object on the goroutine's stack has a monitor of the event's spec.
func (e *Event) SiftedOnStack(g *Goroutine) bool { return g.localSpecs&e.specBit == 0 }
