// Package xpath finds faults in XPath processors by differential testing.
//
// A campaign is rounds of one generated document and many queries. Each engine's answer is compared with a
// judge's: the reference for XPath 1.0, and the default engine for 3.1. A disagreement is reduced, and
// then grouped with others by its cause.
package xpath

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/terminal"
	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/generate"
	"github.com/heddle/heddle/driver/xpath/reduce"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// batchSize is how many queries go to an engine at once. Feedback arrives between batches.
const batchSize = 50

// A campaign is one run of heddle xpath.
type campaign struct {
	Options
	*lineup
	generator *generate.Generator
	doc       *dom.Document // of the round being generated
	guide     generate.Guide
	causes    causes
	log       *logFile
	progress  *progress
	report    *report.Report
	probes    int // the queries spent on reducing cases that looked like known ones
}

// A probe is one generated query and the answers to it.
type probe struct {
	reduce.Case
	query    engine.Query
	features feature.Set
	want     engine.Answer   // the judge's
	got      []engine.Answer // each engine's
}

// Run carries out a campaign, and prints its findings. Once the campaign has started there is a report,
// even with an error: an interruption, or an engine that could not go on.
func Run(ctx context.Context, o Options, stdout, stderr io.Writer) (*report.Report, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	stdout = terminal.Writer(stdout)
	c := &campaign{Options: o, report: report.New("test case")}
	c.report.Shard = o.Shard
	var err error
	if c.log, err = openLog(o.Log); err != nil {
		return nil, err
	}
	defer c.log.close()
	if c.lineup, err = assemble(ctx, o, stderr); err != nil {
		return nil, err
	}
	defer c.close()
	c.generator = generate.New(c.standard, generate.Reference{}, o.Sections)
	c.progress = startProgress(stderr, c.lineup, o.Seed)
	if err = c.rounds(ctx, stdout); errors.Is(err, errOverdue) {
		err = nil
	}
	c.progress.finish(&c.causes)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if err == nil && c.report.Summary.Checked == 0 && c.progress.queries > 0 {
		err = errors.New("no engine gave an answer that could be compared; heddle xpath eval shows what one says to a query")
	}
	if err = errors.Join(err, c.conclude(ctx, stdout)); err != nil {
		c.report.Summary.Unchecked = max(o.planned()-c.progress.queries, 1)
	}
	return c.report, err
}

// rounds generates each batch while the engines answer the one before. Feedback therefore comes one batch
// late, but always at the same point, so the run does not depend on timing.
func (c *campaign) rounds(ctx context.Context, stdout io.Writer) error {
	var asked []*probe
	for round, first := range c.batches() {
		var errAsk error
		var asking sync.WaitGroup
		asking.Go(func() { errAsk = c.ask(ctx, asked) })
		probes, err := c.generate(ctx, round, first, stdout)
		if asking.Wait(); err != nil || errAsk != nil {
			return errors.Join(err, errAsk)
		}
		if err := c.examine(ctx, asked); err != nil {
			return err
		}
		if asked = probes; c.overdue() && c.progress.queries > 0 {
			return errOverdue
		}
	}
	if err := c.ask(ctx, asked); err != nil {
		return err
	}
	return c.examine(ctx, asked)
}

// errOverdue ends a campaign that has spent its budget.
var errOverdue = errors.New("the budget is spent")

func (c *campaign) overdue() bool { return c.Budget > 0 && time.Since(c.progress.start) >= c.Budget }

// rebias steers the generator towards new coverage, and away from most of the causes that are known.
func (c *campaign) rebias() {
	bias := c.guide.Bias()
	for _, f := range c.causes.toMute(c.generator.Rand) {
		bias[f] = 0
	}
	for _, f := range c.engines[0].Lacks {
		if !slices.ContainsFunc(c.engines, func(e *engine.Engine) bool { return !slices.Contains(e.Lacks, f) }) {
			bias[f] = 0
		}
	}
	c.generator.Bias = bias
}

// generate returns a batch of queries, with the judge's answers.
func (c *campaign) generate(ctx context.Context, round, first int, stdout io.Writer) (probes []*probe, err error) {
	if first == 0 {
		c.generator.Rand = rand.New(rand.NewPCG(c.Seed, uint64(round)))
		c.rebias()
		if c.doc = c.generator.Document(c.Elements); c.Verbose {
			_, _ = fmt.Fprintf(stdout, "------------------ %d\n%s\n", round, c.doc.Text)
		}
	}
	c.rebias()
	steer := &steering{ctx: ctx, engine: c.judge, known: map[string]engine.Answer{}}
	if c.judge != nil {
		c.generator.Oracle = steer
	}
	for len(probes) < min(batchSize, c.Queries-first) {
		p := c.next(c.doc, steer)
		if err := errors.Join(steer.err, ctx.Err()); err != nil {
			return nil, err
		} else if p == nil {
			continue
		}
		if c.Verbose {
			_, _ = fmt.Fprintf(stdout, "Generated XPath: %d %s\n", first+len(probes), p.query.Text)
		}
		probes = append(probes, p)
	}
	return probes, nil
}

// next generates a query and has it judged. It returns nil if the query has no one right answer,
// or costs too much.
func (c *campaign) next(doc *dom.Document, steer *steering) *probe {
	p := &probe{Case: reduce.Case{Doc: doc}, got: make([]engine.Answer, len(c.engines))}
	if len(steer.faults) > 0 {
		p.Query, steer.faults = steer.faults[0], steer.faults[1:]
	} else {
		p.Query = c.guide.Query(c.generator, doc)
	}
	p.query, p.features = queryOf(p.Query, c.standard), feature.OfQuery(p.Query)
	if c.judge != nil {
		p.want = steer.ask(doc, p.Query)
	} else {
		p.want = referenceAnswer(p.Case)
	}
	if p.want.Outcome == engine.Unsupported && (c.judge == nil || !affordable(p.Query, doc)) {
		return nil
	}
	return p
}

// ask has all engines answer a batch, side by side.
func (c *campaign) ask(ctx context.Context, probes []*probe) error {
	if len(probes) == 0 {
		return nil
	}
	errs := make([]error, len(c.engines))
	var all sync.WaitGroup
	for i, e := range c.engines {
		all.Go(func() {
			var queries []engine.Query
			var asked []*probe
			for _, p := range probes {
				if p.got[i].Outcome = engine.Unsupported; !slices.ContainsFunc(e.Lacks, p.features.Has) {
					queries, asked = append(queries, p.query), append(asked, p)
				}
			}
			var answers []engine.Answer
			answers, errs[i] = e.Evaluate(ctx, probes[0].Doc, engine.Brisk, queries...)
			for j, a := range answers {
				asked[j].got[i] = a
			}
		})
	}
	all.Wait()
	return errors.Join(errs...)
}

// examine counts the probes of a batch, learns from them, and looks into each disagreement.
func (c *campaign) examine(ctx context.Context, probes []*probe) error {
	guided := c.Guided && slices.ContainsFunc(c.engines, func(e *engine.Engine) bool { return e.Statements > 0 })
	for _, p := range probes {
		if c.progress.count(p); guided {
			c.guide.Learn(p.Query, p.features, slices.ContainsFunc(p.got, func(a engine.Answer) bool { return a.Novelty > 0 }))
		}
		if slices.ContainsFunc(p.got, func(got engine.Answer) bool { return canCompare(p.want, got, c.standard) }) {
			c.report.Summary.Checked++
		} else {
			c.report.Summary.Skipped++
		}
		for _, d := range c.disputes(p) {
			if err := c.investigate(ctx, d, p); err != nil {
				return err
			}
		}
		c.progress.show(&c.causes)
	}
	return nil
}

func queryOf(e *syntax.Expr, standard syntax.Standard) engine.Query {
	if standard == syntax.XPath3 {
		return engine.Query{Text: e.In(standard)}
	}
	return engine.Query{Text: e.String(), Type: e.Type()}
}
