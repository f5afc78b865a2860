package xpath

import (
	"fmt"
	"time"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// DefaultOut is where ready tests go by default. Like all of heddle's state, it is hidden from git.
const DefaultOut = ".heddle/xpath"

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
	switch {
	case o.Standard != 0 && o.Standard != syntax.XPath1 && o.Standard != syntax.XPath3:
		return fmt.Errorf("--standard %d: want 1 or 3", o.Standard)
	case o.Budget < 0:
		return fmt.Errorf("--budget %s: want a time such as 30s", o.Budget)
	case o.Timeout <= 0:
		return fmt.Errorf("--timeout %s: want a time such as 5s", o.Timeout)
	}
	return nil
}
