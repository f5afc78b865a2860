package search

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/driver/compare/sandbox"
)

// The indices of the two versions.
const (
	Old = 0
	New = 1
)

// The names of the facts that the search knows.
const (
	End    = "end"
	Effect = "effect"
	before = "before"
)

const tooLarge = "a value was too large to compare"

// A pair is what the two versions did with one input.
type pair [2]*tape.Outcome

func fact(o *tape.Outcome, name string) tape.Fact {
	if name == Effect && o.Refused != "" {
		return tape.Fact{Name: name, Sum: uint64(tape.Key(1).In(o.Refused)), Text: o.Refused}
	}
	for _, f := range o.Facts {
		if f.Name == name {
			return f
		}
	}
	return tape.Fact{}
}

// differ returns the names of the facts that differ. If none do, and yet the pair does not show that the
// versions agree, it says why.
func (p pair) differ() (names []string, obstacle string) {
	a, b := p[Old], p[New]
	either := func(s tape.Status) bool { return a.Status == s || b.Status == s }
	switch {
	case either(tape.Rejected):
		return nil, "no valid arguments could be made"
	case p.lost():
		return nil, "it ran out of time or memory"
	case a.Refused != "" || b.Refused != "":
		// What follows a refusal is not what would follow the effect.
		idle := func(s string) bool { return s == "" || strings.HasSuffix(s, sandbox.NoChange) }
		if a.Refused != b.Refused && (a.Refused != "" && b.Refused != "" || !idle(a.Refused) || !idle(b.Refused)) {
			return []string{Effect}, ""
		}
		return nil, "it tried to " + strings.TrimSuffix(max(a.Refused, b.Refused), sandbox.NoChange) + ", which was refused"
	case a.Status == tape.Crashed && b.Status == tape.Crashed:
		return nil, "both versions crashed"
	case !either(tape.Ended):
		return nil, "it did not return"
	case fact(a, End).Sum != fact(b, End).Sum:
		return []string{End}, ""
	}
	for i, o := range p {
		for _, f := range o.Facts {
			switch other := fact(p[1-i], f.Name); {
			case f.Name == before || strings.HasPrefix(f.Name, tape.Outside):
			case f.Opaque || other.Opaque:
				obstacle = "a value has a type that only one version declares"
			case f.Sum != other.Sum && !slices.Contains(names, f.Name):
				names = append(names, f.Name)
			case f.Cut:
				obstacle = tooLarge
			}
		}
	}
	if slices.Contains(names, "files") || slices.Contains(names, "file attributes") {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "file modes" }) // that follows
	}
	slices.Sort(names)
	return names, obstacle
}

// outside returns a member of another package that the versions call or set differently, or "".
func (p pair) outside() (first string) {
	for i, o := range p {
		for _, f := range o.Facts {
			if name, ok := strings.CutPrefix(f.Name, tape.Outside); ok && f.Sum != fact(p[1-i], f.Name).Sum && (first == "" || name < first) {
				first = name
			}
		}
	}
	return first
}

// doubt says why a difference may be one that no caller meets or minds, or returns "".
func (p pair) doubt() string {
	switch {
	case p[Old].Status == tape.Crashed:
		return "the old code crashes on this input"
	case p[Old].Status != tape.Ended:
		return "the old code does not return on this input"
	case p[Old].Forged || p[New].Forged:
		return "this input has private state that was filled in directly, and callers may never reach it"
	case p.repetitious():
		return "one version asks an interface the same question more often, which matters only if asking has an effect or the answer changes"
	}
	return ""
}

// repetitious reports whether the versions may differ only because one repeats a question to an interface.
func (p pair) repetitious() bool {
	a, b := p[Old].Questions, p[New].Questions
	if a.Repeats == b.Repeats {
		return false
	}
	names, _ := p.differ()
	return a.Fickle || b.Fickle || a.Sum == b.Sum && slices.Equal(names, []string{"calls"})
}

func (p pair) endless() bool { return p[Old].Status == tape.Endless || p[New].Status == tape.Endless }

func (p pair) lost() bool { return p[Old].Status == tape.Lost || p[New].Status == tape.Lost }

// skipped reports whether a version never came to the input; see side.run.
func (p pair) skipped() bool {
	return slices.ContainsFunc(p[:], func(o *tape.Outcome) bool { return o.Status == tape.Lost && len(o.Facts) == 0 })
}

// died is the sum of the fact End when the process has died.
const died = 1

// fatal reports whether each run of the input costs a process.
func (p pair) fatal() bool { return fact(p[Old], End).Sum == died || fact(p[New], End).Sum == died }

// relocated reports whether two descriptions may differ only in where each program keeps a variable, as when a
// pointer is formatted with %d. Such numbers stand in a struct or a list, and are aligned, close and not round.
func relocated(a, b string) bool {
	number := regexp.MustCompile(`[{\[ =]\d{7,8}[}\]) ]`)
	if a == b || !strings.Contains(a, `"`) || number.ReplaceAllString(a, "") != number.ReplaceAllString(b, "") {
		return false
	}
	address := func(match string) (n int, likely bool) {
		n, _ = strconv.Atoi(match[1 : len(match)-1])
		return n, n >= 1<<22 && n%8 == 0 && n%1000 != 0 && n%4096 != 0
	}
	return slices.EqualFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), func(x, y string) bool {
		m, first := address(x)
		n, second := address(y)
		return x == y || first && second && max(m-n, n-m) < 1<<20
	})
}

// A tally counts how often each version gave each value of one fact.
type tally [2]map[uint64]int

func count(runs []pair, name string) tally {
	t := tally{{}, {}}
	for _, p := range runs {
		for i, o := range p {
			t[i][fact(o, name).Sum]++
		}
	}
	return t
}

// novel counts the runs of one version that gave a value which the other never gave.
func (t tally) novel(version int) (n int) {
	for sum, times := range t[version] {
		if t[1-version][sum] == 0 {
			n += times
		}
	}
	return n
}

// differing returns the facts that differ in any of several runs of one input.
func differing(runs []pair) (names []string) {
	for _, p := range runs {
		more, _ := p.differ()
		names = append(names, more...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// firm returns the facts that are the same in every run of the old version, and something else in at
// least one run in twenty of the new. No luck with maps, schedules or dice can explain those.
func firm(runs []pair) []string {
	names := differing(runs)
	for _, name := range []string{End, Effect} { // where these vary, the other facts come and go with them
		if t := count(runs, name); len(t[Old]) > 1 {
			return nil
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		t := count(runs, name)
		return len(t[Old]) > 1 || t.novel(New)*20 < len(runs)
	})
}

// overlap reports whether, for every fact, some run of the old version agrees with some run of the new.
func overlap(runs []pair) bool {
	return !slices.ContainsFunc(differing(runs), func(name string) bool { return count(runs, name).novel(New) == len(runs) })
}
