package xpath

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
	"github.com/heddle/heddle/driver/xpath/wire"
)

// TestMain lets the test binary stand in for an engine: the reference, with the faults that follow "engine".
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "engine" {
		os.Exit(m.Run())
	}
	var doc *dom.Document
	wire.Worker{
		Standard: "1", Description: "a stand-in",
		Load: func(text string, _ map[string]string) (err error) {
			if slices.Contains(os.Args, "unread") && strings.Contains(text, "<a") {
				return errors.New("no")
			}
			doc, err = dom.Parse(text)
			return err
		},
		Evaluate: func(query, _ string) ([]string, error) {
			has := func(fault, text string) bool { return slices.Contains(os.Args, fault) && strings.Contains(query, text) }
			switch {
			case has("crash", "translate("):
				fmt.Fprintln(os.Stderr, "fatal error: broken")
				os.Exit(3)
			case has("panic", "round("):
				panic("broken")
			case has("item", ""):
				return []string{"X:1"}, nil
			case has("hang", "lang("), has("stall", "/"):
				time.Sleep(time.Hour)
			case has("ceiling", "ceiling("):
				query = strings.ReplaceAll(query, "ceiling(", "floor(")
			}
			e, err := syntax.Parse(query)
			if err != nil {
				return nil, err
			}
			v, err := new(reference.Run).Evaluate(e, doc.Root)
			items := engine.AnswerFor(v, err).Items
			slices.Reverse(items) // the order of a node-set is no fault
			return items, err
		},
	}.Serve(os.Stdin, os.Stdout)
}

func standIn(t *testing.T, faults ...string) Options {
	return Options{
		Test:   "exec(" + shellquote.Join(append([]string{os.Args[0], "engine"}, faults...)...) + ")",
		Rounds: 10, Queries: 150, Sections: 4, Elements: 20, Seed: 1, Timeout: time.Minute, Out: t.TempDir(),
	}
}

func summarise(r *report.Report) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, strings.TrimPrefix(f.Message, f.Engine+" "))
	}
	slices.Sort(lines)
	return lines
}

func TestRightEngineHasNoFindings(t *testing.T) {
	r, err := Run(t.Context(), standIn(t), io.Discard, io.Discard)
	if err != nil || len(r.Findings) > 0 || r.Summary.Checked != 1500 || r.ExitCode() != report.ExitOK {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestEachFaultIsOneReducedFinding(t *testing.T) {
	r, err := Run(t.Context(), standIn(t, "crash", "ceiling", "panic"), io.Discard, io.Discard)
	if want := []string{"crashes: round()", "crashes: translate()", "gives a wrong value: ceiling()"}; err != nil || !slices.Equal(summarise(r), want) {
		t.Fatalf("%+v, %v; want %q", r, err, want)
	}
	for _, f := range r.Findings {
		if len(f.Query) > 24 || len(f.Document) > 16 || strings.Contains(f.Message, "translate") != strings.Contains(f.Detail, "fatal error: broken") ||
			strings.Contains(f.Message, "round") != strings.Contains(f.Detail, "panic: broken (campaign_test.go:") {
			t.Errorf("not reduced, or not explained:\n%s", f.Text())
		}
	}
}

func TestFaultsOutsideQueries(t *testing.T) {
	r, err := Run(t.Context(), standIn(t, "unread"), io.Discard, io.Discard)
	if want := []string{string(unread)}; err != nil || !slices.Equal(summarise(r), want) {
		t.Errorf("%q, %v; want %q", summarise(r), err, want)
	}
	r, err = Run(t.Context(), standIn(t, "item"), io.Discard, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "X:1") || len(r.Findings) > 0 {
		t.Errorf("for an item outside the protocol: %q, %v", summarise(r), err)
	}
}

func TestBudgetKeepsAHang(t *testing.T) {
	t.Parallel()
	o := standIn(t, "stall")
	o.Timeout, o.Budget, o.Rounds = 3*time.Second, time.Nanosecond, 0
	r, err := Run(t.Context(), o, io.Discard, io.Discard)
	if err != nil || len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, "does not finish (the run ended") || r.ExitCode() != report.ExitFindings {
		t.Errorf("%+v, %v", r, err)
	}
}

// stopAt ends a campaign once it announces a finding.
type stopAt struct {
	text string
	stop context.CancelFunc
}

func (s stopAt) Write(line []byte) (int, error) {
	if strings.Contains(string(line), s.text) {
		s.stop()
	}
	return len(line), nil
}

func TestHangIsFoundAndInterruptionKeepsIt(t *testing.T) {
	t.Parallel()
	o := standIn(t, "hang")
	o.Timeout, o.Rounds, o.Queries, o.Log = 3*time.Second, 1000, 10, filepath.Join(t.TempDir(), "log")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r, err := Run(ctx, o, io.Discard, stopAt{"does not finish: ", stop})
	if err == nil || len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Query, "lang(") || r.ExitCode() != report.ExitTrouble {
		t.Fatalf("%+v, %v", r, err)
	}
	if log, _ := os.ReadFile(o.Log); !strings.Contains(string(log), "errormessage:no answer within 3s") {
		t.Errorf("the log is %q", log)
	}
}

func TestShardsDivideTheRounds(t *testing.T) {
	documents := func(shard report.Shard) (list []string) {
		o := standIn(t)
		o.Rounds, o.Queries, o.Verbose, o.Shard = 5, 3, true, shard
		var out strings.Builder
		if r, err := Run(t.Context(), o, &out, io.Discard); err != nil || r.Summary.Checked != o.planned() {
			t.Fatal(r, err)
		}
		return strings.Split(out.String(), "------------------ ")[1:]
	}
	parts := append(documents(report.Shard{Index: 1, Count: 2}), documents(report.Shard{Index: 2, Count: 2})...)
	if slices.Sort(parts); len(parts) != 5 || !slices.Equal(parts, documents(report.Shard{})) {
		t.Errorf("the shards together are not the whole run:\n%s", parts)
	}
}

func TestBlameInXPath3(t *testing.T) {
	doc, _ := dom.Parse("<a/>")
	judge, b, c := &engine.Engine{Name: "judge"}, &engine.Engine{Name: "b"}, &engine.Engine{Name: "c"}
	one, two := engine.Answer{Items: []string{"D:1"}}, engine.Answer{Items: []string{"D:2"}}
	for want, answers := range map[string][]engine.Answer{
		"b gives a wrong value, undecided": {one, two},
		"b gives a wrong value":            {one, two, one},
		"judge gives a wrong value":        {one, two, two},
		"judge crashes":                    {{Outcome: engine.Refused, Panicked: true}, one},
		"judge rejects a valid query":      {{Outcome: engine.Refused, Static: true}, one},
		"":                                 {one, {Outcome: engine.Refused}, one},
	} {
		l := lineup{syntax.XPath3, []*engine.Engine{b, c}[:len(answers)-1], judge}
		p := &probe{want: answers[0], got: answers[1:]}
		p.Doc = doc
		got := ""
		for _, d := range l.disputes(p) {
			if got += d.suspect.Name + " " + string(d.symptom); d.undecided {
				got += ", undecided"
			}
		}
		if got != want {
			t.Errorf("%+v: %q, want %q", answers, got, want)
		}
	}
}

func TestCostlyQueriesAreNotAsked(t *testing.T) {
	doc, _ := dom.Parse("<a/>")
	for query, want := range map[string]bool{
		"//a[@n > count(*)]/following::b[1]":                       true,
		"//node()[preceding::a]//*[preceding::*/preceding::* = 1]": false,
	} {
		if e, err := syntax.Parse(query); err != nil || affordable(e, doc) != want {
			t.Errorf("%s: %v; want affordable to be %t", query, err, want)
		}
	}
}

// TestXPath3 checks that the generator's rules are valid and well typed for real engines.
func TestXPath3(t *testing.T) {
	o := Options{Standard: syntax.XPath3, Rounds: 3, Queries: 100, Sections: 3, Elements: 20, Seed: 1, Timeout: time.Minute}
	r, err := Run(t.Context(), o, io.Discard, io.Discard)
	if r == nil && os.Getenv("HEDDLE_XPATH_REQUIRE") == "" {
		t.Skip(err)
	}
	if err != nil || r.Summary.Checked < 280 || slices.ContainsFunc(summarise(r), func(s string) bool { return strings.Contains(s, "rejects") }) {
		t.Errorf("%+v, %v", r, err)
	}
}
