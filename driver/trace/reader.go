package trace

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/heddle/heddle/runtime/text"
)

// A Reader reads files, and hands their events on in order.
type Reader struct {
	// Handle takes each event. It must not keep the pointer.
	Handle func(*Event)
	// Fields lists the attributes to keep, unless AllFields is set.
	Fields    []string
	AllFields bool
	// Types, unless it is empty, names the classes whose events are handed on.
	Types []string

	// File is the file that is being read.
	File string
	// Incomplete counts the traces that end before their programs did. Warnings name them.
	Incomplete int
	Warnings   []string
	// Classes lists those that have been met, kept or not.
	Classes []*Class
	// Records counts what has been read.
	Records int

	classes    map[string]*Class
	kept       []bool // by class
	sites      map[Site]*Site
	attributes map[string]*Attributes
	numbered   int // attributes
	seen       map[string]bool
	objects    int
	free       []int // numbers of objects that are gone
	event      Event
}

// Read reads files in one pass each. All their objects are gone when it returns nil.
func (r *Reader) Read(names ...string) error {
	for _, r.File = range names {
		f, err := os.Open(r.File)
		if err != nil {
			return err
		}
		if isTrace(r.File) {
			err = r.ReadTrace(f)
		} else {
			err = r.ReadLog(f)
		}
		_ = f.Close() // nothing was written
		if err != nil {
			return err
		}
	}
	return nil
}

// Saw reports whether any object had one of the chosen fields.
func (r *Reader) Saw(field string) bool { return r.seen[field] }

// UnknownType returns the error for a type without events. It suggests a class, spelt with its package if the name is.
func (r *Reader) UnknownType(name string) error {
	var names []string
	for _, c := range r.Classes {
		if _, bare, isType := strings.Cut(c.Name, "."); isType && strings.Contains(name, ".") {
			names = append(names, c.Name)
		} else if isType {
			names = append(names, bare)
		}
	}
	if nearest, edits := text.Nearest(name, names); nearest != "" && edits <= 2 {
		return fmt.Errorf("no method of a type %q has run; did you mean %q?", name, nearest)
	}
	return fmt.Errorf("no method of a type %q has run; it needs a test that calls one", name)
}

func (r *Reader) class(name, path string) *Class {
	c := r.classes[path]
	if c == nil {
		c = &Class{Name: name, Path: path, Index: len(r.classes)}
		put(&r.classes, path, c)
		r.Classes = append(r.Classes, c)
		r.kept = append(r.kept, len(r.Types) == 0 || slices.ContainsFunc(r.Types, c.Is))
	}
	return c
}

// site returns the one site that equals s.
func (r *Reader) site(s Site) *Site {
	key := s
	if r.sites[key] == nil {
		s.Index = len(r.sites)
		put(&r.sites, key, &s)
	}
	return r.sites[key]
}

// maxCached bounds the attributes that are remembered when all fields are kept, counters included.
const maxCached = 1 << 14

func (r *Reader) intern(text []byte) *Attributes {
	a := r.attributes[string(text)]
	if a == nil {
		if r.AllFields && len(r.attributes) > maxCached {
			clear(r.attributes)
		}
		a = &Attributes{string(text), r.numbered}
		r.numbered++
		put(&r.attributes, a.Text, a)
		for pair := range strings.SplitSeq(a.Text, "^") {
			name, _, _ := strings.Cut(pair, "=")
			put(&r.seen, name, true)
		}
	}
	return a
}

func (r *Reader) newObject() int {
	if n := len(r.free); n > 0 {
		object := r.free[n-1]
		r.free = r.free[:n-1]
		return object
	}
	r.objects++
	return r.objects - 1
}

func (r *Reader) retire(object int) {
	r.event = Event{Phase: Gone, Object: object}
	r.Handle(&r.event)
	r.free = append(r.free, object)
}

// learn adds a name to a list that does not have it.
func learn(list *[]string, name string) {
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
