package search

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// A shrinker looks for the simplest input that still shows a difference.
type shrinker struct {
	*searcher
	suspect suspect
	best    entry
	until   time.Duration // of searcher.spent
	err     error
}

// shrink returns an input without a seed, in which every choice that it leaves out is the simplest.
func (s *searcher) shrink(c suspect) (tape.Input, error) {
	runs, err := s.both([]tape.Input{c.input}, tape.Feedback, s.steps)
	if err != nil {
		return c.input, err
	}
	k := &shrinker{searcher: s, suspect: c, until: min(s.spent, s.Budget) + s.overtime()/2}
	k.best = slices.DeleteFunc(runs[0].choices(), func(c tape.Choice) bool { return c.Num == 0 && c.Str == "" })
	if !k.try([]entry{k.best}) {
		return c.input, k.err
	}
	for progress := true; progress; {
		progress = false
		for size := (len(k.best) + 1) / 2; size > 0; size /= 2 {
			for at := len(k.best); at > 0; at -= size {
				at = min(at, len(k.best))
				if at > 0 && k.try([]entry{slices.Delete(slices.Clone(k.best), max(at-size, 0), at)}) {
					progress = true
				}
			}
		}
		for i := range k.best {
			for k.try(k.simpler(i)) {
				progress = true
			}
		}
	}
	return k.inputOf(k.best), k.err
}

func (k *shrinker) inputOf(e entry) tape.Input {
	return tape.Input{Choices: e, Random: k.suspect.input.Random}
}

// try makes the first of the candidates that shows the difference the best, and reports whether one did.
func (k *shrinker) try(candidates []entry) bool {
	times := 1
	if len(k.noisy) > 0 {
		times = 24
	}
	for group := range slices.Chunk(candidates, 8) {
		if k.err != nil || k.spent > k.until {
			return false
		}
		var inputs []tape.Input
		for _, e := range group {
			inputs = append(inputs, k.copies(k.inputOf(e), times, false)...)
		}
		var runs []pair
		runs, k.err = k.both(inputs, tape.Sums, k.steps)
		for i := 0; i < len(runs); i += times {
			was, p := k.suspect.pair, runs[i]
			if len(firm(runs[i:i+times])) > 0 && (was.doubt() != "" || p.doubt() == "") && p.endless() == was.endless() && !k.confounded(group[i/times]) {
				k.best = group[i/times]
				return true
			}
		}
	}
	return false
}

// confounded reports whether the arguments differ before the call.
func (k *shrinker) confounded(e entry) bool {
	if k.suspect.pair.endless() || len(k.noisy) > 0 {
		return false
	}
	runs, err := k.both([]tape.Input{k.inputOf(e)}, tape.Texts, k.steps)
	if k.err = err; err != nil {
		return true
	}
	a, b := fact(runs[0][Old], before), fact(runs[0][New], before)
	return a.Sum != b.Sum && !a.Opaque && a.Sum != 0 && b.Sum != 0
}

// simpler returns the best input with each simpler value of one choice, the simplest first.
func (k *shrinker) simpler(i int) (candidates []entry) {
	c := k.best[i]
	add := func(num uint64, str string) {
		if num != c.Num || str != c.Str {
			e := slices.Clone(k.best)
			e[i].Num, e[i].Str = num, str
			candidates = append(candidates, e)
		}
	}
	switch c.Kind {
	case tape.Text:
		for size := len(c.Str) / 2; size > 0 && len(candidates) < 200; size /= 2 {
			for at := 0; at+size <= len(c.Str); at += max(size/2, 1) {
				add(0, c.Str[:at]+c.Str[at+size:])
			}
		}
		for _, r := range c.Str[:min(len(c.Str), 16)] {
			if r > 'a' || r < ' ' {
				add(0, strings.ReplaceAll(c.Str, string(r), "a"))
			}
		}
	case tape.Float:
		f := math.Float64frombits(c.Num)
		for _, g := range []float64{1, math.Abs(f), math.Trunc(f), math.Trunc(f / 2)} {
			if math.Abs(g) < math.Abs(f) && g == math.Trunc(g) || g == -f || g == 1 && f != math.Trunc(f) {
				add(math.Float64bits(g), "")
			}
		}
	case tape.Signed:
		n := int64(c.Num)
		if n < 0 && -n > 0 {
			add(uint64(-n), "")
		}
		for _, small := range []int64{1, 2, -1} {
			if n > 2 || n < -2 {
				add(uint64(small), "")
			}
		}
		for step := n / 2; step != 0; step /= 2 {
			add(uint64(n-step), "")
		}
	default:
		for small := uint64(1); small < min(c.Num, 4); small++ {
			add(small, "")
		}
		for step := c.Num / 2; step != 0; step /= 2 {
			add(c.Num-step, "")
		}
	}
	return candidates
}
