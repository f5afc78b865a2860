// Package bench measures what monitors cost. Door has a spec and Plain, its twin, has none.
package bench

// A Door is monitored.
type Door struct {
	moves int
	_     [120]byte // its own cache lines
}

// A Plain is not.
type Plain Door

//go:noinline
func NewDoor() *Door { return new(Door) }

//go:noinline
func (d *Door) Open() { d.moves++ }

//go:noinline
func (d *Door) Close() { d.moves++ }

//go:noinline
func (d *Door) Knock() { d.moves++ }

//go:noinline
func NewPlain() *Plain { return new(Plain) }

//go:noinline
func (d *Plain) Open() { d.moves++ }

//go:noinline
func (d *Plain) Close() { d.moves++ }
