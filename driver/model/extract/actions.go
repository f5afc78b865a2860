package extract

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/trace"
)

// A Mode says when a call is an action.
type Mode int

// The modes, which are LTSE's -c, -t and -e.
const (
	OnCall   Mode = iota // when it starts
	OnReturn             // when it ends
	OnBoth               // at both times, as name.enter and name.exit
)

// Options say which actions a model has.
type Options struct {
	Mode Mode
	// Filter lists the actions to keep, by LTSE's key or by label. An empty one keeps all.
	Filter []string
	// API keeps only marks, panics, the methods that are called from outside the object, and the inner
	// actions that are listed in Also. A filter overrides it.
	API  bool
	Also []string
	// Source points to the name of the file that is being read.
	Source *string
}

// A site is what the extractor has worked out about a trace.Site.
type site struct {
	model       *Model
	place       *place
	frame       bool
	entry, exit action

	outer, inner *callStack // the latest push
}

// An action has no label if the model leaves it out.
type action struct {
	label     string
	outerOnly bool

	after, result *sequence // the latest use
}

func (s *site) push(outer *callStack) *callStack {
	if s.outer != outer {
		s.outer, s.inner = outer, outer.with(s.place.predicate)
	}
	return s.inner
}

func (x *Extractor) newSite(at *trace.Site) *site {
	s := &site{model: x.model(at.Class), frame: true}
	p, class := place{value: "true", id: at.ID}, at.Class.Name
	var name, key string
	switch at.Kind {
	case trace.Method:
		p.predicate = class + "." + at.Name
		name, key = at.Name, p.predicate
	case trace.SelfCall:
		p.predicate, name = "call."+class+"."+at.Name, "call."+at.Name
	case trace.Call:
		target := callee(at.Callee)
		if p.predicate = target + "." + at.Name; target != class {
			name, key = strings.ReplaceAll(target, ".", "_")+"."+at.Name, p.predicate
		}
	case trace.Action:
		if name, ok := inputOutput(at.Name); ok {
			x.listed(at.Name, name, fsp.ActionName(name))
			s.entry.label = fsp.ActionName(name)
		} else {
			s.entry = x.action(at, at.Name, "", "")
		}
	default:
		p.predicate, p.value, p.endsLife, s.frame = at.Name, at.Value, at.Name == trace.EndOfLife, false
	}
	switch {
	case name == "":
	case x.Mode == OnCall:
		s.entry = x.action(at, name, key, "")
	case x.Mode == OnReturn:
		s.exit = x.action(at, name, key, "")
	default:
		s.entry, s.exit = x.action(at, name, key, ".enter"), x.action(at, name, key, ".exit")
	}
	if s.model.places[p] == nil {
		s.model.places[p] = &p
	}
	s.place = s.model.places[p]
	x.sites = append(x.sites, make([]*site, max(0, at.Index+1-len(x.sites)))...)
	x.sites[at.Index] = s
	return s
}

func (x *Extractor) action(at *trace.Site, name, key, suffix string) action {
	a := action{label: fsp.ActionName(name + suffix)}
	asked := slices.Contains(x.Also, a.label)
	switch {
	case len(x.Filter) > 0:
		_, bare, _ := strings.Cut(key, ".") // a Go type without its package
		if at.Kind != trace.Method || at.File == "" {
			bare = ""
		}
		if !x.listed(key, bare, name, fsp.ActionName(name), name+suffix, a.label) {
			a.label = ""
		}
	case !x.API || at.Kind == trace.Action:
	case at.Kind == trace.Method:
		a.outerOnly = !asked || token.IsExported(at.Name)
	case !asked:
		a.label = ""
	}
	return a
}

// listed reports whether the filter has any of the spellings.
func (x *Extractor) listed(spellings ...string) (found bool) {
	for _, s := range spellings {
		if slices.Contains(x.Filter, s) {
			if found = true; x.matched == nil {
				x.matched = map[string]bool{}
			}
			x.matched[s] = true
		}
	}
	return found
}

// Unmatched returns the entries of the filter that have matched no action.
func (x *Extractor) Unmatched() []string {
	return slices.DeleteFunc(slices.Clone(x.Filter), func(entry string) bool { return x.matched[entry] })
}

// callee turns Type@hash into type.
func callee(text string) string {
	at := strings.IndexByte(text, '@')
	if at < 1 {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToLower(first)) + text[size:at]
}

// inputOutput turns in_V into in.V, and out_V likewise.
func inputOutput(name string) (dotted string, ok bool) {
	direction, value, ok := strings.Cut(name, "_")
	if n, err := strconv.ParseInt(value, 10, 32); err == nil {
		value = strconv.FormatInt(n, 10)
	}
	return direction + "." + value, ok && (direction == "in" || direction == "out")
}

func (x *Extractor) model(class *trace.Class) *Model {
	x.byClass = append(x.byClass, make([]*Model, max(0, class.Index+1-len(x.byClass)))...)
	if x.byClass[class.Index] == nil {
		m := newModel(class)
		for _, other := range x.Models {
			if other.Class.Name == class.Name {
				m.Name, other.Name = class.Path, other.Class.Path
			}
		}
		x.byClass[class.Index], x.Models = m, append(x.Models, m)
	}
	return x.byClass[class.Index]
}
