//go:build go1.26

// Package tape defines an input as a set of named choices, and the messages by which the driver has the
// two versions of a program run one.
//
// A choice is named by the path of the value that it decides, not by its place in a sequence. So the two
// versions agree on every value that both ask for, in whatever order they ask, and changing one choice
// leaves the others alone.
package tape

import "time"

// A Key names a choice.
type Key uint64

// At returns the key of a numbered part.
func (k Key) At(i int) Key { return Key(mix(uint64(k) + uint64(i) + 1)) }

// In returns the key of a named part.
func (k Key) In(name string) Key {
	for i := range len(name) {
		k = (k ^ Key(name[i])) * 0x100000001b3
	}
	return Key(mix(uint64(k)))
}

// A Kind says what a choice decides. For every kind, the zero value is the simplest.
type Kind uint8

// The kinds.
const (
	Pick     Kind = iota // Num is below Bound
	Length               // Num is at most Bound
	Signed               // Num holds an integer of Bound bits, sign-extended
	Unsigned             // Num holds an integer of Bound bits
	Float                // Num holds the bits of a float64
	Text                 // Str
)

// A Choice is one decision in the making of an input.
type Choice struct {
	Key        Key
	Kind       Kind
	Bound, Num uint64
	Str        string
}

// An Input decides the arguments of one call, and all that the call finds around it.
type Input struct {
	Choices []Choice
	Seed    uint64 // decides the other choices; with 0 they are the simplest
	Tame    bool   // the seed gives no huge numbers
	Size    Size
	Random  uint64 // seeds math/rand
	Jitter  uint64 // unless 0, seeds the switches between goroutines
}

// A Size bounds the numbers and lengths of an input, be they given or drawn.
type Size uint8

// The sizes, from the largest.
const (
	Unbounded Size = iota
	Modest         // one choice in eight is left as it is
	Small
	Tiny
)

// A Request asks for some inputs to be run. The answer is one Outcome for each, in order.
type Request struct {
	Setup  *Setup // for this request and those after it
	Inputs []Input
	Steps  uint64 // after this many a run counts as endless
	Level  Level
	// Singly asks for each outcome at once, so that the input which kills the process is known.
	Singly bool
}

// A Level says how much an Outcome holds.
type Level uint8

// Each level adds to those before.
const (
	Sums     Level = iota
	Feedback       // Choices, Hints and Passed
	Texts          // the facts' texts, and the fact "before"
	Source         // Script and Call
)

// A Setup names the function to call.
type Setup struct {
	Package, Target string
	Needs           Needs
	Words           Dictionary
	Twins           []uint32 // the sites of the statements that both versions have, in the same order in both
	Changed         []uint32 // the coverage sites to report
	Forks           []uint32 // sites of the changed code; coverage is counted afresh for runs that pass a rare one
	RealTime        bool     // for code that cannot run on a fake clock
}

// Needs says what a function, with all that it reaches, needs around it.
type Needs struct {
	Environment     []string // the variables that it reads
	Fields          []string // the names of those that it uses
	Optional        []int    // the parameters that it compares with nil
	Files           bool     // it opens some
	Zoned           bool     // the local time zone may matter
	Scans           bool     // it uses a bufio.Scanner
	Fetches         bool     // it sends HTTP requests
	Encloses        bool     // its changed code has a function literal, or puts a function in a field
	Remembers       bool     // it uses a variable or can change its receiver, so one call may affect the next
	Clock, Reflects bool
}

// An Outcome is what one version did with one input.
type Outcome struct {
	Status   Status
	Facts    []Fact
	Changed  []uint32 // those of Setup.Changed that the call reached
	Features []uint32 // coverage that this process had not seen: site<<3 | a class of count below 7
	Forged   bool     // the input has private state that was filled in directly
	Random   bool     // the call used math/rand
	Chose    bool     // some choice was asked for, or a random number
	Refused  string   // the first effect that was not carried out

	Questions Questions
	Path      Key           // sums up how often, roughly, the call passed each of Setup.Twins
	Cost      time.Duration // of processor time, roughly

	Passed  map[uint32]uint8 // what Path sums up: by place in Setup.Twins, the class of the count
	Choices []Choice
	Hints   []Hint
	Script  []string // Go statements that play the input
	Call    string
}

// A Status says how a run ended.
type Status uint8

// The statuses.
const (
	Rejected Status = iota // the input could not be made
	Ended                  // by a return, a panic or an exit
	Crashed                // by a run-time error
	Blocked
	Endless
	Lost // the process died or stalled for reasons that say nothing of the code's meaning
)

// A Fact is one observation, such as the result or the output.
type Fact struct {
	Name string
	Sum  uint64
	Text string
	// Opaque is set if it involves a type that only one version has.
	Opaque bool
	Cut    bool // it is too large, and only its start is described
}

// Questions sums up the calls to fakes, leaving out those that only ask an interface the same thing again.
type Questions struct {
	Sum     Key
	Repeats int  // the calls that were left out
	Fickle  bool // one of those got a new answer
}

// A Hint is a comparison that the code made: X and Y would be equal if a choice were different.
type Hint struct {
	Kind Kind
	Op   uint8
	X, Y uint64
	S, T string
}

// A Use says what is done with a package's variable. Every one is restored before each run.
type Use int

// The uses.
const (
	Restored Use = iota // only one version has it
	Observed
	Varied   // observed, and sometimes part of the input
	Injected // observed, and always part of the input
)

// Outside starts the name of a fact that sums up how a member of another package was called or set.
const Outside = "outside "

// Stored follows Outside in the name of a fact which says that a value holds a declared function. Two of
// different names may or may not do the same.
const Stored = "function "
