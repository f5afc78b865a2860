package extract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/driver/trace"
)

// ContextTable returns the text of the .ctb file.
func (m *Model) ContextTable() (out []byte) {
	for _, s := range m.states {
		if !s.final() {
			attributes := ""
			if s.attributes != nil {
				attributes = s.attributes.String()
			}
			out = fmt.Appendf(out, "%d#%s#%d#%s#{%s}#%s\n", s.number, s.place.predicate, s.place.id, s.place.value, attributes, s.calls)
		}
	}
	return out
}

// Endings returns the ways in which objects' lives end in the text of a .ctb file, sorted, for people to read.
func Endings(table string) (endings []string) {
	for row := range strings.Lines(table) {
		if parts := strings.Split(row, "#"); len(parts) == 6 && parts[1] == trace.EndOfLife {
			endings = append(endings, fmt.Sprintf("%s, as the last call, leaves %s", parts[3], strings.Trim(parts[4], "{}")))
		}
	}
	slices.Sort(endings)
	return slices.Compact(endings)
}

// Counts returns the text of the .mdl file.
func (m *Model) Counts() []byte {
	visits := map[*state]int{m.states[0]: m.states[0].count}
	for _, s := range m.states {
		for _, t := range s.out {
			visits[t.target] += t.count
		}
	}
	visits[m.contexts[point{}]] = 1 // as LTSE has it
	out := fmt.Appendf(nil, "%s#1\nQ0#null#%d\n#\n", m.Process(), m.Objects)
	for _, s := range m.states {
		out = fmt.Appendf(out, "%s#%d\n", s.name(), visits[s])
		for _, a := range m.alternatives(s) {
			out = fmt.Appendf(out, "%s#%s#%d\n", a.target, a.labels, a.count)
		}
		out = append(out, "#\n"...)
	}
	return out
}

// FSP returns the definition of the process, which is the .lts file after any specification.
func (m *Model) FSP() []byte {
	out, hides := fmt.Appendf(nil, "%s = Q0", m.Process()), false
	for _, s := range m.states {
		out = fmt.Appendf(out, ",\n%s = (", s.name())
		for i, a := range m.alternatives(s) {
			if i > 0 {
				out = append(out, "\n\t|"...)
			}
			out, hides = fmt.Appendf(out, "%s -> %s", a.labels, a.target), hides || a.labels == silent
		}
		out = append(out, ')')
	}
	if hides {
		out = append(out, "\n\\{"+silent+"}"...)
	}
	return append(out, '.')
}

// silent labels a transition that has no action.
const silent = "null"

func (s *state) name() string {
	if s.final() {
		return "FINAL"
	}
	return "Q" + strconv.Itoa(s.number)
}

type alternative struct {
	labels, target string
	count          int
}

// alternatives returns a state's transitions, with those that differ only in their sites as one.
func (m *Model) alternatives(s *state) (list []alternative) {
	if s.final() {
		return []alternative{{lts.Exit, s.name(), m.Objects}}
	}
	index := map[alternative]int{}
	for _, t := range s.out {
		var labels []string
		for _, step := range t.actions.steps() {
			labels = append(labels, step.label)
		}
		if labels == nil {
			labels = []string{silent}
		}
		a := alternative{labels: strings.Join(labels, " -> "), target: t.target.name()}
		if _, ok := index[a]; !ok {
			index[a], list = len(list), append(list, a)
		}
		list[index[a]].count += t.count
	}
	return list
}
