package xpath

import (
	"context"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// steering is the generator's oracle for XPath 3.1, for one batch. It asks the default engine.
type steering struct {
	ctx    context.Context
	engine *engine.Engine
	known  map[string]engine.Answer
	faults []*syntax.Expr // pieces on which the engine crashed or hung, to be tested as queries
	err    error
}

// ask returns the engine's answer, whose outcome is Unsupported if the query costs too much to be asked.
func (s *steering) ask(doc *dom.Document, e *syntax.Expr) engine.Answer {
	if !affordable(e, doc) {
		return engine.Answer{Outcome: engine.Unsupported}
	}
	query := e.In(syntax.XPath3)
	if a, ok := s.known[query]; ok {
		return a
	}
	var answers []engine.Answer
	if s.err == nil {
		answers, s.err = s.engine.Evaluate(s.ctx, doc, engine.Brisk, engine.Query{Text: query})
	}
	if s.err != nil {
		return engine.Answer{Outcome: engine.Unsupported}
	}
	s.known[query] = answers[0]
	return answers[0]
}

func (s *steering) Value(e *syntax.Expr, at *dom.Node) (reference.Value, bool) {
	if at.Kind != dom.Root {
		e = &syntax.Expr{Kind: syntax.Form, Name: "!", Text: pathTo(at) + " ! %", Args: []*syntax.Expr{e}}
	}
	a := s.ask(at.Document(), e)
	if broke(a) {
		s.faults = append(s.faults, e)
	}
	return a.Value(at.Document()), a.Outcome == engine.Answered
}

func (s *steering) Select(e *syntax.Expr, at *dom.Node, _ []*dom.Node) ([]*dom.Node, bool) {
	v, ok := s.Value(e, at)
	return v.Nodes, ok
}

// pathTo returns a path of XPath 3.1 that selects a node other than the root.
func pathTo(n *dom.Node) string {
	number, step, owned := strings.Cut(n.Address, "/")
	path := ""
	if i, _ := strconv.Atoi(number); i > 0 {
		path = "/descendant::*[" + number + "]"
	}
	if owned {
		return path + "/" + step
	}
	return path
}
