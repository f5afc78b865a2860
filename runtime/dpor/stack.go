package dpor

import "github.com/heddle/heddle/runtime/sched"

// A Level is a step at which there was a choice. It names moves by their keys, so it holds in any process.
type Level struct {
	Check uint32      // digests the moves on offer
	Done  []sched.Key // searched before Take, here or by another worker
	Take  sched.Key
	Todo  []sched.Key // to be searched after it
}

func (l *Level) has(k sched.Key) bool { return l.Take == k || holds(l.Done, k) || holds(l.Todo, k) }

func (l *Level) add(k sched.Key) {
	if !l.has(k) {
		l.Todo = append(l.Todo, k)
	}
}

func holds(keys []sched.Key, k sched.Key) bool {
	for i := range keys {
		if keys[i] == k {
			return true
		}
	}
	return false
}

// A Path leads from the start of an execution to one branch of the search.
type Path []Level

// A Walk is a strategy that goes through all executions below a path, depth first.
type Walk interface {
	sched.Strategy
	// Start confines the walk to the executions that begin with path.
	Start(path Path)
	// End takes in the execution that has just finished.
	End(s *sched.Scheduler) Outcome
	// Advance turns to the next execution, and reports whether there is one.
	Advance() bool
	// Path returns the way to the last execution, with the branches beside it that are left.
	Path() Path
}

// An Outcome is what an execution was worth.
type Outcome uint8

// The outcomes.
const (
	Fresh     Outcome = iota // it is the first of its class
	Redundant                // its class has been seen, or will be
	Diverged                 // the test did not offer the same moves as before after the same steps
)

// stack is the part of a walk that outlasts an execution.
type stack struct {
	levels   Path
	fixed    int // levels whose other branches are not this walk's
	replayed int // levels that the execution under way shares with an earlier one
	depth    int
	diverged bool
	rest     sched.InOrder // takes over where there is nothing to decide or to learn
}

func (st *stack) Start(path Path) { st.levels, st.fixed = path, len(path) }

func (st *stack) Path() Path { return st.levels }

func (st *stack) begin(s *sched.Scheduler) {
	st.depth, st.replayed, st.diverged = 0, len(st.levels), false
	st.rest.Begin(s)
}

// replay returns the position of the move that the next level takes, or -1 if the test has diverged.
func (st *stack) replay(moves []sched.Move) int {
	l := &st.levels[st.depth]
	st.depth++
	if l.Check == digest(moves) {
		for i := range moves {
			if moves[i].Key() == l.Take {
				return i
			}
		}
	}
	st.diverged = true
	return -1
}

func (st *stack) push(moves []sched.Move, take int) *Level {
	if len(st.levels) == cap(st.levels) {
		st.levels = append(st.levels, Level{})
	} else {
		st.levels = st.levels[:st.depth+1]
	}
	l := &st.levels[st.depth]
	st.depth++
	*l = Level{Check: digest(moves), Done: l.Done[:0], Take: moves[take].Key(), Todo: l.Todo[:0]}
	return l
}

func digest(moves []sched.Move) (d uint32) {
	for i := range moves {
		m := &moves[i]
		d = (d ^ uint32(m.Task.Name) ^ uint32(m.Task.Op.Kind) ^ uint32(m.Case)<<8) * 16777619
	}
	return d
}

func (st *stack) hasDiverged() bool { return st.diverged || st.depth < st.replayed }

func (st *stack) Advance() bool {
	for n := len(st.levels); n > st.fixed; n-- {
		if l := &st.levels[n-1]; len(l.Todo) > 0 {
			l.Done, l.Take = append(l.Done, l.Take), l.Todo[0]
			l.Todo = l.Todo[:copy(l.Todo, l.Todo[1:])]
			st.levels = st.levels[:n]
			return true
		}
	}
	return false
}
