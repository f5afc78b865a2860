package sched

import "unsafe"

// mayWait has a bit for each kind of operation that can be disabled.
const mayWait uint64 = 1<<Lock | 1<<Once | 1<<Wait | 1<<Sema | 1<<RLock | 1<<WLock | 1<<Signalled | 1<<Poll | 1<<Comm | 1<<Fire |
	1<<Rest | 1<<Join | 1<<Await

// listAll sets s.moves to the moves that are enabled, in the order of the tasks.
func (s *Scheduler) listAll() {
	due := s.due()
	if s.listTasks(s.goroutines.all(), due); due == 0 || due-s.Now > s.Stall {
		return
	}
	if s.armed.size() <= manyTasks {
		for _, t := range s.armed.all() {
			s.listTimer(t, due)
		}
		return
	}
	s.Doubts |= TooLong
	for _, t := range s.firstTimers() {
		if t != nil && t.Timer {
			s.listTimer(t, due)
		}
	}
}

// listTasks sets s.moves to the moves of some goroutines, given when the first timer is due.
func (s *Scheduler) listTasks(tasks []*Task, due int64) {
	s.moves = s.moves[:0]
	s.matcher.reset()
	for _, t := range tasks {
		if t.status != pending || t.Op.Kind == Await || t.stuck {
			continue
		}
		if mayWait>>t.Op.Kind&1 == 0 {
			s.offer(t, 0)
			continue
		}
		switch op := &t.Op; op.Kind {
		case Wait:
			if Counter(op.Object) == 0 {
				s.offer(t, 0)
			}
		case Lock, Once, Sema, RLock:
			if s.World.State(op.Kind, op.Object)&op.Kind.Needs() != 0 {
				s.offer(t, 0)
			}
		case WLock:
			if state := s.World.State(WLock, op.Object); state&CanTake != 0 {
				s.offer(t, 0)
			} else if state&CanGive != 0 {
				s.offer(t, Announce)
			}
		case Signalled:
			if Called(op.Delta, Signals(op.Object)) {
				s.offer(t, 0)
			}
		case Poll:
			if t.Case > 0 || t.When != 0 && t.When <= s.Now { // the host sets Case when the file is ready
				s.offer(t, 0)
			}
		case Comm:
			s.listCases(t)
		case Fire:
			s.listTimer(t, due)
		}
	}
	if len(s.matcher.senders) > 0 && len(s.matcher.receivers) > 0 {
		s.listExchanges()
	}
}

func (s *Scheduler) listTimer(t *Task, due int64) {
	if t.When == due && s.mayFire(t) {
		s.offer(t, 0)
	}
}

func (s *Scheduler) offer(t *Task, c int32) { s.moves = append(s.moves, Move{Task: t, Case: c}) }

// listCases offers the cases that can proceed by themselves. A default case stays possible beside an
// exchange, because the partner need not have got as far as its channel yet.
func (s *Scheduler) listCases(t *Task) {
	ready := false
	for i := range t.Op.Cases {
		switch c := &t.Op.Cases[i]; {
		case s.World.State(Comm, c.Chan)&c.Needs() != 0:
			s.offer(t, int32(i))
			ready = true
		case c.Sync:
			s.matcher.add(t, int32(i), c)
		}
	}
	if t.mayPark = !t.Op.Polls && !ready; t.Op.Polls && !ready {
		s.offer(t, Default)
	} else if t.mayPark && s.crowded && len(t.Op.Cases) > 0 {
		s.offer(t, Park) // after which it costs nothing until it is woken
	}
}

// maxPartners bounds the receivers that are offered to one sender.
const maxPartners = 16

func (s *Scheduler) listExchanges() {
	m := &s.matcher
	for i := len(m.receivers) - 1; i >= 0; i-- {
		r := &m.receivers[i]
		head := &m.heads[bucket(r.channel)]
		r.next, *head = *head, int32(i+1)
	}
	for _, sender := range m.senders {
		partners := 0
		for i := m.heads[bucket(sender.channel)]; i != 0; i = m.receivers[i-1].next {
			r := &m.receivers[i-1]
			if r.channel != sender.channel || r.task == sender.task || !r.task.mayPark && !sender.task.mayPark {
				continue
			}
			if partners++; partners > maxPartners {
				s.Doubts |= Crowd
				break
			}
			s.moves = append(s.moves, Move{sender.task, r.task, sender.position, r.position})
		}
	}
	for _, r := range m.receivers {
		m.heads[bucket(r.channel)] = 0
	}
}

// A matcher pairs the senders and receivers of channels without a buffer, in linear time.
type matcher struct {
	senders, receivers []end
	heads              [256]int32 // one more than a position in receivers
}

type end struct {
	task           *Task
	channel        unsafe.Pointer
	position, next int32
}

func (m *matcher) reset() {
	m.senders = m.senders[:0]
	m.receivers = m.receivers[:0]
}

func (m *matcher) add(t *Task, position int32, c *Case) {
	if e := (end{task: t, channel: c.Chan, position: position}); c.Send {
		m.senders = append(m.senders, e)
	} else {
		m.receivers = append(m.receivers, e)
	}
}

func bucket(p unsafe.Pointer) uint8 { return uint8(uint64(uintptr(p)) * 0x9e3779b97f4a7c15 >> 56) }
