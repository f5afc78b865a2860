package dpor

import "github.com/heddle/heddle/runtime/sched"

// Bounded goes through every schedule with at most so many preemptions (Musuvathi and Qadeer, PLDI 2007).
// It makes no reduction: the one execution that a reduction keeps of a class may be over the bound
// while another is within it.
type Bounded struct {
	Preemptions int
	stack
}

// Begin implements [sched.Strategy].
func (b *Bounded) Begin(s *sched.Scheduler) { b.begin(s) }

// Pick implements [sched.Strategy].
func (b *Bounded) Pick(s *sched.Scheduler, moves []sched.Move) int {
	if s.Steps > maxEvents {
		s.Doubts |= sched.TooLong
	}
	if b.diverged || s.Grace || s.Steps > maxEvents {
		return b.rest.Pick(s, moves)
	}
	if len(moves) == 1 {
		return 0
	}
	if b.depth < b.replayed {
		return max(b.replay(moves), 0)
	}
	take := 0
	for i := range moves {
		if !s.Preempts(&moves[i], moves) && !isOverdoing(s, &moves[i]) {
			take = i
			break
		}
	}
	l := b.push(moves, take)
	for i := range moves {
		if (s.Preemptions < b.Preemptions || !s.Preempts(&moves[i], moves)) && !isOverdoing(s, &moves[i]) {
			l.add(moves[i].Key())
		}
	}
	return take
}

// End implements [Walk].
func (b *Bounded) End(*sched.Scheduler) Outcome {
	if b.hasDiverged() {
		return Diverged
	}
	return Fresh
}
