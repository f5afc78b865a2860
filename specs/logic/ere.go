package logic

import (
	"fmt"
	"slices"
	"strconv"
)

// compileERE compiles an extended regular expression. "ere R" requires that the events spell a word of R.
// "ere never R" reports each event that ends a run of events which spell one.
//
// From the loosest to the tightest, the operators are | and &, juxtaposition, ~, and * + ?. A dot is any
// event and () is none. The states are the expression's derivatives (Brzozowski, 1964), kept finite by
// the identities of Owens, Reppy and Turon, "Regular-expression derivatives re-examined" (2009).
func compileERE(f *formula) *Machine {
	r := &regexps{formula: f, known: map[string]*regexp{}}
	r.nothing, r.empty = r.make(opOr, 0), r.make(opEmpty, 0)
	r.everything = r.make(opNot, 0, r.nothing)
	never := f.Accept("never")
	start := r.parseList(0)
	if never {
		start = r.concat(r.everything, r.set(opAnd, start, r.not(r.empty)))
	}
	states, edges := explore(f, start, func(e *regexp) string { return strconv.Itoa(e.id) }, r.derive)
	if !never {
		return f.require(edges, func(state int) bool { return states[state].nullable })
	}
	return f.machine(len(edges), func(state, symbol int) Step {
		to := edges[state][symbol]
		return Step{to, f.sees(symbol) && states[to].nullable}
	}, nil)
}

type regexpOp int

const (
	opOr regexpOp = iota // of none, it matches nothing
	opAnd
	opEmpty
	opAny
	opSymbol
	opConcat
	opStar
	opNot
)

// A regexp is unique among those with its structure.
type regexp struct {
	id       int
	op       regexpOp
	symbol   int
	parts    []*regexp
	nullable bool
	derived  map[int]*regexp
}

type regexps struct {
	*formula
	known                      map[string]*regexp
	nothing, empty, everything *regexp
}

func (r *regexps) make(op regexpOp, symbol int, parts ...*regexp) *regexp {
	key := fmt.Append(nil, op, symbol)
	nullable := 0
	for _, p := range parts {
		if key = strconv.AppendInt(append(key, ' '), int64(p.id), 10); p.nullable {
			nullable++
		}
	}
	e := r.known[string(key)]
	if e == nil {
		r.spend(1 + len(parts))
		e = &regexp{id: len(r.known), op: op, symbol: symbol, parts: parts, derived: map[int]*regexp{}}
		e.nullable = op == opEmpty || op == opStar || op == opOr && nullable > 0 || op == opNot && nullable == 0 ||
			(op == opAnd || op == opConcat) && nullable == len(parts)
		r.known[string(key)] = e
	}
	return e
}

// set returns the union or the intersection of the parts.
func (r *regexps) set(op regexpOp, parts ...*regexp) *regexp {
	neutral, absorbing := r.nothing, r.everything
	if op == opAnd {
		neutral, absorbing = absorbing, neutral
	}
	var flat []*regexp
	for _, p := range parts {
		switch {
		case p == absorbing:
			return p
		case p.op == op:
			flat = append(flat, p.parts...)
		case p != neutral:
			flat = append(flat, p)
		}
	}
	slices.SortFunc(flat, func(a, b *regexp) int { return a.id - b.id })
	switch flat = slices.Compact(flat); len(flat) {
	case 0:
		return neutral
	case 1:
		return flat[0]
	}
	return r.make(op, 0, flat...)
}

func (r *regexps) concat(a, b *regexp) *regexp {
	switch {
	case a == r.nothing || b == r.empty:
		return a
	case b == r.nothing || a == r.empty:
		return b
	case a.op == opConcat:
		return r.concat(a.parts[0], r.concat(a.parts[1], b))
	}
	return r.make(opConcat, 0, a, b)
}

func (r *regexps) not(e *regexp) *regexp {
	if e.op == opNot {
		return e.parts[0]
	}
	return r.make(opNot, 0, e)
}

func (r *regexps) star(e *regexp) *regexp {
	if e.op == opStar {
		return e
	}
	return r.make(opStar, 0, e)
}

// derive returns the expression for what may follow the symbol.
func (r *regexps) derive(e *regexp, symbol int) *regexp {
	if d, ok := e.derived[symbol]; ok {
		return d
	}
	d := r.nothing
	switch e.op {
	case opAny, opSymbol:
		if e.op == opAny || e.symbol == symbol {
			d = r.empty
		}
	case opOr, opAnd:
		parts := make([]*regexp, len(e.parts))
		for i, p := range e.parts {
			parts[i] = r.derive(p, symbol)
		}
		d = r.set(e.op, parts...)
	case opConcat:
		if d = r.concat(r.derive(e.parts[0], symbol), e.parts[1]); e.parts[0].nullable {
			d = r.set(opOr, d, r.derive(e.parts[1], symbol))
		}
	case opStar:
		d = r.concat(r.derive(e.parts[0], symbol), e)
	case opNot:
		d = r.not(r.derive(e.parts[0], symbol))
	}
	e.derived[symbol] = d
	return d
}

// parseList parses a union or, one level down, an intersection.
func (r *regexps) parseList(op regexpOp) *regexp {
	var parts []*regexp
	for ok := true; ok; ok = r.Accept([]string{"|", "&"}[op]) {
		if op == opOr {
			parts = append(parts, r.parseList(opAnd))
			continue
		}
		e := r.parseUnary()
		for !r.Empty() && !slices.Contains([]string{"|", "&", ")"}, r.Peek().Text) {
			e = r.concat(e, r.parseUnary())
		}
		parts = append(parts, e)
	}
	return r.set(op, parts...)
}

func (r *regexps) parseUnary() (e *regexp) {
	switch {
	case r.Accept("~"):
		return r.not(r.parseUnary())
	case r.Accept("."):
		e = r.make(opAny, 0)
	case !r.Accept("("):
		e = r.make(opSymbol, r.symbol(r.Next()))
	case r.Accept(")"):
		e = r.empty
	default:
		e = r.parseList(opOr)
		r.Expect(")")
	}
	for {
		switch {
		case r.Accept("*"):
			e = r.star(e)
		case r.Accept("+"):
			e = r.concat(e, r.star(e))
		case r.Accept("?"):
			e = r.set(opOr, e, r.empty)
		default:
			return e
		}
	}
}
