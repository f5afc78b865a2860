package dpor

import "github.com/heddle/heddle/runtime/sched"

// A trace is the record of one execution, with what happens before what. Moments at which no task could
// move are barriers: all that follows one comes after all that went before.
type trace struct {
	world    sched.World
	events   []event
	accesses []access
	most     int // accesses that have been in use
	tasks    []task
	base     int           // the first event after the latest barrier
	links    []link        // between the channels of selects that were parked at that barrier
	near     []*sched.Task // timers that were within reach since then
	due      []due
	clocks   []int32 // holds the vectors
	work     int     // events that have been looked at
	raced    uintptr // the site of a loose access that has raced, if there is one
}

// An event is a step that was taken, or stands for something else.
type event struct {
	sides      [2]side // the second one only for an exchange
	key        sched.Key
	past       vector // includes the event, unless it is a probe
	mask       uint64
	site       uintptr
	start, end int32 // in accesses
	base       int32
	level      int32 // in the path
	role       Role
	sort       sort
	exchange   bool
}

type sort uint8

const (
	stepped sort = iota
	probed       // an operation that had not been carried out by the next barrier
	noted        // what a task did between two steps; see audit.go
)

// A side is one task's part in an event.
type side struct {
	arrival    vector // when the task came to the operation
	delta      int
	task       int32
	name       sched.Name
	start, end int32 // in accesses
	cases      int32
	kind       sched.Kind
	polls      bool
	idle       bool // the operation is one more round of a loop that waits
}

type task struct {
	clock vector
	first int  // its first event
	stuck bool // it has been, since its last step
	lent  bool // it has made or woken another since its last note
}

// A due is a timer that could have fired in place of an event.
type due struct {
	event int
	timer sched.Name
}

// A vector is a vector clock. It holds, for each task, one more than the position of its latest event.
// Those of events and tasks never change.
type vector []int32

func (v vector) join(other vector) {
	for i, n := range other {
		v[i] = max(v[i], n)
	}
}

// sees reports whether event i is in v.
func (tr *trace) sees(v vector, i int) bool {
	t := int(tr.events[i].sides[0].task)
	return t < len(v) && int(v[t]) > i
}

// vector returns a copy of v with room for all tasks.
func (tr *trace) vector(v vector) vector {
	at, n := len(tr.clocks), len(tr.tasks)
	if at+n > cap(tr.clocks) {
		at, tr.clocks = 0, make([]int32, 0, 2*cap(tr.clocks)+n+1024)
	}
	tr.clocks = tr.clocks[:at+n]
	fresh := tr.clocks[at:]
	clear(fresh[copy(fresh, v):])
	return fresh
}

// release takes back the vector that was made last, if it is v.
func (tr *trace) release(v vector) {
	if at := len(tr.clocks) - len(v); at >= 0 && len(v) > 0 && &tr.clocks[at] == &v[0] {
		tr.clocks = tr.clocks[:at]
	}
}

func (tr *trace) begin(s *sched.Scheduler) {
	tr.world, tr.events, tr.accesses, tr.tasks, tr.due, tr.clocks = s.World, tr.events[:0], tr.accesses[:0], tr.tasks[:0], tr.due[:0], tr.clocks[:0]
	tr.most, tr.work, tr.raced = 0, 0, 0
	tr.barrier(s)
}

func (tr *trace) barrier(s *sched.Scheduler) {
	tr.base, tr.near, tr.links = len(tr.events), tr.near[:0], linksOf(tr.links[:0], s.Goroutines())
	for i := range tr.tasks {
		tr.tasks[i].stuck = false
	}
}

func (tr *trace) of(t *sched.Task) *task {
	for len(tr.tasks) <= t.Index {
		tr.tasks = append(tr.tasks, task{})
	}
	return &tr.tasks[t.Index]
}

// cause notes that t has been made or woken by another.
func (tr *trace) cause(t, by *sched.Task) {
	tr.of(by).lent = true
	theirs := tr.of(by).clock
	if own := tr.of(t); own.clock == nil {
		own.clock = theirs
	} else {
		own.clock = tr.vector(own.clock)
		own.clock.join(theirs)
	}
}

// describe adds an event for a move, without its past.
func (tr *trace) describe(m *sched.Move, sort sort) *event {
	e := tr.add(sort, m.Task.Op.Site)
	e.key, e.exchange = m.Key(), m.Partner != nil
	if tr.describeSide(&e.sides[0], m.Task); e.exchange {
		tr.describeSide(&e.sides[1], m.Partner)
	}
	tr.seal(e)
	return e
}

func (tr *trace) add(sort sort, site uintptr) *event {
	tr.events = append(tr.events, event{})
	e := &tr.events[len(tr.events)-1]
	e.sort, e.site, e.start, e.base, e.level = sort, site, int32(len(tr.accesses)), int32(tr.base), noLevel
	return e
}

func (tr *trace) seal(e *event) {
	e.end, tr.most = int32(len(tr.accesses)), max(tr.most, len(tr.accesses))
	e.mask = mask(tr.accessesOf(e))
}

// retract removes the latest event, which no other may depend on.
func (tr *trace) retract() {
	last := len(tr.events) - 1
	tr.accesses, tr.events = tr.accesses[:tr.events[last].start], tr.events[:last]
}

func (tr *trace) describeSide(sd *side, t *sched.Task) {
	own, op := tr.of(t), &t.Op
	sd.arrival, sd.delta, sd.task, sd.name, sd.kind, sd.polls = own.clock, op.Delta, int32(t.Index), t.Name, op.Kind, op.Polls
	sd.start, sd.idle = int32(len(tr.accesses)), own.stuck || t.Rounds() >= maxRounds
	if op.Kind == sched.Comm {
		sd.cases = int32(len(op.Cases))
	}
	tr.accesses = tr.footprint(tr.accesses, op)
	sd.end = int32(len(tr.accesses))
}

// record adds the event of a step.
func (tr *trace) record(m *sched.Move) *event {
	e := tr.describe(m, stepped)
	tr.place(e)
	tr.advance(e)
	for n := range e.parts() {
		tr.tasks[e.sides[n].task].stuck = false
	}
	return e
}

// place works out what happens before the latest event.
func (tr *trace) place(e *event) {
	e.past = tr.vector(e.sides[0].arrival)
	e.past.join(e.sides[1].arrival)
	own := tr.accessesOf(e)
	for i, first := len(tr.events)-2, tr.firstUnseen(e.past); i >= first; i-- {
		other := &tr.events[i]
		tr.work++
		if other.mask&e.mask == 0 || other.sort != stepped || !conflict(tr.accessesOf(other), own) {
			continue
		}
		if !tr.sees(e.past, i) {
			if e.past.join(other.past); e.sort == stepped && isLoose(e.sides[0].kind) {
				tr.raced = max(e.site, 1)
			} else if e.sort == stepped && isLoose(other.sides[0].kind) {
				tr.raced = max(other.site, 1)
			}
		}
		if covers(tr.accessesOf(other), own) {
			break
		}
	}
}

// firstUnseen returns a position before which all events since the barrier are in v.
func (tr *trace) firstUnseen(v vector) int {
	first := len(tr.events)
	for t := range tr.tasks {
		if own := tr.tasks[t].clock; t < len(own) && own[t] > v[t] {
			first = min(first, max(int(v[t]), tr.tasks[t].first))
		}
	}
	return max(first, tr.base)
}

// advance makes the latest event the latest of its tasks.
func (tr *trace) advance(e *event) {
	for n := range e.parts() {
		t := e.sides[n].task
		if e.past[t] == 0 {
			tr.tasks[t].first = len(tr.events) - 1
		}
		e.past[t], tr.tasks[t].clock = int32(len(tr.events)), e.past
	}
}

func isLoose(k sched.Kind) bool { return k == sched.LooseRead || k == sched.LooseWrite }

// noteDue comes before each step.
func (tr *trace) noteDue(moves []sched.Move) {
	for i := range moves {
		if t := moves[i].Task; t.Op.Kind == sched.Fire {
			tr.due = append(tr.due, due{len(tr.events), t.Name})
		}
	}
}

// watchTimers comes before a step that moves the clock or changes a timer.
func (tr *trace) watchTimers(s *sched.Scheduler) {
timers:
	for _, t := range s.Armed() {
		for _, known := range tr.near {
			if known == t {
				continue timers
			}
		}
		if isNear(s, t) {
			tr.near = append(tr.near, t)
		}
	}
}

func isNear(s *sched.Scheduler, t *sched.Task) bool { return t.When-s.Now <= s.Stall }

func isWaiting(t *sched.Task) bool { return !t.Parked() && !t.Away() && !t.Spinning() }

// probe records the operations that are left. Those of timers that have been stopped are among them.
func (tr *trace) probe(s *sched.Scheduler) {
	tr.watchTimers(s)
	for _, tasks := range [][]*sched.Task{s.Goroutines(), tr.near} {
		for _, t := range tasks {
			if k := t.Op.Kind; t.Timer || isWaiting(t) && k != sched.Await && k != sched.Poll && (k != sched.Fire || isNear(s, t)) {
				tr.place(tr.describe(&sched.Move{Task: t}, probed))
			}
		}
	}
}

func (e *event) parts() []side {
	if e.exchange {
		return e.sides[:]
	}
	return e.sides[:1]
}

func (tr *trace) accessesOf(e *event) []access { return tr.accesses[e.start:e.end] }

func (tr *trace) accessesBy(sd *side) []access { return tr.accesses[sd.start:sd.end] }
