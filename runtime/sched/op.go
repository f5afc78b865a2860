package sched

import "unsafe"

// A Kind is a kind of operation.
type Kind uint8

// The kinds. Those up to Now are light: they never block, and never change what another task can do.
const (
	Read       Kind = iota // plain memory
	Write                  // plain memory
	LooseRead              // plain memory, where the real access may come some steps later
	LooseWrite             // likewise
	Now                    // reading the clock

	Resume    // starting, or going on after a wake-up
	Yield     // runtime.Gosched
	Load      // of an atomic or a sync.Map
	Length    // of a channel
	Store     // to an atomic, a sync.Map or a sync.Pool
	Notify    // Signal and Broadcast of a sync.Cond
	Enlist    // the start of its Wait
	Signalled // the end of its Wait
	Lock
	TryLock
	Unlock
	RLock
	TryRLock
	RUnlock
	WLock    // Lock of a sync.RWMutex
	WAcquire // the end of a WLock that had to wait for readers
	Once
	OnceDone
	Add // Add and Done of a sync.WaitGroup
	Wait
	Comm // send, receive and select
	Close
	Arm   // making a timer, or starting to sleep
	Rearm // Stop and Reset of a timer
	Fire  // a timer's going off, or the end of a sleep
	Poll  // waiting for a file or a socket
	Sema  // waiting for another user of a file or a socket
	Rest  // synctest.Wait
	Join  // the end of synctest.Test
	Await // heddle's own wait for the end of an execution
)

// Light reports whether operations of this kind can run on a lease. See [Scheduler.Lease].
func (k Kind) Light() bool { return k <= Now }

// OfSync reports whether operations of this kind are those of locks, sync.Once and sync.WaitGroup.
func (k Kind) OfSync() bool { return Lock <= k && k <= Wait }

// isOutsider reports whether operations of this kind wait for something that is no step.
func (k Kind) isOutsider() bool { return Poll <= k && k <= Join }

func (k Kind) String() string {
	return [...]string{
		"read", "write", "read", "write", "read the clock", "run", "yield", "load", "length", "store", "signal", "wait for a signal", "signalled",
		"lock", "try to lock", "unlock", "read-lock", "try to read-lock", "read-unlock", "lock", "lock", "once", "once done",
		"add", "wait", "channel", "close", "set a timer", "change a timer", "timer", "wait for I/O", "wait for a file",
		"synctest.Wait", "synctest.Test", "wait for the test",
	}[k]
}

// An Op is the operation that a task is about to carry out.
type Op struct {
	Kind   Kind
	Polls  bool // for Comm: there is a default case
	Hidden bool // it is the standard library's own, and is a step only because it had to wait
	Object unsafe.Pointer
	Size   uintptr // of memory or of an atomic; 0 for other objects
	Delta  int     // for Add; the ticket of Signalled; for TryLock and Unlock, 1 if the object is a sync.RWMutex
	Site   uintptr // the return address in the code that asked for it
	Cases  []Case  // for Comm
}

// lockKind tells, for operations that both sorts of mutex have, which sort the object is.
func (op *Op) lockKind() Kind {
	if op.Delta != 0 || op.Kind == TryRLock {
		return WLock
	}
	return Lock
}

// Sort returns the kind by which [World.State] knows the operation's object.
func (op *Op) Sort() Kind {
	switch op.Kind {
	case TryLock, TryRLock, Unlock:
		return op.lockKind()
	case RUnlock, WAcquire:
		return WLock
	case OnceDone:
		return Once
	case Close, Fire, Rearm, Length:
		return Comm
	}
	return op.Kind
}

// A Case is one case of a select, or a lone send or receive.
type Case struct {
	Chan  unsafe.Pointer
	Index int32 // in the select
	Send  bool
	Sync  bool // the channel has no buffer
	Ticks bool // it is a ticker's
}

// State says which blocking operations an object would let through.
type State uint8

// The bits of a State.
const (
	CanTake State = 1 << iota // receive, lock, or pass a Wait
	CanGive                   // send, or read-lock
)

// Needs returns the state in which the case can proceed by itself.
func (c *Case) Needs() State {
	if c.Send {
		return CanGive
	}
	return CanTake
}

// Needs returns the state that the object must be in for the operation to be enabled, or 0 for any.
func (k Kind) Needs() State {
	switch k {
	case Lock, Once, Wait, Poll, Sema:
		return CanTake
	case RLock, WLock:
		return CanGive
	}
	return 0
}

// Signals returns how many tickets a sync.Cond has called, given the Object of an operation on it.
func Signals(object unsafe.Pointer) uint32 { return *(*uint32)(object) }

// Counter returns the counter of a sync.WaitGroup, given the Object of an operation on it.
func Counter(object unsafe.Pointer) int32 { return int32(*(*uint64)(object) >> 32) }

// Called reports whether a Signalled is enabled when its sync.Cond has called so many tickets.
func Called(ticket int, signals uint32) bool { return int32(uint32(ticket)-signals) < 0 }

// A Name identifies a task in every execution of a test: it depends only on who made the task, and on
// how many that one had made before.
type Name uint32

// A Key identifies a move in every execution that offers it.
type Key struct {
	Task, Partner     Name
	Case, PartnerCase int32
}

// Values of a Key's Case, other than the position in Op.Cases.
const (
	Default  = -1 // take the default case
	Park     = -2 // join the real wait queues, because time is about to pass, or in a crowd
	Announce = -3 // hold off new readers, and wait for the present ones
)

// A Move is one step that the program can take. An exchange on a channel without a buffer is one move
// of two tasks, of which Task is the sender.
type Move struct {
	Task, Partner     *Task
	Case, PartnerCase int32
}

// Key returns the key of the move.
func (m *Move) Key() Key {
	k := Key{Task: m.Task.Name, Case: m.Case}
	if m.Partner != nil {
		k.Partner, k.PartnerCase = m.Partner.Name, m.PartnerCase
	}
	return k
}

// Has reports whether t takes part in the move.
func (m *Move) Has(t *Task) bool { return m.Task == t || m.Partner == t && t != nil }
