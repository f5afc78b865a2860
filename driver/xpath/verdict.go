package xpath

import (
	"slices"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/reduce"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A symptom is the way in which an answer is wrong, in words that follow the engine's name.
type symptom string

const (
	none       symptom = ""
	wrongValue symptom = "gives a wrong value"
	repeats    symptom = "returns a node twice"
	strays     symptom = "returns a node that the data model does not have"
	rejects    symptom = "rejects a valid query"
	unread     symptom = "rejects a well-formed document"
	accepts    symptom = "accepts an invalid query"
	crashes    symptom = "crashes"
	hangs      symptom = "does not finish"
)

// family returns the symptom that stands for all those that one cause may show.
func (s symptom) family() symptom {
	if s.telling() {
		return wrongValue
	}
	return s
}

// telling reports whether the symptom names its cause, whatever the query.
func (s symptom) telling() bool { return s == repeats || s == strays }

// referenceAnswer returns the right answer in XPath 1.0. Its outcome is Unsupported if there is more than
// one, or if the query costs so much that an engine might be taken to hang.
func referenceAnswer(c reduce.Case) engine.Answer {
	run := reference.Run{Limit: max(2500, 22*c.Doc.Size())}
	v, err := run.Evaluate(c.Query, c.Doc.Root)
	if run.Open || run.Exhausted() {
		return engine.Answer{Outcome: engine.Unsupported}
	}
	return engine.AnswerFor(v, err)
}

// broke reports whether an answer is wrong whatever the query.
func broke(a engine.Answer) bool {
	return a.Outcome == engine.Crashed || a.Outcome == engine.Hung || a.Panicked
}

// canCompare reports whether two answers ought to be equal. XPath 3.1 lets an engine skip a branch, or
// evaluate one that it need not (section 2.3.4), so only its static errors, XPST, are bound to be raised.
func canCompare(want, got engine.Answer, standard syntax.Standard) bool {
	return !slices.ContainsFunc([]engine.Answer{want, got}, func(a engine.Answer) bool {
		dynamic := standard == syntax.XPath3 && a.Outcome == engine.Refused && !a.Panicked && !a.Static
		return a.Outcome == engine.Unsupported || dynamic
	})
}

// symptomOf returns what is wrong with an answer, if want is right.
func symptomOf(doc *dom.Document, want, got engine.Answer, standard syntax.Standard) symptom {
	switch {
	case want.Outcome == engine.Unsupported:
		return none
	case got.Outcome == engine.Crashed, got.Panicked && (standard == syntax.XPath3 || want.Outcome == engine.Answered):
		return crashes
	case got.Outcome == engine.Hung:
		return hangs
	case got.Outcome == engine.Refused && got.Unread:
		return unread
	case !canCompare(want, got, standard), want.Equal(got):
		return none
	case want.Outcome == engine.Refused && standard == syntax.XPath1:
		return accepts
	case want.Outcome != engine.Answered:
		return none
	case got.Outcome == engine.Refused:
		return rejects
	case got.Strays(doc):
		return strays
	case standard == syntax.XPath1 && slices.Equal(want.Items, slices.Compact(slices.Clone(got.Items))):
		return repeats
	}
	return wrongValue
}

// A dispute is a case on which an engine's answer differs from a judge's.
type dispute struct {
	reduce.Case
	suspect   *engine.Engine
	judge     *engine.Engine // nil for the reference
	want, got engine.Answer
	symptom   symptom
	// undecided is set if nothing shows that the judge is the one that is right.
	undecided bool
}

// disputes returns the disagreements on a probe. In 3.1 the default engine is itself the suspect if it
// fails where another does not, or if at least two others all give the same other value.
func (l *lineup) disputes(p *probe) (list []dispute) {
	agreeing := func(a engine.Answer) (n int) {
		for _, got := range p.got {
			if got.Equal(a) {
				n++
			}
		}
		return n
	}
	for i, e := range l.engines {
		d := dispute{Case: p.Case, suspect: e, judge: l.judge, want: p.want, got: p.got[i]}
		outvoted := len(p.got) > 1 && agreeing(d.got) == len(p.got) && d.got.Outcome == engine.Answered
		if l.judge != nil && (outvoted || broke(p.want) || symptomOf(d.Doc, d.want, d.got, l.standard) == none) {
			d.suspect, d.judge, d.want, d.got = d.judge, d.suspect, d.got, d.want
		}
		d.symptom = symptomOf(d.Doc, d.want, d.got, l.standard)
		d.undecided = l.judge != nil && d.symptom == wrongValue && !outvoted && agreeing(p.want) == 0
		if d.symptom != none && !slices.ContainsFunc(list, func(other dispute) bool { return other.suspect == d.suspect }) {
			list = append(list, d)
		}
	}
	return list
}
