// Package trace reads the traces of woven programs and LTSE's text logs as one stream of events, and
// writes that stream in other formats.
package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	format "github.com/heddle/heddle/runtime/trace"
)

// A Kind says what sort of place a site is.
type Kind uint8

// The kinds.
const (
	Method   Kind = iota // the body of a function or a method
	SelfCall             // a call of a method of the same object
	Call                 // any other call
	Branch               // one way through an if, a switch or a select; or the body of a function literal
	Loop                 // one iteration, or the end of a loop
	Action               // a mark or a panic
)

// A Class is a type. Plain functions belong to a class that is named after their package.
type Class struct {
	Name  string // pkg.Conn
	Path  string // example.com/m/pkg.Conn; in a log, the name
	Index int    // counts the classes of one Reader

	// Actions names the methods and marks in the source, whether or not they ran. A log does not tell them.
	Actions []string
	// Fields names the fields, whether or not they were recorded.
	Fields []string
}

// Is reports whether a name such as Conn, pkg.Conn or example.com/m/pkg.Conn means the class.
func (c *Class) Is(name string) bool { return format.IsType(name, c.Name, c.Path) }

// A Site is a place in a program.
type Site struct {
	Class  *Class
	Kind   Kind
	Name   string // of the method or the action, or the text of the condition
	Value  string // of the condition
	Callee string // what a Call is made on
	ID     int    // tells the sites of one source file apart
	File   string // empty in a log
	Line   int
	Index  int // counts the sites of one Reader
}

// EndOfLife names the Branch that shows the fields as an object's last method has left them. The method is its value.
const EndOfLife = "(end of life)"

// Attributes are the values of an object's fields at one time.
type Attributes struct {
	Text  string // each is name=value^
	Index int    // counts the attributes of one Reader
}

// String returns the attributes as a=1,b=x.
func (a *Attributes) String() string {
	return strings.ReplaceAll(strings.TrimSuffix(a.Text, "^"), "^", ",")
}

// A Phase says what has happened at a site.
type Phase uint8

// The phases. For one object and goroutine, End and Abandon close the latest Begin that is still open.
const (
	Begin   Phase = iota // an Action has no other phase
	End                  // control has left the site
	Abandon              // a log has ended something further out, and has not ended this
	Late                 // a log has ended something that it had abandoned
	Gone                 // the object has no more events, and another may take its number; the site is nil
)

// An Event is one step of one object.
type Event struct {
	Phase      Phase
	Site       *Site
	Object     int
	Goroutine  uint32      // 0 in a log
	Attributes *Attributes // at Begin, except of an Action
	Line       int         // in a log, that of the record
	Nanos      int64       // in a trace, when the goroutine last entered or left a function
}

// A Reader reads files, and hands their events on in order.
type Reader struct {
	// Handle takes each event. It must not keep the pointer.
	Handle func(*Event)
	// Fields lists the attributes to keep, unless AllFields is set.
	Fields    []string
	AllFields bool
	// Keep, if set, chooses the classes whose events are handed on.
	Keep func(*Class) bool

	// File is the file that is being read.
	File string
	// Warnings say which traces are incomplete.
	Warnings []string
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

// The extensions of the files that a Reader takes, in any letter case.
const (
	LogExt   = ".log"
	TraceExt = ".htrace"
)

// IsInput reports whether a name is that of a log or a trace.
func IsInput(name string) bool {
	ext := filepath.Ext(name)
	return strings.EqualFold(ext, LogExt) || strings.EqualFold(ext, TraceExt)
}

// Files returns the named files, with each folder replaced by its traces or, if it has none, its logs.
func Files(names ...string) (files []string, err error) {
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, name)
			continue
		}
		entries, err := os.ReadDir(name)
		if err != nil {
			return nil, err
		}
		found := map[string][]string{}
		for _, e := range entries {
			if ext := strings.ToLower(filepath.Ext(e.Name())); !e.IsDir() {
				found[ext] = append(found[ext], filepath.Join(name, e.Name()))
			}
		}
		if files = append(files, found[TraceExt]...); found[TraceExt] == nil {
			if files = append(files, found[LogExt]...); found[LogExt] == nil {
				return nil, fmt.Errorf("%s holds no %s or %s file", name, TraceExt, LogExt)
			}
		}
	}
	return files, nil
}

// Read reads files in one pass each. All their objects are gone when it returns nil.
func (r *Reader) Read(names ...string) error {
	for _, r.File = range names {
		f, err := os.Open(r.File)
		if err != nil {
			return err
		}
		if strings.EqualFold(filepath.Ext(r.File), TraceExt) {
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

func (r *Reader) class(name, path string) *Class {
	c := r.classes[path]
	if c == nil {
		c = &Class{Name: name, Path: path, Index: len(r.classes)}
		put(&r.classes, path, c)
		r.Classes = append(r.Classes, c)
		r.kept = append(r.kept, r.Keep == nil || r.Keep(c))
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
