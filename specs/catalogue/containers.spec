import (
	"cmp"
	"container/list"
	"slices"
)

// An element that was removed from its list has no neighbours, and no place to move to.
//
// Next returns nil for it, which silently ends a loop that removes as it goes.
spec list.NoUseAfterRemove(e *list.Element) error {
	create removed: before (*list.List).Remove(l, e) if e.list == l
	used: before e.Next() | e.Prev() | (*list.List).MoveToFront(_, e) | (*list.List).MoveToBack(_, e)
		| (*list.List).InsertBefore(_, _, e) | (*list.List).InsertAfter(_, _, e)
		| (*list.List).MoveBefore(_, e, _) | (*list.List).MoveAfter(_, e, _)
	used: before (*list.List).MoveBefore(_, _, e) | (*list.List).MoveAfter(_, _, e)
	ere never used
	report "{used} was given an element that had been removed from its list"
	advice "Save e.Next() before you remove e."
}

// A binary search needs a sorted slice.
//
// On any other it misses elements that are there.
spec slices.BinarySearchSorted() error {
	searched: before slices.BinarySearch(x, _) if !looksSorted(x)
	report "the slice is not sorted"
	advice "Sort it first, or use slices.Index."
}

// looksSorted compares all neighbours of a short slice, and 64 evenly spread elements of a long one.
func looksSorted[S ~[]E, E cmp.Ordered](x S) bool {
	step := len(x)/64 + 1
	for i := step; i < len(x); i += step {
		if cmp.Less(x[i], x[i-step]) {
			return false
		}
	}
	return len(x) < 2 || !cmp.Less(x[len(x)-1], x[len(x)-2])
}
