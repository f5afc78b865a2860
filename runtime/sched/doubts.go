package sched

// Doubts are reasons why an execution may have depended on more than its steps show.
type Doubts uint16

// The doubts.
const (
	Outside    Doubts = 1 << iota // system calls, cgo, finalizers or signals
	HiddenLock                    // a task waited for a lock inside the standard library
	HiddenLoop                    // a loop that seemed stuck ended by itself
	Crowd                         // too many partners on one channel to offer them all
	Random                        // the test has drawn random numbers
	Lingering                     // a goroutine was still running long after the test
	Busy                          // time passed while tasks ran, with timers pending
	LooseRace                     // a data race on an access whose exact moment is unknown
	TooLong                       // more steps or tasks than the search can analyse
	Withheld                      // a timer could have fired early, if fewer had done so
	Underflow                     // a sync.WaitGroup can drop below zero
	Unseen                        // code has run whose use of memory is not known
	Alone                         // the test is parallel, and no other ran beside it
	MapOrder                      // the test has ranged over a map

	// Caveats are the doubts that only narrow a proof.
	Caveats = Alone | MapOrder
)
