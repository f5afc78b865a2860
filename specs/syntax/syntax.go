// Package syntax cuts a spec file into tokens, which are Go's, and groups them into clauses.
package syntax

import (
	"fmt"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// A Pos is a place in a spec file.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// An Error is a fault in a spec.
type Error struct {
	Pos   Pos
	Cause string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Cause }

// Fail stops parsing with an error. [Catch] turns it into a result.
func (p Pos) Fail(format string, args ...any) { panic(&Error{p, fmt.Sprintf(format, args...)}) }

// Catch, when deferred, stores the error of a call of Fail.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}

// A Token is a word, a literal or an operator. "->", "=>" and "?" are operators too.
type Token struct {
	Text string
	Kind token.Token
	Pos  Pos
	Doc  string // the comment that ends on the line before

	offset, end, lastLine int
}

// IsWord reports whether the token is an identifier or one of Go's keywords.
func (t Token) IsWord() bool { return t.Kind == token.IDENT || t.Kind.IsKeyword() }

func (t Token) String() string {
	if t.Text == "" {
		return "nothing"
	}
	return strconv.Quote(t.Text)
}

// A Stream is a run of tokens in which brackets are balanced. Parsers consume it from the front.
type Stream struct {
	tokens []Token
	src    string
	end    Pos
}

// maxDepth bounds the nesting of brackets, and with it the recursion of parsers.
const maxDepth = 100

// Scan returns the tokens of a file.
func Scan(name, src string) Stream {
	src = strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(src, "\uFEFF"), "\r\n", "\n"), "\r", "\n")
	file := token.NewFileSet().AddFile(name, -1, len(src))
	at := func(offset int) Pos {
		p := file.PositionFor(file.Pos(offset), false)
		return Pos{name, p.Line, p.Column}
	}
	var s scanner.Scanner
	s.Init(file, []byte(src), func(p token.Position, cause string) {
		if !strings.HasPrefix(src[p.Offset:], "?") {
			at(p.Offset).Fail("%s", cause)
		}
	}, scanner.ScanComments)

	tokens := make([]Token, 0, len(src)/6)
	var open []Token
	var doc string
	for docEnd := 0; ; {
		pos, kind, text := s.Scan()
		t := Token{Text: text, Kind: kind, offset: file.Offset(pos)}
		if kind == token.EOF {
			break
		} else if kind == token.SEMICOLON && text != ";" {
			continue
		} else if kind.IsOperator() {
			t.Text = kind.String()
		}
		t.Pos, t.end = at(t.offset), t.offset+len(t.Text)
		t.lastLine = t.Pos.Line + strings.Count(t.Text, "\n")
		if docEnd != t.Pos.Line-1 {
			doc = ""
		}
		last := len(tokens) - 1
		switch {
		case kind == token.COMMENT:
			if last < 0 || tokens[last].lastLine < t.Pos.Line {
				doc, docEnd = doc+strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(text, "//"), " "), " \t\r")+"\n", t.lastLine
			}
		case kind == token.GTR && last >= 0 && tokens[last].end == t.offset && (tokens[last].Text == "-" || tokens[last].Text == "="):
			tokens[last].Text, tokens[last].end = tokens[last].Text+">", t.end
		default:
			t.Doc, doc = doc, ""
			tokens, open = append(tokens, t), balance(open, t)
		}
	}
	if len(open) > 0 {
		open[len(open)-1].Pos.Fail("this %s is not closed", open[len(open)-1])
	}
	return Stream{tokens, src, at(len(src))}
}

func balance(open []Token, t Token) []Token {
	switch nesting(t) {
	case 1:
		if len(open) == maxDepth {
			t.Pos.Fail("brackets are nested more than %d deep", maxDepth)
		}
		return append(open, t)
	case -1:
		if len(open) == 0 || !strings.Contains("() [] {}", open[len(open)-1].Text+t.Text) {
			t.Pos.Fail("unexpected %s", t)
		}
		return open[:len(open)-1]
	}
	return open
}

func nesting(t Token) int {
	switch t.Kind {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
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
	continuing = []string{"|", "&", "&&", "||", "->", "=>", "if", "with", "do", "from", "in", "on", "holding", "unless"}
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
