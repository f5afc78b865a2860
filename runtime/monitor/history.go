package monitor

import "github.com/heddle/heddle/runtime/host"

// A history keeps where a monitor's first event was, and for each symbol, the latest that changed
// something. Symbols share slots if a spec has many.
type history struct {
	first  host.Ref[spot]
	latest [slots]host.Ref[spot]
	times  [slots]uint32
	clock  uint32
}

const slots = 6

func (h *history) note(at *spot) {
	if at.at == nil {
		return
	}
	if h.clock++; h.first.Load() == nil {
		h.first.Store(at)
		return
	}
	slot := at.event.Symbol % slots
	h.latest[slot].Store(at)
	h.times[slot] = h.clock
}

// A story is a history in order.
type story struct {
	trail   [slots + 2]place
	symbols [slots + 2]uint8
	steps   uint8
}

func (h *history) story() (s story) {
	if first := h.first.Load(); first != nil {
		s.add(first)
	}
	for told := uint32(0); ; {
		next := -1
		for i, time := range h.times {
			if time > told && (next < 0 || time < h.times[next]) {
				next = i
			}
		}
		if next < 0 {
			return s
		}
		s.add(h.latest[next].Load())
		told = h.times[next]
	}
}

func (s *story) add(at *spot) {
	if at.at != nil {
		s.trail[s.steps], s.symbols[s.steps] = at.place, at.event.Symbol
		s.steps++
	}
}

// placeOf returns the latest place of a symbol.
func (s *story) placeOf(symbol uint8, otherwise place) place {
	for i := int(s.steps) - 1; i >= 0; i-- {
		if s.symbols[i] == symbol {
			return s.trail[i]
		}
	}
	return otherwise
}
