//go:build go1.26

package kit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Fake stands behind an interface or a func value. It records calls, and gives prepared answers.
type Fake struct {
	// Invent, if set, makes the results of a call, which is given as text.
	Invent func(method, call string, results []reflect.Value)

	scene   *Scene
	label   string
	mu      sync.Mutex
	counts  map[string]int
	answers map[string][][]any
}

// NewFake returns a fake whose calls are recorded under a name.
func NewFake(s *Scene, name string) *Fake {
	return &Fake{scene: s, label: name, counts: map[string]int{}}
}

// Answer prepares the results of a method's next call. Calls without an answer return zeros.
func (f *Fake) Answer(method string, results ...any) {
	if f.answers == nil {
		f.answers = map[string][][]any{}
	}
	f.answers[method] = append(f.answers[method], results)
}

// Called records a call, and stores its results through the given pointers. A func's method is "".
// Once the scene has more calls than it can keep, the results are zeros.
func (f *Fake) Called(method string, args []any, results ...any) {
	if f.scene.quiet > 0 || f.scene.over || f.scene.overflowed.Load() {
		return
	}
	p := f.scene.newPrinter()
	p.gentle = true
	call := strings.TrimSuffix(f.label+"."+method, ".") + "(" + p.tuple(args) + ")"
	f.scene.record(call)
	f.mu.Lock()
	n := f.counts[method]
	f.counts[method]++
	f.mu.Unlock()
	slots := make([]reflect.Value, len(results))
	for i, r := range results {
		slots[i] = reflect.ValueOf(r).Elem()
		if n < len(f.answers[method]) && f.answers[method][n][i] != nil {
			slots[i].Set(reflect.ValueOf(f.answers[method][n][i]).Convert(slots[i].Type()))
		}
	}
	if f.Invent != nil {
		f.Invent(method, call, slots)
	}
}

// Func returns a function of type t that the fake stands behind.
func (f *Fake) Func(t reflect.Type) reflect.Value {
	return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		args := make([]any, len(in))
		for i := range in {
			args[i] = in[i].Interface()
		}
		out, results := make([]reflect.Value, t.NumOut()), make([]any, t.NumOut())
		for i := range out {
			out[i] = reflect.New(t.Out(i)).Elem()
			results[i] = out[i].Addr().Interface()
		}
		f.Called("", args, results...)
		return out
	})
}

// FakeFunc is Fake.Func for a known type.
func FakeFunc[F any](f *Fake) F { return f.Func(reflect.TypeFor[F]()).Interface().(F) }

// Sequence returns an iterator of type t. Each row holds the arguments of one call of yield.
func Sequence(t reflect.Type, rows [][]reflect.Value) reflect.Value {
	return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		for _, row := range rows {
			if !in[0].Call(row)[0].Bool() {
				break
			}
		}
		return nil
	})
}

// Channel returns a channel that holds some items and has room for more.
func Channel[T any](room int, closed bool, items ...T) chan T {
	c := make(chan T, len(items)+room)
	for _, item := range items {
		c <- item
	}
	if closed {
		close(c)
	}
	return c
}

// Expiring returns a context that ends after d, which may be 0.
func Expiring(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	context.AfterFunc(ctx, cancel)
	return ctx
}

// Cancelled returns a context that has been cancelled.
func Cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// A Stream is a well-behaved reader and writer. How writes are divided into calls makes no difference.
type Stream struct {
	Of     *Scene
	Name   string
	Data   string // what there is to read
	Short  bool   // it is read one byte at a time, and what is left is not observed
	Broken bool   // reading ends in an error, and so does writing more than Data is long

	at      int
	written []byte
}

// mostWritten is how many bytes a Stream keeps.
const mostWritten = 1 << 20

var errBroken = errors.New("broken stream")

func (s *Stream) Read(b []byte) (int, error) {
	if s.Short {
		b = b[:lesser(len(b), 1)]
	}
	n := copy(b, s.Data[lesser(s.at, len(s.Data)):])
	if s.at += n; n > 0 || len(b) == 0 {
		return n, nil
	} else if s.Broken {
		return 0, errBroken
	}
	return 0, io.EOF
}

func (s *Stream) Write(b []byte) (int, error) {
	if room := len(s.Data) - len(s.written); s.Broken && len(b) > room {
		s.written = append(s.written, b[:room]...)
		return room, errBroken
	}
	s.written = append(s.written, b[:lesser(len(b), mostWritten-lesser(len(s.written), mostWritten))]...)
	return len(b), nil
}

// WriteString is Write.
func (s *Stream) WriteString(text string) (int, error) { return s.Write([]byte(text)) }

// Seek moves the place of reading.
func (s *Stream) Seek(offset int64, whence int) (int64, error) {
	r := strings.NewReader(s.Data)
	_, _ = r.Seek(int64(s.at), io.SeekStart)
	at, err := r.Seek(offset, whence)
	if err == nil {
		s.at = int(lesser(at, 1<<30))
	}
	return at, err
}

// Close is recorded.
func (s *Stream) Close() error { return s.event("Close") }

// Flush is recorded.
func (s *Stream) Flush() error { return s.event("Flush") }

// Sync is recorded.
func (s *Stream) Sync() error { return s.event("Sync") }

func (s *Stream) event(method string) error {
	s.Of.record(fmt.Sprintf("%s.%s() after %d bytes", s.Name, method, len(s.written)))
	if s.Broken {
		return errBroken
	}
	return nil
}

// HeddleText describes the stream's state.
func (s *Stream) HeddleText() string {
	text := "stream(written " + strconv.Quote(string(s.written))
	if len(s.written) >= mostWritten {
		text += Cut
	}
	if !s.Short && s.at > 0 {
		text += ", read " + strconv.Itoa(s.at)
	}
	return text + ")"
}

// lesser stands in for min, which many packages declare for themselves.
func lesser[T int | int64](a, b T) T {
	if a < b {
		return a
	}
	return b
}
