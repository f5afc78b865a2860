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

func TestRosterAndTableAgreeWithGo(t *testing.T) {
	var (
		r     roster
		index table[*Task]
		want  []*Task
		dice  = Rand(1)
	)
	for range 20_000 {
		if len(want) == 0 || dice.Below(200) >= len(want) {
			task := new(Task)
			r.add(task)
			*index.add(unsafe.Pointer(task)), want = task, append(want, task)
		} else {
			i := dice.Below(len(want))
			task := want[i]
			if found := index.find(unsafe.Pointer(task)); found == nil || *found != task {
				t.Fatal("the table has lost a task")
			}
			r.remove(task)
			index.remove(unsafe.Pointer(task))
			if want = slices.Delete(want, i, i+1); index.find(unsafe.Pointer(task)) != nil {
				t.Fatal("the table has kept a task")
			}
		}
		if r.size() != len(want) || dice.Below(500) == 0 && !slices.Equal(r.all(), want) {
			t.Fatalf("the roster has %d tasks of %d, or not in their order", r.size(), len(want))
		}
	}
}
