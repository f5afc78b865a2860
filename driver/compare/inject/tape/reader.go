//go:build go1.26

package tape

import "math"

// A Reader answers the questions that make an input. Each key has one answer.
type Reader struct {
	// Made lists the choices that have been asked for, if Keep is set.
	Made []Choice
	Keep bool
	Used bool // some choice has been asked for

	input Input
	given map[Key]*Choice
	words *Dictionary
	row   *Row
}

// NewReader returns a reader of an input.
func NewReader(in Input, words *Dictionary) *Reader {
	t := &Reader{input: in, words: words, given: make(map[Key]*Choice, len(in.Choices))}
	for i := range in.Choices {
		t.given[in.Choices[i].Key] = &in.Choices[i]
	}
	if r := Rand(in.Seed); len(words.Rows) > 0 && r.N(2) == 0 {
		// Early rows are the more relevant.
		t.row = &words.Rows[r.N(1+r.N(len(words.Rows)))]
	}
	return t
}

func (t *Reader) choose(c Choice, draw func(*Rand, *Choice)) Choice {
	if given := t.given[c.Key]; given != nil && given.Kind == c.Kind {
		c.Num, c.Str = given.Num, given.Str
	} else if t.input.Seed != 0 {
		r := Rand(mix(t.input.Seed) ^ uint64(c.Key))
		draw(&r, &c)
	}
	c.Clamp()
	if size := t.input.Size; size > Modest || size == Modest && mix(t.input.Seed+uint64(c.Key))%8 > 0 {
		c.reduce([...]int64{Modest: 300, Small: 20, Tiny: 2}[size])
	}
	if t.Used = true; t.Keep {
		t.Made = append(t.Made, c)
	}
	return c
}

// Clamp brings Num within the choice's bound.
func (c *Choice) Clamp() {
	switch c.Kind {
	case Pick:
		c.Num %= c.Bound
	case Length:
		c.Num = min(c.Num, c.Bound)
	case Signed:
		c.Num = uint64(int64(c.Num<<(64-c.Bound)) >> (64 - c.Bound))
	case Unsigned:
		c.Num = c.Num << (64 - c.Bound) >> (64 - c.Bound)
	}
}

// reduce brings a choice's magnitude or length down to a limit.
func (c *Choice) reduce(limit int64) {
	switch f := math.Float64frombits(c.Num); {
	case c.Kind == Text:
		c.Str = c.Str[:min(int64(len(c.Str)), 2*limit)]
	case c.Kind == Float && math.Abs(f) > float64(limit) && !math.IsInf(f, 0):
		c.Num = math.Float64bits(math.Mod(f, float64(limit)))
	case c.Kind == Signed:
		c.Num = uint64(int64(c.Num) % (limit + 1))
	case c.Kind == Length, c.Kind == Unsigned && c.Bound > 8: // a byte is mostly a letter
		c.Num %= uint64(limit + 1)
	}
}

// Pick returns a number below n.
func (t *Reader) Pick(k Key, n int) int {
	if n <= 1 {
		return 0
	}
	return int(t.choose(Choice{Key: k, Kind: Pick, Bound: uint64(n)}, func(r *Rand, c *Choice) { c.Num = r.Uint64() }).Num)
}

// Chance returns true once in n times. False is the simpler.
func (t *Reader) Chance(k Key, n int) bool {
	return t.choose(Choice{Key: k, Kind: Pick, Bound: 2}, func(r *Rand, c *Choice) {
		if r.N(n) == 0 {
			c.Num = 1
		}
	}).Num == 1
}

// Length returns a number that is mostly no more than usual, and never more than most.
func (t *Reader) Length(k Key, usual, most int) int {
	return int(t.choose(Choice{Key: k, Kind: Length, Bound: uint64(most)}, func(r *Rand, c *Choice) {
		if r.N(12) == 0 {
			usual *= 5
		}
		c.Num = uint64(r.N(usual + 1))
	}).Num)
}

// shared returns one of a few generators that depend on the seed alone. Drawing from them makes values
// recur within an input, as a key and its lookup must.
func (t *Reader) shared(r *Rand) *Rand {
	s := Rand(mix(t.input.Seed + uint64(r.N(3)) + 1))
	return &s
}

// Integer returns a number of the given kind and size, sign-extended. The name is its variable's.
func (t *Reader) Integer(k Key, kind Kind, bits int, name string) uint64 {
	return t.choose(Choice{Key: k, Kind: kind, Bound: uint64(bits)}, func(r *Rand, c *Choice) {
		switch {
		case t.row != nil && len(t.row.Numbers) > 0 && r.N(3) > 0:
			c.Num = uint64(One(r, t.row.Numbers))
		case name == "Duration" && r.N(4) > 0:
			c.Num = uint64(t.words.integer(r, 8, true) * One(r, []int64{1e3, 1e6, 1e9, 1e9, 60e9, 3600e9, 86400e9}))
			return
		case bits == 8 && kind == Unsigned && r.N(2) == 0 || bits == 32 && kind == Signed && r.N(4) == 0:
			if s := []rune(t.words.text(r, "")); len(s) > 0 {
				c.Num = uint64(One(r, s))
			}
		case r.N(5) == 0:
			c.Num = uint64(t.words.integer(t.shared(r), bits, t.input.Tame))
		default:
			c.Num = uint64(t.words.integer(r, bits, t.input.Tame))
		}
		if n := int64(c.Num); t.input.Tame && bits > 16 && (n > 1<<12 || n < -1<<12 || n < 0 && kind == Unsigned) {
			c.Num = uint64(r.N(20))
		}
	}).Num
}

// Float returns a floating-point number.
func (t *Reader) Float(k Key) float64 {
	return math.Float64frombits(t.choose(Choice{Key: k, Kind: Float}, func(r *Rand, c *Choice) {
		if r.N(5) == 0 {
			r = t.shared(r)
		}
		c.Num = math.Float64bits(t.words.float(r))
	}).Num)
}

// Text returns a string. The name is its variable's.
func (t *Reader) Text(k Key, name string) string {
	return t.choose(Choice{Key: k, Kind: Text}, func(r *Rand, c *Choice) {
		switch {
		case t.row != nil && len(t.row.Texts) > 0 && r.N(5) > 0:
			if c.Str = One(r, t.row.Texts); r.N(6) == 0 {
				c.Str = t.words.edit(r, c.Str)
			}
		case r.N(3) == 0:
			if c.Str = t.words.text(t.shared(r), ""); r.N(4) == 0 {
				c.Str = t.words.edit(r, c.Str)
			}
		default:
			c.Str = t.words.text(r, name)
		}
	}).Str
}

// Words returns the dictionary that the reader draws from.
func (t *Reader) Words() *Dictionary { return t.words }
