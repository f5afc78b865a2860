package search

import (
	"testing"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// simulate returns the inputs that a search tries if they all agree, and cost so much at each size. It runs the
// one required site from the given input on.
func simulate(costs [tape.Tiny + 1]time.Duration, coveredAt int, diverges bool) (s *searcher, sizes [tape.Tiny + 1]int) {
	s = &searcher{Job: Job{Inputs: 4000, Enough: 10, Longest: 16, Budget: 30 * time.Second, Required: [2][]uint32{New: {7}}}, chooses: true}
	if s.Covered[New] = map[uint32]int{}; diverges {
		s.steady = 1
	}
	for !s.done() {
		size := s.size()
		for range s.roundSize() {
			outcome := &tape.Outcome{Cost: costs[size]}
			if s.Tried++; s.Tried >= coveredAt {
				outcome.Changed = []uint32{7}
			}
			s.agree(pair{new(tape.Outcome), outcome})
			s.charge(tape.Input{Size: size}, pair{outcome, outcome}, true)
			s.worked, s.spent = s.worked+outcome.Cost, s.spent+outcome.Cost
			sizes[size]++
		}
	}
	return s, sizes
}

func TestEffortFollowsTheEvidence(t *testing.T) {
	const quick = 20 * time.Microsecond
	for name, c := range map[string]struct {
		cost         time.Duration
		coveredAt    int
		diverges     bool
		fewest, most int
	}{
		"usual":         {quick, 0, false, 4000, 4300},
		"slow":          {time.Millisecond, 0, false, 500, 1000},
		"covered late":  {quick, 9000, false, 11500, 12500},
		"never covered": {quick, 1 << 30, false, 16000, 16300},
		"diverging":     {quick, 0, true, 12000, 12300},
	} {
		if s, _ := simulate([...]time.Duration{c.cost, c.cost, c.cost, c.cost}, c.coveredAt, c.diverges); s.Tried < c.fewest || s.Tried > c.most {
			t.Errorf("%s: %d inputs; want %d to %d", name, s.Tried, c.fewest, c.most)
		}
	}
}

func TestSlowInputsGiveWayToSmallOnes(t *testing.T) {
	s, sizes := simulate([...]time.Duration{50 * time.Millisecond, 20 * time.Millisecond, 100 * time.Microsecond, 0}, 0, false)
	if s.worked > s.Budget/10 || sizes[tape.Unbounded] == 0 || sizes[tape.Small] < 3000 || sizes[tape.Tiny] > 0 {
		t.Errorf("%v went on inputs of these sizes: %v", s.worked, sizes)
	}
}

func TestOnlyRepeatablePathsDiverge(t *testing.T) {
	run := func(old, now tape.Key) pair {
		return pair{{Path: old, Passed: map[uint32]uint8{1: 1}}, {Path: now, Passed: map[uint32]uint8{1: 1, 2: 1}}}
	}
	d := divergence{lone: map[loneSite]bool{}}
	if !d.spreads(run(1, 2), run(1, 2)) || d.spreads(run(1, 2), run(1, 2)) || !d.diverges() {
		t.Error("a statement that one version runs should be news once")
	}
	if d.spreads(run(1, 2), run(3, 2)) || d.diverges() {
		t.Error("a path that varies within one version was believed")
	}
}
