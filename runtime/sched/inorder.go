package sched

// InOrder is the strategy that preempts only to be fair. It lets a task go on until it waits or yields,
// and then takes the next one in the order of creation.
type InOrder struct {
	streak int
	turn   Rand
}

// quantum is the number of picks after which a task is preempted, and lease the light operations in one.
const (
	quantum      = 2000
	inOrderLease = 50
)

// Begin implements [Strategy].
func (o *InOrder) Begin(*Scheduler) { *o = InOrder{} }

// Pick implements [Strategy].
func (o *InOrder) Pick(s *Scheduler, moves []Move) int {
	if s.Running && s.Choices > 0 { // until then a lease could hide the only choice that there is
		s.Lease = inOrderLease
	}
	t := s.Current
	if o.streak++; o.streak > quantum {
		o.streak = 0
		return o.turn.Below(len(moves))
	}
	next := -1
	for i := range moves {
		m := &moves[i]
		switch {
		case t == nil:
			return i
		case m.Has(t) && t.Op.Kind != Yield && t.Op.Kind != Fire:
			return o.among(moves, i, t)
		case m.Task.Op.Kind == Fire && m.Task.When > s.Now:
		case next < 0 || m.Task.Index > t.Index && moves[next].Task.Index <= t.Index:
			next = i
		}
	}
	if next < 0 {
		return 0
	}
	return o.among(moves, next, moves[next].Task)
}

// among chooses at random one of the moves of t, of which the first is at the given position. It passes
// over a default case if there is an exchange.
func (o *InOrder) among(moves []Move, first int, t *Task) int {
	if t.Op.Kind != Comm {
		return first
	}
	chosen, seen := first, 0
	for i := first; i < len(moves); i++ {
		if moves[i].Has(t) && moves[i].Case != Default {
			if seen++; seen == 1 || o.turn.Below(seen) == 0 {
				chosen = i
			}
		}
	}
	return chosen
}
