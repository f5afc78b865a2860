// Package extract builds a model of each class from a stream of events, by the algorithm of Duarte, Kramer
// and Uchitel ("Using contexts to extract models from code", 2017).
//
// A state of the model is a context: a site, with the object's attributes and call stack there. Unlike the
// paper's tool, LTSE, it keeps a call stack for each goroutine, and needs one pass and no temporary file.
package extract

import "github.com/heddle/heddle/driver/trace"

// An Extractor takes events. Its memory grows with the models and with the objects that are alive, and not
// with the length of the traces.
type Extractor struct {
	Options
	// Models holds a model for each class, in order of first appearance.
	Models []*Model
	// Watch, if set, is told each action of each object, and "" when the object is gone.
	Watch func(m *Model, e *trace.Event, label string)

	byClass []*Model
	sites   []*site
	objects []object
	others  map[threadKey][]level // the stacks of objects that several goroutines are in
	matched map[string]bool       // entries of the filter
}

// An object is a trace in progress.
type object struct {
	model     *Model
	state     *state
	pending   *sequence // the actions since that state
	goroutine uint32    // whose stack this is
	stack     []level
	parked    []uint32 // goroutines whose stacks are in others
}

type threadKey struct {
	object    int
	goroutine uint32
}

// A level is an open site.
type level struct {
	calls *callStack // with the site's own frame, if it has one
	outer bool       // it is a method that was called from outside the object
}

// Handle takes one event.
func (x *Extractor) Handle(e *trace.Event) {
	if e.Object >= len(x.objects) {
		x.objects = append(x.objects, make([]object, e.Object+1-len(x.objects))...)
	}
	o := &x.objects[e.Object]
	if e.Phase == trace.Gone {
		x.finish(o, e)
		return
	}
	var s *site
	if e.Site.Index < len(x.sites) {
		s = x.sites[e.Site.Index]
	}
	if s == nil {
		s = x.newSite(e.Site)
	}
	if o.model == nil {
		o.model, o.state, o.pending = s.model, s.model.states[0], &s.model.nothing
		o.model.states[0].count++
		o.model.Objects++
	}
	if o.goroutine != e.Goroutine {
		x.switchTo(o, e)
	}
	depth := len(o.stack)
	switch {
	case e.Site.Kind == trace.Action:
		x.offer(o, e, &s.entry, true)
	case e.Phase == trace.Begin && e.Background && x.API && len(x.Filter) == 0:
		// The scheduler says where this falls among the object's calls, so it makes no state.
		if o.stack = append(o.stack, level{calls: &o.model.noCalls}); s.frame {
			x.offer(o, e, &s.entry, false)
		}
	case e.Phase == trace.Begin:
		here := level{calls: &o.model.noCalls, outer: depth == 0}
		if depth > 0 {
			here.calls = o.stack[depth-1].calls
		} else if e.Site.Kind == trace.Method {
			o.visit(point{&o.model.global, e.Attributes, here.calls})
		}
		if !s.place.endsLife || e.Attributes.Text != "" { // without fields it says nothing
			o.visit(point{s.place, e.Attributes, here.calls})
		}
		if s.frame {
			here.calls = s.push(here.calls)
			x.offer(o, e, &s.entry, here.outer)
		}
		o.stack = append(o.stack, here)
	case e.Phase == trace.Late:
		x.offer(o, e, &s.exit, false)
	default:
		if e.Phase == trace.End {
			x.offer(o, e, &s.exit, o.stack[depth-1].outer)
		}
		o.stack = o.stack[:depth-1]
	}
}

// switchTo makes the object's stack that of the event's goroutine.
func (x *Extractor) switchTo(o *object, e *trace.Event) {
	if len(o.stack) > 0 {
		if x.others == nil {
			x.others = map[threadKey][]level{}
		}
		x.others[threadKey{e.Object, o.goroutine}] = o.stack
		o.stack, o.parked = nil, append(o.parked, o.goroutine)
	}
	o.goroutine = e.Goroutine
	if stack, ok := x.others[threadKey{e.Object, e.Goroutine}]; ok {
		delete(x.others, threadKey{e.Object, e.Goroutine})
		o.stack = stack
		for i := len(o.parked) - 1; ; i-- {
			if o.parked[i] == e.Goroutine {
				o.parked = append(o.parked[:i], o.parked[i+1:]...)
				break
			}
		}
	}
}

func (x *Extractor) offer(o *object, e *trace.Event, a *action, outer bool) {
	if a.label == "" || a.outerOnly && !outer {
		return
	}
	if a.after != o.pending {
		a.after, a.result = o.pending, o.pending.then(a, x.where(e))
	}
	if o.pending = a.result; x.Watch != nil {
		x.Watch(o.model, e, a.label)
	}
}

func (x *Extractor) where(e *trace.Event) Position {
	if e.Site.File == "" && x.Source != nil {
		return Position{*x.Source, e.Line}
	}
	return Position{e.Site.File, e.Site.Line}
}

func (x *Extractor) finish(o *object, e *trace.Event) {
	if o.model == nil {
		return
	}
	if x.Watch != nil {
		x.Watch(o.model, e, "")
	}
	o.visit(point{})
	for _, goroutine := range o.parked {
		delete(x.others, threadKey{e.Object, goroutine})
	}
	*o = object{stack: o.stack[:0]}
}

// maxScanned is how many of a state's transitions are searched in order before a map is.
const maxScanned = 8

// visit moves the object to the state of a context, or to the final state for the zero point.
func (o *object) visit(to point) {
	from, key := o.state, step{o.pending, to}
	var t *transition
	for i := range from.out[:min(len(from.out), maxScanned)] {
		if from.out[i].step == key {
			t = &from.out[i]
			break
		}
	}
	if t == nil {
		t = from.transition(key, o.model)
	}
	t.count++
	o.state, o.pending = t.target, &o.model.nothing
}
