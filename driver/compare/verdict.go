package compare

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/search"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/record"
)

// A Result is one of the words in which ChangeGuard gives a verdict, or Added.
type Result string

// The results.
const (
	Changing      Result = "changing"
	Preserving    Result = "preserving"
	NonConclusive Result = "non_conclusive"
	Added         Result = "" // there is nothing to compare it with
)

// A Verdict is what was found out about one function.
type Verdict struct {
	Commit            string // where several are compared
	Package, Function string
	File              string
	Line              int
	Result            Result
	Reason            string
	Trouble           bool // it should have been run, and could not be built or read
	Interrupted       bool
	Inputs            int
	// Changed holds each version's changed lines on which a statement starts, and Executed those that ran.
	Changed, Executed [2][]int

	Facts   []search.Contrast
	Doubt   string
	Story   []string
	Witness string
	// Unwritten says why there is no witness, although there is a difference.
	Unwritten error
	Sources   [2]record.Excerpt // of each version of a changing function
}

func (b *batch) judge(t *trial) Verdict {
	d := t.Decl()
	v := Verdict{Package: t.Package, Function: t.Title(), File: d.File.Name, Line: d.Line, Result: NonConclusive, Inputs: t.Agreed}
	if lines := t.Lines[changes.New]; len(lines) > 0 {
		v.Line = slices.Min(lines)
	}
	for version := range v.Changed {
		for _, s := range b.programs.Statements[version].Changed(&t.Change, version) {
			if v.Changed[version] = append(v.Changed[version], s.First); t.Covered[version][s.Site] > 0 {
				v.Executed[version] = append(v.Executed[version], s.First)
			}
		}
		for _, lines := range []*[]int{&v.Changed[version], &v.Executed[version]} {
			*lines = slices.Compact(slices.Sorted(slices.Values(*lines)))
		}
	}
	_, unconfined := errors.AsType[*unconfinedError](t.err)
	_, unstarted := errors.AsType[*search.StartError](t.err)
	switch {
	case t.Obstacle != "":
		b.judgeUncalled(t, &v)
	case t.err != nil:
		v.Reason, v.Trouble, v.Interrupted = t.err.Error(), !unconfined && !unstarted, errors.Is(t.err, errInterrupted)
	case t.Difference != nil:
		v.Result, v.Facts, v.Doubt, v.Inputs = Changing, t.Difference.Facts, t.Difference.Doubt, t.Tried
		v.Sources = sources(&t.Change)
		var names []string
		for _, f := range v.Facts {
			if f.Name == search.End {
				f.Name = "how it ends"
			}
			names = append(names, f.Name)
		}
		v.Reason = "differs in: " + strings.Join(names, ", ")
	case t.Unsettled != "":
		v.Reason = t.Unsettled
	case t.Agreed == 0:
		v.Reason = cmp.Or(t.Hindrance, "no input could be compared")
	default:
		if v.Reason = b.gap(t); v.Reason == "" && t.Inputless {
			v.Result, v.Reason = Preserving, "it takes no input; "+report.Plural(t.Agreed, "run")
		} else if v.Reason == "" {
			if v.Result, v.Reason = Preserving, report.Plural(t.Agreed, "input"); t.Tried < t.wanted/2 {
				v.Reason += ", since they are slow; a larger --budget tries more"
			}
		}
	}
	if !t.Direct && len(t.Through) > 0 {
		through := t.Through[0].Title()
		if len(t.Through) > 1 {
			through += " and " + report.Plural(len(t.Through)-1, "other change")
		}
		v.Reason += " (through " + through + ")"
	}
	return v
}

// gap returns why a trial without a difference still does not show that behaviour is preserved, or "".
func (b *batch) gap(t *trial) string {
	const fewest = 50
	missed := b.missed(&t.Change, []*trial{t})
	if missed != "" && !t.Direct && len(t.Through) > 0 && !slices.ContainsFunc(t.Through, func(c *changes.Change) bool {
		return !b.tries(c) || b.judge(b.byKey[c.Key]).Result != Preserving
	}) {
		missed = "" // those lines are unchanged, and what they call has a verdict of its own
	}
	for _, c := range t.changes() {
		reaching := b.reaching[c.Key]
		if i := slices.IndexFunc(reaching, func(other *trial) bool { return other.blames(c) }); i >= 0 && b.tries(c) {
			return fmt.Sprintf("no difference in %s, but %s is changing", report.Plural(t.Agreed, "input"), reaching[i].Name)
		} else if b.tries(c) && b.byKey[c.Key].Unsettled != "" {
			return fmt.Sprintf("no difference in %s, but %s is non_conclusive", report.Plural(t.Agreed, "input"), c.Name)
		} else if c != &t.Change && c.Decl().Kind == token.FUNC && !strings.Contains(c.Name, "#") {
			missed = cmp.Or(missed, b.missed(c, reaching))
		}
	}
	switch {
	case missed != "" && t.Hindrance != "":
		return missed + "; on some inputs " + t.Hindrance
	case missed != "":
		return missed + " in " + report.Plural(t.Agreed, "input")
	case strings.HasPrefix(t.Hindrance, "it tried to") && t.Tried > 2*t.Agreed:
		return "on most inputs " + t.Hindrance
	case t.Agreed < min(fewest, t.wanted) && t.Agreed == t.Tried:
		return "the budget ran out after " + report.Plural(t.Agreed, "input")
	case t.Agreed < fewest && t.Agreed < t.Tried:
		return "only " + report.Plural(t.Agreed, "input") + " could be compared; on others " + cmp.Or(t.Hindrance, "the results varied")
	}
	return ""
}

// missed names what some trials ran too seldom of a change, or returns "".
func (b *batch) missed(c *changes.Change, trials []*trial) string {
	for _, version := range []int{changes.New, changes.Old} {
		var lines []string
		how := "ran to a result more than a few times"
		for _, s := range b.programs.Required(c, version) {
			runs := 0
			for _, t := range trials {
				runs += t.Covered[version][s.Site]
			}
			switch {
			case runs >= b.enough:
			case s.Condition == "":
				if lines = append(lines, strconv.Itoa(s.First)); runs == 0 {
					how = "ran to a result"
				}
			case lines == nil: // conditions come last
				return fmt.Sprintf("%s at %s:%d was %s %t", s.Condition, versionedFile(c, version), s.First, []string{"never", "seldom"}[min(runs, 1)], s.Holds)
			}
		}
		if lines = slices.Compact(lines); len(lines) > 5 {
			lines = append(lines[:5], "...")
		}
		if len(lines) > 0 {
			return fmt.Sprintf("not all of %s:%s %s", versionedFile(c, version), strings.Join(lines, ","), how)
		}
	}
	return ""
}

func versionedFile(c *changes.Change, version int) string {
	return []string{"the old ", "the new "}[version] + filepath.Base(c.Decls[version].File.Name)
}

// judgeUncalled judges a function that could not be called itself by its callers.
func (b *batch) judgeUncalled(t *trial, v *Verdict) {
	pkg := t.Decl().Pkg
	public := token.IsExported(t.Base()) && token.IsExported(t.Name) && pkg.Name != "main" && !strings.Contains(pkg.ImportPath+"/", "/internal/")
	v.Reason, v.Trouble = t.Obstacle, strings.HasPrefix(t.Obstacle, "it does not compile")
	// Where a version does not compile, that is reported, and what it declares is not known.
	broken := slices.ContainsFunc(b.set.Broken, func(p *changes.Package) bool { return p.ImportPath == t.Package && !errors.Is(p.Err, changes.ErrCgo) })
	if broken && (t.Obstacle == changes.Added || t.Obstacle == changes.Removed) ||
		t.Obstacle == changes.Added && !v.Trouble && !strings.Contains(t.Name, "#") && pkg.Err == nil || t.Obstacle == changes.Removed && !public && pkg.Err == nil {
		v.Result = Added
		return
	}
	var names []string
	preserved := !public && t.Obstacle == changes.Resigned
	for _, caller := range b.reaching[t.Key] {
		switch {
		case caller == t:
		case caller.ran:
			names, v.Inputs = append(names, caller.Name), v.Inputs+caller.Agreed
			preserved = preserved && b.judge(caller).Result == Preserving
		case caller.Obstacle != changes.Resigned && caller.Obstacle != changes.Added && caller.Obstacle != changes.Removed:
			preserved = false // it could not be run, and no callers stand in for it
		}
	}
	if len(names) > 3 {
		names = append(names[:3], "others")
	}
	if len(names) > 0 {
		v.Reason += "; compared through " + strings.Join(names, ", ")
		if preserved {
			v.Result, v.Reason = Preserving, v.Reason+" on "+report.Plural(v.Inputs, "input")
		}
	}
}

// unrunnable returns verdicts for the changes that no target stands for.
func unrunnable(set *changes.Set) (verdicts []Verdict) {
	for _, u := range set.Unseen {
		verdicts = append(verdicts, Verdict{Package: u.Package, File: u.File, Function: "(file)", Result: NonConclusive, Reason: u.Why})
	}
	seen := map[string]bool{}
	for _, p := range set.Broken {
		if !seen[p.ImportPath] && !slices.ContainsFunc(set.Targets, func(t *changes.Target) bool { return t.Package == p.ImportPath && t.Obstacle == p.Err.Error() }) {
			seen[p.ImportPath] = true
			verdicts = append(verdicts, Verdict{
				Package: p.ImportPath, File: p.Dir, Function: "(package)", Result: NonConclusive, Reason: p.Err.Error(), Trouble: !errors.Is(p.Err, changes.ErrCgo),
			})
		}
	}
	for _, c := range set.Unused() {
		d := c.Decl()
		verdicts = append(verdicts, Verdict{
			Package: c.Package, File: d.File.Name, Line: d.Line, Function: c.Name, Result: NonConclusive,
			Reason: "this " + d.Kind.String() + " changed, and no function that uses it could be compared",
		})
	}
	return verdicts
}
