package dpor

import "github.com/heddle/heddle/runtime/sched"

// A trace is the record of one execution.
type trace struct {
	events   []event
	accesses []access
	offers   []offer
	causes   []cause
	barriers []int // the numbers of events at the moments when no task could move
	tasks    int

	// Set by order. A vector clock holds, for each task, one more than the position of its latest event
	// that happens before.
	vectors []int32
}

// An event is a step that was taken, or a probe: an operation that was still blocked at the end.
type event struct {
	sides               [2]side // the second one only for an exchange
	key                 sched.Key
	start, end          int32 // in accesses
	offersAt, offersEnd int32
	level               int32 // or -1
	probe, exchange     bool

	// Set by order.
	mask   uint64
	latest int32 // the last event that happens before it, or -1
}

// A side is one task's part in an event.
type side struct {
	task       int32
	name       sched.Name
	kind       sched.Kind
	polls      bool
	delta      int
	start, end int32 // in accesses
	latest     int32 // set by order: the last event that happens before the task came to the operation
}

// An offer is a move that was enabled before an event.
type offer struct {
	key    sched.Key
	asleep bool
}

// A cause says that task was made or woken by another, after so many events.
type cause struct{ after, task, by int32 }

func (tr *trace) reset() {
	*tr = trace{events: tr.events[:0], accesses: tr.accesses[:0], offers: tr.offers[:0], causes: tr.causes[:0], barriers: tr.barriers[:0], vectors: tr.vectors}
}

func (tr *trace) lastBarrier() int {
	if len(tr.barriers) == 0 {
		return 0
	}
	return tr.barriers[len(tr.barriers)-1]
}

func (tr *trace) record(w sched.World, m *sched.Move, level int) *event {
	at := int32(len(tr.offers))
	tr.events = append(tr.events, event{key: m.Key(), start: int32(len(tr.accesses)), level: int32(level), offersAt: at, offersEnd: at, exchange: m.Partner != nil})
	e := &tr.events[len(tr.events)-1]
	if tr.recordSide(&e.sides[0], w, m.Task); e.exchange {
		tr.recordSide(&e.sides[1], w, m.Partner)
	}
	e.end = int32(len(tr.accesses))
	return e
}

func (tr *trace) recordSide(sd *side, w sched.World, t *sched.Task) {
	*sd = side{task: int32(t.Index), name: t.Name, kind: t.Op.Kind, polls: t.Op.Polls, delta: t.Op.Delta, start: int32(len(tr.accesses))}
	tr.accesses = footprint(tr.accesses, w, &t.Op)
	sd.end, tr.tasks = int32(len(tr.accesses)), max(tr.tasks, t.Index+1)
}

func (e *event) parts() []side {
	if e.exchange {
		return e.sides[:]
	}
	return e.sides[:1]
}

func (tr *trace) accessesOf(e *event) []access { return tr.accesses[e.start:e.end] }

func (tr *trace) accessesBy(sd *side) []access { return tr.accesses[sd.start:sd.end] }

// A vector is a vector clock.
type vector []int32

func (v vector) join(other vector) {
	for i, n := range other {
		v[i] = max(v[i], n)
	}
}

func (v vector) latest() int32 {
	var n int32
	for _, m := range v {
		n = max(n, m)
	}
	return n - 1
}

// The vectors are one spare, one for each task, and three for each event.
func (tr *trace) vector(n int) vector { return tr.vectors[n*tr.tasks : (n+1)*tr.tasks] }

// past returns the vector of event i, which includes the event.
func (tr *trace) past(i int) vector { return tr.vector(1 + tr.tasks + 3*i) }

// arrival returns the vector of a side of event i when it came to its operation.
func (tr *trace) arrival(i, side int) vector { return tr.vector(2 + tr.tasks + 3*i + side) }

// sees reports whether event i is in v.
func (tr *trace) sees(v vector, i int) bool { return int(v[tr.events[i].sides[0].task]) > i }

// order works out what happens before what.
func (tr *trace) order() {
	for _, c := range tr.causes {
		tr.tasks = max(tr.tasks, int(c.task)+1, int(c.by)+1)
	}
	if n := (1 + tr.tasks + 3*len(tr.events)) * tr.tasks; n > len(tr.vectors) {
		tr.vectors = make([]int32, 2*n)
	}
	clear(tr.vectors[:(1+tr.tasks)*tr.tasks])
	causes, barriers, base := tr.causes, tr.barriers, 0
	for j := range tr.events {
		for ; len(causes) > 0 && int(causes[0].after) <= j; causes = causes[1:] {
			tr.vector(1 + int(causes[0].task)).join(tr.vector(1 + int(causes[0].by)))
		}
		if len(barriers) > 0 && barriers[0] == j {
			base, barriers = j, barriers[1:]
		}
		tr.place(j, base)
	}
}

func (tr *trace) place(j, base int) {
	e, past := &tr.events[j], tr.past(j)
	clear(past)
	for n := range e.parts() {
		sd := &e.sides[n]
		own := tr.vector(1 + int(sd.task))
		copy(tr.arrival(j, n), own)
		sd.latest = own.latest()
		past.join(own)
	}
	if e.mask = mask(tr.accessesOf(e)); e.probe {
		e.mask = 0
		return
	}
	for i := j - 1; i >= base; i-- {
		if other := &tr.events[i]; other.mask&e.mask != 0 && !tr.sees(past, i) && conflict(tr.accessesOf(other), tr.accessesOf(e)) {
			past.join(tr.past(i))
		}
	}
	e.latest = past.latest()
	for _, sd := range e.parts() {
		past[sd.task] = int32(j + 1)
	}
	for _, sd := range e.parts() {
		copy(tr.vector(1+int(sd.task)), past)
	}
}
