// Package monitors is the pass that makes a program raise the events of specs.
//
// An event is woven into the function that it names, not into the callers, so it is raised however the
// function is called. An event on an interface is woven into every method that implements it. Only writes
// to maps are woven where they stand. The pass knows no spec by name.
package monitors

import (
	"errors"
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
	"github.com/heddle/heddle/specs"
)

// A Pass weaves the specs of some files.
type Pass struct {
	Sources []specs.Source
	// Own reports whether a file is the user's, so that a fault in its //heddle: comments is an error.
	Own func(file string) bool
	// Later are the hooks that another weave will add. A function to which they add a return needs a deferred hook.
	Later goroot.Set
}

// A weaver is the state of the pass in one package.
type weaver struct {
	Pass
	pkg   *rewrite.Package
	specs []*specs.Spec

	functionNames map[*rewrite.File]map[string]bool
	sites         []*site
	mapWrites     []mapWrite
	attempts      []function
	holders       []holder
	notes         []note

	events  map[*specs.Event]bool // that hooks raise
	helpers map[*specs.Helper]string
	serial  int
}

// Weave finds what there is to weave in the package, and then edits it.
func (p Pass) Weave(pkg *rewrite.Package) error {
	w, err := p.newWeaver(pkg)
	if err != nil {
		return err
	}
	return w.weave()
}

func (w *weaver) weave() error {
	if w.pkg.Std && w.pkg.Path == "runtime" {
		if err := w.linkTables(); err != nil {
			return err
		}
	}
	for _, find := range []func() error{w.findSites, w.findMapWrites, w.findAttempts, w.findHolders, w.findFacts, w.findPure, w.findIgnores, w.checkNames} {
		if err := find(); err != nil {
			return err
		}
	}
	if w.idle() {
		return nil
	}
	if err := w.weaveContextTests(); err != nil {
		return err
	}
	for _, f := range w.attempts {
		w.weaveAttempt(f)
	}
	for _, h := range w.holders {
		w.weaveHolder(h)
	}
	for _, s := range w.sites {
		w.weaveSite(s)
	}
	for _, m := range w.mapWrites {
		w.weaveMapWrite(m)
	}
	return w.addSupport()
}

// idle reports whether there is nothing to weave.
func (w *weaver) idle() bool {
	return len(w.sites)+len(w.mapWrites)+len(w.attempts)+len(w.holders)+len(w.notes) == 0
}

func (p Pass) newWeaver(pkg *rewrite.Package) (w *weaver, err error) {
	w = &weaver{Pass: p, pkg: pkg, functionNames: map[*rewrite.File]map[string]bool{}, events: map[*specs.Event]bool{}, helpers: map[*specs.Helper]string{}}
	w.specs, err = specs.Load(w.concerned())
	return w, err
}

// calls yields every call of every event.
func (w *weaver) calls(yield func(*specs.Event, *specs.Call) bool) {
	for _, s := range w.specs {
		for _, e := range s.Events {
			for _, c := range e.Calls {
				if !yield(e, c) {
					return
				}
			}
		}
	}
}

// fresh returns a new name.
func (w *weaver) fresh(what string) string {
	w.serial++
	return w.pkg.Fresh(fmt.Sprint(what, w.serial))
}

// supportNames are the predeclared names that generated code uses.
var supportNames = []string{"bool", "int", "int64", "string", "nil"}

// checkNames deals with a package that has declared for itself a name of Go's that the hooks need. There
// is no other way to spell int64, so the package is left as it is, and the build says so.
func (w *weaver) checkNames() error {
	if w.pkg.Std || w.idle() {
		return nil
	}
	declared, err := w.pkg.TopLevel()
	if err != nil {
		return err
	}
	if declared["error"] {
		w.attempts, w.holders = nil, nil
	}
	clashes := map[string]bool{}
	clash := func(name string) bool {
		if declared[name] && types.Universe.Lookup(name) != nil {
			clashes[name] = true
		}
		return false
	}
	for _, name := range supportNames {
		clash(name)
	}
	var own *specs.Spec
	for _, s := range w.sites {
		for _, m := range s.matches {
			if m.call.Form != specs.InterfaceMethod {
				own = m.event.Spec
				continue // such code is written for this very package
			}
			for _, code := range m.event.Spec.File.WithHelpers(m.event.Code()) {
				code.Mentions(clash)
			}
		}
	}
	if len(clashes) == 0 {
		return nil
	}
	cause := fmt.Sprintf("the package declares its own %s, and woven code needs Go's", strings.Join(slices.Sorted(maps.Keys(clashes)), " and "))
	if own != nil && !own.File.Shipped {
		return errors.New(own.Name + ": " + cause)
	}
	w.sites, w.mapWrites, w.attempts, w.holders, w.notes = nil, nil, nil, nil, nil
	w.pkg.Warnings = append(w.pkg.Warnings, cause+"; calls of its own methods are not monitored, and its //heddle:ignore comments do not count")
	return nil
}
