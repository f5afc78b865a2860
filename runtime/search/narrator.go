package search

import (
	"unsafe"

	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// A narrator keeps the story of an execution, and who holds which lock.
type narrator struct {
	worker   *Worker
	lanes    []int // by the index of the task
	named    int
	rows     []plan.Row
	holds    []hold
	subtest  *sched.Task // the latest that has taken a step, or one that has ended since the last new lane
	panicked *sched.Task // the latest to run deferred calls for a panic
	panicRow int         // at which it began to
	until    int         // the step up to which the story goes on after a preemption
}

type hold struct {
	object unsafe.Pointer
	task   *sched.Task
	lane   int
	site   uintptr
	waits  bool // a writer that holds off new readers
}

// lane numbers goroutines in the order in which they appear. Timers have lane -1.
func (n *narrator) lane(t *sched.Task) int {
	if t.Timer {
		return -1
	}
	for len(n.lanes) <= t.Index {
		n.lanes = append(n.lanes, 0)
	}
	if n.lanes[t.Index] == 0 && t != n.worker.Scheduler.Main {
		n.skipSubtests()
		n.named++
		n.lanes[t.Index] = n.named
	}
	return n.lanes[t.Index]
}

// skipSubtests starts the story anew in a subtest, if all goroutines before it have ended and none was preempted.
func (n *narrator) skipSubtests() {
	s, inSubtest := n.worker.Scheduler, false
	if n.subtest == nil || !n.subtest.Gone() || s.Preemptions > 0 || n.worker.Machine.Failing() {
		return
	}
	n.subtest = nil
	for _, t := range s.Goroutines() {
		if t.Index < len(n.lanes) && n.lanes[t.Index] != 0 {
			return
		}
		inSubtest = inSubtest || t.Test && t != s.Main
	}
	if inSubtest {
		n.rows, n.named, n.panicked = nil, 0, nil
	}
}

// endAtPanic leaves out what has happened since the panic of t began.
func (n *narrator) endAtPanic(t *sched.Task) {
	if t == n.panicked {
		n.rows = n.rows[:n.panicRow]
	}
}

// Saw implements [sched.Witness].
func (n *narrator) Saw(s *sched.Scheduler, m *sched.Move) {
	t := m.Task
	n.track(s, m)
	if n.worker.Machine.Failing() {
		return
	}
	if t.Test && t != s.Main && (n.subtest == nil || !n.subtest.Gone()) {
		n.subtest = t
	}
	if panicking := !t.Timer && n.worker.Machine.Panicking(t); panicking && t != n.panicked {
		n.panicked, n.panicRow = t, len(n.rows)
	} else if !panicking && t == n.panicked {
		n.panicked = nil
	}
	if s.Preemptions < shownPreemptions && s.Preempting(m) {
		n.interrupt(s.Current)
		n.until = s.Steps + narrated/10
	}
	if s.Steps > max(narrated, n.until) && s.Steps < n.worker.Job.NarrateFrom {
		return
	}
	if s.Lease = 0; t.Op.Kind == sched.Resume || m.Case == sched.Park {
		return
	}
	if n.tell(t, m.Case); m.Partner != nil {
		n.tell(m.Partner, m.PartnerCase)
	}
}

// interrupt marks the place at which t is preempted.
func (n *narrator) interrupt(t *sched.Task) {
	lane := n.lane(t)
	if k := len(n.rows) - 1; k < 0 || n.rows[k].Lane != lane {
		at := n.worker.where(t)
		n.rows = append(n.rows, plan.Row{Lane: lane, File: at.File, Line: at.Line, What: "arrive"})
	}
	n.rows[len(n.rows)-1].Preempted = true
}

func (n *narrator) tell(t *sched.Task, chosen int32) {
	what := t.Op.Kind.String()
	switch {
	case chosen == sched.Announce:
		what = "wait for the readers"
	case t.Op.Kind == sched.Fire && !t.Timer:
		what = "wake"
	case t.Op.Kind == sched.Add && t.Op.Delta < 0:
		what = "done"
	case t.Op.Kind == sched.LooseWrite && t.Op.Size != 1: // most are calls of the library; a map has size 1
		what = "may write"
	case t.Op.Kind != sched.Comm:
	case chosen == sched.Default:
		what = "default"
	case t.Op.Cases[chosen].Send:
		what = "send"
	default:
		what = "receive"
	}
	at := n.worker.where(t)
	if text.HasPrefix(nearest([]uintptr{t.Op.Site}).Function, "testing.") || t.Test && process.Code.Origin(at.Function, at.File) == process.Std {
		return // the bookkeeping of package testing
	}
	row := plan.Row{Lane: n.lane(t), File: at.File, Line: at.Line, What: what}
	if k := len(n.rows) - 1; k >= 0 && n.rows[k].Lane == row.Lane && n.rows[k].File == row.File && n.rows[k].Line == row.Line {
		if last := &n.rows[k].What; !text.Contains(*last, what) && len(*last) < 28 {
			*last += ", " + what
		}
		return
	}
	n.rows = append(n.rows, row)
}

func (n *narrator) track(s *sched.Scheduler, m *sched.Move) {
	t := m.Task
	switch op := &t.Op; op.Kind {
	case sched.TryLock, sched.TryRLock:
		if state := s.World.State(op.Sort(), op.Object); state&sched.CanTake == 0 && (op.Kind == sched.TryLock || state == 0) {
			return
		}
		fallthrough
	case sched.Lock, sched.RLock, sched.WLock, sched.Once:
		if op.Kind != sched.Once || s.World.State(sched.OnceDone, op.Object) == 0 {
			n.holds = append(n.holds, hold{op.Object, t, n.lane(t), op.Site, m.Case == sched.Announce})
		}
	case sched.WAcquire:
		if i := n.find(t); i >= 0 {
			n.holds[i].waits = false
		}
	case sched.Unlock, sched.RUnlock, sched.OnceDone:
		if i := n.find(t); i >= 0 {
			n.holds = append(n.holds[:i], n.holds[i+1:]...)
		}
	}
}

// find returns the position of t's hold on the object of its operation, or of another's, or -1.
func (n *narrator) find(t *sched.Task) int {
	found := -1
	for i, h := range n.holds {
		if h.object == t.Op.Object && (found < 0 || h.task == t) {
			found = i
		}
	}
	return found
}

func (n *narrator) holders(object unsafe.Pointer) (words string) {
	for _, h := range n.holds {
		if h.object != object {
			continue
		}
		verb := " held by "
		if h.waits {
			verb = " claimed by "
		}
		if words != "" {
			verb = " and" + verb
		}
		words += verb + laneName(h.lane) + " (" + position(nearest([]uintptr{h.site})) + ")"
	}
	return words
}
