package strategy

import "github.com/heddle/heddle/runtime/sched"

// Follow takes the steps of a schedule. Where the program cannot take one, it goes on with the next run,
// and after the last with [sched.InOrder].
type Follow struct {
	Runs []sched.Run

	at      int  // in Runs
	begun   bool // the run has had a step
	task    *sched.Task
	strayed bool
	rest    sched.InOrder
}

// Fits reports whether the program has taken every step of the schedule, and none out of turn.
func (f *Follow) Fits() bool { return !f.strayed && f.at >= len(f.Runs)-1 }

// Begin implements [sched.Strategy].
func (f *Follow) Begin(*sched.Scheduler) { *f = Follow{Runs: f.Runs} }

// maxLease keeps a loop on plain memory from running for ever in a schedule that no longer fits.
const maxLease = 1000

// Pick implements [sched.Strategy].
func (f *Follow) Pick(s *sched.Scheduler, moves []sched.Move) int {
	for ; f.at < len(f.Runs); f.at, f.begun = f.at+1, false {
		r := &f.Runs[f.at]
		i := f.find(r, moves)
		if i < 0 {
			f.strayed = f.strayed || !f.begun || f.task.Steps < r.Until
			continue
		}
		t := moves[i].Task
		steps, lights := t.Steps, int32(0) // as they will be after this move
		if f.begun {
			lights = s.Runs[len(s.Runs)-1].Lights
		}
		if lights++; !t.Op.Kind.Light() {
			steps, lights = steps+1, 0
		}
		switch {
		case steps > r.Until || steps == r.Until && r.Lights != sched.AllLights && lights > r.Lights:
			f.strayed = f.strayed || !f.begun
			continue
		case steps == r.Until && r.Lights != sched.AllLights:
			s.Lease = int(r.Lights - lights)
		default:
			s.Lease = maxLease
		}
		f.strayed = f.strayed || !f.begun && moves[i].Key() != r.Key
		f.begun, f.task = true, t
		return i
	}
	return f.rest.Pick(s, moves)
}

// find returns the position of the move that starts or continues a run, or -1.
func (f *Follow) find(r *sched.Run, moves []sched.Move) int {
	found := -1
	for i := range moves {
		if m := &moves[i]; m.Task.Name == r.Task {
			if m.Key() == r.Key {
				return i
			} else if found < 0 {
				found = i
			}
		}
	}
	return found
}
