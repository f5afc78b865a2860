package strategy

import "github.com/heddle/heddle/runtime/sched"

// PCT is probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010).
// Tasks have random priorities, the highest runs, and at a few random steps the running one drops below
// all others.
//
// It departs from the paper in three ways. The depth is drawn anew for each execution. The length of an
// execution is taken from the one before. And to be fair, a task that yields drops too, and a long
// execution draws all priorities again from time to time.
type PCT struct {
	dice
	fairness
	length  int
	changes int // that are still to come
	lowest  uint32
}

const (
	maxChanges  = 4
	undemoted   = 1 << 31
	firstLength = 32
)

// Begin implements [sched.Strategy].
func (p *PCT) Begin(s *sched.Scheduler) {
	p.begin(s)
	if p.length = p.picks; p.length == 0 {
		p.length = firstLength
	}
	p.fairness, p.changes, p.lowest = fairness{}, p.Below(maxChanges+1), undemoted
}

// Pick implements [sched.Strategy].
func (p *PCT) Pick(s *sched.Scheduler, moves []sched.Move) int {
	p.lease(s)
	if len(moves) == 1 {
		return 0
	}
	p.tick(moves)
	i := p.highest(moves, undemoted)
	if p.changes > 0 && p.Below(max(p.length-p.picks, 1)) < p.changes {
		p.changes--
		p.demote(moves[i].Task)
		i = p.highest(moves, undemoted)
	}
	if t := moves[i].Task; t.Op.Kind == sched.Yield {
		p.demote(t)
	}
	return i
}

func (p *PCT) demote(t *sched.Task) {
	p.lowest--
	t.Priority = p.lowest
}
