package fsp

import (
	"slices"

	"github.com/heddle/heddle/driver/model/lts"
)

// labels yields each label that some text stands for, with the variables that it binds.
type labels func(e *env, yield func(label string, e *env))

// noLabel yields the empty label.
func noLabel(e *env, yield func(string, *env)) { yield("", e) }

// list returns the distinct labels.
func (l labels) list(e *env) []string {
	var distinct lts.LTS
	l(e, func(label string, _ *env) { distinct.Label(label) })
	return distinct.Alphabet
}

func (l labels) then(rest labels) labels {
	return func(e *env, yield func(string, *env)) {
		l(e, func(head string, e *env) {
			rest(e, func(tail string, e *env) { yield(join(head, tail), e) })
		})
	}
}

// spend counts one step of evaluation. Ranges multiply, and a short file could otherwise take for ever.
func (f *File) spend(at token) {
	if f.budget--; f.budget < 0 {
		f.fail(at, "this expands to too many labels and states; use smaller ranges")
	}
}

func (p *parser) isSet(t token) bool {
	_, named := p.sets[t.text]
	return named || t.text == "{"
}

func (p *parser) atLabels() bool { return p.peek(0).kind == lower || p.isSet(p.peek(0)) || p.at("[") }

// labels reads a.b[i:R].{c, d}.
func (p *parser) labels() labels {
	defer p.nest()()
	l := p.labelPart()
	for {
		if after := p.peek(1); p.at(".") && (after.kind == lower || p.isSet(after)) {
			p.next()
		} else if p.at(".") && after.kind == number {
			p.fail(after, "write a number in a label as an index: [%s]", after.text)
		} else if !p.at("[") {
			return l
		}
		l = l.then(p.labelPart())
	}
}

func (p *parser) labelPart() labels {
	switch t := p.peek(0); {
	case p.at("["):
		return p.index()
	case p.isSet(t):
		return p.set()
	case t.kind == upper:
		p.fail(t, "an action cannot start with a capital; write the method %s as %s", t.text, ActionName(t.text))
	case t.kind != lower:
		p.expected("an action")
	}
	t := p.next()
	return func(e *env, yield func(string, *env)) {
		p.spend(t)
		yield(t.text, e)
	}
}

// set reads {a, b}, the name of a set, or a difference of sets.
func (p *parser) set() labels {
	defer p.nest()()
	var members []labels
	start := p.peek(0)
	named, isNamed := p.sets[start.text]
	if isNamed {
		p.next()
	} else {
		for p.expect("{"); !p.accept("}"); {
			if members = append(members, p.labels()); !p.at("}") {
				p.expect(",")
			}
		}
	}
	without := labels(func(*env, func(string, *env)) {})
	if p.at(`\`) && p.isSet(p.peek(1)) && !p.extending {
		p.next()
		without = p.set()
	}
	return func(e *env, yield func(string, *env)) {
		all, left := slices.Clone(named), without.list(e)
		for _, m := range members {
			all = append(all, m.list(e)...)
		}
		for _, label := range all {
			if p.spend(start); !slices.Contains(left, label) {
				yield(label, e)
			}
		}
	}
}

// index reads [expression], [R], [low..high] or [S], the last three with an optional variable.
func (p *parser) index() labels {
	start, variable := p.next(), ""
	if p.peek(0).kind == lower && p.peek(1).text == ":" {
		variable = p.next().text
		p.next()
	}
	if p.isSet(p.peek(0)) {
		set := p.set()
		p.expect("]")
		return func(e *env, yield func(string, *env)) {
			set(e, func(label string, e *env) { yield(label, e.with(variable, value{label: label})) })
		}
	}
	var low, high expr
	if bounds, ok := p.ranges[p.peek(0).text]; ok {
		p.next()
		low, high = constant(bounds[0]), constant(bounds[1])
	} else if low = p.expr(); p.accept("..") {
		high = p.expr()
	}
	p.expect("]")
	return func(e *env, yield func(string, *env)) {
		first := low(e)
		last := first.n
		if high != nil {
			last = high(e).n
		}
		for n := int64(first.n); n <= int64(last); n++ {
			p.spend(start)
			v := value{int(n), first.label}
			yield(v.part(), e.with(variable, v))
		}
	}
}

// indices reads any number of indices.
func (p *parser) indices() labels {
	l := labels(noLabel)
	for p.at("[") && p.peek(1).text != "]" { // "[]" is an operator of formulas
		l = l.then(p.index())
	}
	return l
}

// An operator changes a process: it relabels, hides or gives priority.
type operator func(*lts.LTS, *env) *lts.LTS

func unchanged(l *lts.LTS, _ *env) *lts.LTS { return l }

// relabelling reads /{new/old, ...}, if it is there.
func (p *parser) relabelling() operator {
	if !p.accept("/") {
		return unchanged
	}
	pairs := p.pairs()
	return func(l *lts.LTS, e *env) *lts.LTS {
		var list [][2]string
		pairs(e, func(to, from string) { list = append(list, [2]string{to, from}) })
		return l.Rename(func(action string) (images []string) {
			for _, pair := range list {
				if rest, ok := cutPrefix(action, pair[1]); ok {
					images = append(images, pair[0]+rest)
				}
			}
			if images == nil {
				return []string{action}
			}
			return images
		})
	}
}

type pairs func(e *env, yield func(to, from string))

func (p *parser) pairs() pairs {
	defer p.nest()()
	var all []pairs
	p.expect("{")
	for more := true; more; more = p.accept(",") {
		if p.accept("forall") {
			each, inner := p.indices(), p.pairs()
			all = append(all, func(e *env, yield func(to, from string)) {
				each(e, func(_ string, e *env) { inner(e, yield) })
			})
			continue
		}
		to := p.labels()
		p.expect("/")
		from := p.labels()
		all = append(all, func(e *env, yield func(to, from string)) {
			to(e, func(to string, e *env) { from(e, func(from string, _ *env) { yield(to, from) }) })
		})
	}
	p.expect("}")
	return func(e *env, yield func(to, from string)) {
		for _, one := range all {
			one(e, yield)
		}
	}
}

// hiding reads \{...} or @{...}. It returns nil if there is neither.
func (p *parser) hiding() operator {
	keep := p.at("@")
	if !p.accept(`\`) && !p.accept("@") {
		return nil
	}
	set := p.set()
	return func(l *lts.LTS, e *env) *lts.LTS {
		listed := set.list(e)
		return l.Rename(func(action string) []string {
			if covers(listed, action) != keep {
				return nil
			}
			return []string{action}
		})
	}
}

// priority reads <<{...} or >>{...}. It returns nil if there is neither.
func (p *parser) priority() operator {
	high := p.at("<<")
	if !p.accept("<<") && !p.accept(">>") {
		return nil
	}
	p.extending = true
	set := p.set()
	p.extending = false
	return func(l *lts.LTS, e *env) *lts.LTS {
		listed := set.list(e)
		return l.Prefer(func(action string) bool { return covers(listed, action) == high })
	}
}

// covers reports whether one of the prefixes starts the action.
func covers(prefixes []string, action string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		_, ok := cutPrefix(action, prefix)
		return ok
	})
}
