package sched

import (
	"testing"
	"unsafe"
)

// A lockWorld has only mutexes, each a bool, and counts how often the scheduler looks at one.
type lockWorld struct{ looks int }

func (w *lockWorld) State(_ Kind, object unsafe.Pointer) State {
	if w.looks++; *(*bool)(object) {
		return 0
	}
	return CanTake
}

func (*lockWorld) Fire(*Task) int64         { return 0 }
func (*lockWorld) Fingerprint(*Task) uint64 { return 0 }
func (*lockWorld) RealTime() int64          { return 0 }

// looksPerStep runs goroutines that each sleep while they hold one lock. They unlock it by a step, or unnoticed.
func looksPerStep(t *testing.T, goroutines int, unlock Kind) int {
	t.Helper()
	world, held := new(lockWorld), false
	s := &Scheduler{World: world, Clock: Clock{Now: 1}, Patience: FullPatience}
	harness := s.Spawn(nil, nil, 0, false)
	s.Begin(harness, new(InOrder), 1, 1<<30)
	harness.Op.Kind = Await
	main := s.Spawn(harness, nil, 0, false)
	for range goroutines {
		s.Spawn(main, nil, 0, false)
	}
	main.Op.Kind = Await
	for task := s.Next(); task != harness; task = s.Next() {
		next := Op{Kind: Lock, Object: unsafe.Pointer(&held), Site: uintptr(task.Steps)}
		switch task.Op.Kind {
		case Lock:
			held, next.Kind, task.When = true, Fire, s.Now+Millisecond
		case Fire:
			next.Kind = unlock
		case unlock:
			held = false
			s.Exit(task)
			continue
		}
		task.Op = next
		s.Stop(task)
	}
	if left := len(s.Survivors()) - 1; left != 0 {
		t.Fatalf("%d of %d goroutines never got the lock", left, goroutines)
	}
	return world.looks / s.Steps
}

func TestAStepInACrowdDoesNotGrowWithIt(t *testing.T) {
	if small, large := looksPerStep(t, 2000, Unlock), looksPerStep(t, 20_000, Unlock); large > small {
		t.Errorf("%d looks a step among 2,000 goroutines, and %d among 20,000", small, large)
	}
}

func TestACrowdNoticesALockThatNoStepFrees(t *testing.T) { looksPerStep(t, 2*manyTasks, Yield) }
