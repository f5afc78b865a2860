package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// A Difference is an input on which the versions behave differently.
type Difference struct {
	Call   string   // as source
	Script []string // statements that play it; see the harness for their notation
	Facts  []Contrast
	Doubt  string // why callers may not meet or mind it; "" if there is no such reason
	// Varies says that the new version differs only in some runs. With Never or Sometimes both versions draw
	// random numbers: Want holds what the old one never gives, or what only the old one gives.
	Varies, Never, Sometimes bool
	Want                     map[string]string // the facts for a test to check
	Refused                  bool              // a version attempts an effect outside its scratch folder
	RealTime                 bool

	found mark
}

// A Contrast is one fact that differs.
type Contrast struct{ Name, Old, New string }

// copies returns an input n times, mostly with a schedule of its own. With dice, each has its own random
// numbers too.
func (s *searcher) copies(in tape.Input, n int, dice bool) []tape.Input {
	inputs := slices.Repeat([]tape.Input{in}, n)
	for i := 1; i < n; i++ {
		if inputs[i].Jitter = s.rand.Uint64() * uint64(min(i%4, 1)); dice {
			inputs[i].Random = s.rand.Uint64()
		}
	}
	return inputs
}

// repeat runs the copies of an input, and returns the runs that were not lost.
func (s *searcher) repeat(in tape.Input, n int, dice bool, level tape.Level, steps uint64) ([]pair, error) {
	runs, err := s.both(s.copies(in, n, dice), level, steps)
	return slices.DeleteFunc(runs, pair.lost), err
}

// investigate looks into the likeliest suspects.
func (s *searcher) investigate(suspects []suspect) error {
	const mostSuspects, mostDismissals = 8, 4
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.rank, b.rank) })
	for _, c := range suspects[:min(len(suspects), mostSuspects)] {
		endless := c.pair.endless()
		if s.Difference != nil && (s.Difference.Doubt == "" || c.pair.doubt() != "") {
			continue
		}
		if endless && (s.slow >= 3*mostDismissals || s.slow >= mostDismissals/2 && !small(c.input)) {
			continue // one version is just slower on large numbers
		}
		if s.spent > s.Budget+s.overtime()/4 {
			if len(s.noisy) == 0 && !endless {
				s.Unsettled = unconfirmed
			}
			break
		}
		persists, err := s.triage(c)
		if err != nil {
			return err
		} else if !persists {
			continue
		} else if !endless && (s.dismissed >= 4*mostDismissals || s.Unsettled != "" && s.dismissed >= 2*mostDismissals) {
			s.Unsettled = cmp.Or(s.Unsettled, "the versions often differ, but never in a way that can be repeated")
			continue
		}
		d, err := s.establish(c)
		if err != nil {
			return err
		} else if d == nil && endless {
			s.slow++
		} else if d == nil {
			s.dismissed++
		} else if s.Difference == nil || d.Doubt == "" {
			s.Difference = d
		}
	}
	return nil
}

// small reports whether an input has no large numbers.
func small(in tape.Input) bool {
	return in.Tame && !slices.ContainsFunc(in.Choices, func(c tape.Choice) bool {
		return (c.Kind == tape.Signed || c.Kind == tape.Unsigned) && c.Num+1<<12 > 1<<13
	})
}

// Some values of Result.Unsettled.
const (
	lopsided    = "one version ran out of time or memory on a small input, and the other did not"
	unconfirmed = "the versions differed once, and the budget ran out before that could be confirmed"
)

// suspectLoss looks into a small input that only one version was lost on. Where the steps are not counted, as
// in another module, that is all that shows of an endless loop.
func (s *searcher) suspectLoss(in tape.Input, p pair) error {
	const mostRetries = 3
	oneSided := func(p pair) bool {
		return p.fatal() && min(p[Old].Status, p[New].Status) == tape.Ended && max(p[Old].Status, p[New].Status) == tape.Lost
	}
	if !oneSided(p) || !small(in) || s.Unsettled != "" || s.retried == mostRetries {
		return nil
	}
	s.retried++
	again, err := s.both([]tape.Input{in}, tape.Sums, s.steps)
	if err == nil && oneSided(again[0]) {
		s.Unsettled = lopsided
	}
	return err
}

// triage runs a suspect a few more times, and reports whether the difference persists.
func (s *searcher) triage(c suspect) (bool, error) {
	if c.pair.endless() {
		return true, nil
	}
	runs, err := s.repeat(c.input, 3, false, tape.Texts, s.steps)
	if err != nil || len(runs) == 0 {
		s.Unsettled = cmp.Or(s.Unsettled, unconfirmed)
		return false, err
	}
	if t := count(runs, before); len(t[Old]) == 1 && t.novel(New) == len(runs) && !fact(runs[0][Old], before).Opaque {
		// The fault lies with a constructor or an earlier call, which is compared in its own right.
		s.obstacles["its arguments differ between the versions before it is called"] += 21
		return false, nil
	}
	runs = append(runs, c.pair)
	if !c.pair.fatal() {
		more, err := s.repeat(c.input, 24, false, tape.Sums, s.steps)
		if runs = append(runs, more...); err != nil {
			return false, err
		}
	}
	if len(firm(runs)) > 0 {
		return true, nil
	}
	s.triaged++
	for _, name := range differing(runs) {
		s.noisy[name] = true
	}
	for v := range s.wavered {
		if slices.ContainsFunc(differing(runs), func(name string) bool { return len(count(runs, name)[v]) > 1 }) {
			s.wavered[v]++
		}
	}
	if overlap(runs) {
		s.explained++
		s.agree(c.pair)
	} else {
		s.obstacles["its results vary from run to run"] += 21
	}
	return false, nil
}

// establish shrinks a suspect and confirms it. It returns nil if the difference does not hold up.
func (s *searcher) establish(c suspect) (*Difference, error) {
	small, err := s.shrink(c)
	if err != nil {
		return nil, err
	}
	d, err := s.confirm(small, c.pair.endless())
	if d == nil && err == nil && len(s.noisy) > 0 && !c.pair.endless() { // shrinking may have led from the difference to noise
		return s.confirm(c.input, false)
	}
	return d, err
}

// confirm runs an input many times in each of two new pairs of processes.
func (s *searcher) confirm(in tape.Input, endless bool) (*Difference, error) {
	batches, steps := []int{4, 96}, s.steps
	if endless {
		// The input has been shrunk to where it just passes the limit, so slow code ends soon after.
		batches, steps = []int{1}, 100*s.steps
	}
	var runs []pair
	for range 2 {
		for _, side := range s.sides {
			side.stop()
		}
		for _, n := range batches {
			if len(runs) > 0 && runs[0].fatal() {
				n = min(n, 3)
			}
			more, err := s.repeat(in, n, true, tape.Texts, steps)
			if err != nil || len(more) == 0 {
				if s.Unsettled = lopsided; s.spent >= s.limit {
					s.Unsettled = unconfirmed
				}
				return nil, err
			}
			if runs = append(runs, more...); len(firm(runs)) == 0 && !runs[0][Old].Random && len(runs) > 4 || endless && len(firm(runs)) == 0 {
				for _, name := range differing(runs) {
					s.noisy[name] = true
				}
				return nil, nil
			}
		}
	}
	d := &Difference{RealTime: s.realTime, found: s.now(), Want: map[string]string{}}
	names := firm(runs)
	at := slices.IndexFunc(runs, func(p pair) bool {
		return slices.ContainsFunc(names, func(name string) bool { return fact(p[Old], name).Sum != fact(p[New], name).Sum })
	})
	if len(names) == 0 {
		if names, at = d.skewed(runs); names == nil {
			s.Unsettled = "it draws random numbers, and the versions use them differently"
			return nil, nil
		}
	}
	shown := runs[at]
	if !slices.ContainsFunc(names, func(name string) bool { return !relocated(fact(shown[Old], name).Text, fact(shown[New], name).Text) }) {
		s.Unsettled = "the versions' texts differ in a number that may be an address"
		return nil, nil
	}
	s.cover(shown)
	d.Doubt, d.Refused = shown.doubt(), shown[Old].Refused != "" || shown[New].Refused != ""
	for _, name := range names {
		d.Facts = append(d.Facts, Contrast{name, fact(shown[Old], name).Text, fact(shown[New], name).Text})
		d.Varies = d.Varies || count(runs, name).novel(New) < len(runs)
	}
	return d, s.spell(d, in, shown)
}

// skewed looks for a value that one version's random numbers often give and the other's never do. It
// returns the fact and a run that shows it.
func (d *Difference) skewed(runs []pair) ([]string, int) {
	const fewest = 150
	for _, name := range differing(runs) {
		t := count(runs, name)
		for _, v := range []int{New, Old} {
			for _, sum := range slices.Sorted(maps.Keys(t[v])) {
				if len(runs) >= fewest && t[1-v][sum] == 0 && t[v][sum]*8 >= len(runs) && len(t[1-v])*3 < len(runs) {
					d.Never, d.Sometimes = v == New, v == Old
					return []string{name}, slices.IndexFunc(runs, func(p pair) bool { return fact(p[v], name).Sum == sum })
				}
			}
		}
	}
	return nil, 0
}

// spell adds the source of the input, and what a test of it should check.
func (s *searcher) spell(d *Difference, in tape.Input, shown pair) error {
	s.limit = max(s.limit, s.spent+patience(s.steps))
	runs, err := s.both([]tape.Input{in}, tape.Source, s.steps)
	if err != nil {
		return err
	}
	p := runs[0]
	teller := p[Old]
	if teller.Script == nil { // it died
		teller = p[New]
	}
	d.Call, d.Script = teller.Call, teller.Script
	for i, c := range d.Facts {
		switch {
		case d.Never:
			d.Want[c.Name] = c.New
		case d.Sometimes:
			d.Want[c.Name] = c.Old
		default:
			// Variables that keep their first values are described only now.
			d.Facts[i].Old, d.Facts[i].New = cmp.Or(c.Old, fact(p[Old], c.Name).Text), cmp.Or(c.New, fact(p[New], c.Name).Text)
			d.Want[c.Name] = d.Facts[i].Old
		}
		if c.Name == End && shown[Old].Status == tape.Ended && !d.Varies && len(s.noisy) == 0 && !shown[Old].Random {
			d.Want["calls"] = fact(shown[Old], "calls").Text // the script has answers only for these
		}
	}
	return nil
}
