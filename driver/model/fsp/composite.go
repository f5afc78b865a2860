package fsp

import (
	"slices"

	"github.com/heddle/heddle/driver/model/lts"
)

// A builder returns the parts of a process. They are composed as late as possible, so that properties
// stay apart from the processes that they observe.
type builder func(*env) []*lts.LTS

// composite reads a composition from the "=" after its name to the full stop.
func (p *parser) composite(name token, property bool) builder {
	parts := p.parallel()
	operators := slices.DeleteFunc([]operator{p.priority(), p.hiding()}, func(op operator) bool { return op == nil })
	if len(operators) == 0 && !property {
		return parts
	}
	return func(e *env) []*lts.LTS {
		l := p.compose(name, parts(e))
		for _, op := range operators {
			l = op(l, e)
		}
		if property {
			l = p.observer(p.minimal(name, l), name)
		}
		return []*lts.LTS{l}
	}
}

func (p *parser) parallel() builder {
	defer p.nest()()
	if p.accept("forall") {
		each, inner := p.indices(), p.parallel()
		return func(e *env) (parts []*lts.LTS) {
			each(e, func(_ string, e *env) { parts = append(parts, inner(e)...) })
			return parts
		}
	}
	if p.accept("if") {
		condition := p.expr()
		p.expect("then")
		then, otherwise := p.parallel(), builder(func(*env) []*lts.LTS { return nil })
		if p.accept("else") {
			otherwise = p.parallel()
		}
		return func(e *env) []*lts.LTS {
			if condition(e).n != 0 {
				return then(e)
			}
			return otherwise(e)
		}
	}
	parts, relabel := p.labelled(), p.relabelling()
	return func(e *env) (out []*lts.LTS) {
		for _, part := range parts(e) {
			out = append(out, relabel(part, e))
		}
		return out
	}
}

// labelled reads a:P, which is a copy of P for each label, or a::P, which is one P that all labels share.
func (p *parser) labelled() builder {
	defer p.nest()()
	if !p.atLabels() {
		return p.group()
	}
	prefixes := p.labels()
	shared := p.accept("::")
	if !shared {
		p.expect(":")
	}
	inner := p.labelled()
	return func(e *env) (out []*lts.LTS) {
		add := func(e *env, heads ...string) {
			for _, part := range inner(e) {
				out = append(out, part.Rename(func(action string) (images []string) {
					if action == lts.Exit { // all the parts of a run end together
						return []string{action}
					}
					for _, head := range heads {
						images = append(images, join(head, action))
					}
					return images
				}))
			}
		}
		if shared {
			add(e, prefixes.list(e)...)
		} else {
			prefixes(e, func(head string, e *env) { add(e, head) })
		}
		return out
	}
}

func (p *parser) group() builder {
	if !p.accept("(") {
		name, args := p.name("a process"), p.arguments()
		p.used[name.text] = true
		return func(e *env) []*lts.LTS { return p.instance(name, args, e) }
	}
	var members []builder
	for more := true; more; more = p.accept("||") {
		members = append(members, p.parallel())
	}
	p.expect(")")
	return func(e *env) (parts []*lts.LTS) {
		for _, m := range members {
			parts = append(parts, m(e)...)
		}
		return parts
	}
}

// instance builds the process that a name refers to.
func (f *File) instance(name token, args []expr, caller *env) []*lts.LTS {
	f.spend(name)
	if l := f.given[name.text]; l != nil {
		return []*lts.LTS{l}
	}
	d := f.processes[name.text]
	if d == nil {
		f.fail(name, "%s", f.unknownProcess(name.text))
	} else if d.building {
		f.fail(name, "%s is part of itself", name.text)
	}
	d.building = true
	defer func() { d.building = false }()
	parts := d.build(f.bind(name, d.params, args, caller))
	if d.deterministic {
		return []*lts.LTS{f.minimal(name, f.compose(name, parts))}
	}
	return parts
}

func (f *File) compose(name token, parts []*lts.LTS) *lts.LTS {
	if len(parts) == 1 {
		return parts[0]
	}
	l, err := lts.Compose(name.text, parts)
	if err != nil {
		f.fail(name, "%v", err)
	}
	return l
}

func (f *File) minimal(name token, l *lts.LTS) *lts.LTS {
	l, err := l.Minimal()
	if err != nil {
		f.fail(name, "%v", err)
	}
	return l
}
