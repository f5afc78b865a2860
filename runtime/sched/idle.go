package sched

// A Verdict is how an execution ended.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota
	Finished          // the test returned, and the other tasks have ended or never will
	Deadlock          // the test is blocked for ever
	Livelock          // the test is in a loop that nothing can end
	Overrun           // the test has used up its steps or its real time
)

// Limits after which something is taken to go on for ever.
const (
	afterSteps = 2_000_000 // steps after the test has returned
	afterJumps = 5000      // timers after the test has returned
	haste      = 50        // divides both

	// After Scheduler.Patience timers the test itself is given as long as go test would give it, or moreJumps.
	testTimeout    = 600 * Second
	moreJumps      = 200_000
	maxBubbleJumps = 5_000_000
	maxOverruns    = 8

	// Rounds that a loop which seems stuck may run before time passes, and before a long jump or a verdict.
	shortGrace = 20
	longGrace  = 10_000
)

// How virtual time keeps pace with the world outside. With sockets open, it runs at real speed from
// freeWait to fullWait after the last thing heard. With a system call or a process at work it does so
// until hangWait, and after the test until lastWait.
const (
	freeWait = 100 * Millisecond
	fullWait = freeWait + Second
	hangWait = 60 * Second
	lastWait = 200 * Millisecond
)

// negligible is a time that is not worth waiting for.
const negligible = 1000

const never = int64(1) << 62

type idleness struct {
	busy        int // steps since no task could move
	jumps       int
	endedAfter  int   // jumps
	jumped      int64 // by how much in all
	testMovedAt int   // in jumps
	overruns    int
	graced      bool
	silence     int64 // virtual time since something came from outside
	waitingFrom int64 // in real time; 0 if not waiting
	waitingFor  int64
}

// Values of Scheduler.Patience: for a search, and to make sure of its verdict.
const (
	SomePatience = 10_000
	FullPatience = 1_000_000
)

func (s *Scheduler) patience() int { return max(s.Patience, SomePatience) }

// Ticking reports whether so many timers have fired that they may have been taken to go on for ever.
func (s *Scheduler) Ticking() bool { return s.Timers() >= s.patience() }

// Timers returns about how many timers the test has waited for.
func (s *Scheduler) Timers() int {
	if s.Ended {
		return s.endedAfter
	}
	return s.jumps
}

// Heard notes that something has come from outside.
func (s *Scheduler) Heard() {
	s.stopWaiting(true)
	s.silence = 0
}

// idle is called when no task can move. It changes that or gives the verdict, and reports false if real
// time must pass first.
func (s *Scheduler) idle() bool {
	if s.observer != nil {
		s.observer.Idle(s)
	}
	s.busy, s.Grace = 0, false
	if s.Running && s.Ended && (s.own == 0 || s.Program) {
		s.Verdict = Finished
		return true
	}
	next := s.nextEvent(s.due())
	gap := never
	if next != 0 {
		gap = next - s.Now
	}
	if s.excuseLoops(gap) || next != 0 && s.offerParking() || s.wakeRested() {
		return true
	}
	if !s.waitOutside(gap) {
		return false
	}
	if s.graced = false; next == 0 || next >= never || s.Running && s.isEndless() {
		s.judge()
		return s.Running
	}
	if (s.spawned > 1 || s.Ended) && s.withholds() { // it could have come before steps that other goroutines have taken
		s.Doubts |= Withheld
	}
	s.jumps, s.jumped = s.jumps+s.early+1, s.jumped+s.stalled
	if s.stalled, s.early = 0, 0; s.bubbled == 0 {
		if s.jumps > s.patience() && s.testMovedAt < s.jumps/2 {
			next = max(next, min(s.Now+s.jumped/100, s.nextOnce())) // fast tickers start to drop ticks
		}
		next += min(latency+crowdLatency*int64(s.goroutines.size()/manyTasks), s.Stall)
		gap = next - s.Now
	}
	s.jumped, s.silence, s.Now = s.jumped+gap, s.silence+gap, next
	s.forgetLoops() // a loop that has waited so long may be at any point of its round
	return true
}

// offerParking lets tasks that wait on channels join the real queues, as they would have long before
// time passes. From then on they are served in order, and a select takes the first case that comes.
func (s *Scheduler) offerParking() bool {
	if s.crowded { // they have done so already
		return false
	}
	for _, t := range s.goroutines.all() {
		if t.status == pending && t.Op.Kind == Comm && !t.Op.Polls && !t.stuck && len(t.Op.Cases) > 0 {
			s.offer(t, Park)
		}
	}
	return len(s.moves) > 0
}

// wakeRested ends the waits of package synctest.
func (s *Scheduler) wakeRested() bool {
	for _, kind := range []Kind{Rest, Join} {
		for _, t := range s.outsiders {
			if t.status != pending || t.Op.Kind != kind {
				continue
			}
			if kind == Rest || (*Bubble)(t.Op.Object).Main.status == gone {
				if !s.offerParking() {
					s.offer(t, 0)
				}
				return true
			}
		}
	}
	return false
}

// waitOutside reports whether enough real time has passed for the clock to jump by gap.
func (s *Scheduler) waitOutside(gap int64) bool {
	working, listening := s.Foreign || s.Paced && !s.Ended, s.Listening
	for _, t := range s.outsiders {
		working = working || t.status == away && (!t.Resident || t.Steps > 0)
		listening = listening || t.Op.Kind == Poll && s.Doubts&Outside != 0
	}
	var from, to int64
	switch {
	case !s.Running:
		from, to = s.silence, never
	case s.Ended && working:
		to = lastWait
	case s.Ended && s.Listening:
		to = 2 * Millisecond
	case s.Ended:
	case working:
		to = hangWait
	case s.Listening:
		to = fullWait
	case listening:
		from, to = freeWait, fullWait
	}
	need := min(s.silence+min(gap, never/2), to) - max(s.silence, from)
	if need <= negligible {
		return true
	}
	now := s.World.RealTime()
	if s.waitingFrom == 0 {
		s.waitingFrom, s.waitingFor = now, min(need, gap-1)
	}
	if now-s.waitingFrom < need {
		return false
	}
	s.stopWaiting(false)
	return true
}

// stopWaiting ends a wait in real time. If it was cut short, the clock shows how long it was.
func (s *Scheduler) stopWaiting(early bool) {
	if s.waitingFrom != 0 {
		if early {
			s.Now += min(s.World.RealTime()-s.waitingFrom, s.waitingFor)
		}
		s.waitingFrom = 0
	}
}

// isEndless reports whether timers have kept the execution going for longer than any test could want.
func (s *Scheduler) isEndless() bool {
	if s.Ended {
		if s.jumps < s.hastily(afterJumps) {
			return false
		}
		s.Doubts |= Lingering
		return true
	}
	if s.jumps < s.patience() {
		return false
	} else if s.bubbled > 0 {
		return s.jumps >= maxBubbleJumps
	}
	return s.jumped >= testTimeout || s.jumps >= s.patience()+moreJumps
}

func (s *Scheduler) hastily(limit int) int {
	if s.Hasty {
		return limit / haste
	}
	return limit
}

func (s *Scheduler) judge() {
	if !s.Running {
		return
	}
	s.Verdict = Deadlock
	if s.Ended {
		s.Verdict = Finished
		return
	}
	if s.jumps >= s.patience() && s.testMovedAt > s.jumps/2 {
		s.Verdict = Livelock
	}
	for _, t := range s.goroutines.all() {
		if t.stuck && !t.Resident {
			s.Verdict = Livelock
		}
	}
}

// overrun is called when the steps are used up. Busy tasks may be waiting for a timer, so the clock jumps
// a few times, ever further, before the verdict.
func (s *Scheduler) overrun() {
	switch next := s.nextEvent(s.due()); {
	case s.Expired && !s.Ended:
		s.Verdict = Overrun
	case s.jumps > 0 && !s.Ended && s.busy < busyAfter:
		s.Limit += s.Limit // time is passing, so isEndless will decide
	case next > s.Now && next < never && s.overruns < maxOverruns && !s.Expired:
		s.Now = max(next, s.Now+Second<<(2*s.overruns))
		s.overruns++
		s.Limit, s.endedAt = s.Limit+s.Limit/maxOverruns, s.endedAt+s.hastily(afterSteps)/maxOverruns
		s.Doubts |= Busy
	case s.Ended:
		s.Verdict, s.Doubts = Finished, s.Doubts|Lingering
	default:
		s.Verdict = Overrun
	}
}
