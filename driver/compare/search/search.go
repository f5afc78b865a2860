// Package search looks for an input on which two versions of a function behave differently.
//
// Each version runs in a process of its own. Inputs that reach new code in either are kept and varied.
// A difference is believed only once it has been told from nondeterminism, shrunk, and seen again in new
// processes.
package search

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/driver/compare/sandbox"
	"github.com/heddle/heddle/rewrite/coverage/probe"
)

// A Job is the comparison of one function.
type Job struct {
	Start func(version int) (*sandbox.Process, error)
	// Progress is told, before each round, the inputs so far and how much of the budget they took.
	Progress func(tried int, spent time.Duration)
	// Setup is the same for both versions, but for its sites.
	Setup [2]tape.Setup
	// Required holds those of each version's changed sites that the search goes on for.
	Required [2][]uint32
	Enough   int // inputs for each of those
	Seed     uint64
	// Inputs is how many the usual search tries. One that is slow, or finds new code, is measured against it.
	Inputs int
	// Longest is how many times the usual search this one may take.
	Longest float64
	// Budget is the work or sleep of each version after which no new input is tried; see searcher.overtime.
	Budget time.Duration
}

// A Result is what a search found.
type Result struct {
	Tried, Agreed int
	// Covered counts, for each changed site, the inputs that reached it: those on which the versions agreed,
	// and the one on which they differ.
	Covered    [2]map[uint32]int
	Difference *Difference
	// Hindrance is the commonest reason why an input that reached a changed line showed nothing.
	Hindrance string
	// Inputless says that there was nothing to choose, so that every run was the same call.
	Inputless bool
	// Unsettled is set if the versions differed in a way that was neither confirmed nor explained.
	Unsettled string
	// Diverges says that on some inputs the versions ran their common code differently.
	Diverges bool
}

// stepLimit is far more than a function takes on a small input, unless it is stuck.
const stepLimit = 200_000

// mostStretch is how many times its budget a search may take on a loaded machine.
const mostStretch = 8

type searcher struct {
	Job
	Result
	ctx      context.Context
	sides    [2]*side
	rand     tape.Rand
	began    time.Time
	spent    time.Duration // of the budget, by the slower version
	worked   time.Duration // the same, without waits for a processor
	limit    time.Duration // of spent, for what is being done
	realTime bool
	chooses  bool   // some run has made a choice or drawn a random number
	steps    uint64 // after which a run counts as endless

	corpus   []entry
	hot      []int // the entries that reach a changed site
	queue    []tape.Input
	features [2]map[uint32]bool
	hinted   map[tape.Hint]int
	lastOpen mark // the last at which a required site lacked evidence
	lastNews mark
	divergence
	losses    int
	wasted    [tape.Tiny]time.Duration // on slow inputs, by their size
	obstacles map[string]int
	noisy     map[string]bool // facts that have varied within one version
	dismissed int             // differences that were not confirmed, apart from those about termination
	slow      int             // runs that seemed endless and were not
	triaged   int
	retried   int // lost runs
	explained int
	wavered   [2]int // the suspects on which each version gave more than one answer
}

// Run carries out a job. With an error, the result holds what had been found by then.
func Run(ctx context.Context, job Job) (Result, error) {
	result, err := run(ctx, job, false)
	if errors.Is(err, errFakeClock) {
		return run(ctx, job, true)
	}
	return result, err
}

func run(ctx context.Context, job Job, realTime bool) (Result, error) {
	s := &searcher{
		Job: job, ctx: ctx, rand: tape.Rand(job.Seed), realTime: realTime, steps: stepLimit, began: time.Now(),
		features: [2]map[uint32]bool{{}, {}}, hinted: map[tape.Hint]int{}, obstacles: map[string]int{}, noisy: map[string]bool{},
	}
	s.Covered, s.divergence = [2]map[uint32]int{{}, {}}, divergence{gaps: map[tape.Key]bool{}, lone: map[loneSite]bool{}}
	for v := range s.sides {
		s.Setup[v].RealTime = realTime
		s.sides[v] = &side{start: func() (*sandbox.Process, error) { return job.Start(v) }, setup: &s.Setup[v]}
		defer s.sides[v].stop()
	}
	for !s.done() {
		s.Progress(s.Tried, s.spent)
		if err := s.round(); err != nil {
			return s.Result, err
		}
	}
	s.Diverges = s.diverges()
	for obstacle, n := range s.obstacles {
		if most := s.obstacles[s.Hindrance]; n > most || n == most && obstacle < s.Hindrance {
			s.Hindrance = obstacle
		}
	}
	// A large map has too many orders for the versions' answers to meet. It is enough that they have met on several inputs.
	if s.Unsettled == "" && s.explained < 6 && s.triaged > 4*s.explained+8 {
		s.Unsettled = "too much varies between runs of one input to compare the versions: " + strings.Join(slices.Sorted(maps.Keys(s.noisy)), ", ")
	}
	if s.Unsettled == "" && s.wavered[Old] == 0 && s.wavered[New] >= 6 {
		s.Unsettled = "the new version's results vary now and then, and the old one's never did"
	}
	return s.Result, nil
}

// both runs inputs on the two versions at once.
func (s *searcher) both(inputs []tape.Input, level tape.Level, steps uint64) ([]pair, error) {
	return s.send(tape.Request{Inputs: inputs, Level: level, Steps: steps}, patience(steps))
}

func (s *searcher) send(request tape.Request, patience time.Duration) ([]pair, error) {
	if len(request.Inputs) == 0 {
		return nil, nil
	}
	var outcomes [2][]tape.Outcome
	failed := make(chan error)
	for v, side := range s.sides {
		go func() {
			var err error
			outcomes[v], err = side.run(s.ctx, request, patience, s.limit-s.spent)
			failed <- err
		}()
	}
	if first, second := <-failed, <-failed; first != nil {
		return nil, first
	} else if second != nil {
		return nil, second
	}
	s.worked = max(s.sides[Old].spent(), s.sides[New].spent())
	s.spent = max(s.worked, time.Since(s.began)/mostStretch)
	pairs := make([]pair, len(request.Inputs))
	for i := range pairs {
		pairs[i] = pair{&outcomes[Old][i], &outcomes[New][i]}
	}
	return pairs, nil
}

// A suspect is an input on which the versions have differed once.
type suspect struct {
	input tape.Input
	pair  pair
	rank  int // lower ones are looked into first
}

// round tries some inputs, learns from those that reach new code, and looks into those that differ.
func (s *searcher) round() error {
	inputs := make([]tape.Input, s.roundSize())
	for i := range inputs {
		inputs[i] = s.next()
	}
	if s.Tried == 0 {
		inputs[0] = tape.Input{} // the simplest
	}
	s.limit = s.Budget
	pairs, err := s.send(tape.Request{Inputs: inputs, Steps: s.steps}, s.roundPatience())
	if err != nil {
		return err
	}
	if s.Tried == 0 && !slices.ContainsFunc(pairs, func(p pair) bool { return p[Old].Status != tape.Endless }) {
		s.steps *= 50 // it has much to do, whatever its input
	}
	s.limit += s.overtime()
	var lessons []lesson
	var suspects []suspect
	for i, p := range pairs {
		if p.skipped() {
			continue
		}
		s.Tried++
		s.chooses = s.chooses || p[Old].Chose || p[New].Chose
		names, obstacle := p.differ()
		finished := !p.endless() && !p.lost()
		s.charge(inputs[i], p, finished)
		if err := s.suspectLoss(inputs[i], p); err != nil {
			return err
		}
		news := s.news(p)
		// The first suggestions for a comparison may all fail, so some plain inputs are asked for more.
		if finished && (news || len(lessons) < len(pairs)/8 && s.newGap(p) || len(s.queue) == 0 && i < 6) {
			lessons = append(lessons, lesson{inputs[i], p, news})
		}
		switch {
		case len(names) > 0 && p.cost() > slowInput && s.explained > 0 && s.familiar(names):
			// It would have to be run dozens of times, and quick inputs have shown these facts to vary.
		case len(names) > 0:
			suspects = append(suspects, suspect{inputs[i], p, s.rank(p, names, news)})
		case obstacle == "" && strings.HasPrefix(p.outside(), tape.Stored):
			s.Unsettled = "only one version leaves the " + p.outside() + " in a value, and no difference that this makes was found"
		case obstacle == "" && p.outside() != "":
			s.Unsettled = "the versions differ in what they do with " + p.outside() + ", and that package's state is not compared"
		case obstacle == "":
			s.agree(p)
		default:
			s.obstacles[obstacle] += 1 + 20*min(len(p[Old].Changed)+len(p[New].Changed), 1)
		}
	}
	if err := s.investigate(suspects); err != nil || s.Difference != nil && s.Difference.Doubt == "" {
		return err
	}
	s.limit = s.Budget
	return s.learn(lessons)
}

func (s *searcher) news(p pair) (found bool) {
	for v, o := range p {
		for _, f := range o.Features {
			found = found || !s.features[v][f]
			s.features[v][f] = true
			// Only new code in the call itself is a reason to go on, not more turns of a loop.
			if site := f >> 3; site < probe.Size && !s.features[v][site<<3|7] {
				s.features[v][site<<3|7], s.lastNews = true, s.now()
			}
		}
	}
	return found
}

func (s *searcher) agree(p pair) {
	s.Agreed++
	s.cover(p)
}

func (s *searcher) cover(p pair) {
	for v, o := range p {
		for _, site := range o.Changed {
			s.Covered[v][site]++
		}
	}
}

// familiar reports whether some facts have all been seen to vary within one version.
func (s *searcher) familiar(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !s.noisy[name] })
}

func (s *searcher) rank(p pair, names []string, news bool) (rank int) {
	if s.familiar(names) {
		rank += 4
	}
	if p.doubt() != "" || p.endless() {
		rank += 2
	}
	if !news {
		rank++
	}
	return rank
}
