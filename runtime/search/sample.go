package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/strategy"
)

// This file has the worker's part in sampling.

// samplers are the strategies that a search takes in turn.
type samplers []strategy.Sampler

// newSamplers returns the one of a name, or else all.
func newSamplers(name string) samplers {
	all := strategy.Samplers()
	for i := range all {
		if all[i].Name == name {
			return all[i : i+1]
		}
	}
	return all
}

// draw returns the strategy and the seed of a sample. Number 0 is the schedule with no preemption, and number 1 is
// the same again, to see whether the test keeps state.
func (all samplers) draw(seed uint64, n int) (sched.Strategy, uint64) {
	if n < 2 {
		return new(sched.InOrder), seed
	}
	return all[sched.Mix(uint64(n))%uint64(len(all))].Strategy, sched.Mix(sched.Mix(seed) + uint64(n))
}

// sample runs the samples with the job's numbers.
func (w *Worker) sample() {
	samplers := newSamplers(w.Job.Strategy)
	var first signature
	for n := w.Job.First; w.more(); n += w.Job.Stride {
		st, seed := samplers.draw(w.Job.Seed, n)
		w.again = n == 1
		e := w.run(st, seed, w.date)
		if w.result.Executions++; n == 0 {
			first, w.result.Choiceless = w.signature(), w.Scheduler.Choiceless()
		} else if n == 1 && w.result.Begun == 2 {
			w.result.Diverged = first != w.signature()
		}
		if !w.judge(e) || w.result.Choiceless {
			return
		}
	}
}

type signature struct {
	shape uint32
	steps int
}

func (w *Worker) signature() signature { return signature{w.Scheduler.Shape, w.Scheduler.Steps} }

// relive takes the samples that a schedule needs before it, as the search did.
func (w *Worker) relive(past *plan.Samples) {
	s, samplers := w.Scheduler, newSamplers(past.Strategy)
	w.result.Past, s.Hasty = *past, true
	for i := range past.Count {
		st, seed := samplers.draw(past.Seed, past.First+i*past.Stride)
		w.run(st, seed, w.Job.Date)
		w.Machine.Violations()
		s.Tidy()
	}
	s.Hasty = false
}
