//go:build go1.26

// Package kit observes one call: its results, the state that it leaves and the calls that it makes.
//
// The harness uses it, and a copy with renamed declarations goes beside each witness, so the two see the
// same. The copy is made token by token: no top-level or imported name may also name a field or a method.
package kit

import (
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The values of the fact "end", apart from panics and exits.
const (
	Returns = "returns"
	Blocks  = "blocks for ever"
	Spins   = "does not end"
)

// A Scene is one call, with the values around it.
type Scene struct {
	// Facts holds what has been observed, by name.
	Facts map[string]string
	// Begun says that the arguments have been made, and Crashed that a run-time error followed.
	Begun, Crashed bool
	// Shapes reconciles the two versions' types. Its keys are "import/path.Type" and that followed by
	// ".field". Its values are the name to use, or "" for what the other version lacks.
	Shapes map[string]string
	// Settle waits until other goroutines can do no more. Patience is how long to wait for one that sleeps.
	Settle   func()
	Patience time.Duration
	// Looked, if set, is called when the state after the call has been observed.
	Looked func()
	// Functions holds the names of the declared functions that the described values hold.
	Functions []string

	watched    []variable
	globals    []variable
	environ    []string // when the call began
	sentinels  map[uintptr]string
	drained    map[uintptr][]reflect.Value
	mu         sync.Mutex // guards calls and Functions
	calls      []string
	overflowed atomic.Bool // calls has been cut
	quiet      int         // while positive, fakes are being called by the kit
	over       bool
	done       chan struct{}
}

// A variable is a value whose final state matters.
type variable struct {
	name  string
	value reflect.Value
}

// Play runs a script, which makes some values, and calls Begin, the function and Returned.
func (s *Scene) Play(script func(*Scene)) {
	s.Facts, s.done = map[string]string{}, make(chan struct{})
	go func() {
		defer func() {
			cause := recover()
			if err, ok := cause.(runtime.Error); ok && !s.over {
				s.Crashed = true
				s.Stop("panics: "+err.Error(), false)
			} else if cause != nil && !s.over {
				s.Stop("panics: "+s.Describe(cause), true)
			}
			s.Stop("ends its goroutine", true)
		}()
		script(s)
		s.Stop(Returns, false)
	}()
	timer := time.NewTimer(1000 * s.Patience)
	defer timer.Stop()
	select {
	case <-s.done:
	case <-timer.C:
		s.Stop(Blocks, false)
	}
}

// Stop ends the scene, unless it is over, and says whether to look at the state that it ends in.
func (s *Scene) Stop(end string, look bool) {
	if s.over {
		return
	}
	s.over = true
	defer close(s.done)
	s.Facts["end"] = end
	if _, returned := s.Facts["result"]; look && s.Begun && !returned {
		s.state(s.newPrinter())
	}
}

// Watch makes the final state of the variable at ptr a fact.
func (s *Scene) Watch(name string, ptr any) {
	s.watched = append(s.watched, variable{name, reflect.ValueOf(ptr).Elem()})
}

// Global is Watch for a package's variable, whose memory is not compared with that of the results.
func (s *Scene) Global(name string, ptr any) {
	s.globals = append(s.globals, variable{name, reflect.ValueOf(ptr).Elem()})
}

// Sentinel names an error that callers may compare with.
func (s *Scene) Sentinel(name string, err error) {
	if v := reflect.ValueOf(err); v.Kind() == reflect.Pointer {
		if s.sentinels == nil {
			s.sentinels = map[uintptr]string{}
		}
		s.sentinels[v.Pointer()] = name
	}
}

// Begin says that the call comes next.
func (s *Scene) Begin() {
	s.Begun, s.environ = true, os.Environ()
	s.takeCalls()
}

// Before describes the watched values without disturbing them.
func (s *Scene) Before() string {
	p := s.newPrinter()
	p.gentle = true
	var all []string
	for _, w := range s.watched {
		all = append(all, p.root(w.name, w.value))
	}
	return strings.Join(all, "; ")
}

// Returned observes the results of the call, and the state after it.
func (s *Scene) Returned(results ...any) {
	s.Settle()
	s.drainResults(results)
	p := s.newPrinter()
	s.state(p)
	s.note("result", p.tuple(results))
}

// Then observes a later use of what the call returned.
func (s *Scene) Then(what string, results ...any) {
	s.Settle()
	s.drainResults(results)
	p := s.newPrinter()
	text := s.Facts["afterwards"]
	if text != "" {
		text += "; "
	}
	var state string
	for _, w := range s.watched {
		if now := p.root(w.name, w.value); w.value.Kind() > reflect.Array && now != s.Facts[w.name] {
			state += ", leaving " + w.name + " = " + now
		}
	}
	if text += what; len(results) > 0 {
		text += " = " + p.tuple(results)
	}
	if calls := s.takeCalls(); calls != "" {
		text += ", calling " + calls
	}
	s.note("afterwards", text+state)
}

func (s *Scene) note(name, text string) {
	if !s.over {
		s.Facts[name] = text
	}
}

func (s *Scene) state(p *printer) {
	for _, w := range s.watched {
		s.Facts[w.name] = p.root(w.name, w.value)
		if w.value.Kind() != reflect.Slice {
			continue
		}
		// What is appended in place overwrites the caller's array.
		all := w.value.Slice(0, w.value.Cap())
		end := all.Len()
		for end > w.value.Len() && all.Index(end-1).IsZero() {
			end--
		}
		if end > w.value.Len() {
			s.Facts["the array beyond "+w.name] = s.Describe(all.Slice(w.value.Len(), end).Interface())
		}
	}
	for _, g := range s.globals {
		s.Facts[g.name] = s.Inspect(g.value.Addr().Interface())
	}
	s.Facts["calls"], s.Facts["environment"] = s.takeCalls(), environmentSince(s.environ)
	if s.Looked != nil {
		s.Looked()
	}
}

func (s *Scene) record(call string) {
	const most = 2000
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.calls) < most {
		s.calls = append(s.calls, call)
	} else {
		s.calls[most-1] = Cut
		s.overflowed.Store(true)
	}
}

func (s *Scene) noteFunction(v reflect.Value) {
	name := runtime.FuncForPC(v.Pointer()).Name()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !strings.Contains(name, ".func") && !strings.HasPrefix(name, "reflect.") && !slices.Contains(s.Functions, name) {
		s.Functions = append(s.Functions, name)
	}
}

func (s *Scene) takeCalls() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := strings.Join(s.calls, "; ")
	s.calls = nil
	s.overflowed.Store(false)
	return text
}

// drainResults receives what goroutines have yet to send on returned channels.
func (s *Scene) drainResults(results []any) {
	for _, r := range results {
		if v := reflect.ValueOf(r); v.Kind() == reflect.Chan && !v.IsNil() && v.Type().ChanDir() != reflect.SendDir {
			s.drain(v, true)
		}
	}
}

// mostItems is how many are taken from a channel.
const mostItems = 1024

// drain returns all that has been taken from a channel, and whether it is closed.
func (s *Scene) drain(c reflect.Value, wait bool) (items []reflect.Value, closed bool) {
	if s.drained == nil {
		s.drained = map[uintptr][]reflect.Value{}
	}
	items = s.drained[c.Pointer()]
	for len(items) < mostItems {
		item, ok := c.TryRecv()
		if !item.IsValid() && wait {
			var which int
			which, item, ok = reflect.Select([]reflect.SelectCase{
				{Dir: reflect.SelectRecv, Chan: c},
				{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(time.After(s.Patience))},
			})
			if which == 1 {
				break
			}
		}
		if !ok {
			closed = item.IsValid()
			break
		}
		items = append(items, item)
	}
	s.drained[c.Pointer()] = items
	return items, closed
}

// Inspect describes the variable at ptr without disturbing it.
func (s *Scene) Inspect(ptr any) string {
	p := s.newPrinter()
	p.gentle = true
	return p.root("itself", reflect.ValueOf(ptr).Elem())
}

// Describe returns a value as text.
func (s *Scene) Describe(v any) string { return s.newPrinter().tuple([]any{v}) }

func (p *printer) tuple(values []any) string {
	parts := make([]string, len(values))
	for i := range values {
		parts[i] = p.root("result "+strconv.Itoa(i+1), reflect.ValueOf(&values[i]).Elem())
	}
	return strings.Join(parts, ", ")
}

// Set gives a variable a value, and returns the function that gives the old one back.
func Set[T any](ptr *T, v T) func() {
	old := *ptr
	*ptr = v
	return func() { *ptr = old }
}

// Ptr returns a pointer to a copy of v.
func Ptr[T any](v T) *T { return &v }
