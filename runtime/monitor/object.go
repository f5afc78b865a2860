package monitor

// An ID identifies an object by its place and its type, so that a struct and its first field differ. The
// top two bits say what sort of place it is. Zero is no object.
type ID uint64

const (
	inMemory ID = iota << 62 // on the heap, or a global variable
	onStack                  // in a frame of the current goroutine
	isGoroutine
	isValue

	placeBits   ID = 3 << 62
	addressBits ID = 1<<48 - 1
)

// An Object is a value that an event binds.
type Object struct {
	ID ID
	// For an object on the stack: its distance from the stack's base, which growth does not change, and
	// its size.
	Depth, Size uintptr
}

// InMemory returns the object at an address outside the stack.
func InMemory(address uintptr, typeHash uint32) Object {
	return Object{ID: inMemory | ID(address)&addressBits | ID(typeHash&0x3fff)<<48}
}

// OnStack returns an object on the goroutine's own stack.
func (g *Goroutine) OnStack(depth, size uintptr, typeHash uint32) Object {
	return Object{onStack | ID(g.salt^uint64(depth)^uint64(typeHash)<<30)&^placeBits, depth, size}
}

// depthOf returns the depth of an object on the goroutine's stack, which Go limits to 1 GB unless it is told otherwise.
func (g *Goroutine) depthOf(id ID) uint64 { return (uint64(id) ^ g.salt) % (1 << 30) }

// Value returns the object that stands for every value with the given hash.
func Value(hash uint64) Object { return Object{ID: isValue | ID(mix(hash)>>2)} }

func (id ID) place() ID { return id & placeBits }

func (id ID) address() uintptr { return uintptr(id & addressBits) }

// A binding gives each parameter of a spec an object, or none.
type binding [MaxParams]ID
