package fsp

import "strconv"

// A value is a number or, if label is set, a label.
type value struct {
	n     int
	label string
}

// part returns the value as part of a label.
func (v value) part() string {
	if v.label != "" {
		return v.label
	}
	return "[" + strconv.Itoa(v.n) + "]"
}

// An env binds variables and parameters. The empty one is nil.
type env struct {
	name  string
	value value
	outer *env
}

func (e *env) with(name string, v value) *env {
	if name == "" {
		return e
	}
	return &env{name, v, e}
}

type expr func(*env) value

func constant(n int) expr { return func(*env) value { return value{n: n} } }

func truth(b bool) value {
	if b {
		return value{n: 1}
	}
	return value{}
}

// precedence is that of Java's binary operators, or 0 for any other token.
func precedence(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", "<=", ">", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func (p *parser) expr() expr { return p.binary(1) }

func (p *parser) binary(lowest int) expr {
	left := p.operand()
	for precedence(p.peek(0).text) >= lowest && !p.atComposite() {
		op := p.next()
		x, y := left, p.binary(precedence(op.text)+1)
		left = func(e *env) value {
			a := x(e)
			if op.text == "&&" && a.n == 0 || op.text == "||" && a.n != 0 {
				return truth(a.n != 0)
			}
			return p.apply(op, a, y(e))
		}
	}
	return left
}

func (f *File) apply(op token, x, y value) value {
	a, b := int32(x.n), int32(y.n)
	switch op.text {
	case "==", "!=":
		return truth((x == y) == (op.text == "=="))
	case "&&", "||":
		return truth(b != 0)
	case "<", ">=":
		return truth((a < b) == (op.text == "<"))
	case ">", "<=":
		return truth((a > b) == (op.text == ">"))
	case "|":
		a |= b
	case "^":
		a ^= b
	case "&":
		a &= b
	case "<<":
		a <<= b & 31
	case ">>":
		a >>= b & 31
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	default:
		if b == 0 {
			f.fail(op, "division by zero")
		} else if op.text == "/" {
			a /= b
		} else {
			a %= b
		}
	}
	return value{n: int(a)}
}

func (p *parser) operand() expr {
	defer p.nest()()
	switch t := p.peek(0); {
	case p.accept("+"):
		return p.operand()
	case p.accept("-"):
		x := p.operand()
		return func(e *env) value { return value{n: -x(e).n} }
	case p.accept("!"):
		x := p.operand()
		return func(e *env) value { return truth(x(e).n == 0) }
	case p.accept("("):
		x := p.expr()
		p.expect(")")
		return x
	case t.text == "'" && p.peek(1).kind == lower:
		p.next()
		label := p.next().text
		return func(*env) value { return value{label: label} }
	case t.kind == number:
		n, err := strconv.ParseInt(p.next().text, 10, 32)
		if err != nil {
			p.fail(t, "%s is not a number of 32 bits", t)
		}
		return constant(int(n))
	case t.kind == lower || t.kind == upper:
		p.next()
		return func(e *env) value { return p.lookup(e, t) }
	}
	p.expected("an expression")
	return nil
}

func (f *File) lookup(e *env, name token) value {
	for ; e != nil; e = e.outer {
		if e.name == name.text {
			return e.value
		}
	}
	v, ok := f.constants[name.text]
	if !ok {
		f.fail(name, "%s is not defined", name.text)
	}
	return v
}

// A parameter has a default.
type parameter struct {
	name    string
	initial expr
}

func (p *parser) parameters() (list []parameter) {
	for more := p.accept("("); more; {
		name := p.name("a parameter")
		p.expect("=")
		list = append(list, parameter{name.text, p.expr()})
		if more = p.accept(","); !more {
			p.expect(")")
		}
	}
	return list
}

func (p *parser) arguments() (list []expr) {
	for more := p.accept("("); more; {
		list = append(list, p.expr())
		if more = p.accept(","); !more {
			p.expect(")")
		}
	}
	return list
}

// bind returns the environment of a definition that is used with these arguments, or with none.
func (f *File) bind(use token, params []parameter, args []expr, caller *env) (e *env) {
	if len(args) > 0 && len(args) != len(params) {
		f.fail(use, "%s has %d parameters, not %d", use.text, len(params), len(args))
	}
	for i, param := range params {
		if len(args) > 0 {
			e = e.with(param.name, args[i](caller))
		} else {
			e = e.with(param.name, param.initial(e))
		}
	}
	return e
}
