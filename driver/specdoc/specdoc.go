// Package specdoc explains specs to people.
package specdoc

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/heddle/heddle/runtime/text"
	"github.com/heddle/heddle/specs"
)

// Find returns the spec with a name, in any letter case.
func Find(all []*specs.Spec, name string) (*specs.Spec, error) {
	i := slices.IndexFunc(all, func(s *specs.Spec) bool { return strings.EqualFold(s.Name, name) })
	if i < 0 {
		return nil, errors.New(text.Unknown("spec", name, specs.Names(all)))
	}
	return all[i], nil
}

// List prints the name, the severity and the rule of each spec.
func List(w io.Writer, all []*specs.Spec) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, s := range all {
		rule, _, _ := strings.Cut(s.Doc, "\n\n")
		fmt.Fprintf(table, "%s\t%s\t%s\n", s.Name, severity(s), strings.Join(strings.Fields(rule), " "))
	}
	return table.Flush()
}

func severity(s *specs.Spec) string {
	if s.Off {
		return string(s.Severity) + ",off"
	}
	return string(s.Severity)
}

// Show prints all that there is to know about a spec.
func Show(w io.Writer, s *specs.Spec) error {
	arrows, err := arrowsOf(s)
	if err != nil {
		return err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", s.Name, severity(s))
	section := func(title, body string) {
		if body = strings.TrimSpace(body); body != "" {
			out.WriteString("\n" + title)
			for line := range strings.Lines(body + "\n") {
				out.WriteString(strings.TrimRight("    "+strings.ReplaceAll(line, "\t", "    "), " \r\n") + "\n")
			}
		}
	}
	section("", s.Doc+"\n"+s.Advice)
	bad, good := specs.Examples(s.Name)
	section("Bad:\n", bad)
	section("Good:\n", good)
	if s.File.Shipped {
		section("Spec:\n", s.Source)
	} else {
		section("Spec, at "+s.Pos.String()+":\n", s.Source)
	}
	var automaton strings.Builder
	for _, a := range arrows {
		fmt.Fprintf(&automaton, "%s: %s -> %s\n", a.from, strings.Join(a.events, " "), a.target())
	}
	section("Automaton (it starts in the first state; other events change nothing):\n", automaton.String())
	_, err = io.WriteString(w, out.String())
	return err
}
