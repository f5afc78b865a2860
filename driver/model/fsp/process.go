package fsp

import "github.com/heddle/heddle/driver/model/lts"

// A body is the right side of a local process: a choice, a condition, a sequence, or else a reference.
type body struct {
	choices []choice

	condition       expr
	then, otherwise *body

	name    token
	indices labels

	args  []expr // of the named process, which runs first
	after *body  // what follows the END of that process
}

// A choice is "when guard a -> b -> next".
type choice struct {
	guard expr
	steps []labels
	next  *body
}

// A local is one of the definitions, separated by commas, that make a primitive process.
type local struct {
	name    token
	indices labels
	body    *body
}

// primitive reads a process from the "=" after its name to the full stop.
func (p *parser) primitive(name token, property bool) builder {
	locals := []local{{name, noLabel, p.body()}}
	for p.accept(",") {
		l := local{name: p.name("a state"), indices: p.indices()}
		p.expect("=")
		l.body = p.body()
		locals = append(locals, l)
	}
	var extension labels
	if p.accept("+") {
		p.extending = true
		extension = p.set()
		p.extending = false
	}
	relabel, hide := p.relabelling(), p.hiding()
	return func(e *env) []*lts.LTS {
		l := p.compile(locals, e)
		if extension != nil {
			extension(e, func(label string, _ *env) { l.Label(label) })
		}
		if l = relabel(l, e); hide != nil {
			l = hide(l, e)
		}
		if property {
			l = p.observer(l, name)
		}
		return []*lts.LTS{l}
	}
}

func (p *parser) body() *body {
	defer p.nest()()
	b := new(body)
	switch {
	case p.accept("if"):
		b.condition = p.expr()
		p.expect("then")
		b.then, b.otherwise = p.body(), &body{name: token{upper, "STOP", 0}, indices: noLabel}
		if p.accept("else") {
			b.otherwise = p.body()
		}
	case p.accept("("):
		if p.at("if") || p.atSequence() || p.peek(0).kind == upper && p.peek(1).text == ")" {
			b = p.body()
		} else {
			for more := true; more; more = p.accept("|") {
				b.choices = append(b.choices, p.choice())
			}
		}
		p.expect(")")
	case p.atSequence():
		b.name, b.args = p.next(), p.arguments()
		p.expect(";")
		p.used[b.name.text], b.after = true, p.body()
	default:
		b.name, b.indices = p.name("a state"), p.indices()
	}
	return b
}

func (p *parser) atSequence() bool {
	return p.peek(0).kind == upper && (p.peek(1).text == ";" || p.peek(1).text == "(")
}

func (p *parser) choice() choice {
	c := choice{guard: constant(1)}
	if p.accept("when") {
		c.guard = p.expr()
	}
	for more := true; more; more = p.atLabels() || p.peek(0).kind == upper && p.peek(1).text == "->" {
		c.steps = append(c.steps, p.labels())
		p.expect("->")
	}
	c.next = p.body()
	return c
}
