package dpor

import "github.com/heddle/heddle/runtime/sched"

// A Walk is a strategy that runs the first execution of a branch, and finds the branches below it.
type Walk interface {
	sched.Strategy
	// Start sets the branch for the next execution.
	Start(lead Lead)
	// End takes in the execution that has just finished.
	End(s *sched.Scheduler) (Outcome, Fork)
	// Suspect returns the site that the doubts of that execution are about, or 0.
	Suspect() uintptr
}

// An Outcome is what an execution was worth.
type Outcome uint8

// The outcomes.
const (
	Fresh     Outcome = iota // it is the one execution of its class
	Redundant                // it was abandoned, or run for another purpose
	Diverged                 // the test did not start from the same state, or did not do the same after the same steps
)

// noLevel is the position in a path of a step at which there was no choice.
const noLevel = -1

// A follower takes the steps of a lead, and adds those that come after it.
type follower struct {
	lead       Lead
	path       []Step
	depth      int // in path
	planned    int // steps of path that the lead has given
	branches   []Branch
	diverged   bool
	infeasible bool          // a move that might have been enabled was not
	rest       sched.InOrder // takes over where there is nothing to decide or to learn
}

func (f *follower) Start(lead Lead) {
	f.lead, f.path = lead, append(f.path[:0], lead.path[:lead.Keep]...)
	for _, key := range lead.Moves {
		f.path = append(f.path, Step{Take: key, Role: Scheduled})
	}
	if len(lead.Moves) > 0 && !lead.Trial {
		head, rival := &f.path[len(f.path)-1], lead.path[lead.Keep].Take
		head.Role, head.Rivals = Head, [2]sched.Name{rival.Task, rival.Partner}
	}
	f.planned = len(f.path)
}

func (f *follower) begin(s *sched.Scheduler) {
	f.depth, f.branches, f.diverged, f.infeasible = 0, nil, false, false
	f.rest.Begin(s)
}

func (f *follower) following() bool { return f.depth < f.planned }

func (f *follower) hasDiverged() bool { return f.diverged || f.following() }

// follow returns the position of the move that the next step takes, or -1 if it is not on offer.
func (f *follower) follow(s *sched.Scheduler, moves []sched.Move) int {
	step, known, check := &f.path[f.depth], f.depth < f.lead.Keep, digest(moves)
	if known && step.Check != check {
		f.diverged = true
		return -1
	}
	for i := range moves {
		// Which of its two moves a writer has depends on readers, whose steps commute.
		if m := &moves[i]; m.Task.Name == step.Take.Task && (m.Task.Op.Kind != sched.Comm || m.Key() == step.Take) {
			step.Take, step.Check = m.Key(), check
			f.depth++
			return i
		}
	}
	f.infeasible = !known && mayBeDisabled(s, step)
	f.diverged = !f.infeasible
	return -1
}

// mayBeDisabled reports whether a step of a schedule can be missing in a test that is deterministic. A
// schedule that needs one more round of a loop which is stuck shows nothing that another does not.
func mayBeDisabled(s *sched.Scheduler, step *Step) bool {
	for _, t := range s.Goroutines() {
		if t.Name == step.Take.Task || t.Name == step.Take.Partner {
			if k := t.Op.Kind; t.Spinning() || k == sched.Poll || k == sched.Sema || s.Doubts&(sched.Crowd|sched.Busy) != 0 {
				return true
			}
		}
	}
	for _, t := range s.Goroutines() {
		if t.Name == step.Take.Task {
			return t.Op.Kind == sched.Fire && step.Role == Head
		}
	}
	return step.Role == Head // it is a timer
}

func (f *follower) extend(moves []sched.Move, take int) {
	f.path = append(f.path, Step{Take: moves[take].Key(), Check: digest(moves)})
	f.depth++
}

// digest does not depend on the order of the moves, which is that in which their tasks were made.
func digest(moves []sched.Move) (d uint32) {
	for i := range moves {
		m := &moves[i]
		d += (uint32(m.Task.Name) ^ uint32(m.Task.Op.Kind)<<1 ^ uint32(m.Case)<<8) * 16777619
	}
	return d
}

// fork returns the branches that have been found, with as much of the path as they need.
func (f *follower) fork() Fork {
	if len(f.branches) == 0 {
		return Fork{}
	}
	need := 0
	for i := range f.branches {
		b := &f.branches[i]
		b.Weight, need = f.lead.Weight, max(need, b.Keep+1)
	}
	return Fork{Path: append([]Step(nil), f.path[:min(need, len(f.path))]...), Branches: f.branches, Rank: rank(f.path)}
}

// rank counts the steps that are not free. It grows from each branch to those below it, so the search is
// no deeper than an execution is long.
func rank(path []Step) (n int) {
	for i := range path {
		if path[i].Role != Free {
			n++
		}
	}
	return n
}
