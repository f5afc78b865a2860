package strategy

import "github.com/heddle/heddle/runtime/sched"

// POS is partial order sampling (Yuan, Yang and Gu, CAV 2018). Each pending operation has a random
// priority and the highest runs. It then gets a new one, and so does each operation on the same object.
//
// It departs from the paper in treating a select as an operation on its first channel only, and in drawing
// all priorities of a long execution again from time to time, to be fair.
type POS struct {
	dice
	fairness
}

// Begin implements [sched.Strategy].
func (p *POS) Begin(s *sched.Scheduler) {
	p.begin(s)
	p.fairness = fairness{}
}

// Pick implements [sched.Strategy].
func (p *POS) Pick(s *sched.Scheduler, moves []sched.Move) int {
	p.lease(s)
	p.tick(moves)
	chosen := p.highest(moves, 1)
	m := &moves[chosen]
	if object := m.Task.Op.Object; object != nil {
		for i := range moves {
			if t := moves[i].Task; t.Op.Object == object {
				t.Priority = 0
			}
		}
	}
	if m.Task.Priority = 0; m.Partner != nil {
		m.Partner.Priority = 0
	}
	return chosen
}
