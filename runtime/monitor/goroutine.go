package monitor

import "github.com/heddle/heddle/runtime/host"

// A Goroutine is what the monitors know about one goroutine. It goes with the record that Go's runtime has of the
// goroutine, which is used again and never freed. Only that goroutine changes it.
type Goroutine struct {
	life
	holds       [16]hold // beyond the room for them, the oldest is forgotten
	memos       [8]memo
	spareLocals pool[local]
	ownHome     *shard
	_           [4]uint64 // fills the last cache line
}

// A life is what starts anew with each goroutine. What most events need is on its first cache line.
type life struct {
	held       int32 // the number of holds
	muted      int32 // conditions are running, whose calls raise no events
	id         uint64
	salt       uint64 // makes the identities of its locals its own
	locals     *local
	localSpecs uint64 // is to the locals what specs is to a shard
	involved   uint64 // a bit for each spec of which it has changed a monitor
	test       *Test
	attempt    *attempt // the innermost that is running

	startedIn      *attempt // the one that its parent was in
	parent         uint64
	birth, spawned uint32 // its place among its parent's children, and the number of its own
	guarded        *Event // the one event that is raised while it is muted: the one whose condition is running
	once           int32  // calls of sync.Once.Do that are under way
	samples        uint32 // calls of Sampled
	leads          bool   // it runs a test's function
	watched        bool   // it is an object of some monitor
	latest         *local // that was looked for
	_              uint64
}

// Threads stands for the stacks that threads have of their own, on which timers run woven code. It raises no events.
var Threads = Goroutine{life: life{muted: 1}}

// Start begins a goroutine's life. It belongs to the test of its parent, which may be nil.
func (g *Goroutine) Start(id uint64, parent *Goroutine) {
	g.id, g.salt = id, mix(id)
	if parent != nil && parent != &Threads {
		parent.spawned++
		g.parent, g.birth, g.test = parent.id, parent.spawned, parent.test
		g.startedIn = parent.attempt.use()
	}
}

// Exit ends the life of a goroutine and of the objects on its stack.
func (g *Goroutine) Exit() {
	g.DropLocals()
	if g.watched {
		g.ownHome.buryAll(died)
	}
	for g.attempt != nil { // only if the goroutine was ended without its deferred calls
		g.Conclude(true, false, host.Stack{})
	}
	g.startedIn.release()
	g.life = life{}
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
