package search

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/rewrite/coverage/probe"
)

// An entry is the choices of an input that reached new code.
type entry []tape.Choice

// choices returns all that either version asked for.
func (p pair) choices() entry {
	seen := map[tape.Key]bool{}
	return slices.DeleteFunc(slices.Concat(p[Old].Choices, p[New].Choices), func(c tape.Choice) bool {
		again := seen[c.Key]
		seen[c.Key] = true
		return again
	})
}

func (s *searcher) input(choices entry) tape.Input {
	// Huge numbers find overflows, but where they size a loop or an array they only waste time.
	tame := s.rand.N(4+s.losses) >= 4
	return tape.Input{Choices: choices, Seed: s.rand.Uint64() | 1, Random: s.rand.Uint64(), Tame: tame, Size: s.size()}
}

// next returns the input to try next.
func (s *searcher) next() tape.Input {
	r := &s.rand
	switch {
	case len(s.queue) > 0 && r.N(2) == 0:
		i := len(s.queue) - 1 - r.N(min(len(s.queue), 200))
		in := s.queue[i]
		s.queue = slices.Delete(s.queue, i, i+1)
		return in
	case len(s.corpus) == 0 || r.N(3) == 0:
		return s.input(nil)
	}
	// Late entries have got the furthest.
	parent := s.corpus[max(r.N(len(s.corpus)), r.N(len(s.corpus)))]
	if len(s.leads) > 0 && r.N(2) == 0 {
		parent = s.corpus[s.leads[max(r.N(len(s.leads)), r.N(len(s.leads)))]]
	} else if len(s.hot) > 0 && r.N(3) > 0 {
		parent = s.corpus[tape.One(r, s.hot)]
	}
	child := slices.Clone(parent)
	for n := 1 + r.N(1+r.N(4)); n > 0 && len(child) > 0; n-- {
		i := r.N(len(child))
		if other := r.N(len(child)); child[other].Kind > child[i].Kind { // values before the shape
			i = other
		}
		switch c, way := &child[i], r.N(10); {
		case way < 3: // the new seed decides it
			child = slices.Delete(child, i, i+1)
		case way == 3:
			child = slices.Delete(child, i, i+1+r.N(min(len(child)-i, 12)))
		case way < 6 && c.Kind > tape.Length:
			donor := child
			if way == 5 {
				donor = tape.One(r, s.corpus)
			}
			for range 8 {
				if d := tape.One(r, donor); d.Kind == c.Kind && d.Key != c.Key || d.Key == c.Key && way == 5 {
					c.Num, c.Str = d.Num, d.Str
					break
				}
			}
		default:
			s.Setup[New].Words.Vary(r, c)
		}
	}
	return s.input(child)
}

// A lesson is an input to learn from, and its first run.
type lesson struct {
	input tape.Input
	pair  pair
	novel bool // it reached new code
}

// learn keeps the inputs that reach new code or set the versions further apart, and queues the variants of all
// that their comparisons suggest.
func (s *searcher) learn(lessons []lesson) error {
	const mostVariants, longestQueue = 48, 4000
	var inputs []tape.Input
	for _, l := range lessons {
		inputs = append(inputs, l.input)
	}
	pairs, err := s.both(inputs, tape.Feedback, s.steps)
	for i, p := range pairs {
		if p.lost() {
			continue
		}
		s.charge(inputs[i], p, true)
		e, spreads := p.choices(), s.spreads(lessons[i].pair, p)
		if spreads {
			if s.leads = append(s.leads, len(s.corpus)); s.diverges() {
				s.lastNews = s.now()
			}
		}
		if spreads || lessons[i].novel {
			if len(p[Old].Changed)+len(p[New].Changed) > 0 {
				s.hot = append(s.hot, len(s.corpus))
			}
			s.corpus = append(s.corpus, e)
		}
		var edits []edit
		seen := map[tape.Hint]bool{}
		for _, h := range slices.Concat(p[New].Hints, p[Old].Hints) {
			if seen[h] {
				continue
			}
			seen[h] = true
			s.hinted[h]++
			if s.rand.N(s.hinted[h]) < 3 { // one that every input makes has been tried
				edits = append(edits, s.suggest(e, h)...)
				h.X, h.Y, h.S, h.T = h.Y, h.X, h.T, h.S
				if h.Op < probe.Prefix {
					edits = append(edits, s.suggest(e, h)...)
				}
			}
		}
		for n := 0; n < mostVariants && len(edits) > 0; n++ {
			i := s.rand.N(len(edits))
			child := slices.Clone(e)
			child[edits[i].index].Num, child[edits[i].index].Str = edits[i].num, edits[i].str
			s.queue = append(s.queue, s.input(child))
			edits = slices.Delete(edits, i, i+1)
		}
	}
	s.queue = s.queue[max(len(s.queue)-longestQueue, 0):]
	return err
}

// An edit gives one choice another value.
type edit struct {
	index int
	num   uint64
	str   string
}

// suggest returns edits that may bring the left operand of a comparison to the right one, or just past it.
func (s *searcher) suggest(e entry, h tape.Hint) (edits []edit) {
	const longest = 1 << 13
	var numbers []int
	direct := false
	for i, c := range e {
		text := func(s string) {
			if s != c.Str && len(s) <= longest {
				edits = append(edits, edit{index: i, str: s})
			}
		}
		switch {
		case h.Kind == tape.Text && c.Kind == tape.Text && h.S != h.T:
			switch {
			case h.S == "" && c.Str != "":
			case h.Op == probe.Prefix && strings.Contains(c.Str, h.S):
				text(strings.Replace(c.Str, h.S, h.T+h.S, 1))
			case h.Op > probe.Prefix && strings.Contains(c.Str, h.S):
				text(strings.Replace(c.Str, h.S, h.S+h.T, 1))
				text(strings.Replace(c.Str, h.S, h.S+h.T+h.S, 1))
			case strings.Contains(c.Str, h.S):
				text(strings.Replace(c.Str, h.S, h.T, 1))
			case strings.EqualFold(strings.TrimSpace(c.Str), h.S):
				text(h.T)
			}
		case h.Kind == tape.Float && c.Kind == tape.Float:
			v, x, y := math.Float64frombits(c.Num), math.Float64frombits(h.X), math.Float64frombits(h.Y)
			if edits = append(edits, edit{index: i, num: math.Float64bits(v + y - x)}); v == x {
				edits = append(edits, edit{index: i, num: h.Y})
			}
		case h.Kind != tape.Signed || h.X == h.Y && h.Op <= probe.NotEqual:
		case c.Kind == tape.Text:
			if n := uint64(len(c.Str)); n == h.X && h.Y < longest {
				long := strings.Repeat(c.Str+"a"[min(n, 1):], int(h.Y/max(n, 1))+2)
				text(long[:h.Y])
				text(long[:h.Y+1])
			}
			if x, y := string(rune(h.X)), string(rune(h.Y)); max(h.X, h.Y) >= utf8.RuneSelf && max(h.X, h.Y) <= utf8.MaxRune {
				if at := strings.LastIndex(c.Str, x); at >= 0 {
					text(strings.Replace(c.Str, x, y, 1))
					text(c.Str[:at] + y + c.Str[at+len(x):])
				}
			}
			for _, s := range s.patched(c.Str, h.X, h.Y) {
				text(s)
			}
			if digits := strconv.FormatInt(int64(h.X), 10); h.X > 0 && strings.Contains(c.Str, digits) {
				text(strings.Replace(c.Str, digits, strconv.FormatInt(int64(h.Y)+int64(s.rand.N(3)-1), 10), 1))
			}
		case c.Kind == tape.Pick || c.Kind == tape.Float:
		case c.Num == h.X && (c.Kind != tape.Length || h.Y <= c.Bound):
			direct = true
			if edits = append(edits, edit{index: i, num: h.Y}); h.Op > probe.NotEqual {
				edits = append(edits, edit{index: i, num: h.Y + 1}, edit{index: i, num: h.Y - 1})
			}
		case c.Kind != tape.Length:
			numbers = append(numbers, i)
		}
	}
	// The operand may be a choice plus or minus something, or some of its bits.
	for n := 0; n < 2 && !direct && h.X != h.Y && len(numbers) > 0; n++ {
		i := tape.One(&s.rand, numbers)
		v := e[i].Num
		edits = append(edits, edit{index: i, num: v + h.Y - h.X}, edit{index: i, num: v + h.X - h.Y})
		for shift := 0; shift < 64 && n == 0; shift += 8 {
			if mask := uint64(1)<<(len(strconv.FormatUint(h.X|h.Y, 16))*4) - 1; v>>shift&mask == h.X && shift < int(e[i].Bound) {
				edits = append(edits, edit{index: i, num: v&^(mask<<shift) | h.Y<<shift})
			}
		}
		if h.X != 0 && h.X%max(v, 1) == 0 && v > 0 && h.X/v > 0 {
			edits = append(edits, edit{index: i, num: h.Y / (h.X / v)})
		}
	}
	return edits
}

// patched returns a text with y in place of x, where that stands in it as one byte or as a binary number.
func (s *searcher) patched(text string, x, y uint64) (all []string) {
	const mostPlaces = 4
	for size := 1; size <= 8 && size <= len(text); size *= 2 {
		if size < 8 && (x|y)>>(8*size) != 0 || size > 1 && (x|y)>>(4*size) == 0 {
			continue
		}
		little := func(n uint64) string { return string(binary.LittleEndian.AppendUint64(nil, n)[:size]) }
		big := func(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)[8-size:]) }
		for _, encode := range []func(uint64) string{little, big} {
			var places []int
			for at, from := 0, encode(x); at+size <= len(text); at++ {
				if text[at:at+size] == from {
					places = append(places, at)
				}
			}
			for n := 0; n < mostPlaces && len(places) > 0; n++ {
				i := s.rand.N(len(places))
				all = append(all, text[:places[i]]+encode(y)+text[places[i]+size:])
				places = slices.Delete(places, i, i+1)
			}
			if size == 1 {
				break
			}
		}
	}
	return all
}
