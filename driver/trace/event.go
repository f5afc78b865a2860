// Package trace reads the traces of woven programs and LTSE's text logs as one stream of events. It also
// runs the tests and programs that write traces, and exports the stream in other formats.
package trace

import (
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
	Background bool        // in a trace, the goroutine is one that the object has started on itself
	Nanos      int64       // in a trace, when the goroutine last entered or left a function
}
