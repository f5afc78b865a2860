package verify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
)

func compile(t *testing.T, src string) fsp.Spec {
	t.Helper()
	f, err := fsp.Parse("x.lts", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	spec, err := f.Compile(nil)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func check(t *testing.T, spec fsp.Spec) *Counterexample {
	t.Helper()
	found, err := Check(spec.Systems[0].Process, spec.Properties[0])
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestVerdicts(t *testing.T) {
	const file = "S = (open -> B), B = (read -> B | close -> S). fluent Open = <open, close> "
	for src, want := range map[string]string{
		file + "property P = (open -> close -> P).":                                  "holds",
		file + "property P = (open -> read -> close -> P).":                          "open close",
		file + "property P = STOP + {close}.":                                        "open close",
		file + "property P = (lock -> unlock -> P).":                                 "holds",
		file + "assert A = [](read -> Open)":                                         "holds",
		file + "assert A = [](close -> Open)":                                        "open close",
		file + "assert A = (!read W open)":                                           "holds",
		file + "assert A = [](open -> <>close)":                                      "holds", // choice is fair
		file + "assert A = []<>(read && X read)":                                     "holds",
		file + "assert A = <>[]Open":                                                 "open; open read close",
		file + "progress P = {close}":                                                "holds",
		"S = (a -> null -> b -> S)\\{null}. assert A = [](a -> X b)":                 "holds",
		"S = (a -> S | b -> T), T = (c -> T). progress P = {a}":                      "b c; c",
		"S = (a -> S | a -> T), T = (a -> T | b -> T). assert A = <>b":               "holds",
		"S = (a -> U1 | a -> T), U1 = (a -> U1), T = (b -> T). assert A = <>b":       "a; a",
		"S = (p[i:1..2] -> q[i] -> S). assert A = forall[i:1..2] [](p[i] -> X q[i])": "holds",
	} {
		got := "holds"
		if found := check(t, compile(t, src)); found != nil {
			if got = strings.Join(found.Path, " "); found.Forever {
				got += "; " + strings.Join(found.Cycle, " ")
			}
		}
		if got != want {
			t.Errorf("%s\ngot %q, want %q", src, got, want)
		}
	}
}

func TestStuck(t *testing.T) {
	spec := compile(t, "P = (a -> b -> P | c -> END). Q = (b -> a -> Q | d -> e -> ERROR). ||S = (P || Q).")
	var faults []string
	for _, found := range Stuck(spec.Systems[0].Process) {
		faults = append(faults, found.Fault+":"+strings.Join(found.Path, " "))
	}
	if !slices.Equal(faults, []string{"Q:d e"}) {
		t.Errorf("got %q", faults)
	}
	if found := Stuck(compile(t, "P = (a -> b -> P). Q = (b -> a -> Q). ||S = (P || Q).").Systems[0].Process); len(found) != 1 || found[0].Fault != "" {
		t.Errorf("got %v, want a deadlock", found)
	}
}

// holds is the definition of the logic, on a run whose last action repeats for ever.
func holds(f *fsp.Formula, run []string, i int) bool {
	switch f.Op {
	case fsp.Not:
		return !holds(f.Left, run, i)
	case fsp.And:
		return holds(f.Left, run, i) && holds(f.Right, run, i)
	case fsp.Next:
		return holds(f.Left, run, min(i+1, len(run)-1))
	case fsp.Until:
		return holds(f.Right, run, i) || i+1 < len(run) && holds(f.Left, run, i) && holds(f, run, i+1)
	case fsp.Holds:
		for _, action := range slices.Backward(run[:i+1]) {
			if action == "a" || action == "b" {
				return action == "a"
			}
		}
		return false
	}
	return f.Op == fsp.True || slices.Contains(f.Actions, run[i])
}

func randomFormula(r *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"a", "b", "c", "F", lts.Exit}[r.IntN(5)]
	} else if r.IntN(2) == 0 {
		return []string{"!", "X ", "[]", "<>"}[r.IntN(4)] + randomFormula(r, depth-1)
	}
	return "(" + randomFormula(r, depth-1) + []string{" && ", " || ", " U ", " W ", " -> ", " <-> "}[r.IntN(6)] + randomFormula(r, r.IntN(depth)) + ")"
}

func TestCheckerAndMonitorAgreeWithTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 1500 {
		runs, branches := make([][]string, 1+r.IntN(3)), []string{}
		for i := range runs {
			for range r.IntN(5) {
				runs[i] = append(runs[i], string(rune('a'+r.IntN(3))))
			}
			runs[i] = append(runs[i], lts.Exit)
			branches = append(branches, strings.Join(runs[i], " -> ")+" -> E")
		}
		src := "deterministic S = (" + strings.Join(branches, " | ") + "), E = (_EXIT -> E). fluent F = <a, b> assert A = " + randomFormula(r, 3)
		spec, all := compile(t, src), true
		p := spec.Properties[0]
		for _, run := range runs {
			want, monitor, state := holds(p.Formula, run, 0), NewMonitor(p), 0
			for i := 0; i < len(run)-1 && state != Violated; i++ {
				state = monitor.Step(state, run[i])
			}
			if got := state != Violated && monitor.Ends(state); got != want {
				t.Fatalf("%s\nthe monitor says %v of %v", src, got, run)
			}
			all = all && want
		}
		fair, err := checkFair(spec.Systems[0].Process, p)
		if found := check(t, spec); err != nil || (found == nil) != all || (fair == nil) != all {
			t.Fatalf("%s\ngot %v and %v (%v); the formula holds: %v", src, found, fair, err, all)
		}
	}
}
