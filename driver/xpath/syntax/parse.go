package syntax

import (
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
)

// maxTokens bounds the depth of a tree, and so the stack that any walk over it needs.
const maxTokens = 100_000

// Parse reads an expression of XPath 1.0. An error is an *Error.
func Parse(query string) (*Expr, error) {
	tokens, err := scan(query)
	if err != nil {
		return nil, err
	} else if len(tokens) > maxTokens {
		return nil, errorf(BadSyntax, "the query has more than %d tokens", maxTokens)
	}
	p := parser{tokens: tokens}
	e := p.binary(disjunction)
	if p.peek().kind != endToken {
		p.fail("the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

// A parser descends the grammar. After an error it sees only the end, so every rule returns.
type parser struct {
	tokens []token
	err    error
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fail(want string) {
	if t := p.peek(); p.err == nil && t.kind == endToken {
		p.err = errorf(BadSyntax, "the query ends where %s should be", want)
	} else if p.err == nil {
		p.err = errorf(BadSyntax, "%s at offset %d, where %s should be", t.text, t.offset, want)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) accept(symbol string) bool {
	found := p.peek().kind <= operatorToken && p.peek().text == symbol
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.fail(symbol)
	}
}

// nameBefore reports whether a name and then the symbol come next.
func (p *parser) nameBefore(symbol string) bool {
	return p.peek().kind == nameToken && p.tokens[1].text == symbol && !strings.HasSuffix(p.peek().text, "*")
}

func (p *parser) binary(level precedence) *Expr {
	switch {
	case level == path:
		return p.path()
	case level == unary && p.accept("-"):
		return &Expr{Kind: Negate, Args: []*Expr{p.binary(unary)}}
	}
	e := p.binary(level + 1)
	for p.peek().kind == operatorToken && precedenceOf(p.peek().text) == level {
		op := p.next().text
		e = Op(e, op, p.binary(level+1))
	}
	return e
}

func (p *parser) path() *Expr {
	e := p.primary()
	switch {
	case e != nil && p.peek().text == "[":
		if e.Kind != Filter {
			e = Group(e)
		}
		e = p.predicates(e)
	case e != nil:
	case p.accept("//"):
		e = p.step(Top().Below())
	case p.accept("/"):
		if t := p.peek(); t.kind != nameToken && t.text != "." && t.text != ".." && t.text != "@" {
			return Top()
		}
		e = p.step(Top())
	default:
		e = p.step(Here())
	}
	for {
		if p.accept("//") {
			e = e.Below()
		} else if !p.accept("/") {
			return e
		}
		e = p.step(e)
	}
}

// primary returns nil if no primary expression comes next.
func (p *parser) primary() *Expr {
	switch t := p.peek(); {
	case t.kind == numberToken:
		f, _ := strconv.ParseFloat(p.next().text, 64) // out of range, it gives infinity
		return &Expr{Kind: Number, Number: f, Text: t.text}
	case t.kind == literalToken:
		return Str(p.literal())
	case t.kind == variableToken:
		return &Expr{Kind: Variable, Text: p.next().text[1:]}
	case p.accept("("):
		defer p.expect(")")
		return Group(p.binary(disjunction))
	case p.nameBefore("(") && !isNodeType(t.text):
		call := Fn(p.next().text)
		if p.next(); p.accept(")") {
			return call
		}
		for more := true; more; more = p.accept(",") {
			call.Args = append(call.Args, p.binary(disjunction))
		}
		p.expect(")")
		return call
	}
	return nil
}

func (p *parser) literal() string {
	text := p.next().text
	return text[1 : len(text)-1]
}

func isNodeType(name string) bool {
	return name == NodeType || name == TextType || name == CommentType || name == InstructionType
}

func (p *parser) step(from *Expr) *Expr {
	e := from.Then(dom.Child, Test{})
	switch {
	case p.accept("."):
		return from.Then(dom.Self, Test{Type: NodeType})
	case p.accept(".."):
		return from.Then(dom.Parent, Test{Type: NodeType})
	case p.accept("@"):
		e.Axis = dom.AttributeAxis
	case p.nameBefore("::"):
		if e.Axis, e.Long = dom.AxisNamed(p.peek().text); !e.Long {
			p.fail("an axis")
		}
		p.next()
		p.next()
	}
	e.Test = p.test()
	return p.predicates(e)
}

func (p *parser) test() (t Test) {
	switch {
	case p.nameBefore("(") && isNodeType(p.peek().text):
		t.Type = p.next().text
		if p.next(); t.Type == InstructionType && p.peek().kind == literalToken {
			if t.Local = p.literal(); t.Local == "" {
				t.Local = " " // like the empty name, this is no instruction's target
			}
		}
		p.expect(")")
	case p.peek().kind == nameToken:
		t.Local = strings.TrimSuffix(p.next().text, "*")
		if prefix, local, ok := strings.Cut(t.Local, ":"); ok {
			t.Prefix, t.Local = prefix, local
		}
	default:
		p.fail("a node test")
	}
	return t
}

func (p *parser) predicates(e *Expr) *Expr {
	for p.accept("[") {
		e.Args = append(e.Args, p.binary(disjunction))
		p.expect("]")
	}
	return e
}
