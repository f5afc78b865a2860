package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/text"
)

// This file matches the actions of properties with those of systems. A property that misses them would hold
// of anything.

// concerned returns the systems that have the most of a property's actions. If none has any, one will do.
func concerned(systems []fsp.System, p fsp.Property) (best []fsp.System) {
	fewest := len(p.Alphabet()) + 1
	for _, s := range systems {
		if n := len(unknown(s, p)); n < fewest {
			best, fewest = []fsp.System{s}, n
		} else if n == fewest && (n == 0 || n < len(subject(p))) {
			best = append(best, s)
		}
	}
	if fewest > 0 && fewest == len(subject(p)) {
		if i := slices.IndexFunc(systems, func(s fsp.System) bool { return respelt(s, subject(p)) != "" }); i >= 0 {
			return systems[i : i+1]
		}
	}
	return best
}

// subject returns a property's actions, without the one that all models share.
func subject(p fsp.Property) []string {
	return slices.DeleteFunc(slices.Clone(p.Alphabet()), func(action string) bool { return action == lts.Exit })
}

func unknown(s fsp.System, p fsp.Property) []string {
	return slices.DeleteFunc(subject(p), func(action string) bool { return slices.Contains(s.Process.Alphabet, action) })
}

// respelt returns advice if the system has one of the actions in another letter case, or with a slip of the finger.
func respelt(s fsp.System, actions []string) string {
	for _, action := range actions {
		for _, known := range s.Process.Alphabet {
			a, b := fsp.PlainName(action), fsp.PlainName(known)
			if _, edits := text.Nearest(a, []string{b}); len(a) == len(b) && (edits == 0 || edits == 1 && len(a) > 3 && !strings.ContainsAny(a, ".[")) {
				return fmt.Sprintf("Write %s in place of %s.", known, action)
			}
		}
	}
	return ""
}

// method returns the name of the method or the mark that an action stands for, if it is no call that a method makes.
func method(action string) (name string, ok bool) {
	name = strings.TrimSuffix(strings.TrimSuffix(fsp.PlainName(action), ".enter"), ".exit")
	return name, name != "panic" && !strings.ContainsAny(name, ".[") && !strings.HasPrefix(name, "_0")
}

// checkAlphabet warns of a property's actions that a system never does, and refuses those that are misspelt.
func (c *checker) checkAlphabet(s fsp.System, p fsp.Property) error {
	missing := unknown(s, p)
	if len(missing) == 0 {
		return nil
	} else if !slices.ContainsFunc(s.Process.Alphabet, func(action string) bool { return action != lts.Exit }) {
		return fmt.Errorf("%s:%d: %s has no actions at all, so %s would check nothing; loosen the filter, or trace a test that uses it", c.file, p.Line, s.Name, p.Name)
	}
	advice := ""
	if m := c.models[s.Process]; m != nil && len(m.Class.Actions) > 0 {
		for _, action := range missing {
			if name, ok := method(action); ok && !slices.Contains(c.declared, name) {
				nearest, _ := text.Nearest(name, m.Class.Actions)
				return fmt.Errorf("%s:%d: %s mentions %s, which is no method or mark of a traced type; did you mean %s?", c.file, p.Line, p.Name, action, fsp.ActionName(nearest))
			}
		}
	} else if advice = respelt(s, missing); advice != "" && len(missing) == len(subject(p)) {
		return fmt.Errorf("%s:%d: %s has none of the actions of %s. %s", c.file, p.Line, s.Name, p.Name, advice)
	}
	c.report.Add(report.Finding{
		Kind: record.Property, Severity: record.Warning, File: c.file, Line: p.Line, Advice: advice,
		Message: fmt.Sprintf("%s mentions %s, which %s never does", p.Name, strings.Join(missing, ", "), s.Name),
	})
	return nil
}
