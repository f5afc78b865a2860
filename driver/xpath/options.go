package xpath

import (
	"fmt"
	"iter"
	"os"
	"time"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// Options describe a campaign.
type Options struct {
	Test     string          // the engines, as in "Saxon;BaseX(admin,secret)"
	Default  string          // the engine that steers and judges XPath 3.1; may be empty
	Standard syntax.Standard // 0 for that of the engines

	Rounds   int // 0 for as many as the budget allows
	Queries  int // in each round
	Sections int // the most in a path
	Elements int // in each document
	Seed     uint64
	Budget   time.Duration // 0 for none
	Timeout  time.Duration // for one answer
	Shard    report.Shard
	Guided   bool

	Log     string // may be empty
	Out     string // the folder for ready tests
	Verbose bool
}

func (o Options) check() error {
	leastRounds := 1
	if o.Budget > 0 {
		leastRounds = 0
	}
	for _, limit := range []struct {
		flag            string
		value, low, top int
	}{
		{"round", o.Rounds, leastRounds, 1e9}, {"xpath", o.Queries, 1, 1e9}, {"section", o.Sections, 1, 20}, {"node", o.Elements, 1, 1000},
	} {
		if limit.value < limit.low || limit.value > limit.top {
			return fmt.Errorf("--%s %d: want a number from 1 to %d", limit.flag, limit.value, limit.top)
		}
	}
	switch out, errOut := os.Stat(o.Out); {
	case o.Rounds > 0 && o.planned() == 0:
		return fmt.Errorf("--shard %s has no round to do; raise --round to %d or more", o.Shard, o.Shard.Count)
	case errOut == nil && !out.IsDir():
		return fmt.Errorf("--out %s is not a folder; name one, or a new one", o.Out)
	case o.Timeout <= 0:
		return fmt.Errorf("--hang %s: want a time such as 5s", o.Timeout)
	}
	return nil
}

// batches yields the round of each batch in this shard, and the number of its first query in that round.
func (o Options) batches() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for round := 0; round < o.Rounds || o.Rounds == 0; round++ {
			for first := 0; first < o.Queries && o.Shard.Has(round); first += batchSize {
				if !yield(round, first) {
					return
				}
			}
		}
	}
}

// planned returns the number of queries in this shard, or 0 if only the budget ends it.
func (o Options) planned() int {
	if o.Shard.Count == 0 {
		return o.Rounds * o.Queries
	}
	return (o.Rounds + o.Shard.Count - o.Shard.Index) / o.Shard.Count * o.Queries
}
