package monitor

import "github.com/heddle/heddle/runtime/host"

// A Goroutine is what the monitors know about one goroutine. It goes with the record that Go's runtime has of the
// goroutine, which is never freed, and only that goroutine changes it. What most events need is on the first cache line.
type Goroutine struct {
	more       *scratch // made at first need, and kept for the next goroutine in this record
	held       int      // see holds
	muted      int32    // conditions are running, whose calls raise no events
	once       int32    // calls of sync.Once.Do that are under way
	id         uint64
	salt       uint64 // makes the identities of its locals its own
	locals     *local
	localSpecs uint64 // is to the locals what specs is to a shard
	involved   uint64 // a bit for each spec of which it has changed a monitor

	test           *Test
	parent         uint64
	birth, spawned uint32   // its place among its parent's children, and the number of its own
	guarded        *Event   // the one event that is raised while it is muted: the one whose condition is running
	attempt        *attempt // the innermost that is running
	startedIn      *attempt // the one that its parent was in
	samples        uint32   // calls of Sampled
	leads          bool     // it runs a test's function
	watched        bool     // it is an object of some monitor
	_              uint64   // fills the second cache line
}

type scratch struct {
	memos  [8]memo
	locals pool[local]
	holds
	home *shard // of the goroutine itself
}

func (g *Goroutine) scratch() *scratch {
	if g.more == nil {
		g.more = host.New[scratch]()
	}
	return g.more
}

// Start begins a goroutine's life. It belongs to the test of its parent, which may be nil.
func (g *Goroutine) Start(id uint64, parent *Goroutine) {
	g.id, g.salt = id, mix(id)
	if parent != nil {
		parent.spawned++
		g.parent, g.birth, g.test = parent.id, parent.spawned, parent.test
		g.startedIn = parent.attempt.use()
	}
}

// Exit ends the life of a goroutine and of the objects on its stack.
func (g *Goroutine) Exit() {
	g.DropLocals()
	if g.watched {
		g.more.home.buryAll(died)
	}
	for g.attempt != nil { // only if the goroutine was ended without its deferred calls
		g.Conclude(true, false, host.Stack{})
	}
	g.startedIn.release()
	*g = Goroutine{more: g.more}
}

// Mute stops, or with -1 resumes, the raising of events on the goroutine.
func (g *Goroutine) Mute(delta int32) { g.muted += delta }

// Guard mutes the goroutine for all but one event, or with nil undoes that.
func (g *Goroutine) Guard(e *Event) {
	if g.guarded = e; e != nil {
		g.muted++
	} else {
		g.muted--
	}
}

// Muted reports whether the goroutine is evaluating a condition or printing a finding.
func (g *Goroutine) Muted() bool { return g.muted > 0 }

// Once counts the goroutine into, or with -1 out of, a call of sync.Once.Do.
func (g *Goroutine) Once(delta int32) { g.once += delta }
