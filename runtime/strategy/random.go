package strategy

import "github.com/heddle/heddle/runtime/sched"

// Random is a random walk. In half of the executions every move is equally likely. In the others the
// running task tends to go on, which reaches states that need one task to get far ahead.
type Random struct {
	dice
	stay int // out of 16
}

// Begin implements [sched.Strategy].
func (r *Random) Begin(s *sched.Scheduler) {
	r.begin(s)
	r.stay = [...]int{0, 0, 10, 14}[r.Below(4)]
}

// Pick implements [sched.Strategy].
func (r *Random) Pick(s *sched.Scheduler, moves []sched.Move) int {
	r.lease(s)
	// Whether the task stays at its next operations is drawn now, which spares listing the moves for them.
	s.Stays = 0
	for draws := r.Next(); s.Stays < 15 && int(draws&15) < r.stay; draws >>= 4 {
		s.Stays++
	}
	if len(moves) == 1 {
		return 0
	}
	start := r.Below(len(moves))
	if r.stay > 0 && s.Current != nil && !s.Current.Op.Kind.OfSync() && r.Below(16) < r.stay {
		for i := range moves {
			if at := (start + i) % len(moves); moves[at].Has(s.Current) {
				return at
			}
		}
	}
	return start
}
