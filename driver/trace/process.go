package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	format "github.com/heddle/heddle/runtime/trace"
)

// A process turns the records of one trace into events. A record says only that something has begun, or that
// a function has returned. What else has ended follows from the depth of the next site in its function.
type process struct {
	*Reader
	firstRecord int
	none        *Attributes
	definitions []definition
	functions   map[function]int
	goroutines  map[uint32]*goroutine
	current     *goroutine
	live        map[identity]*object
}

type function struct {
	class  *Class
	number int
}

// An identity is an address, which on a stack is a depth in that of one goroutine.
type identity struct {
	class     *Class
	address   uint64
	goroutine uint32
}

type object struct {
	identity
	serial uint32
	number int
	frames int  // that are open on it
	dead   bool // another has its address

	started []string // the functions that its methods have named in go statements

	left   *Attributes // by the latest method that returned, other than in the background
	leftBy *point
}

type goroutine struct {
	id       uint32
	nanos    int64
	frames   []frame
	blocks   []*point  // the open sites of all frames
	locals   []*object // on its stack
	worksFor *object   // the one that has started it on itself
	panicked *object   // the last that was told of the panic in progress
}

type frame struct {
	*point
	object *object
	blocks int // how many belong to the frames below
	panics int // in progress, that the frame has started in or has been told of
}

func newProcess(r *Reader) *process {
	return &process{
		Reader: r, firstRecord: r.Records, none: r.intern(nil), current: new(goroutine),
		functions: map[function]int{}, goroutines: map[uint32]*goroutine{}, live: map[identity]*object{},
	}
}

// take reports whether the record is well formed.
func (p *process) take(tag format.Tag, r record) bool {
	op := tag.Op()
	if op == format.Text {
		if len(r) < 8 || uint64(r.word(1)) > uint64(len(r)-8) {
			return false
		}
		p.definitions = append(p.definitions, make([]definition, max(0, int(tag.ID())+1-len(p.definitions)))...)
		p.definitions[tag.ID()].text = append(p.definitions[tag.ID()].text, r[8:8+r.word(1)]...)
		return true
	}
	g := p.current
	switch {
	case op == format.Switch && len(r) == 8:
		p.switchTo(r.word(1))
		return true
	case op == format.Retire && len(r) == 12:
		p.retireLocals(g, r.word(1), r.word(2))
		return true
	case op == format.Clock && len(r) == 12:
		g.nanos = int64(r.long(1))
		return true
	}
	at := p.point(tag.ID())
	switch {
	case at == nil:
		return false
	case !at.kept:
	case op == format.Enter && at.enters && (len(r) >= 16 || !at.identity):
		p.enter(g, at, tag.Panics(), r)
	case op == format.At && !at.enters:
		if f := p.frameOf(g, at, tag.Panics()); f != nil {
			p.closeBlocks(g, f, at.depth, End)
			if p.emit(g, f, Begin, at.site, p.attributes(at.layout, r[4:])); at.site.Kind != Action {
				if g.blocks = append(g.blocks, at); at.starts {
					learn(&f.object.started, at.site.Name)
				}
			} else if at.site.Name == panicAction {
				g.panicked = f.object
			}
		}
	case op == format.Exit && at.enters:
		if f := p.frameOf(g, at, tag.Panics()); f != nil {
			if at.identity && g.worksFor != f.object {
				f.object.left, f.object.leftBy = p.attributes(at.layout, r[4:]), at
			}
			p.pop(g, End)
			if p.closeSelfCall(g, at, tag.Panics()); len(g.frames) == 0 {
				g.nanos = 0 // its next Enter has a Clock, so nothing need be kept of a goroutine that ends here
			}
		}
	default:
		return false
	}
	return true
}

func (p *process) switchTo(id uint32) {
	if p.current.id == id {
		return
	}
	g := p.goroutines[id]
	if old := p.current; len(old.frames) > 0 || len(old.locals) > 0 || old.nanos != 0 {
		p.goroutines[old.id] = old
	} else if delete(p.goroutines, old.id); g == nil {
		g, old.id, old.panicked = old, id, nil
	}
	if g == nil {
		g = &goroutine{id: id}
	}
	p.current = g
}

func (p *process) emit(g *goroutine, f *frame, phase Phase, site *Site, attributes *Attributes) {
	e := &p.event
	e.Phase, e.Site, e.Object, e.Goroutine, e.Attributes, e.Line, e.Nanos = phase, site, f.object.number, g.id, attributes, 0, g.nanos
	if e.Background = g.worksFor == f.object; site.Kind == Action {
		e.Attributes = nil
	}
	p.Handle(e)
}

func (p *process) enter(g *goroutine, at *point, panics int, r record) {
	for i := len(g.frames) - 1; at.yields && i >= 0 && g.frames[i].yields; i-- {
		if g.frames[i].function == at.function { // the iteration before this one, from an iterator that is not traced
			for len(g.frames) > i {
				p.pop(g, End)
			}
			break
		}
	}
	o := p.receiver(g, at, r)
	if o.frames++; len(g.frames) == 0 {
		name := at.site.Name
		if at.site.Kind == Branch {
			name = format.RoleLiteral // as a go statement names one
		}
		if g.worksFor = nil; at.identity && slices.Contains(o.started, name) {
			g.worksFor = o
		}
	}
	g.frames = append(g.frames, frame{at, o, len(g.blocks), panics})
	p.emit(g, &g.frames[len(g.frames)-1], Begin, at.site, p.attributes(at.layout, r[min(16, len(r)):]))
}

func (p *process) receiver(g *goroutine, at *point, r record) *object {
	id, serial, cached := identity{class: at.class}, uint32(0), &at.shared
	if at.identity {
		if id.address, serial, cached = r.long(1), r.word(3), &at.latest; r.word(2) == format.OnStack {
			id.goroutine = g.id
		}
	}
	o := *cached
	if o == nil || o.identity != id || o.dead {
		o = p.live[id]
	}
	if o != nil && o.serial != serial {
		p.bury(o)
		o = nil
	}
	if o == nil {
		o = &object{identity: id, serial: serial, number: p.newObject()}
		if p.live[id] = o; id.goroutine != 0 {
			g.locals = append(g.locals, o)
		}
	}
	*cached = o
	return o
}

func (p *process) bury(o *object) {
	delete(p.live, o.identity)
	if o.dead = true; o.frames == 0 {
		p.end(o)
	}
}

// end retires an object. No later call shows what its last one did, so a site of its own does.
func (p *process) end(o *object) {
	if at := o.leftBy; o.left != nil && o.left.Text != "" {
		if at.last == nil {
			s := at.site
			at.last = p.site(Site{Class: s.Class, Kind: Branch, Name: EndOfLife, Value: s.Name, ID: s.ID, File: s.File, Line: s.Line})
		}
		g := &goroutine{id: p.current.id, nanos: p.current.nanos}
		p.emit(g, &frame{object: o}, Begin, at.last, o.left)
		p.emit(g, &frame{object: o}, End, at.last, nil)
	}
	p.retire(o.number)
}

func (p *process) retireLocals(g *goroutine, least, greatest uint32) {
	g.locals = slices.DeleteFunc(g.locals, func(o *object) bool {
		if depth := uint32(o.address); !o.dead && least <= depth && depth <= greatest {
			p.bury(o)
		}
		return o.dead
	})
}

// panicAction is the action of an object whose method a panic starts in, or reaches.
const panicAction = "panic"

// frameOf returns the frame of the function that a site is in, once it is the innermost. Only the bodies of
// loops over functions can be above it, because they have no Exit.
func (p *process) frameOf(g *goroutine, at *point, panics int) *frame {
	for len(g.frames) > 0 {
		f := &g.frames[len(g.frames)-1]
		if panics > f.panics && (f.function == at.function || f.yields) {
			p.tellOfPanic(g, f, panics)
		} else if panics == 0 && g.panicked != nil {
			g.panicked = nil
		}
		if f.function == at.function {
			return f
		} else if !f.yields {
			break
		}
		p.pop(g, End)
	}
	return nil
}

func (p *process) tellOfPanic(g *goroutine, f *frame, panics int) {
	if f.panics = panics; g.panicked == f.object {
		return
	}
	at := f.point
	if len(g.blocks) > f.blocks {
		at = g.blocks[len(g.blocks)-1]
	}
	if at.panic == nil {
		at.panic = p.site(Site{Class: at.class, Kind: Action, Name: panicAction, File: at.site.File, Line: at.site.Line})
	}
	g.panicked = f.object
	p.emit(g, f, Begin, at.panic, nil)
}

func (p *process) closeBlocks(g *goroutine, f *frame, depth int, phase Phase) {
	n := len(g.blocks)
	for ; n > f.blocks && g.blocks[n-1].depth >= depth; n-- {
		p.emit(g, f, phase, g.blocks[n-1].site, nil)
	}
	g.blocks = g.blocks[:n]
}

// closeSelfCall ends the call that a method has returned to. What runs before the caller's next site, such as
// the iterator that the method has made, is then not taken for part of it.
func (p *process) closeSelfCall(g *goroutine, method *point, panics int) {
	if len(g.frames) == 0 || panics > 0 {
		return
	}
	if f := &g.frames[len(g.frames)-1]; len(g.blocks) > f.blocks {
		if call := g.blocks[len(g.blocks)-1]; call.site.Kind == SelfCall && call.class == method.class && call.site.Name == method.site.Name {
			p.closeBlocks(g, f, call.depth, End)
		}
	}
}

func (p *process) pop(g *goroutine, phase Phase) {
	f := &g.frames[len(g.frames)-1]
	p.closeBlocks(g, f, 0, phase)
	p.emit(g, f, phase, f.site, nil)
	if f.object.frames--; f.object.frames == 0 && f.object.dead {
		p.end(f.object)
	}
	g.frames = g.frames[:len(g.frames)-1]
}

// finish abandons what was running when the trace ended.
func (p *process) finish() {
	for _, d := range p.definitions {
		if parts := strings.Split(string(d.text), format.PartEnd); len(parts) == 3 {
			p.parseLayout(parts) // a class that was not recorded is still worth knowing of
		}
	}
	p.goroutines[p.current.id] = p.current
	for _, id := range slices.Sorted(maps.Keys(p.goroutines)) {
		for g := p.goroutines[id]; len(g.frames) > 0; {
			if o := g.frames[len(g.frames)-1].object; o != g.worksFor {
				o.left = nil
			}
			p.pop(g, Abandon)
		}
	}
	for _, o := range slices.SortedFunc(maps.Values(p.live), func(a, b *object) int { return cmp.Compare(a.number, b.number) }) {
		p.end(o)
	}
}
