import (
	"bufio"
	"bytes"
	"compress/gzip"
	"strings"
	"sync"
	"unsafe"
)

// An object is not put into a sync.Pool twice without a Get of it in between.
//
// Two later Gets would return the same object, to users who each think that it is theirs.
spec sync.PoolNoDoublePut(x any) error {
	create put: before (*sync.Pool).Put(_, x) if id(x) > 0 && !isRaw(x)
	got: after (*sync.Pool).Get(_) -> x
	fsm {
		out: put -> in
		in: got -> out, put -> fail
	}
	report "this object is in the pool already"
	advice "Put it back once; look for a deferred Put as well as a direct one."
}

// isRaw reports whether the size of what x points to is unknown. Package reflect pools pointers to nothing.
func isRaw(x any) bool {
	switch x.(type) {
	case unsafe.Pointer:
		return true
	}
	return false
}

// An object is not used between its Put into a sync.Pool and the Get that returns it.
//
// Another goroutine may own it by then. The rule knows bytes.Buffer, strings.Builder, bufio.Writer and gzip.Writer.
spec sync.PoolNoUseAfterPut(x any) error {
	create put: before (*sync.Pool).Put(_, x) if isWriter(x)
	got: after (*sync.Pool).Get(_) -> x if isWriter(x)
	used: before (*bytes.Buffer).Write(x, _) | (*bytes.Buffer).WriteString(x, _) | (*bytes.Buffer).ReadFrom(x, _) | (*bytes.Buffer).Reset(x)
		| (*bytes.Buffer).Bytes(x) | (*bytes.Buffer).String(x) | (*bytes.Buffer).Read(x, _) | (*bytes.Buffer).WriteTo(x, _)
		| (*strings.Builder).Write(x, _) | (*strings.Builder).WriteString(x, _) | (*strings.Builder).String(x)
		| (*bufio.Writer).Flush(x) | (*bufio.Writer).Reset(x, _)
		| (*gzip.Writer).Write(x, _) | (*gzip.Writer).Close(x) | (*gzip.Writer).Reset(x, _)
	fsm {
		out: put -> in
		in: got -> out, used -> fail
	}
	report warning "{used} was called on an object that had been put back in its pool" if testfile
	report "{used} was called on an object that had been put back in its pool"
	advice "Put it back last. Deferred calls run in reverse order, and before the caller sees the result."
}

func isWriter(x any) bool {
	switch x.(type) {
	case interface{ Grow(int) }, interface{ Flush() error }:
		return true
	}
	return false
}

// Two locks are never taken in both orders.
//
// Two goroutines that do so at the same time wait for each other. TryLock, read locks, and orders that are all under one
// outer lock do not count.
spec sync.LockOrder(a, b *sync.Mutex) warning {
	// The locks that have, at some time, not been held around the two.
	var loose int
	reversed: before a.Lock() holding b from user if others &^ loose == 0
	create ordered: before b.Lock() holding a do loose |= ^others
	hold locked: before a.Lock()
	hold locked: after a.TryLock() -> ok if ok
	release unlocked: before a.Unlock()
	ere never reversed
	report "these two locks have also been taken in the opposite order"
	advice "Take them in one order everywhere, or let go of the first before you take the second."
}

// A goroutine does not take a read lock that it already holds.
//
// If a writer asks for the lock in between, the second RLock waits for the writer, and the writer for the first. It is
// a warning as long as the mutex has had no writer.
spec sync.NoRecursiveRLock(mu *sync.RWMutex) warning {
	var written bool
	var reader int
	create again: before mu.RLock() if holds(mu) do reader = self, written = marked(mu) showing caller
	hold reading: before mu.RLock()
	release done: before mu.RUnlock()
	// A hold that is handed to another goroutine is no recursion, so the same one must let go.
	unwound: before mu.RUnlock() if holds(mu) && reader == self do reader = 0
	mark locked: before mu.Lock() from user
	ere never unwound
	report error at again "this goroutine holds the read lock already, and the mutex has writers" if written
	report at again "this goroutine holds the read lock already"
	advice "Call an unlocked variant of the method from inside the lock."
}

// The Add that lifts a WaitGroup's counter from zero comes before Wait.
//
// An Add inside the new goroutine may run after Wait has seen zero and returned. It is an error if that has happened
// to a goroutine that had never waited for anything, and a warning if the order was luck, with no mutex held.
spec sync.WaitGroupAddBeforeWait(wg *sync.WaitGroup) error {
	var waiter, started, adder, starter int
	// The counter is the upper half of the state.
	create waited: before wg.Wait() do waiter = self, started = spawned
	joined: before wg.Wait() if starter == self
	late: before wg.Add(n) from user if n > 0 && fresh() && peek(&wg.state)>>32 == 0 && parent == waiter && birth <= started
	create added: before wg.Add(n) unless late if n > 0 && fresh() && !holds(nil) && peek(&wg.state)>>32 == 0 do adder = self, starter = parent
	added: before wg.Add(n) from user if n > 0 && !fresh() && !holds(nil) && peek(&wg.state)>>32 == 0 && parent == waiter && birth <= started
		do adder = self, starter = parent
	overlapped: before wg.Add(n) if n < 0 && involved() && adder == self && starter == waiter && birth <= started do adder = 0, starter = 0
	done: before wg.Add(n) if n < 0 && involved() && adder == self do adder = 0
	fsm {
		idle: late overlapped -> fail, done -> counted
		counted: late overlapped joined -> fail, added -> idle
	}
	report "Add was called in a new goroutine, after Wait had found the counter at zero" if late
	report warning at added "Add was called inside the goroutine that Wait is meant to wait for"
	advice "Call Add before the go statement, or use wg.Go."
}
