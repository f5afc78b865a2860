package monitor

// An index is one way to find the monitors of a spec that have the parameters in domain: by the objects
// of those in by.
type index struct {
	spec       *Spec
	domain, by Mask
}

// anchor returns the parameter in whose object's home the index files a monitor: the first that can die, if any can.
func (x index) anchor() int {
	if mortal := x.by &^ x.spec.Values; mortal != 0 {
		return mortal.first()
	}
	return x.by.first()
}

// key returns the key under which the index files the objects.
func (x index) key(b *binding) uint64 {
	key := x.seed()
	for rest := x.by; rest != 0; rest &= rest - 1 {
		key = b[rest.first()].key(key)
	}
	return key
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
