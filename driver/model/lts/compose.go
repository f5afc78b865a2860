package lts

import "slices"

// Compose returns the parallel composition of the parts. An action happens when all the parts whose
// alphabets have it can take it, and one of them is no observer. A fault in any part ends the run.
func Compose(name string, parts []*LTS) (*LTS, error) {
	c := composer{out: &LTS{Name: name}, parts: parts, global: make([][]int, len(parts))}
	c.out.Observer = !slices.ContainsFunc(parts, func(p *LTS) bool { return !p.Observer })
	for i, p := range parts {
		for local, action := range p.Alphabet {
			label := c.out.Label(action)
			if label == len(c.sharers) {
				c.sharers, c.starter = append(c.sharers, nil), append(c.starter, -1)
			}
			c.global[i], c.sharers[label] = append(c.global[i], label), append(c.sharers[label], sharer{i, local})
			if c.starter[label] < 0 && p.Observer == c.out.Observer {
				c.starter[label] = i
			}
		}
	}
	c.state(make([]int, len(parts)))
	for from := 0; from < len(c.out.States); from++ {
		if c.out.States[from].Fault == "" {
			c.expand(from)
		}
		if len(c.out.States) > MaxStates {
			return nil, TooLarge(name)
		}
	}
	return c.out, nil
}

type composer struct {
	out     *LTS
	parts   []*LTS
	global  [][]int    // for each part and label, the label in out
	sharers [][]sharer // for each label of out
	starter []int      // for each label of out, the part whose edges are tried
	tuples  Tuples
}

type sharer struct{ part, label int }

func (c *composer) state(tuple []int) int {
	n, fresh := c.tuples.Number(tuple)
	if fresh {
		s := State{End: true}
		for i, p := range c.parts {
			own := p.States[tuple[i]]
			if s.End = s.End && (own.End || p.Observer); s.Fault == "" {
				s.Fault = own.Fault
			}
		}
		c.out.AddState(s)
	}
	return n
}

func (c *composer) expand(from int) {
	here := c.tuples.List[from]
	for i, p := range c.parts {
		for _, e := range p.States[here[i]].Edges {
			next := slices.Clone(here)
			if next[i] = e.To; e.Label == Hidden {
				c.out.AddEdge(from, Hidden, c.state(next))
			} else if label := c.global[i][e.Label]; c.starter[label] == i {
				c.join(from, label, c.sharers[label], next)
			}
		}
	}
}

// join adds an edge for each way in which the remaining sharers can follow the starter.
func (c *composer) join(from, label int, rest []sharer, next []int) {
	switch {
	case len(c.out.States) > MaxStates:
	case len(rest) == 0:
		c.out.AddEdge(from, label, c.state(next))
	case rest[0].part == c.starter[label]:
		c.join(from, label, rest[1:], next)
	default:
		part := rest[0].part
		for _, e := range c.parts[part].States[c.tuples.List[from][part]].Edges {
			if e.Label == rest[0].label {
				next[part] = e.To
				c.join(from, label, rest[1:], next)
			}
		}
	}
}
