package sched

// A Run is a stretch of an execution in which one task takes every step. It says where the task stops,
// and not how far it goes, so a schedule stays meaningful when runs are moved or dropped.
type Run struct {
	Key          // the first move
	Until  int32 // the task's Steps at the end
	Lights int32 // light operations in the run after that, or AllLights
	// Preempted is set if the task could have gone on.
	Preempted bool
}

// MaxRuns is how many runs are kept, besides the latest. A longer execution is most likely one that does not end.
const MaxRuns = 500_000

// AllLights means that the task goes on to its next operation that is not light.
const AllLights = -1

func (s *Scheduler) record(m *Move) {
	t, n := m.Task, len(s.Runs)
	if n == 0 || s.Runs[n-1].Task != t.Name || m.Case != 0 || m.Partner != nil || t.Op.Kind == Comm {
		preempts := s.Preempts(m, s.moves)
		if s.closeRun(); preempts && n > 0 {
			s.Preemptions++
			s.Runs[n-1].Preempted = true
		}
		s.Runs = append(s.Runs[:min(n, MaxRuns)], Run{Key: m.Key(), Until: t.Steps})
	}
	r := &s.Runs[len(s.Runs)-1]
	if t.Op.Kind.Light() {
		r.Lights++
		return
	}
	if t.Steps++; m.Partner != nil {
		m.Partner.Steps++
	}
	r.Until, r.Lights = t.Steps, 0
	s.Shape = (s.Shape ^ uint32(t.Name) ^ uint32(t.Op.Kind)) * 16777619
}

func (s *Scheduler) closeRun() {
	if t, n := s.Current, len(s.Runs); n > 0 && (t == nil || t.status != pending || !t.Op.Kind.Light()) {
		s.Runs[n-1].Lights = AllLights
	}
}
