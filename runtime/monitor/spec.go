// Package monitor checks specs in a woven program.
//
// A monitor is the state of one spec for one combination of objects. Hooks in woven code raise events,
// which [Call.Raise] routes to monitors through tables keyed by the objects' addresses (see home.go). Nothing here
// points at a watched object or lives on the heap: objects die when they would have died anyway, the
// collector's sweeper says so ([Sweep]), and no allocation count changes.
//
// Spin locks are taken in this order, and never two of a kind: shard, monitor, one of test, walks and pending,
// and last a pool's.
//
// The package knows no spec by name. The driver adds a generated file that passes them to [Install].
package monitor

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/record"
)

// Limits of one spec. The spec compiler enforces them.
const (
	MaxParams = 3
	MaxVars   = 4
	MaxArgs   = 4
)

// A Mask is a set of a spec's parameters.
type Mask uint8

const masks = 1 << MaxParams

// isSingle reports whether the set has at most one parameter.
func (m Mask) isSingle() bool { return m&(m-1) == 0 }

// first returns the lowest parameter in the set, or 0.
func (m Mask) first() int { return min(int(m&-m)>>1, MaxParams-1) }

// A Spec is a compiled property.
type Spec struct {
	Name, Advice string
	Off          bool // not in the default set
	Values       Mask // parameters that are numbers or strings, and never die
	// Aloof says that the conditions read nothing that needs a lock, so that the race detector can be told to
	// ignore what they synchronise on, which could hide a race.
	Aloof    bool
	Abandons bool // some condition asks whether the output was abandoned
	Symbols  []string
	Events   []*Event // those of kind End come last
	Reports  []Report
	Machine  Machine

	number   uint16
	seed     uint64
	enabled  bool
	mayFail  bool            // some report is an error
	severity record.Severity // the user's choice, if any
	arming   spinLock
	armed    host.Int32
	entered  host.Uint64              // a bit for each of the first states that a monitor has been in
	domains  []Mask                   // the sets of parameters that a monitor can have, larger ones first
	filings  [masks][masks - 1]filing // for each domain, a monitor's nodes
	filed    [masks]uint8             // and their number
	room     [masks]Mask              // for domains
	ends     []*Event
	open     uint64 // a bit for each of the first states in which an end of life would break the rule
}

// A filing is the plan of one node.
type filing struct {
	by     Mask
	anchor uint8
	sought bool // by events. Otherwise it is there for the death of its object
}

// A Kind says what an event does besides stepping monitors.
type Kind uint8

// The kinds of event.
const (
	Plain   Kind = iota
	Create       // starts a monitor
	End          // an object has died, or the process ends
	Hold         // adds an object to those that the goroutine holds
	Release      // takes it out again
	Mark         // marks an object for the rest of its life
)

// A Reach says which calls raise an event.
type Reach uint8

// The reaches.
const (
	Anywhere Reach = iota
	FromUser       // not those that the standard library makes
	InUser         // only if the function itself is outside the standard library; it takes the blame
)

// An Event is one way in which a symbol of a spec is raised.
type Event struct {
	// On tells hooks whether to raise the event. They read it as the first byte. It stays false until
	// the event can matter, so that an unused spec costs one load.
	On bool
	// Enabled, the second byte, tells the start of a call whether to defer a hook: On may be true by its end.
	Enabled bool

	Kind        Kind
	Reach       Reach
	Returned    bool // not raised if the call ends in a panic
	Noted       bool // a report refers to the event's place, so it is recorded even if nothing changes
	Asked       bool // another event depends on whether this one has reached a monitor
	ShowsCaller bool // its place has a caller, even in the user's own code
	Symbol      uint8
	Binds       Mask
	Results     Mask // the parameters that are results of the call: new objects, if they are on the stack
	Goroutine   Mask // the parameter that is the goroutine
	Holding     Mask // the parameter that is, in turn, each object that the goroutine holds

	// Apply evaluates the part of the condition that needs the monitor, and if it holds, the actions.
	Apply func(*Scope) bool

	slot     uint8  // among a goroutine's memos
	specBit  uint64 // that of the spec
	unsifted uint64 // the same, if the event can concern an object that has no monitor of the spec
	// shortcut is the seed of the only index that the event can reach, if it is by one object and the logic
	// is an automaton. Otherwise it is 0.
	shortcut uint64
	pairSeed uint64 // the same for an event with holding, which is by two
	idle     uint64 // a bit for each of the first states in which the event has no effect
	number   uint16 // of the spec
	spec     *Spec
	start    spot
}

// A Report words a violation. The first whose condition holds is used.
type Report struct {
	Severity record.Severity
	Message  string
	At       int // the symbol whose place is blamed, or -1 for the event that broke the rule
	If       func(*Scope) bool
}

var installed []*Spec

// prepare works out which combinations of parameters monitors can have, and how events find them.
func (s *Spec) prepare(number int) {
	s.number, s.seed = uint16(number), mix(uint64(number)+1)
	var possible [masks]bool
	for i, e := range s.Events {
		e.start.event, e.start.inReach, e.slot = e, e.Reach == Anywhere, uint8(number+i)
		if e.spec, e.number = s, s.number; e.Kind == End && s.ends == nil {
			s.ends = s.Events[i:]
		}
		possible[e.Binds] = possible[e.Binds] || e.Kind == Create
	}
	for d := range Mask(masks) { // a union comes after its parts
		for _, e := range s.Events {
			if possible[d] && e.steps() && e.Binds&d != 0 {
				possible[d|e.Binds] = true
			}
		}
	}
	s.domains = s.room[:0]
	for _, d := range [masks]Mask{7, 3, 5, 6, 1, 2, 4, 0} {
		if possible[d] {
			s.domains = append(s.domains, d)
		}
	}
	for _, e := range s.Events {
		if e.specBit = 1 << (number % specBits); e.Kind != Plain || e.Goroutine != 0 || e.Holding != 0 && len(s.domains) > 1 {
			e.unsifted = e.specBit
		}
		if e.Kind == Mark {
			e.shortcut = s.marks().seed()
		} else if e.Holding != 0 && len(s.domains) == 1 && e.Binds&s.Values == 0 {
			e.pairSeed = index{s, s.domains[0], e.Binds}.seed()
		} else if e.steps() && len(s.domains) == 1 && len(s.Machine.Next) > 0 && e.Binds.isSingle() && e.Binds&^s.domains[0]|e.Goroutine == 0 {
			e.shortcut = index{s, s.domains[0], e.Binds}.seed()
		}
	}
}

// plan works out the nodes of a monitor of the domain: one for each way in which events find it, and one in the home
// of each object that can die. The node for all the objects does for its anchor, if the monitor cannot outlast any.
func (s *Spec) plan(d Mask) {
	sought := uint8(1) << d
	for _, e := range s.Events {
		if (e.steps() || e.Kind == End) && e.Binds&d != 0 {
			sought |= 1 << (e.Binds & d)
		}
	}
	whole, n := index{s, d, d}.anchor(), uint8(0)
	for less := range d + 1 {
		by := d - less
		anchor := index{s, d, by}.anchor()
		mortal := by == 1<<anchor && by&d&^s.Values != 0 && (anchor != whole || sought != 1<<d)
		if sought>>by&1 != 0 || mortal {
			s.filings[d][n] = filing{by, uint8(anchor), sought>>by&1 != 0}
			n++
		}
	}
	s.filed[d] = n
}

// bit stands for the spec in a set. Specs share bits.
func (s *Spec) bit() uint64 { return s.Events[0].specBit }

// Aloof returns that field of the event's spec.
func (e *Event) Aloof() bool { return e.spec.Aloof }

// steps reports whether a call raises the event for monitors.
func (e *Event) steps() bool { return e.Kind == Plain || e.Kind == Create }

// enable switches on the events that matter while the spec has no monitor.
func (s *Spec) enable(on bool) {
	s.enabled = on
	for _, e := range s.Events {
		e.On, e.Enabled = on && e.Kind != Plain, on
	}
}

// arm readies the spec for its first monitor.
func (s *Spec) arm() {
	s.arming.Lock()
	if s.armed.Load() == 0 {
		for _, d := range s.domains {
			s.plan(d)
		}
		for state := range int32(min(len(s.Machine.Hopeful), 64)) {
			if s.rejectsEnd(state) {
				s.open |= 1 << state
			}
			for _, e := range s.Events {
				if (e.Reach == Anywhere || !e.Asked) && e.quiet(state) {
					e.idle |= 1 << state
				}
			}
		}
		s.armed.Store(1)
	}
	s.arming.Unlock()
}

// armFor switches on the events that matter to a monitor in a state. The later states count as one.
func (s *Spec) armFor(state int32) {
	for _, e := range s.Events {
		if state >= lastState || len(s.domains) > 1 || e.Asked || !e.quiet(state) {
			e.On = s.enabled
		}
	}
	for old := s.entered.Load(); !s.entered.CompareAndSwap(old, old|1<<min(state, lastState)); {
		old = s.entered.Load()
	}
}

const lastState = 63

// stateless reports whether the spec is a plain check, which needs no monitor.
func (s *Spec) stateless() bool { return len(s.Machine.Next) == 0 && len(s.Machine.Actions) == 0 }
