package fsp

import "slices"

// An Op is an operator of fluent linear temporal logic. The others are written in terms of these.
type Op int

// The operators.
const (
	True    Op = iota
	Happens    // one of Actions has just happened
	Holds      // Fluent is true
	Not
	And
	Next
	Until
)

// A Formula is an FLTL formula. It may share parts with others.
type Formula struct {
	Op          Op
	Left, Right *Formula
	Actions     []string
	Fluent      *Fluent
}

// A Fluent becomes true with any action of On, and false with any of Off.
type Fluent struct {
	On, Off   []string
	Initially bool
}

func not(f *Formula) *Formula {
	if f.Op == Not {
		return f.Left
	}
	return &Formula{Op: Not, Left: f}
}

func and(a, b *Formula) *Formula     { return &Formula{Op: And, Left: a, Right: b} }
func or(a, b *Formula) *Formula      { return not(and(not(a), not(b))) }
func implies(a, b *Formula) *Formula { return not(and(a, not(b))) }
func until(a, b *Formula) *Formula   { return &Formula{Op: Until, Left: a, Right: b} }
func eventually(f *Formula) *Formula { return until(&Formula{Op: True}, f) }
func always(f *Formula) *Formula     { return not(eventually(not(f))) }

// Parts returns each distinct part of the formula, after its own parts.
func (f *Formula) Parts() (parts []*Formula) {
	seen := map[*Formula]bool{nil: true}
	var visit func(*Formula)
	visit = func(f *Formula) {
		if !seen[f] {
			seen[f] = true
			visit(f.Left)
			visit(f.Right)
			parts = append(parts, f)
		}
	}
	visit(f)
	return parts
}

// Alphabet returns the actions that the formula and its fluents mention.
func (f *Formula) Alphabet() (actions []string) {
	for _, part := range f.Parts() {
		if actions = append(actions, part.Actions...); part.Fluent != nil {
			actions = append(append(actions, part.Fluent.On...), part.Fluent.Off...)
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

type formula func(*env) *Formula

func combine(op func(a, b *Formula) *Formula, a, b formula) formula {
	return func(e *env) *Formula { return op(a(e), b(e)) }
}

// formula has LTSA's precedence, in which "||" binds loosest, then U, W, -> and <->, then "&&".
func (p *parser) formula() formula {
	f := p.implication()
	for !p.atComposite() && p.accept("||") {
		f = combine(or, f, p.implication())
	}
	return f
}

func (p *parser) implication() formula {
	f := p.conjunction()
	if p.peek(1).text == "=" {
		return f // a process named U or W follows
	}
	switch {
	case p.accept("->"):
		return combine(implies, f, p.conjunction())
	case p.accept("<->"):
		return combine(func(a, b *Formula) *Formula { return and(implies(a, b), implies(b, a)) }, f, p.conjunction())
	case p.accept("U"):
		return combine(until, f, p.conjunction())
	case p.accept("W"):
		return combine(func(a, b *Formula) *Formula { return not(until(not(b), and(not(a), not(b)))) }, f, p.conjunction())
	}
	return f
}

func (p *parser) conjunction() formula {
	f := p.unary()
	for p.accept("&&") {
		f = combine(and, f, p.unary())
	}
	return f
}

func (p *parser) unary() formula {
	defer p.nest()()
	prefix := func(op func(*Formula) *Formula) formula {
		f := p.unary()
		return func(e *env) *Formula { return op(f(e)) }
	}
	switch t := p.peek(0); {
	case p.accept("!"):
		return prefix(not)
	case p.accept("X"):
		return prefix(func(f *Formula) *Formula { return &Formula{Op: Next, Left: f} })
	case p.accept("<>"):
		return prefix(eventually)
	case p.peek(1).text == "]" && p.accept("["):
		p.next()
		return prefix(always)
	case p.accept("("):
		f := p.formula()
		p.expect(")")
		return f
	case p.accept("forall"):
		each, f := p.indices(), p.unary()
		return func(e *env) *Formula {
			return not(anyOf(each, e, func(_ string, e *env) *Formula { return not(f(e)) }))
		}
	case p.accept("exists"):
		each, f := p.indices(), p.unary()
		return func(e *env) *Formula { return anyOf(each, e, func(_ string, e *env) *Formula { return f(e) }) }
	case p.accept("rigid"):
		x := p.operand()
		return func(e *env) *Formula { return literal(x(e).n != 0) }
	case t.kind == upper && !p.isSet(t):
		name, indices, args := p.next(), p.indices(), p.arguments()
		return func(e *env) *Formula {
			return anyOf(indices, e, func(index string, e *env) *Formula { return p.named(name, index, args, e) })
		}
	}
	actions := p.labels()
	return func(e *env) *Formula { return &Formula{Op: Happens, Actions: actions.list(e)} }
}

func literal(b bool) *Formula {
	if b {
		return &Formula{Op: True}
	}
	return not(&Formula{Op: True})
}

func anyOf(each labels, e *env, one func(string, *env) *Formula) *Formula {
	f := literal(false)
	each(e, func(index string, e *env) { f = or(f, one(index, e)) })
	return f
}

// named returns the fluent or the assertion that a name refers to.
func (f *File) named(name token, index string, args []expr, caller *env) *Formula {
	f.spend(name)
	if fluent := f.fluents[join(name.text, index)]; fluent != nil {
		return &Formula{Op: Holds, Fluent: fluent}
	}
	a := f.assertions[join(name.text, index)]
	switch {
	case a == nil && (name.text == "True" || name.text == "False"):
		return literal(name.text == "True")
	case a == nil:
		f.fail(name, "%s is no fluent or assertion; a method of that name is written %s", join(name.text, index), ActionName(name.text))
	case a.building:
		f.fail(name, "%s is part of itself", name.text)
	}
	a.building = true
	defer func() { a.building = false }()
	return a.formula(f.bind(name, a.params, args, caller))
}

// fluent reads a definition after its keyword.
func (p *parser) fluent() {
	name, each := p.name("a fluent"), p.indices()
	p.expect("=")
	p.expect("<")
	on := p.labels()
	p.expect(",")
	off := p.labels()
	p.expect(">")
	initially := constant(0)
	if p.accept("initially") {
		if t := p.peek(0); (t.text == "True" || t.text == "False") && !p.declared[t.text] {
			initially = constant(truth(p.next().text == "True").n)
		} else {
			initially = p.expr()
		}
	}
	each(nil, func(index string, e *env) {
		fluent := &Fluent{on.list(e), off.list(e), initially(e).n != 0}
		for _, action := range fluent.On {
			if slices.Contains(fluent.Off, action) {
				p.fail(name, "%s makes the fluent %s both true and false", action, name.text)
			}
		}
		key := join(name.text, index)
		if p.fluents[key] != nil {
			p.fail(name, "%s is defined twice", key)
		}
		p.fluents[key] = fluent
	})
}

// progress reads a definition after its keyword. Under fair choice it says what a formula can say.
func (p *parser) progress() {
	name, each := p.name("a progress property"), p.indices()
	p.expect("=")
	often := func() formula {
		set := p.set()
		return func(e *env) *Formula { return always(eventually(&Formula{Op: Happens, Actions: set.list(e)})) }
	}
	var f formula
	if p.accept("if") {
		f = often()
		p.expect("then")
		f = combine(implies, f, often())
	} else {
		f = often()
	}
	each(nil, func(index string, e *env) {
		p.assert(token{upper, join(name.text, index), name.line}, nil, func(*env) *Formula { return f(e) })
	})
}

func (p *parser) assert(name token, params []parameter, f formula) {
	if p.assertions[name.text] != nil || p.fluents[name.text] != nil {
		p.fail(name, "%s is defined twice", name.text)
	}
	p.assertions[name.text] = &assertion{params: params, formula: f}
	p.claims = append(p.claims, name)
}

type assertion struct {
	params   []parameter
	formula  formula
	building bool
}
