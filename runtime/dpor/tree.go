package dpor

import "github.com/heddle/heddle/runtime/sched"

// A Tree holds the branches of a search that no walk has been through. It hands them out as paths, and
// takes back what the walks have left or found. Its zero value holds the whole search.
//
// The moves of a node keep the order in which they became known, and each branch counts those before it
// as done. So every class belongs to one branch, whenever and wherever that is walked.
type Tree struct {
	root   branch
	shared bool // the root has been taken
}

type branch struct {
	key   sched.Key
	open  bool // no walk has entered it
	check uint32
	below []*branch
}

// Take removes up to n open branches and returns their paths, the deepest first if deep is set. Taking
// those keeps the tree small; the shallow ones are the large ones.
func (t *Tree) Take(n int, deep bool) []Path {
	if !t.shared {
		t.shared = true
		return []Path{nil}
	}
	var paths []Path
	for levels := 0; len(paths) < n && levels < maxLevels; {
		var trail []*branch
		if deep {
			trail = t.root.deepest(nil)
		} else {
			trail = t.root.shallowest()
		}
		if trail == nil {
			break
		}
		trail[len(trail)-1].open = false
		paths, levels = append(paths, t.pathOf(trail)), levels+len(trail)
	}
	return paths
}

// maxLevels bounds the size of what one Take returns.
const maxLevels = 100_000

func (b *branch) deepest(trail []*branch) []*branch {
	for _, c := range b.below {
		if c.open {
			return append(trail, c)
		}
		if found := c.deepest(append(trail, c)); found != nil {
			return found
		}
	}
	return nil
}

func (b *branch) shallowest() (trail []*branch) {
	for _, c := range b.below {
		if c.open {
			return []*branch{c}
		}
	}
	for _, c := range b.below {
		if found := c.shallowest(); found != nil && (trail == nil || len(found)+1 < len(trail)) {
			trail = append([]*branch{c}, found...)
		}
	}
	return trail
}

func (t *Tree) pathOf(trail []*branch) Path {
	path, at := make(Path, len(trail)), &t.root
	for i, taken := range trail {
		l, keys := &path[i], &path[i].Done
		l.Check, l.Take = at.check, taken.key
		for _, c := range at.below {
			if c == taken {
				keys = &l.Todo
			} else {
				*keys = append(*keys, c.key)
			}
		}
		at = taken
	}
	return path
}

// Give takes back the path at which a walk stopped. If walked is not set, it is one that no walk entered.
func (t *Tree) Give(path Path, walked bool) {
	at := &t.root
	for i := range path {
		l := &path[i]
		at.check = l.Check
		for _, k := range l.Done {
			at.child(k, false)
		}
		next := at.child(l.Take, false)
		for _, k := range l.Todo {
			at.child(k, true)
		}
		at = next
	}
	if !walked {
		at.open, t.shared = len(path) > 0, len(path) > 0
	}
}

func (b *branch) child(k sched.Key, open bool) *branch {
	for _, c := range b.below {
		if c.key == k {
			return c
		}
	}
	c := &branch{key: k, open: open}
	b.below = append(b.below, c)
	return c
}

// Open forgets the parts of the tree that are finished, and counts the open branches. No path may be out.
func (t *Tree) Open() int {
	if !t.shared {
		return 1
	}
	return t.root.prune()
}

func (b *branch) prune() (open int) {
	if b.open {
		return 1
	}
	for _, c := range b.below {
		open += c.prune()
	}
	if open == 0 {
		b.below = nil
	}
	return open
}

// Keep gives up all open branches but one in every count, starting with the one at index.
func (t *Tree) Keep(index, count int) {
	n := 0
	var visit func(b *branch)
	visit = func(b *branch) {
		if b.open {
			b.open = n%count == index
			n++
		}
		for _, c := range b.below {
			visit(c)
		}
	}
	visit(&t.root)
}

// Covered estimates the part of the search that is done, taking the branches of a node to be of one size.
func (t *Tree) Covered() float64 {
	if !t.shared {
		return 0
	}
	return t.root.covered()
}

func (b *branch) covered() float64 {
	if b.open {
		return 0
	} else if len(b.below) == 0 {
		return 1
	}
	var sum float64
	for _, c := range b.below {
		sum += c.covered()
	}
	return sum / float64(len(b.below))
}
