//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"unsafe"

	heddlesched "github.com/heddle/heddle/runtime/sched"
)

// This file puts tasks on virtual time. Their timers never enter a heap: each is a task, which runs the
// real timer when it is chosen. Package synctest is served on the same clock.

const exploreBubbleDate = 946684800 * heddlesched.Second // 2000-01-01, as in synctestRun

// exploreVirtual reports whether the caller is on virtual time.
func exploreVirtual() bool { return explore.on && exploreHolder() != nil }

//go:yeswritebarrierrec
func exploreNow() (sec int64, nsec int32, mono int64) {
	mono = exploreS.Now
	if t := exploreRunning(); t != nil && t.Muted == 0 {
		site, caller := exploreSite(t, exploreTimers)
		if caller == exploreVisible && t.Bubble == nil {
			if exploreDescribe(t, heddlesched.Now, nil, 0, site); exploreS.Shared() && !exploreS.Proceed(t) {
				exploreStep()
			}
			mono = exploreS.Read()
		}
	}
	wall := mono + explore.wall
	if b := exploreHolder().Bubble; b != nil {
		wall, mono = mono-b.Start+exploreBubbleDate, 0
	}
	return wall / 1e9, int32(wall % 1e9), mono
}

// exploreTimerStep waits for the turn to set a timer, and returns when, moved on by the time that passed.
func exploreTimerStep(t *exploreTask, kind heddlesched.Kind, object unsafe.Pointer, when int64) int64 {
	delay := when - exploreS.Now
	site, _ := exploreSite(t, exploreTimers)
	exploreDescribe(t, kind, object, 0, site)
	exploreStep()
	if when = exploreS.Now + delay; delay < 0 || when < 0 {
		return maxWhen
	}
	return when
}

//go:yeswritebarrierrec
func exploreSleep(ns int64) bool {
	t := exploreRunning()
	if t == nil || ns <= 0 {
		return false
	}
	t.When = exploreTimerStep(t, heddlesched.Arm, nil, exploreS.Now+ns)
	t.Op.Kind = heddlesched.Fire
	explorePause(t, t)
	exploreStep()
	return true
}

// explorePause comes before t waits for nothing but its own sleep or a timer.
func explorePause(t, timer *exploreTask) {
	if exploreCallerAt(t.Op.Site, explorePauses) == exploreVisible {
		exploreS.Pauses(timer)
	}
}

func exploreNewTimer(tt *timeTimer, when, period int64, f func(any, uintptr, int64), arg any, c *hchan) bool {
	t := exploreRunning()
	if t == nil {
		return false
	}
	when = exploreTimerStep(t, heddlesched.Arm, nil, when)
	tt.f, tt.arg, tt.period, tt.init = f, arg, period, true
	if e := efaceOf(&arg); e._type.Kind() == abi.Chan { // c is nil for a module from before Go 1.23
		c = (*hchan)(e.data)
	}
	systemstack(func() {
		timer := exploreS.Spawn(t, unsafe.Pointer(&tt.timer), t.Op.Site, true)
		timer.Op.Object, timer.Op.Site, tt.exploreTask = unsafe.Pointer(c), t.Op.Site, timer
		exploreSetTimer(timer, when)
	})
	return true
}

// exploreSetTimer runs a channel's timer at once if it is due, as the first look at the channel would.
func exploreSetTimer(task *exploreTask, when int64) {
	if period := (*timer)(task.Host).period; period != 0 { // a ticker stays one
		task.Period = period
	}
	if task.When = when; when != 0 && when <= exploreS.Now && task.Op.Object != nil {
		when = exploreReal.Fire(task)
	}
	exploreS.SetTimer(task, when)
}

// exploreResetTimer stops a timer if when is 0, and reports whether it was pending.
func exploreResetTimer(tt *timeTimer, when, period int64) bool {
	timer, t := tt.exploreTask, exploreRunning()
	if t == nil { // a finalizer, which may not touch the scheduler: the timer is left to go off in vain
		tt.lock()
		tt.f = func(any, uintptr, int64) {}
		tt.period = 0
		tt.unlock()
		return timer.When != 0
	}
	if moved := exploreTimerStep(t, heddlesched.Rearm, timer.Op.Object, when); when != 0 {
		when, tt.period = moved, period
	}
	pending := timer.When != 0
	if tt.isChan && timerchandrain(tt.hchan()) {
		pending = true
	}
	if raceenabled {
		racerelease(unsafe.Pointer(&tt.timer))
	}
	systemstack(func() { exploreSetTimer(timer, when) })
	return pending
}

func (*exploreWorld) Fire(task *exploreTask) (next int64) {
	t, mp := (*timer)(task.Host), getg().m
	curg := mp.curg // whose race context must not leak into the timer's
	mp.curg, explore.firing = nil, task
	explore.firingM.set(mp)
	t.lock()
	t.when = task.When
	t.unlockAndRun(exploreS.Now, nil)
	next, t.when = t.when, 0
	mp.curg, explore.firingM = curg, 0
	return next
}

// exploreBubble stands in for synctest.Run.
func exploreBubble(f func()) bool {
	t := exploreRunning()
	if t == nil {
		return false
	}
	if t.Bubble != nil {
		panic("synctest.Run called from within a synctest bubble")
	}
	b := new(heddlesched.Bubble)
	b.Start, t.Bubble = exploreS.Now, b
	newproc(*(**funcval)(unsafe.Pointer(&f)))
	t.Bubble = nil
	exploreRest(t, heddlesched.Join, b)
	if b.Alive > 0 {
		panic(plainError("deadlock: main bubble goroutine has exited but blocked goroutines remain"))
	}
	return true
}

// exploreBubbleWait stands in for synctest.Wait.
func exploreBubbleWait() bool {
	t := exploreRunning()
	if t == nil || t.Bubble == nil {
		return false
	}
	exploreRest(t, heddlesched.Rest, t.Bubble)
	return true
}

// exploreRest waits until no other task can move. All that those of the bubble did happens before that.
func exploreRest(t *exploreTask, kind heddlesched.Kind, b *heddlesched.Bubble) {
	site, _ := exploreSite(t, exploreLocks)
	exploreDescribe(t, kind, unsafe.Pointer(b), 0, site)
	exploreStep()
	exploreAcquire(b)
}

// exploreAcquire orders the tasks that have ended, and the others of a bubble or of all, before this one.
func exploreAcquire(b *heddlesched.Bubble) {
	if !raceenabled {
		return
	}
	for _, t := range exploreS.Goroutines() {
		if b == nil || t.Bubble == b {
			racereleasemergeg((*g)(t.Host), unsafe.Pointer(&exploreS))
		}
	}
	raceacquire(unsafe.Pointer(&exploreS))
}
