package lts

import "slices"

// A Search is a breadth-first search that remembers how it reached each node.
type Search[N comparable] struct {
	Nodes []N // in order of discovery; a caller walks this list as it grows
	index map[N]int
	came  []arrival
}

type arrival struct {
	from   int
	action string
}

// Reach notes that an action, or "" for a hidden step, leads from node number from to n. A start comes
// from -1. It returns the number of n.
func (s *Search[N]) Reach(from int, action string, n N) int {
	i, ok := s.index[n]
	if !ok {
		if s.index == nil {
			s.index = map[N]int{}
		}
		i = len(s.Nodes)
		s.index[n], s.Nodes, s.came = i, append(s.Nodes, n), append(s.came, arrival{from, action})
	}
	return i
}

// Path returns the visible actions on the way to node number i.
func (s *Search[N]) Path(i int) []string {
	path := []string{}
	for ; i >= 0; i = s.came[i].from {
		if action := s.came[i].action; action != "" {
			path = append(path, action)
		}
	}
	slices.Reverse(path)
	return path
}

// Surplus returns traces that a has and b has not, shortest first: one for each place where the two part.
// All of such a trace but its last action is common to both. The systems are deterministic.
func Surplus(a, b *LTS) ([][]string, error) {
	var traces [][]string
	var search Search[[2]int]
	search.Reach(-1, "", [2]int{})
	told := map[[2]int]bool{}
	for i := 0; i < len(search.Nodes); i++ {
		if i > MaxStates {
			return nil, TooLarge("the comparison of " + a.Name)
		}
		pair := search.Nodes[i]
		for _, e := range a.States[pair[0]].Edges {
			action := a.Alphabet[e.Label]
			label, known := b.Lookup(action)
			if to, ok := b.Next(pair[1], label); known && ok {
				search.Reach(i, action, [2]int{e.To, to})
			} else if step := [2]int{pair[0], e.Label}; !told[step] {
				told[step] = true
				traces = append(traces, append(search.Path(i), action))
			}
		}
	}
	return traces, nil
}
