//go:build go1.26

// Package harness is linked into each version of a package. It turns inputs into calls, and reports what
// they did.
//
// The program is linked with -checklinkname=0, because the harness reaches the fake clock and the
// sources of math/rand without a change to the standard library.
package harness

import (
	"reflect"
	"strings"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// A Package lists what reflection cannot find. The driver generates one that fits both versions.
//
// In source text, "‹import/path›" stands for the qualifier of that package.
type Package struct {
	Path string
	// Targets gives the functions to compare, by name. A generic one has a Func for each instantiation.
	Targets map[string]func() []Func
	Makers  []Func // functions that return a value of a type that inputs need
	Methods []Func // method expressions
	Fakes   []Fake
	Types   []reflect.Type // what interfaces may hold
	Samples []any          // see package samples
	Values  []Value        // constants, and errors that are compared with
	Globals []Global
	Shapes  map[string]string // see kit.Scene

	makers, methods map[reflect.Type][]*Func
	values          map[reflect.Type][]*Value
	options         map[reflect.Type][]option
	reshaped        map[string]bool
	fields          map[reflect.Type][]field
	tags            []string
}

// A Func is a function, or a method with its receiver as the first parameter.
type Func struct {
	Source string // for a method, its name alone
	Fn     any
	Params []string
	Method bool
}

// A Fake makes a value of an interface type.
type Fake struct {
	Type reflect.Type
	New  func(*kit.Fake) any
}

// A Value is a constant or a variable that inputs may use.
type Value struct {
	Source string
	Value  any
}

// A Global is a package's variable.
type Global struct {
	Name   string
	Source string // empty if the target's package cannot name it
	Ptr    any
	Use    tape.Use
}

var (
	packages = map[string]func() *Package{}
	foreign  = map[string]any{}
)

// Register makes a package known. Its table is made when all initialisers have run.
func Register(path string, table func() *Package) { packages[path] = table }

// Share makes a variable known to the tables of other packages.
func Share(name string, ptr any) { foreign[name] = ptr }

// Shared returns what Share was given.
func Shared(name string) any { return foreign[name] }

// base returns the type that t points to, or t.
func base(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}

// absent reports whether a name from Shapes is that of something which only one version has.
func absent(name string) bool { return name == "" || strings.Contains(name, " ") }

func (p *Package) index() {
	p.makers, p.methods = map[reflect.Type][]*Func{}, map[reflect.Type][]*Func{}
	p.values, p.options, p.reshaped = map[reflect.Type][]*Value{}, map[reflect.Type][]option{}, map[string]bool{}
	p.fields = map[reflect.Type][]field{}
	for i := range p.Makers {
		t := base(reflect.TypeOf(p.Makers[i].Fn).Out(0))
		p.makers[t] = append(p.makers[t], &p.Makers[i])
	}
	for i := range p.Methods {
		t := base(reflect.TypeOf(p.Methods[i].Fn).In(0))
		p.methods[t] = append(p.methods[t], &p.Methods[i])
	}
	for i := range p.Values {
		t := reflect.TypeOf(p.Values[i].Value)
		p.values[t] = append(p.values[t], &p.Values[i])
	}
	for name, other := range p.Shapes {
		for i := len(name) - 1; absent(other) && i > 0; i-- {
			if name[i] == '.' {
				p.reshaped[name[:i]] = true
				break
			}
		}
	}
}
