package search

import "github.com/heddle/heddle/driver/compare/inject/tape"

// A divergence follows the inputs on which the versions take different ways through the code that they have in
// common. There the change has made a difference within, which the rest of the run may have hidden, so a
// variant of such an input is the likeliest to show one. This is the delta-diversity of Petsios et al., "NEZHA"
// (2017), with statements matched across the versions.
type divergence struct {
	gaps            map[tape.Key]bool // between the versions' paths
	lone            map[loneSite]bool
	leads           []int // the entries of the corpus that found a loneSite
	steady, erratic int   // diverging inputs whose paths were the same when they were run again, and were not
}

// A loneSite is a common statement that one version ran more often than the other.
type loneSite struct {
	twin    uint32
	version int
	only    bool // the other did not run it
}

// newGap reports whether the versions' paths differ in a way that has not been met, unless they mostly
// differ by chance.
func (d *divergence) newGap(p pair) bool {
	if d.erratic > 16*d.steady+64 {
		return false
	}
	gap := p[Old].Path - p[New].Path
	met := gap == 0 || d.gaps[gap]
	d.gaps[gap] = true
	return !met
}

// spreads reports whether an input, in its first run and a second with feedback, sets the versions apart at a
// new statement.
func (d *divergence) spreads(first, again pair) (found bool) {
	if first[Old].Path == first[New].Path {
		return false
	} else if first[Old].Path != again[Old].Path || first[New].Path != again[New].Path {
		d.erratic++
		return false
	}
	d.steady++
	for v, o := range again {
		for twin, class := range o.Passed {
			other := again[1-v].Passed[twin]
			if site := (loneSite{twin, v, other == 0}); class > other && !d.lone[site] {
				d.lone[site], found = true, true
			}
		}
	}
	return found
}

// diverges reports whether the versions do, by more than the order of maps or goroutines explains.
func (d *divergence) diverges() bool { return d.steady > 4*d.erratic }
