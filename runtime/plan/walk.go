package plan

import (
	"github.com/heddle/heddle/runtime/dpor"
	"github.com/heddle/heddle/runtime/sched"
)

// A Walk is what a job and its result have of an exhaustive search.
type Walk struct {
	Frontier dpor.Frontier // the branches to search, or those that are left
	Order    dpor.Order

	// Only in a result.
	Walked  bool   // Frontier is there; it is not if the process crashed
	Weight  int64  // the executions that a survey's stand for
	Suspect string // the line that Doubts are about
}

func (w *Walk) code(c *codec) {
	key := func(k *sched.Key) {
		value(c, &k.Task)
		value(c, &k.Case)
		value(c, &k.Partner)
		value(c, &k.PartnerCase)
		c.close()
	}
	list(c, "fork", (*[]dpor.Fork)(&w.Frontier), func(f *dpor.Fork) {
		value(c, &f.Rank)
		c.close()
		list(c, "take", &f.Path, func(s *dpor.Step) {
			value(c, &s.Check)
			value(c, &s.Role)
			value(c, &s.Rivals[0])
			value(c, &s.Rivals[1])
			key(&s.Take)
		})
		list(c, "branch", &f.Branches, func(b *dpor.Branch) {
			value(c, &b.Keep)
			value(c, &b.Skip)
			value(c, &b.Weight)
			c.close()
			c.flag("trial", &b.Trial)
			list(c, "move", &b.Moves, key)
		})
	})
	number(c, "order", &w.Order)
	c.flag("walked", &w.Walked)
	number(c, "weight", &w.Weight)
	words(c, "suspect", &w.Suspect)
}
