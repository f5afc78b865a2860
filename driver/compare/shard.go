package compare

import (
	"slices"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/report"
)

// share returns the targets of a shard. Those that reach the same change stay together, because each one's
// verdict rests on what the others ran.
func (r *repository) share(targets []*changes.Target, shard report.Shard) []*changes.Target {
	leader := map[changes.Key]changes.Key{}
	find := func(key changes.Key) changes.Key {
		for leader[key] != (changes.Key{}) {
			key = leader[key]
		}
		return key
	}
	for _, t := range targets {
		for _, c := range t.Through {
			if a, b := find(t.Key), find(c.Key); a != b {
				leader[a] = b
			}
		}
	}
	mine := map[changes.Key]bool{}
	return slices.DeleteFunc(slices.Clone(targets), func(t *changes.Target) bool {
		if _, ok := mine[find(t.Key)]; !ok {
			mine[find(t.Key)] = shard.Has(r.pieces)
			r.pieces++
		}
		return !mine[find(t.Key)]
	})
}
