import "sync"

// An object is not put into a sync.Pool twice without a Get of it in between.
//
// Two later Gets would return the same object, to users who each think that it is theirs.
spec sync.PoolNoDoublePut(x any) error {
	create put: before (*sync.Pool).Put(_, x) if id(x) > 0
	got: after (*sync.Pool).Get(_) -> x
	fsm {
		out: put -> in
		in: got -> out, put -> fail
	}
	report "this object is in the pool already"
	advice "Put it back once; look for a deferred Put as well as a direct one."
}

// A goroutine does not take a read lock that it already holds.
//
// If a writer asks for the lock in between, the second RLock waits for the writer, and the writer for the first.
spec sync.NoRecursiveRLock(mu *sync.RWMutex, g goroutine) warning {
	var written bool
	var depth int
	create locked: before mu.Lock() do written = true
	create again: before mu.RLock() on g if depth > 0 do depth++
	create first: before mu.RLock() on g unless again do depth = 1
	released: before mu.RUnlock() on g if depth > 0 do depth--
	handed: before mu.RUnlock() unless released do depth = 0
	ere never again
	report error "this goroutine holds the read lock already, and the mutex has writers" if written
	report "this goroutine holds the read lock already"
	advice "Call an unlocked variant of the method from inside the lock."
}
