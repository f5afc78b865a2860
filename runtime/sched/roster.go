package sched

// A roster keeps tasks in the order in which they came. One that leaves makes a gap, which is closed later.
type roster struct {
	tasks []*Task
	gaps  int
}

func (r *roster) size() int { return len(r.tasks) - r.gaps }

func (r *roster) add(t *Task) {
	if 2*r.gaps > len(r.tasks) {
		r.closeGaps()
	}
	t.at, r.tasks = len(r.tasks), append(r.tasks, t)
}

func (r *roster) remove(t *Task) {
	r.tasks[t.at] = nil
	r.gaps++
}

// all returns the tasks. It is valid until the next add, but one that is removed meanwhile turns into nil.
func (r *roster) all() []*Task {
	if r.gaps > 0 {
		r.closeGaps()
	}
	return r.tasks
}

func (r *roster) closeGaps() {
	n := 0
	for at, t := range r.tasks {
		if t == nil {
			continue
		}
		if at != n {
			t.at, r.tasks[n] = n, t
		}
		n++
	}
	r.tasks, r.gaps = r.tasks[:n], 0
}

func without(tasks []*Task, t *Task) []*Task {
	for i := len(tasks) - 1; i >= 0; i-- {
		if tasks[i] == t {
			copy(tasks[i:], tasks[i+1:])
			return tasks[:len(tasks)-1]
		}
	}
	return tasks
}
