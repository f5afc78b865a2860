package syntax

import (
	"go/token"
	"slices"
	"strconv"
)

// A Stream is a run of tokens in which brackets are balanced. Parsers consume it from the front.
type Stream struct {
	tokens []Token
	src    string
	end    Pos
}

// Empty reports whether no token is left.
func (s *Stream) Empty() bool { return len(s.tokens) == 0 }

// Len returns the number of tokens that are left.
func (s *Stream) Len() int { return len(s.tokens) }

// Peek returns the next token, or one without text.
func (s *Stream) Peek() Token { return s.Ahead(0) }

// Ahead returns the token n after the next.
func (s *Stream) Ahead(n int) Token {
	if n >= len(s.tokens) {
		return Token{Pos: s.end}
	}
	return s.tokens[n]
}

// Next consumes a token.
func (s *Stream) Next() Token {
	t := s.Peek()
	s.tokens = s.tokens[min(1, len(s.tokens)):]
	return t
}

// Accept consumes the next token if it has one of the texts.
func (s *Stream) Accept(texts ...string) bool {
	ok := slices.Contains(texts, s.Peek().Text)
	if ok {
		s.Next()
	}
	return ok
}

// Expect consumes a token that must have the text.
func (s *Stream) Expect(text string) {
	if !s.Accept(text) {
		s.Peek().Pos.Fail("want %q, found %s", text, s.Peek())
	}
}

// Word consumes a word. What says what it is for.
func (s *Stream) Word(what string) Token {
	if !s.Peek().IsWord() {
		s.Peek().Pos.Fail("want %s, found %s", what, s.Peek())
	}
	return s.Next()
}

// Quoted consumes a string literal, and returns its value.
func (s *Stream) Quoted(what string) string {
	t := s.Next()
	value, err := strconv.Unquote(t.Text)
	if t.Kind != token.STRING || err != nil {
		t.Pos.Fail("want %s in double quotes, found %s", what, t)
	}
	return value
}

// Done fails unless no token is left.
func (s *Stream) Done() {
	if !s.Empty() {
		s.Peek().Pos.Fail("unexpected %s", s.Peek())
	}
}

// Source returns the text of the tokens that are left, as it was written.
func (s *Stream) Source() string {
	if s.Empty() {
		return ""
	}
	return s.src[s.tokens[0].offset:s.tokens[len(s.tokens)-1].end]
}

// take consumes tokens up to the first outside brackets for which stop is true.
func (s *Stream) take(stop func(i int) bool) Stream {
	n := 0
	for depth := 0; n < len(s.tokens) && (depth > 0 || !stop(n)); n++ {
		depth += nesting(s.tokens[n])
	}
	taken := Stream{s.tokens[:n], s.src, s.Peek().Pos}
	if n > 0 {
		last := s.tokens[n-1]
		taken.end = Pos{last.Pos.File, last.Pos.Line, last.Pos.Column + len(last.Text)}
	}
	s.tokens = s.tokens[n:]
	return taken
}

// Until consumes the tokens before the first, outside brackets, that has one of the texts.
func (s *Stream) Until(texts ...string) Stream {
	return s.take(func(i int) bool {
		return slices.Contains(texts, s.tokens[i].Text) && (i == 0 || s.tokens[i-1].Text != ".")
	})
}

// Inside consumes a pair of brackets, of which open is the first, and returns what is between them.
func (s *Stream) Inside(open string) Stream {
	s.Expect(open)
	inside := s.take(func(i int) bool { return nesting(s.tokens[i]) < 0 })
	inside.end = s.Next().Pos
	return inside
}

// List consumes all tokens, and returns the runs between the commas.
func (s *Stream) List() []Stream {
	var items []Stream
	for !s.Empty() {
		items = append(items, s.Until(","))
		s.Accept(",")
	}
	return items
}

// A line goes on if it ends with one of the first, or if the next starts with one of the second.
var (
	unfinished = []string{"|", "&", "&&", "||", ",", "->", "=>", "=", "==", "!=", ":", "if", "with", "do"}
	continuing = []string{"|", "&", "&&", "||", "->", "=>", "if", "with", "do", "from", "in", "on", "holding", "unless", "showing"}
)

// Clause consumes one line, with its continuations, or the tokens up to a semicolon.
func (s *Stream) Clause() Stream {
	for s.Accept(";") {
	}
	clause := s.take(func(i int) bool {
		if i == 0 {
			return false
		}
		before, t := s.tokens[i-1], s.tokens[i]
		goesOn := slices.Contains(unfinished, before.Text) || slices.Contains(continuing, t.Text) && s.Ahead(i+1).Text != ":"
		return t.Text == ";" || t.Pos.Line > before.lastLine && !goesOn
	})
	for s.Accept(";") {
	}
	return clause
}
