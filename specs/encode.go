package specs

import "github.com/heddle/heddle/specs/logic"

// Encoded is a machine in the form of the runtime's monitor.Machine, which documents the fields.
type Encoded struct {
	Next    []uint16
	Hopeful []uint8
	Actions []int16
	Width   int
	Rules   [][2]uint16
}

const violates = 1 << 15

// Encode encodes the spec's machine.
func (s *Spec) Encode(m *logic.Machine) Encoded {
	t := Encoded{Hopeful: make([]uint8, m.States())}
	for dead := range Mask(1 << len(s.Params)) {
		for state, can := range m.CanBreak(s.SymbolsWithout(dead)) {
			if can {
				t.Hopeful[state] |= 1 << dead
			}
		}
	}
	for _, row := range m.Steps {
		for _, step := range row {
			if t.Next = append(t.Next, uint16(step.To)); step.Violates {
				t.Next[len(t.Next)-1] |= violates
			}
		}
	}
	if m.Parser == nil {
		return t
	}
	for _, row := range m.Parser.Actions {
		for _, action := range row {
			t.Actions, t.Width = append(t.Actions, int16(action)), len(row)
		}
	}
	for _, r := range m.Parser.Rules {
		t.Rules = append(t.Rules, [2]uint16{uint16(r.Head), uint16(len(r.Body))})
	}
	return t
}

// Values returns the parameters that are sliced by value.
func (s *Spec) Values() (m Mask) {
	for i, p := range s.Params {
		if p.IsValue() {
			m |= 1 << i
		}
	}
	return m
}
