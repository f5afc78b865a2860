package fsp

import (
	"slices"

	"github.com/heddle/heddle/driver/model/lts"
)

// A closure is a body with the values of its variables.
type closure struct {
	body *body
	env  *env
}

// A compiler builds the states of one primitive process.
type compiler struct {
	*File
	out     *lts.LTS
	defined map[string]closure // by name and indices
	names   map[string]bool
	states  map[string]int
	pending []func() // each makes edges for states that have none yet
}

func (f *File) compile(locals []local, e *env) *lts.LTS {
	c := compiler{File: f, out: &lts.LTS{Name: locals[0].name.text}, defined: map[string]closure{}, names: map[string]bool{}, states: map[string]int{}}
	var all []closure
	for _, l := range locals {
		c.names[l.name.text] = true
		l.indices(e, func(index string, e *env) {
			key := join(l.name.text, index)
			if _, ok := c.defined[key]; ok {
				f.fail(l.name, "%s is defined twice", key)
			}
			c.defined[key] = closure{l.body, e}
			all = append(all, closure{&body{name: l.name, indices: func(e *env, yield func(string, *env)) { yield(index, e) }}, e})
		})
	}
	for _, start := range all { // the first is state 0; those out of reach still add to the alphabet
		for c.state(start); len(c.pending) > 0; c.pending = c.pending[1:] {
			if c.pending[0](); len(c.out.States) > lts.MaxStates {
				f.fail(locals[0].name, "%v", lts.TooLarge(c.out.Name))
			}
		}
	}
	return c.out
}

func (c *compiler) chain(from int, steps []labels, next *body, e *env) {
	shared := map[*env]int{} // labels that bind no variable lead to one state
	steps[0](e, func(action string, e *env) {
		to, ok := shared[e]
		if !ok && len(steps) == 1 {
			to = c.state(closure{next, e})
		} else if !ok {
			to = c.out.AddState(lts.State{})
			c.chain(to, steps[1:], next, e)
		}
		shared[e] = to
		label := lts.Hidden
		if action != "tau" {
			label = c.out.Label(action)
		}
		c.out.AddEdge(from, label, to)
	})
}

// state follows conditions and references to the state that a body stands for.
func (c *compiler) state(at closure) (state int) {
	const unsettled = -1
	var aliases []string
	defer func() {
		for _, key := range aliases {
			c.states[key] = state
		}
	}()
	for at.body.choices == nil {
		if b := at.body; b.condition != nil {
			if at.body = b.then; b.condition(at.env).n == 0 {
				at.body = b.otherwise
			}
			continue
		} else if b.after != nil {
			first := c.compose(b.name, c.instance(b.name, b.args, at.env))
			if at.body = b.after; first.States[0].End {
				continue
			}
			return c.sequence(b.name, first, at)
		}
		name, indices := at.body.name, at.body.indices.list(at.env)
		if len(indices) != 1 {
			c.fail(name, "a reference to %s needs single values as its indices", name.text)
		}
		key := join(name.text, indices[0])
		if known, ok := c.states[key]; known == unsettled {
			c.fail(name, "%s is defined as itself, with no action between", name.text)
		} else if ok {
			return known
		}
		c.states[key], aliases = unsettled, append(aliases, key)
		definition, ok := c.defined[key]
		switch {
		case ok:
			at = definition
		case name.text == "STOP" || name.text == "END":
			return c.out.AddState(lts.State{End: name.text == "END"})
		case name.text == "ERROR" || c.names[name.text]: // an index out of range is the error state
			return c.out.AddState(lts.State{Fault: c.out.Name})
		default:
			c.fail(name, "the state %s is not defined in %s", name.text, c.out.Name)
		}
	}
	state = c.out.AddState(lts.State{})
	c.pending = append(c.pending, func() {
		for _, choice := range at.body.choices {
			if choice.guard(at.env).n != 0 {
				c.chain(state, choice.steps, choice.next, at.env)
			}
		}
	})
	return state
}

// sequence copies a process, with what follows it in place of its END, and returns where the copy starts.
func (c *compiler) sequence(name token, first *lts.LTS, after closure) (start int) {
	start = len(c.out.States)
	for _, s := range first.States {
		c.spend(name)
		c.out.AddState(lts.State{Fault: s.Fault})
	}
	for _, action := range first.Alphabet {
		c.out.Label(action)
	}
	c.pending = append(c.pending, func() {
		next := c.state(after)
		for from, s := range first.States {
			for _, e := range s.Edges {
				label, to := e.Label, start+e.To
				if label != lts.Hidden {
					label = c.out.Label(first.Alphabet[label])
				}
				if first.States[e.To].End {
					to = next
				}
				c.out.AddEdge(start+from, label, to)
			}
		}
	})
	return start
}

// observer turns a process into a property: each action that a state does not offer leads to the error state.
func (f *File) observer(l *lts.LTS, name token) *lts.LTS {
	l = l.Rename(func(action string) []string { return []string{action} })
	l.Name, l.Observer = name.text, true
	fault := l.AddState(lts.State{Fault: name.text})
	for from, s := range l.States {
		targets := slices.Repeat([]int{fault}, len(l.Alphabet))
		for _, e := range s.Edges {
			if e.Label == lts.Hidden {
				f.fail(name, "the property %s must be deterministic, and has a hidden action", name.text)
			} else if to := targets[e.Label]; to != fault && to != e.To {
				f.fail(name, "the property %s must be deterministic, and has a state where %s leads two ways", name.text, l.Alphabet[e.Label])
			}
			targets[e.Label] = e.To
		}
		l.States[from].Edges = nil
		for label, to := range targets {
			f.spend(name)
			l.AddEdge(from, label, to)
		}
	}
	return l
}
