//go:build go1.26

package harness

import (
	"math/bits"
	"slices"

	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/rewrite/coverage/probe"
)

// twins holds, for each site, its place in tape.Setup.Twins counted from 1, or 0 if it has none.
type twins []uint32

func indexTwins(sites []uint32) twins {
	if len(sites) == 0 {
		return nil
	}
	places := make(twins, slices.Max(sites)+1)
	for i, site := range sites {
		places[site] = uint32(i + 1)
	}
	return places
}

// trace notes the way that a call took through the statements that both versions have.
func (t twins) trace(out *tape.Outcome, level tape.Level) {
	if level == tape.Feedback {
		out.Passed = map[uint32]uint8{}
	}
	for _, site := range probe.Reached() {
		if int(site) >= len(t) || t[site] == 0 {
			continue
		}
		class := bits.Len8(probe.Count(site))
		if out.Path += tape.Key(t[site] << 4).At(class); out.Passed != nil {
			out.Passed[t[site]-1] = uint8(class)
		}
	}
}
