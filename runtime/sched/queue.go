package sched

// A queue is a heap of tasks. The first has the lowest rank, and of those with that rank it came first. A task is
// in at most one.
type queue struct {
	heap  []ranked
	added uint64
}

type ranked struct {
	task  *Task
	rank  int64
	order uint64
}

func (a *ranked) before(b *ranked) bool {
	return a.rank < b.rank || a.rank == b.rank && a.order < b.order
}

func (q *queue) first() *Task {
	if len(q.heap) == 0 {
		return nil
	}
	return q.heap[0].task
}

func (q *queue) add(t *Task, rank int64) {
	q.added++
	q.heap = append(q.heap, ranked{})
	q.settle(len(q.heap)-1, ranked{t, rank, q.added})
}

// remove does nothing if t is in no queue.
func (q *queue) remove(t *Task) {
	if t.queued == 0 {
		return
	}
	at, n := t.queued-1, len(q.heap)-1
	last := q.heap[n]
	q.heap[n], t.queued = ranked{}, 0
	if q.heap = q.heap[:n]; at < n {
		q.settle(at, last)
	}
}

// settle fills the hole at a position, and moves x up or down to its place.
func (q *queue) settle(at int, x ranked) {
	for parent := (at - 1) / 2; at > 0 && x.before(&q.heap[parent]); parent = (at - 1) / 2 {
		q.put(at, q.heap[parent])
		at = parent
	}
	for child := 2*at + 1; child < len(q.heap); child = 2*at + 1 {
		if child+1 < len(q.heap) && q.heap[child+1].before(&q.heap[child]) {
			child++
		}
		if !q.heap[child].before(&x) {
			break
		}
		q.put(at, q.heap[child])
		at = child
	}
	q.put(at, x)
}

func (q *queue) put(at int, x ranked) { q.heap[at], x.task.queued = x, at+1 }
