package monitors

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
	"github.com/heddle/heddle/specs/logic"
)

// linkTables adds the compiled specs to the monitor runtime, as static data.
func (w *weaver) linkTables() error {
	tables, err := declareTables(w.specs)
	if err != nil {
		return err
	}
	var names []string
	for i := range w.specs {
		names = append(names, fmt.Sprint("&spec", i))
	}
	source := rewrite.Generated("tables.go", 1) + "package monitor\n" + tables + "\nfunc init() { Install(" + strings.Join(names, ", ") + ") }\n"
	w.pkg.Link(monitorPath, "tables.go", []byte(source))
	return nil
}

// A tableWriter writes the declarations of specs, for package monitor.
type tableWriter struct {
	strings.Builder
	bodies []string // of the functions apply0, apply1 and so on, which specs share
}

// declareTables returns the declarations of the specs, as spec0, spec1 and so on.
func declareTables(all []*specs.Spec) (string, error) {
	var out tableWriter
	for i, s := range all {
		machine, err := s.Machine()
		if err != nil {
			return "", err
		}
		var events, symbols []string
		for _, e := range s.Events {
			out.writeEvent(e, machine)
			events = append(events, "&"+eventSymbol(e))
		}
		for _, symbol := range s.Symbols {
			symbols = append(symbols, symbol.Name)
		}
		fmt.Fprintf(&out, "var spec%d = Spec{Name: %q, Advice: %q, Off: %t, Values: %d, Aloof: %t, Abandons: %t, Symbols: %#v,\n\tEvents: []*Event{%s},\n\tReports: []Report{",
			i, s.Name, s.Advice, s.Off, s.Values(), s.File.Shipped, s.Abandons(), symbols, strings.Join(events, ", "))
		for _, r := range s.Reports {
			fmt.Fprintf(&out, "{Severity: %q, Message: %q, At: %d, If: %s}, ", r.Severity, r.Message, r.At, out.apply(r.If, nil))
		}
		fmt.Fprintf(&out, "},\n\tMachine: Machine{%s}}\n\n", machineFields(s, machine))
	}
	for i, body := range out.bodies {
		fmt.Fprintf(&out, "func apply%d(s *Scope) bool { %s; return true }\n", i, body)
	}
	return out.String(), nil
}

func (out *tableWriter) writeEvent(e *specs.Event, m *logic.Machine) {
	s := e.Spec
	noted := slices.ContainsFunc(s.Reports, func(r specs.Report) bool { return r.At == e.Symbol || strings.Contains(r.Message, "{"+e.Name+"}") })
	asked := slices.ContainsFunc(s.Events, func(other *specs.Event) bool { return other.Unless == e.Name })
	fmt.Fprintf(out, "var %s = Event{Kind: %s, Reach: %s, Returned: %t, Noted: %t, Asked: %t, ShowsCaller: %t, Symbol: %d, Binds: %d, Results: %d, Goroutine: %d, Holding: %d, Apply: %s}\n",
		eventSymbol(e), e.Kind, e.Reach, e.Phase == specs.After, noted && m != nil && e.Symbol >= 0 && m.NeverMoves(e.Symbol), asked, e.ShowsCaller, max(e.Symbol, 0), e.Binds, constructed(e), e.Goroutine, e.Holding, out.apply(e.If, e.Do))
}

// constructed returns the parameters that are results of the event's call, and new objects. A method that
// returns its receiver's type may well return the receiver.
func constructed(e *specs.Event) (m specs.Mask) {
	for _, name := range e.Results {
		p := e.Spec.Param(name)
		if p >= 0 && !slices.ContainsFunc(e.Calls, func(c *specs.Call) bool {
			typ, _, _ := strings.Cut(e.Spec.Params[p].Type.String(), "[")
			return c.Form == specs.Method && strings.HasSuffix(typ, "."+c.Type)
		}) {
			m |= 1 << p
		}
	}
	return m
}

// apply returns the function that tests a condition and then runs the actions.
func (out *tableWriter) apply(condition string, actions []string) string {
	if condition == "" && len(actions) == 0 {
		return "nil"
	}
	if condition != "" {
		actions = append([]string{"if !(" + condition + ") { return false }"}, actions...)
	}
	body := strings.Join(actions, "; ")
	if !slices.Contains(out.bodies, body) {
		out.bodies = append(out.bodies, body)
	}
	return fmt.Sprint("apply", slices.Index(out.bodies, body))
}

func machineFields(s *specs.Spec, m *logic.Machine) string {
	if m == nil {
		return ""
	}
	t := s.Encode(m)
	rules := ""
	for _, r := range t.Rules {
		rules += fmt.Sprintf("{%d, %d}, ", r[0], r[1])
	}
	return fmt.Sprintf("Next: %#v, Hopeful: %#v, Actions: %#v, Width: %d, Rules: []Rule{%s}", t.Next, t.Hopeful, t.Actions, t.Width, rules)
}
