package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

type (
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Cases []*junitCase `xml:"testcase"`
	}
	junitCase struct {
		Class   string     `xml:"classname,attr"`
		Name    string     `xml:"name,attr"`
		File    string     `xml:"file,attr,omitempty"`
		Time    string     `xml:"time,attr"`
		Failure *junitNote `xml:"failure"`
		Error   *junitNote `xml:"error"`
		Skipped *junitNote `xml:"skipped"`
		Out     string     `xml:"system-out,omitempty"`
	}
	junitNote struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
)

// junitCases holds a case for each package and top-level test.
type junitCases map[[2]string]*junitCase

func (cases junitCases) of(pkg, test string) *junitCase {
	test, _, _ = strings.Cut(test, "/")
	key := [2]string{cmp.Or(pkg, "heddle"), cmp.Or(test, "(package)")}
	if cases[key] == nil {
		cases[key] = &junitCase{Class: key[0], Name: key[1], Time: "0"}
	}
	return cases[key]
}

// writeJUnit writes a suite for each package, and a case for each test. A new error fails its test's case.
func writeJUnit(w io.Writer, r *Report) error {
	cases := junitCases{}
	for _, t := range r.Tests {
		cases.of(t.Package, t.Test).Time = fmt.Sprintf("%.3f", t.Seconds)
	}
	for _, f := range r.Findings {
		c := cases.of(f.Package, f.Test)
		switch {
		case f.Fails() && c.Failure == nil:
			c.File, c.Failure = r.inRepository(f.File), &junitNote{strings.TrimSpace(f.Headline()), rule(&f), f.Text()}
		case f.Fails():
			c.Failure.Text += f.Text()
		case !f.Old():
			c.Out += f.Text()
		}
	}
	explained := map[string]bool{} // packages in which a test has failed
	for _, o := range r.Outcomes {
		if o.Test != "" || o.Result != Passed && (o.Result != Failed || !explained[o.Package]) {
			cases.of(o.Package, o.Test).record(o)
		}
		explained[o.Package] = explained[o.Package] || o.Result == Failed
	}
	all := cases.suites()
	if code := r.ExitCode(); code == ExitTrouble && all.Errors == 0 || code == ExitFindings && all.Failures == 0 {
		cases.of("", "summary").Error = &junitNote{Message: strings.TrimSpace(r.SummaryLine())}
		all = cases.suites()
	}
	out, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, out)
	}
	return err
}

func (c *junitCase) record(o Outcome) {
	c.Time = fmt.Sprintf("%.3f", o.Seconds)
	switch {
	case o.Result == Failed && c.Failure == nil:
		c.Failure = &junitNote{Message: "failed", Text: o.Output}
	case o.Result == Failed:
		c.Failure.Text += o.Output
	case o.Result == Unchecked:
		c.Error = &junitNote{Message: "could not be checked", Text: o.Output}
	case o.Result == Skipped && c.Failure == nil:
		c.Skipped = &junitNote{Message: o.Output}
	}
}

func (cases junitCases) suites() (all junitSuites) {
	for _, key := range slices.SortedFunc(maps.Keys(cases), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if n := len(all.Suites); n == 0 || all.Suites[n-1].Name != key[0] {
			all.Suites = append(all.Suites, &junitSuite{Name: key[0]})
		}
		suite := all.Suites[len(all.Suites)-1]
		suite.Cases = append(suite.Cases, cases[key])
		suite.add(cases[key])
		all.add(cases[key])
	}
	return all
}

func (n *junitCounts) add(c *junitCase) {
	switch n.Tests++; {
	case c.Error != nil:
		n.Errors++
	case c.Failure != nil:
		n.Failures++
	case c.Skipped != nil:
		n.Skipped++
	}
}
