package fsp

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// An Error is a fault in an FSP file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

type tokenKind int

const (
	symbol tokenKind = iota // punctuation, a keyword, or "" at the end
	lower                   // an action or a variable
	upper                   // a process, constant, range, set, fluent or assertion
	number
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) String() string {
	if t.text == "" {
		return "the end of the file"
	}
	return fmt.Sprintf("%q", t.text)
}

// fail abandons parsing or compiling. The exported functions turn the panic into their result.
func (f *File) fail(at token, format string, args ...any) {
	panic(&Error{f.Name, at.line, fmt.Sprintf(format, args...)})
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}

func (f *File) scan(src string) []token {
	var tokens []token
	operators := strings.Fields(`<-> -> || && :: .. << >> <= >= == != <> ( ) [ ] { } , . : ; = | & ^ ! < > + - * / % \ @ '`)
	for line := 1; ; {
		if src == "" {
			return append(tokens, token{line: line})
		}
		t, size := token{line: line}, 1
		switch c := src[0]; {
		case c == ' ' || '\t' <= c && c <= '\r':
		case strings.HasPrefix(src, "//"):
			if size = strings.IndexAny(src, "\r\n"); size < 0 {
				size = len(src)
			}
		case strings.HasPrefix(src, "/*"):
			if size = strings.Index(src[2:], "*/") + 4; size < 4 {
				f.fail(t, "this comment is not closed")
			}
		case isWordByte(c):
			for size < len(src) && isWordByte(src[size]) {
				size++
			}
			t.text = src[:size]
			t.kind = wordKind(t.text)
		default:
			for _, op := range operators {
				if strings.HasPrefix(src, op) {
					t.text, size = op, len(op)
					break
				}
			}
			if r, _ := utf8.DecodeRuneInString(src); t.text == "" {
				f.fail(t, "%q is not part of FSP", r)
			}
		}
		if t.text != "" {
			tokens = append(tokens, t)
		}
		line += strings.Count(src[:size], "\n")
		src = src[size:]
	}
}

func wordKind(word string) tokenKind {
	switch {
	case isKeyword(word):
		return symbol
	case isDigit(word[0]):
		return number
	case isUpper(word[0]):
		return upper
	}
	return lower
}

// A parser turns tokens into functions of an environment, so that the text of an indexed or
// parameterised definition is read once and evaluated many times.
type parser struct {
	*File
	tokens []token
	depth  int
	// extending is set while a backslash after a set would start hiding, and not a difference of sets.
	extending bool
}

const maxNesting = 200

// nest counts one level of nesting, until the result is called.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.peek(0), "this is nested more than %d deep", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) peek(ahead int) token { return p.tokens[min(ahead, len(p.tokens)-1)] }

func (p *parser) at(text string) bool { return p.peek(0).text == text }

func (p *parser) next() token {
	t := p.peek(0)
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) expected(what string) { p.fail(p.peek(0), "expected %s, found %s", what, p.peek(0)) }

func (p *parser) name(what string) token {
	if p.peek(0).kind != upper {
		p.expected("the name of " + what + ", which starts with a capital")
	}
	return p.next()
}

// atComposite reports whether a "||" starts a definition, which may follow one that has no full stop.
func (p *parser) atComposite() bool {
	return p.at("||") && p.peek(1).kind == upper && (p.peek(2).text == "=" || p.peek(2).text == "(" && p.peek(4).text == "=")
}
