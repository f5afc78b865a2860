package compare

import (
	"cmp"
	"slices"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/driver/compare/sandbox"
	"github.com/heddle/heddle/driver/compare/search"
	"github.com/heddle/heddle/rewrite/coverage"
)

// schedule returns the trials that can run, in waves: the changed functions, the first caller of each change,
// the second, and the rest. What one wave finds decides how hard the next looks.
func (b *batch) schedule() []*trial {
	const lastWave = 3
	order := slices.DeleteFunc(slices.Clone(b.trials), func(t *trial) bool { return t.Obstacle != "" || t.err != nil })
	callers := map[changes.Key]int{}
	for _, t := range order {
		if !t.Direct && len(t.Through) > 0 {
			callers[t.Through[0].Key]++
			t.wave = min(callers[t.Through[0].Key], lastWave)
		}
	}
	slices.SortStableFunc(order, func(x, y *trial) int { return cmp.Compare(x.wave, y.wave) })
	return order
}

// tries reports whether a change is a function that is compared itself.
func (b *batch) tries(c *changes.Change) bool {
	own := b.byKey[c.Key]
	return own != nil && own.Obstacle == ""
}

// blames reports whether a trial that reaches a change shows that it makes a difference. One that reaches
// several does not say which of them does.
func (t *trial) blames(c *changes.Change) bool {
	return t.Difference != nil && (t.Key == c.Key || !t.Direct && len(t.Through) == 1)
}

// An effort says how much is still to be learnt of a change.
type effort int

const (
	full   effort = iota
	second        // it has run elsewhere, and showed no difference or a doubtful one
	glance        // it is known to make a difference, and a caller may show another place where it does
)

// effort returns that for a change, once the waves before one are over.
func (b *batch) effort(c *changes.Change, wave int) effort {
	if !b.tries(c) { // only its users show what it does
		return full
	}
	earlier := slices.DeleteFunc(slices.Clone(b.reaching[c.Key]), func(t *trial) bool { return t.wave >= wave || !t.ran })
	switch {
	case slices.ContainsFunc(earlier, func(t *trial) bool { return t.blames(c) && t.Difference.Doubt == "" }):
		return glance
	case slices.ContainsFunc(earlier, func(t *trial) bool { return t.blames(c) }):
		return second
	case len(earlier) == 0 || b.missed(c, earlier) != "":
		return full
	case wave == 1 && b.byKey[c.Key].Diverges: // a caller's inputs may carry that through to a result
		return full
	}
	return second
}

// job describes the search of a trial. Those of earlier waves are over.
func (s *session) job(b *batch, t *trial, recorded []tape.Row) search.Job {
	job := search.Job{
		Enough: b.enough, Seed: s.Seed, Inputs: s.Inputs, Longest: 16, Budget: s.Budget,
		Start: func(version int) (*sandbox.Process, error) {
			return sandbox.Start(t.unit.Executables[version], s.scratch, s.Launcher)
		},
	}
	words := b.set.Words(t.Target)
	words.Rows = slices.Concat(recorded, words.Rows)
	for v := range job.Setup {
		job.Setup[v] = tape.Setup{Package: t.Package, Target: t.Name, Needs: t.unit.Needs(t.Name), Words: words, Twins: b.programs.Twins[v]}
	}
	var efforts []effort
	for i, c := range t.changes() {
		effort := full
		if i > 0 && !t.Direct {
			effort = b.effort(c, t.wave)
			efforts = append(efforts, effort)
		}
		for v := range job.Setup {
			setup, statements := &job.Setup[v], sites(b.programs.Required(c, v))
			setup.Changed = append(setup.Changed, statements...)
			if i > 0 || t.Direct {
				setup.Forks = append(append(setup.Forks, statements...), sites(b.programs.Relations[v].Changed(c, v))...)
			}
			// Another changed function has a search of its own for its lines.
			if i == 0 || effort == full && (!t.Direct || !b.tries(c)) {
				job.Required[v] = append(job.Required[v], statements...)
			}
		}
	}
	switch {
	case len(efforts) == 0:
		if slices.ContainsFunc(b.reaching[t.Key], func(caller *trial) bool { return caller.wave > 0 }) {
			job.Longest /= 2 // where its own inputs fail, a caller's do better
		}
	case slices.Min(efforts) != full:
		job.Inputs, job.Longest, job.Budget = max(job.Inputs/16, min(job.Inputs, 200)), 2, job.Budget/6
		if slices.Max(efforts) == glance {
			job.Longest, job.Budget = 0.6, s.Budget/10
		}
	case b.tries(t.Through[0]): // a long search has failed once
		job.Budget /= 3
	}
	return job
}

func sites(statements []coverage.Statement) (all []uint32) {
	for _, s := range statements {
		all = append(all, s.Site)
	}
	return all
}
