package sched

import (
	"cmp"
	"slices"
	"testing"
	"unsafe"
)

// The first is always the one that a stable sort by rank would put first.
func TestQueueKeepsItsOrder(t *testing.T) {
	var a queue
	var set []*Task
	dice := Rand(1)
	for range 20_000 {
		if len(set) == 0 || dice.Below(100) >= len(set) {
			task := &Task{When: 1 + int64(dice.Below(30))}
			a.add(task, task.When)
			set = append(set, task)
		} else {
			i := dice.Below(len(set))
			a.remove(set[i])
			a.remove(set[i])
			set = slices.Delete(set, i, i+1)
		}
		var want *Task
		if len(set) > 0 {
			want = slices.MinFunc(set, func(a, b *Task) int { return cmp.Compare(a.When, b.When) })
		}
		if a.first() != want {
			t.Fatalf("of %d tasks, the first is %+v, want %+v", len(set), a.first(), want)
		}
	}
}

func TestSpansThatOverlapShareAMark(t *testing.T) {
	var memory [64]byte
	for i := range 32 * 32 * 12 * 12 {
		a, b := span{unsafe.Pointer(&memory[i%32]), uintptr(i / 1024 % 12)}, span{unsafe.Pointer(&memory[i/32%32]), uintptr(i / 1024 / 12)}
		if Overlap(a.start, a.size, b.start, b.size) && a.marks()&b.marks() == 0 {
			t.Fatalf("%v and %v", a, b)
		}
	}
}
