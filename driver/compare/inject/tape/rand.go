//go:build go1.26

package tape

// A Rand is a SplitMix64 generator. It costs nothing to seed, so each choice has its own.
type Rand uint64

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uint64 returns the next number.
func (r *Rand) Uint64() uint64 {
	*r += 0x9e3779b97f4a7c15
	return mix(uint64(*r))
}

// N returns a number from 0 to n-1.
func (r *Rand) N(n int) int { return int(r.Uint64() % uint64(n)) }

// One returns one of a list, or the zero value if it is empty.
func One[T any](r *Rand, list []T) (v T) {
	if len(list) > 0 {
		v = list[r.N(len(list))]
	}
	return v
}
