//go:build heddle_inject

package runtime

import (
	"internal/goarch"
	"unsafe"
)

// This file finds what package-level variables lead to. It goes through the heap as the collector does, but not
// through goroutines, nor through what the scheduler knows of them.

// HeddleMarks are the objects that have been reached.
type HeddleMarks struct {
	seen map[uintptr]bool // by the start of the object
	grey []unsafe.Pointer
}

// HeddleOwned must be called between executions.
func HeddleOwned() *HeddleMarks {
	m := new(HeddleMarks)
	m.seen = make(map[uintptr]bool)
	forEachGRace(func(gp *g) { m.reach(unsafe.Pointer(gp)) })
	for _, tasks := range [][]*exploreTask{exploreS.Goroutines(), exploreS.Armed()} {
		for _, t := range tasks {
			m.reach(unsafe.Pointer(t))
		}
	}
	m.grey = nil
	for _, module := range activeModules() {
		m.scanVariables(module.data, module.gcdatamask)
		m.scanVariables(module.bss, module.gcbssmask)
	}
	for n := len(m.grey); n > 0; n = len(m.grey) {
		object := m.grey[n-1]
		m.grey = m.grey[:n-1]
		m.scanObject(object)
	}
	return m
}

// Has reports whether an object is a package-level variable, or one leads to it.
func (m *HeddleMarks) Has(object unsafe.Pointer) bool {
	base, _, _ := findObject(uintptr(object), 0, 0)
	return object != nil && base == 0 || m.seen[base]
}

func (m *HeddleMarks) scanVariables(start uintptr, pointers bitvector) {
	for i := range uintptr(pointers.n) {
		at := start + i*goarch.PtrSize
		if pointers.ptrbit(i) != 0 && at-uintptr(unsafe.Pointer(&exploreS)) >= unsafe.Sizeof(exploreS) {
			m.reach(*(*unsafe.Pointer)(unsafe.Pointer(at)))
		}
	}
}

func (m *HeddleMarks) scanObject(object unsafe.Pointer) {
	base, span, _ := findObject(uintptr(object), 0, 0)
	limit := base + span.elemsize
	for pointers, at := span.typePointersOfUnchecked(base).next(limit); at != 0; pointers, at = pointers.next(limit) {
		m.reach(*(*unsafe.Pointer)(unsafe.Pointer(at)))
	}
	KeepAlive(object)
}

func (m *HeddleMarks) reach(p unsafe.Pointer) {
	if base, span, _ := findObject(uintptr(p), 0, 0); base != 0 && !m.seen[base] {
		if m.seen[base] = true; !span.spanclass.noscan() {
			m.grey = append(m.grey, p)
		}
	}
}
