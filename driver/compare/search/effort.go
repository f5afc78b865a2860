package search

import (
	"slices"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// A mark is a point in a search.
type mark struct {
	tried  int
	useful time.Duration // work, without that on slow inputs which a smaller size could avoid
}

func (s *searcher) now() mark {
	m := mark{s.Tried, s.worked}
	for _, wasted := range s.wasted {
		m.useful -= wasted
	}
	return m
}

// since returns the effort after a mark, in usual searches. Such a one ends after Inputs inputs or, if they
// are slow and enough have agreed to give a verdict, after some time.
func (s *searcher) since(m mark, usual time.Duration) float64 {
	const fewest = 100
	useful := s.now().useful
	effort := float64(s.Tried-m.tried) / float64(s.Inputs)
	if s.Difference == nil && (s.Agreed < fewest || s.Agreed < s.Inputs/8 && useful < s.Budget/8) {
		return effort
	}
	return max(effort, float64(useful-m.useful)/float64(usual))
}

// done reports whether more inputs are unlikely to alter the verdict, or would cost too much.
func (s *searcher) done() bool {
	const enoughRuns = 200 // for the order of maps and goroutines to show
	s.Inputless = len(s.corpus) > 0 && !s.chooses
	usual, open := s.Budget/60, !s.covered()
	if s.Difference == nil && (open || s.diverges()) {
		usual *= 2
	}
	if open {
		s.lastOpen = s.now()
	}
	// Inputs count as evidence only from when they reach all of the change.
	all, evidence, quiet := s.since(mark{}, usual), s.since(s.lastOpen, usual), s.since(s.lastNews, usual)
	switch {
	case s.spent >= s.Budget:
		return true
	case s.Difference != nil: // a little longer, for one without doubt
		return s.Difference.Doubt == "" || s.since(s.Difference.found, 4*usual) > 0.25
	case all >= s.Longest, all >= 1 && (s.Unsettled != "" || s.spent > s.Budget/2), s.Inputless && s.Tried >= enoughRuns:
		return true
	case s.Agreed == 0 && s.Tried > 100 && s.obstacles[tooLarge] >= s.Tried: // each such run is slow
		return true
	case open:
		return quiet >= 4
	case s.diverges():
		return evidence >= 3 && quiet >= 2
	}
	return all >= 1 && evidence >= 0.75 && quiet >= 0.5 || evidence >= 4
}

func (s *searcher) covered() bool {
	for v, sites := range s.Required {
		if slices.ContainsFunc(sites, func(site uint32) bool { return s.Covered[v][site] < s.Enough }) {
			return false
		}
	}
	return true
}

// overtime is how far past the budget a search may go to shrink and confirm a difference.
func (s *searcher) overtime() time.Duration { return max(s.Budget/2, 4*time.Second) }

// roundSize returns the number of inputs for the next round. Rounds grow, but stay short where the search may
// end soon or inputs are slow, since only between them can it stop or make inputs smaller.
func (s *searcher) roundSize() int {
	const fewest, roundTime = 16, 200 * time.Millisecond
	most := min(max(s.Inputs/4, 64), 256)
	if s.Difference != nil {
		most = 64
	}
	if each := s.worked / time.Duration(s.Tried+1); each > time.Millisecond {
		most = min(most, int(roundTime/each))
	}
	return max(min(s.Tried+fewest, most), fewest)
}

// patience returns how long one input may take, given its limit of steps.
func patience(steps uint64) time.Duration {
	return 500*time.Millisecond + time.Duration(steps)*time.Microsecond/4
}

// roundPatience is less, so that an input which is far slower than the others costs little. It is full where
// quick inputs have failed to reach all of the change.
func (s *searcher) roundPatience() time.Duration {
	full := patience(s.steps)
	if !s.covered() && (s.size() == tape.Tiny || s.Tried >= s.Inputs) {
		return full
	}
	return min(max(20*s.now().useful/time.Duration(s.Tried+1), full/5), full)
}

// slowInput is the cost above which an input is slow.
const slowInput = 5 * time.Millisecond

func (p pair) cost() time.Duration { return max(p[Old].Cost, p[New].Cost) }

// charge notes what an input has cost, if it was slow or came to no end.
func (s *searcher) charge(in tape.Input, p pair, finished bool) {
	if !finished {
		s.losses++
	}
	if in.Size < tape.Tiny && (p.cost() > slowInput || !finished) {
		s.wasted[in.Size] += p.cost()
	}
}

// size returns the largest size whose slow inputs have not had their share of the time. So where a number or
// a length sets the amount of work, large ones are still tried, and cannot use up the budget.
func (s *searcher) size() tape.Size {
	size := tape.Unbounded
	for size < tape.Tiny && s.wasted[size] > s.Budget/200+s.now().useful/3 {
		size++
	}
	return size
}
