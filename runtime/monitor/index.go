package monitor

// An index is one way to find the monitors of a spec that have the parameters in domain: by the objects
// of those in by.
type index struct {
	spec       *Spec
	domain, by Mask
}

// anchor returns the parameter in whose object's home the index files a monitor: the first that can die, if any can.
func (x index) anchor() int {
	const lowest = 0<<0 | 0<<2 | 1<<4 | 0<<6 | 2<<8 | 0<<10 | 1<<12 | 0<<14 // of each Mask, in two bits
	among := x.by &^ x.spec.Values
	if among == 0 {
		among = x.by
	}
	return lowest >> (among % masks * 2) & 3 % MaxParams
}

// key returns the key under which the index files the objects.
func (x index) key(b *binding) uint64 {
	if x.by&(x.by-1) == 0 {
		return b[x.by>>1%MaxParams].key(x.seed())
	}
	return (b[2] & -ID(x.by>>2&1)).key((b[1] & -ID(x.by>>1&1)).key((b[0] & -ID(x.by&1)).key(x.seed())))
}

// seed differs between indexes in all its bits, so that no difference of two addresses makes up for it.
func (x index) seed() uint64 { return x.spec.seed + uint64(x.domain<<3|x.by)*0xd6e8feb86659fd93 }

// key adds the object to a key.
func (id ID) key(key uint64) uint64 { return (key ^ key>>32 ^ uint64(id)) * 0x9e3779b97f4a7c15 }

// peek looks for the monitors that the index has for the call's objects.
func (c *Call) peek(x index, into *glimpse) occupancy {
	return c.home(x.anchor()).peek(x.key(&c.objects), into)
}

// visit calls f for each of them, with its shard and the monitor locked.
func (c *Call) visit(x index, f func(*monitor)) { c.home(x.anchor()).visit(x.key(&c.objects), f) }
