// Package fsp reads Finite State Processes, the language of LTSA (Magee and Kramer, "Concurrency: State
// Models and Java Programs"), with its fluents and assertions. It also maps Go's names to that language's.
package fsp

import (
	"maps"
	"slices"

	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/runtime/text"
	"github.com/heddle/heddle/specs/syntax"
)

// A File is a parsed FSP file.
type File struct {
	Name string

	declared   map[string]bool // constants, ranges and sets
	constants  map[string]value
	ranges     map[string][2]int
	sets       map[string][]string
	fluents    map[string]*Fluent
	assertions map[string]*assertion
	processes  map[string]*definition
	claims     []token         // the assertions, in order
	defined    []*definition   // in order
	used       map[string]bool // processes that some composition names
	given      map[string]*lts.LTS
	budget     int
}

type definition struct {
	name                               token
	params                             []parameter
	build                              builder
	composite, property, deterministic bool
	building                           bool
}

// Parse reads an FSP file. An error is an *[Error].
func Parse(name string, src []byte) (*File, error) { return parse(name, src, 5*lts.MaxStates) }

func parse(name string, src []byte, budget int) (_ *File, err error) {
	defer syntax.Catch(&err)
	f := &File{
		Name: name, declared: map[string]bool{}, constants: map[string]value{}, ranges: map[string][2]int{},
		sets: map[string][]string{}, fluents: map[string]*Fluent{}, assertions: map[string]*assertion{},
		processes: map[string]*definition{}, used: map[string]bool{}, budget: budget,
	}
	for p := (&parser{File: f, tokens: f.scan(string(src))}); !p.at(""); {
		p.definition()
	}
	return f, nil
}

func (p *parser) definition() {
	declare := func(what string) string {
		name := p.name(what)
		if p.declared[name.text] {
			p.fail(name, "%s is defined twice", name.text)
		}
		p.expect("=")
		p.declared[name.text] = true
		return name.text
	}
	switch {
	case p.accept("const"):
		name := declare("a constant")
		p.constants[name] = p.expr()(nil)
	case p.accept("range"):
		name := declare("a range")
		low := p.expr()(nil)
		p.expect("..")
		p.ranges[name] = [2]int{low.n, p.expr()(nil).n}
	case p.accept("set"):
		name := declare("a set")
		p.sets[name] = p.set().list(nil)
	case p.accept("menu"): // only LTSA's animator uses it
		p.name("a menu")
		p.expect("=")
		p.set()
	case p.accept("fluent"):
		p.fluent()
	case p.accept("progress"):
		p.progress()
	case p.accept("assert") || p.accept("ltl_property"):
		name, params := p.name("an assertion"), p.parameters()
		p.expect("=")
		p.assert(name, params, p.formula())
		p.accept(".") // LTSA wants none, but a property before it has one
	default:
		p.process()
	}
}

func (p *parser) process() {
	d := &definition{deterministic: p.accept("deterministic")}
	_ = p.accept("minimal") || p.accept("compose") // neither changes a verdict
	d.property, d.composite = p.accept("property"), p.accept("||")
	d.name, d.params = p.name("a process"), p.parameters()
	if p.processes[d.name.text] != nil {
		p.fail(d.name, "%s is defined twice", d.name.text)
	}
	if p.expect("="); d.composite {
		d.build = p.composite(d.name, d.property)
	} else {
		d.build = p.primitive(d.name, d.property)
	}
	p.expect(".")
	p.processes[d.name.text], p.defined = d, append(p.defined, d)
}

// A Spec is what a file means.
type Spec struct {
	// Systems are the processes and compositions that are part of no other.
	Systems []System
	// Properties are the assertions, and the properties that are part of no composition.
	Properties []Property
}

// A System is a process, with the properties that were composed with it.
type System struct {
	Name       string
	Line       int
	Composite  bool
	Process    *lts.LTS
	Properties []Property
}

// A Property is a safety automaton or else a formula.
type Property struct {
	Name      string
	Line      int
	Automaton *lts.LTS
	Formula   *Formula
}

// Alphabet returns the actions that the property mentions.
func (p Property) Alphabet() []string {
	if p.Automaton != nil {
		return p.Automaton.Alphabet
	}
	return p.Formula.Alphabet()
}

// Compile builds the file's processes. Compositions may also name the given ones.
func (f *File) Compile(given map[string]*lts.LTS) (spec Spec, err error) {
	defer syntax.Catch(&err)
	f.given = given
	for _, d := range f.defined {
		if given[d.name.text] != nil {
			f.fail(d.name, "%s is the name of an extracted model; choose another", d.name.text)
		} else if f.used[d.name.text] {
			continue
		}
		system := System{Name: d.name.text, Line: d.name.line, Composite: d.composite}
		var actors []*lts.LTS
		for _, part := range f.instance(d.name, nil, nil) {
			if part.Observer {
				system.Properties = append(system.Properties, f.property(part, d.name))
			} else {
				actors = append(actors, part)
			}
		}
		if len(actors) == 0 {
			spec.Properties = append(spec.Properties, system.Properties...)
		} else {
			system.Process = f.compose(d.name, actors)
			spec.Systems = append(spec.Systems, system)
		}
	}
	for _, d := range f.defined { // a cycle of definitions has no member that is part of no other
		if f.used[d.name.text] && len(spec.Systems) == 0 {
			f.instance(d.name, nil, nil)
		}
	}
	for _, name := range f.claims {
		spec.Properties = append(spec.Properties, Property{Name: name.text, Line: name.line, Formula: f.named(name, "", nil, nil)})
	}
	return spec, nil
}

func (f *File) property(automaton *lts.LTS, use token) Property {
	if d := f.processes[automaton.Name]; d != nil {
		use = d.name
	}
	return Property{Name: automaton.Name, Line: use.line, Automaton: automaton}
}

// Mentions returns the actions of the file's own properties and assertions.
func (f *File) Mentions() (actions []string, err error) {
	defer syntax.Catch(&err)
	for _, d := range f.defined {
		if !d.composite {
			actions = append(actions, f.instance(d.name, nil, nil)[0].Alphabet...)
		}
	}
	for _, name := range f.claims {
		actions = append(actions, f.named(name, "", nil, nil).Alphabet()...)
	}
	return actions, nil
}

func (f *File) unknownProcess(name string) string {
	return text.Unknown("process", name, append(slices.Sorted(maps.Keys(f.given)), slices.Sorted(maps.Keys(f.processes))...))
}

// Primitives builds the processes that are neither compositions nor properties.
func (f *File) Primitives() (list []*lts.LTS, err error) {
	defer syntax.Catch(&err)
	for _, d := range f.defined {
		if !d.composite && !d.property {
			list = append(list, f.instance(d.name, nil, nil)...)
		}
	}
	return list, nil
}

// Composes reports whether one of the file's compositions names a process.
func (f *File) Composes(process string) bool { return f.used[process] }
