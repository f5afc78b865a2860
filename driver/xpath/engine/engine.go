// Package engine runs XPath processors, each as a child process that speaks the protocol of package wire.
//
// The workers' sources are in _workers, where the go command does not see them: their libraries are no
// dependency of heddle. Each is built when it is first needed, and kept in the user's cache.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
	"github.com/heddle/heddle/driver/xpath/wire"
)

// An Engine is a running XPath processor. After a crash or a hang it starts again by itself.
// It serves one goroutine at a time.
type Engine struct {
	Name        string // free of passwords
	Description string // in the engine's own words, with its version
	Standard    syntax.Standard
	Lacks       []string // the features that it does not claim to have
	// Statements is how many the engine has, if it reports coverage, and Reached how many have run.
	Statements, Reached int

	spec    Spec
	command []string
	timeout time.Duration
	worker  *process
	loaded  *dom.Document
	points  map[string]bool
}

// A Query is the text of a query and the type of its result, which engines behind SQL must be told.
type Query struct {
	Text string
	Type syntax.Type
}

// Patience says how long to wait for an answer.
type Patience uint8

// The degrees of patience.
const (
	Patient Patience = iota // for the whole timeout
	Brisk                   // a worker that counts its steps may give up sooner
	Hasty                   // as Brisk, and for a small part of the timeout
)

// startTimeout is how long a worker may take to connect to its server or load its classes.
const startTimeout = time.Minute

// Start builds the engine's worker if need be, with a word on progress, and starts it.
func Start(ctx context.Context, spec Spec, timeout time.Duration, progress io.Writer) (*Engine, error) {
	e := &Engine{Name: spec.Name, Lacks: spec.kind.lacks, spec: spec, timeout: timeout, points: map[string]bool{}}
	var err error
	if e.command, err = spec.kind.prepare(ctx, spec, progress); err == nil {
		err = e.start(ctx)
	}
	if ctx.Err() != nil {
		e.Close()
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("cannot start %s: %s\n%s", e.Name, spec.redact(err.Error()), spec.kind.help)
	}
	return e, nil
}

func (e *Engine) start(ctx context.Context) (err error) {
	if e.worker, err = launch(ctx, e.command, e.spec.environ()); err != nil {
		return err
	}
	greeting, err := e.worker.receive(startTimeout)
	standard, _ := strconv.Atoi(greeting.Field(1))
	switch {
	case err != nil:
		err = errors.New(e.worker.lastWords(err))
	case greeting.Verb != wire.Ready || greeting.Field(0) != wire.Version || standard != 1 && standard != 3:
		err = fmt.Errorf("its first line is %.80q, and should be like %q", greeting.Append(nil), "ready\t"+wire.Version+"\t1\tname\n")
	}
	if err != nil {
		e.Close()
		return err
	}
	e.Standard, e.Description = syntax.Standard(standard), greeting.Field(2)
	e.Statements, _ = strconv.Atoi(greeting.Field(3))
	return nil
}

// Close ends the engine's process, and any that it started.
func (e *Engine) Close() {
	if e.worker != nil {
		e.worker.stop()
	}
	e.worker, e.loaded = nil, nil
}

// Evaluate answers queries on a document, with its root as the context node. Once one has taken the whole
// timeout the rest are not asked, since each might take as long. An error means that the context has ended,
// or that the engine can no longer be tested.
func (e *Engine) Evaluate(ctx context.Context, doc *dom.Document, patience Patience, queries ...Query) ([]Answer, error) {
	answers := make([]Answer, 0, len(queries))
	for len(answers) < len(queries) {
		var err error
		if e.worker == nil {
			err = e.start(ctx)
		}
		if err == nil {
			answers, err = e.exchange(doc, patience, queries[len(answers):], answers)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err() // the worker was killed, so its last answer says nothing of it
		} else if err != nil {
			return nil, fmt.Errorf("%s cannot go on: %s", e.Name, e.spec.redact(err.Error()))
		}
		for late := answers[len(answers)-1].Late; late && len(answers) < len(queries); {
			answers = append(answers, Answer{Outcome: Unsupported})
		}
	}
	return answers, nil
}

// exchange sends all the queries at once, and appends their answers until the worker is lost.
func (e *Engine) exchange(doc *dom.Document, patience Patience, queries []Query, answers []Answer) ([]Answer, error) {
	if e.loaded != doc {
		fields := []string{doc.Text}
		for _, b := range doc.Bindings {
			fields = append(fields, b.Prefix, b.URI)
		}
		e.loaded = nil
		e.worker.send(wire.New(wire.Document, fields...).Append(nil))
		a, err := e.answer(e.timeout)
		if err != nil || a.Outcome != Answered {
			for a.Message, a.Unread = "reading the document: "+a.Message, true; len(queries) > 0; queries = queries[1:] {
				answers = append(answers, a)
			}
			return answers, err
		}
		e.loaded = doc
	}
	var requests []byte
	for _, q := range queries {
		request := wire.New(wire.Query, q.Type.String(), q.Text, wire.Hurry)
		if patience == Patient || e.Statements == 0 {
			request.Fields = request.Fields[:2]
		}
		requests = request.Append(requests)
	}
	e.worker.send(requests)
	timeout := e.timeout
	if patience == Hasty {
		timeout /= 20
	}
	for range queries {
		a, err := e.answer(timeout)
		if answers = append(answers, a); err != nil || e.worker == nil {
			return answers, err
		}
	}
	return answers, nil
}

// answer reads the reply to one request.
func (e *Engine) answer(timeout time.Duration) (a Answer, err error) {
	novelty := 0
	reply, err := e.worker.receive(timeout)
	if err == nil && reply.Verb == wire.Covered {
		novelty = e.cover(reply.Fields)
		reply, err = e.worker.receive(timeout)
	}
	a.Message = reply.Field(0)
	switch {
	case errors.Is(err, errTimeout):
		a = Answer{Outcome: Hung, Late: true, Message: fmt.Sprint("no answer within ", timeout)}
		e.Close()
	case err != nil:
		a = Answer{Outcome: Crashed, Message: "crash: " + headline(e.worker.lastWords(err))}
		e.Close()
	case reply.Verb == wire.OK && slices.ContainsFunc(reply.Fields, untagged):
		return a, fmt.Errorf("its reply %.80q has an item with no tag of the protocol", reply.Append(nil))
	case reply.Verb == wire.OK:
		a = answerOf(reply.Fields, e.Standard)
		a.rounded = e.spec.kind.rounds
	case reply.Verb == wire.Error:
		// Judged before a password is taken out of the message, which might be any part of it.
		a.Outcome, a.Panicked, a.Static = Refused, strings.HasPrefix(a.Message, "panic: "), strings.Contains(a.Message, "XPST")
	case reply.Verb == wire.Unsupported:
		a.Outcome = Unsupported
	case reply.Verb == wire.Timeout:
		a.Outcome = Hung
		e.Close()
	default:
		return a, fmt.Errorf("its reply %.80q starts with no verb of the protocol", reply.Append(nil))
	}
	a.Message, a.Novelty = e.spec.redact(a.Message), novelty
	return a, nil
}

// cover records points of coverage, and returns how many are new. A restarted worker repeats them.
func (e *Engine) cover(points []string) int {
	before := len(e.points)
	for _, point := range points {
		if !e.points[point] && strings.HasPrefix(point, wire.StatementPoint) {
			e.Reached++
		}
		e.points[point] = true
	}
	return len(e.points) - before
}

// headline returns the line of a dying worker's output that says most.
func headline(output string) string {
	lines := strings.Split(output, "\n")
	for _, line := range lines {
		for _, start := range []string{"panic:", "fatal error:", "SIG", "Exception in"} {
			if strings.HasPrefix(line, start) {
				return line
			}
		}
	}
	return lines[len(lines)-1]
}
