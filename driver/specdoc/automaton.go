package specdoc

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heddle/heddle/specs"
)

// An arrow is the events that lead from one state to another.
type arrow struct {
	from, to string
	violates bool
	events   []string
}

func (a arrow) target() string {
	switch {
	case !a.violates:
		return a.to
	case a.from == a.to:
		return "fail"
	}
	return "fail, then " + a.to
}

// arrowsOf returns the steps of a spec's automaton that change something. A grammar and a plain check have none.
func arrowsOf(s *specs.Spec) ([]arrow, error) {
	m, err := s.Machine()
	if m == nil || err != nil {
		return nil, err
	}
	var arrows []arrow
	for state, row := range m.Steps {
		first := len(arrows)
		for symbol, step := range row {
			if step.To == state && !step.Violates {
				continue
			}
			i := slices.IndexFunc(arrows[first:], func(a arrow) bool { return a.to == m.Names[step.To] && a.violates == step.Violates })
			if i < 0 {
				i, arrows = len(arrows)-first, append(arrows, arrow{from: m.Names[state], to: m.Names[step.To], violates: step.Violates})
			}
			arrows[first+i].events = append(arrows[first+i].events, s.Symbols[symbol].Name)
		}
	}
	return arrows, nil
}

// Dot prints a spec's automaton in Graphviz's language.
func Dot(w io.Writer, s *specs.Spec) error {
	arrows, err := arrowsOf(s)
	if err != nil {
		return err
	}
	if len(arrows) == 0 {
		return fmt.Errorf("%s is a %s, and has no automaton to draw", s.Name, s.Logic)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "digraph %q {\n\trankdir=LR\n\t\"\" [shape=point]\n\t\"\" -> %q\n\tfail [shape=octagon, color=red]\n", s.Name, arrows[0].from)
	for _, a := range arrows {
		label := strings.Join(a.events, ", ")
		if a.violates {
			fmt.Fprintf(&out, "\t%q -> fail [label=%q, color=red]\n", a.from, label)
		}
		if a.from != a.to {
			fmt.Fprintf(&out, "\t%q -> %q [label=%q]\n", a.from, a.to, label)
		}
	}
	_, err = io.WriteString(w, out.String()+"}\n")
	return err
}
