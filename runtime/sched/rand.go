package sched

// Mix scrambles x. It is the output function of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A Rand is the state of a stream of random numbers. Any value is a good seed.
type Rand uint64

// Next returns the next number.
func (r *Rand) Next() uint64 {
	*r += 0x9e3779b97f4a7c15
	return Mix(uint64(*r))
}

// Below returns a number from 0 to n-1.
func (r *Rand) Below(n int) int { return int(r.Next() >> 32 * uint64(n) >> 32) }
