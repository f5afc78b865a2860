//go:build go1.21

// Package probe receives the calls that the coverage pass puts in a program.
//
// A program that has covered packages must link this one, under the path that the pass was given. It
// imports nothing, so its one file can be copied into any module. It takes no locks: when goroutines
// run in parallel some feedback may be lost.
package probe

// Size is the number of counters. Sites share a counter if their numbers are equal modulo Size.
const Size = 1 << 20

// An Op is a relation between two operands.
type Op = uint8

// The relations. Those from Prefix on stand for functions of packages strings and bytes.
const (
	Equal Op = iota
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	Prefix
	Suffix
	Contains
)

// A Kind says which fields of a Comparison hold its operands.
type Kind uint8

// The kinds.
const (
	Integer Kind = iota // X and Y, sign-extended
	Real                // F and G
	Text                // S and T
)

// A Comparison is one evaluation of a relation.
type Comparison struct {
	Site uint32
	Op   Op
	Kind Kind
	X, Y uint64
	F, G float64
	S, T string
}

var (
	// Steps counts the sites that have been passed since Reset.
	Steps uint64
	// OnLimit, if set, is called at every step after the first Limit.
	OnLimit func()
	Limit   uint64
	// Logging turns on the log that Comparisons returns.
	Logging bool

	counts  [Size]uint8
	reached [Size]uint32
	nreach  uint32
	log     [1024]Comparison
	nlog    uint32
	logged  [1 << 12]uint8 // for each site, roughly: a loop must not fill the log
	left    string
)

// Reset forgets all feedback. It takes time in proportion to the sites that were reached.
func Reset() {
	for _, site := range Reached() {
		counts[site] = 0
	}
	if nlog > 0 {
		logged = [len(logged)]uint8{}
	}
	Steps, nreach, nlog = 0, 0, 0
}

// Reached returns the sites that have been passed since Reset. The slice is valid until the next.
func Reached() []uint32 { return reached[:min(nreach, Size)] }

// Count returns how often a site has been passed since Reset, up to 255.
func Count(site uint32) uint8 { return counts[site%Size] }

// Comparisons returns the first few evaluations of each relation since Reset. The slice is valid until
// the next.
func Comparisons() []Comparison { return log[:min(nlog, uint32(len(log)))] }

// Hit counts a site. It returns 0, so that it can stand in a condition.
func Hit(site uint32) int {
	site %= Size
	n := counts[site]
	if n == 0 {
		reached[nreach%Size] = site
		nreach++
	}
	if n < 255 {
		counts[site] = n + 1
	}
	if Steps++; Steps > Limit && OnLimit != nil {
		OnLimit()
	}
	return 0
}

func note(c Comparison) {
	const perSite, longest = 6, 256
	n := &logged[c.Site%uint32(len(logged))]
	if at := nlog; *n < perSite && at < uint32(len(log)) && len(c.S) <= longest && len(c.T) <= longest {
		// The strings may be views of bytes that are about to change.
		c.S, c.T = string([]byte(c.S)), string([]byte(c.T))
		log[at] = c
		*n, nlog = *n+1, at+1
	}
}

// decide returns 1 if the relation holds and 0 if not. The three outcomes of a comparison are counted
// at the three sites from its own on, so that reaching a boundary counts as progress.
func decide[T int64 | uint64 | float64 | string](site uint32, op Op, x, y T) int {
	var holds bool
	switch {
	case x == y:
		Hit(site)
		holds = op == Equal || op == LessEqual || op == GreaterEqual
	case op <= NotEqual:
		Hit(site + 1)
		holds = op == NotEqual
	case x < y:
		Hit(site + 1)
		holds = op == Less || op == LessEqual
	case x > y:
		Hit(site + 2)
		holds = op == Greater || op == GreaterEqual
	}
	if holds {
		return 1
	}
	return 0
}

// Int evaluates a relation between signed integers, as 1 or 0.
func Int(site uint32, op Op, x, y int64) int {
	if Logging {
		note(Comparison{Site: site, Op: op, Kind: Integer, X: uint64(x), Y: uint64(y)})
	}
	return decide(site, op, x, y)
}

// Uint is Int for unsigned integers.
func Uint(site uint32, op Op, x, y uint64) int {
	if Logging {
		note(Comparison{Site: site, Op: op, Kind: Integer, X: x, Y: y})
	}
	return decide(site, op, x, y)
}

// Float is Int for floating-point numbers.
func Float(site uint32, op Op, x, y float64) int {
	if Logging {
		note(Comparison{Site: site, Op: op, Kind: Real, F: x, G: y})
	}
	return decide(site, op, x, y)
}

// String is Int for strings.
func String(site uint32, op Op, x, y string) int {
	if Logging {
		note(Comparison{Site: site, Op: op, Kind: Text, S: x, T: y})
	}
	return decide(site, op, x, y)
}

// Left notes the first argument of a function such as strings.HasPrefix, and returns it.
func Left(s string) string {
	if Logging {
		left = string([]byte(s))
	}
	return s
}

// Right notes the second argument, and returns it.
func Right(site uint32, op Op, s string) string {
	if Logging {
		note(Comparison{Site: site, Op: op, Kind: Text, S: left, T: s})
	}
	return s
}

// LeftBytes is Left for package bytes.
func LeftBytes(b []byte) []byte {
	if Logging {
		left = string(b)
	}
	return b
}

// RightBytes is Right for package bytes.
func RightBytes(site uint32, op Op, b []byte) []byte {
	if Logging {
		Right(site, op, string(b))
	}
	return b
}
