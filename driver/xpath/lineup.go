package xpath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A lineup is the running engines of a campaign.
type lineup struct {
	standard syntax.Standard
	engines  []*engine.Engine // those that are compared with the judge
	judge    *engine.Engine   // nil for the reference
}

// assemble starts the engines that the options name, and chooses the standard and the judge.
func assemble(ctx context.Context, o Options, stderr io.Writer) (_ *lineup, err error) {
	specs, judge, err := chooseSpecs(o)
	if err != nil {
		return nil, err
	}
	l := &lineup{standard: o.Standard}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	for _, spec := range specs {
		if _, err := l.start(ctx, spec, o, stderr); err != nil {
			return nil, err
		}
	}
	if l.standard == syntax.XPath1 {
		if judge != nil {
			_, _ = fmt.Fprintln(stderr, "heddle: for XPath 1.0 the reference steers, whatever --default says")
		}
		return l, nil
	}
	at := max(slices.IndexFunc(specs, func(s engine.Spec) bool { return s.Kind() == engine.Saxon }), 0)
	if judge == nil && len(specs) == 1 && specs[0].Kind() != engine.Saxon {
		saxon, _ := engine.ParseSpecs(engine.Saxon)
		judge = &saxon[0]
	}
	if judge != nil {
		if at = slices.IndexFunc(specs, judge.Same); at < 0 {
			if at, err = l.start(ctx, *judge, o, stderr); err != nil {
				return nil, err
			}
		}
	}
	if l.judge, l.engines = l.engines[at], slices.Concat(l.engines[:at], l.engines[at+1:]); len(l.engines) == 0 {
		return nil, errors.New("XPath 3.1 has no reference, so it takes two engines, as in --test 'Saxon;BaseX'")
	}
	return l, nil
}

// chooseSpecs returns the engines to test, and the default engine if one is named. As in XPress, the
// arguments of the default engine override those in the list.
func chooseSpecs(o Options) (specs []engine.Spec, judge *engine.Spec, err error) {
	usual := engine.Antchfx
	if o.Standard == syntax.XPath3 {
		usual = "Saxon;BaseX"
	}
	if specs, err = engine.ParseSpecs(cmp.Or(o.Test, usual)); err != nil {
		return nil, nil, fmt.Errorf("--test: %w", err)
	}
	isReference := func(s engine.Spec) bool { return s.Kind() == engine.Reference }
	if specs = slices.DeleteFunc(specs, isReference); len(specs) == 0 {
		return nil, nil, errors.New("--test: name an engine other than the reference, which always takes part in XPath 1.0")
	}
	defaults, err := engine.ParseSpecs(o.Default)
	if defaults = slices.DeleteFunc(defaults, isReference); err != nil {
		return nil, nil, fmt.Errorf("--default: %w", err)
	} else if len(defaults) > 1 {
		return nil, nil, errors.New("--default: name one engine")
	} else if len(defaults) == 0 {
		return specs, nil, nil
	}
	judge = &defaults[0]
	i := slices.IndexFunc(specs, judge.Same)
	if i < 0 && judge.Kind() != engine.Command {
		i = slices.IndexFunc(specs, func(s engine.Spec) bool { return s.Kind() == judge.Kind() })
	}
	if i >= 0 && judge.Configured() {
		specs[i] = *judge
	} else if i >= 0 {
		judge = &specs[i]
	}
	return specs, judge, nil
}

// start adds an engine, and returns its place.
func (l *lineup) start(ctx context.Context, spec engine.Spec, o Options, stderr io.Writer) (int, error) {
	e, err := engine.Start(ctx, spec, o.Timeout, stderr)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(l.engines, func(other *engine.Engine) bool { return other.Name == e.Name }) {
		e.Name += fmt.Sprint("#", len(l.engines)+1)
	}
	l.engines, l.standard = append(l.engines, e), cmp.Or(l.standard, e.Standard)
	if e.Standard != l.standard {
		return 0, fmt.Errorf("%s implements XPath %s, and this run is of %s; the two differ too much to be compared", e.Name, e.Standard, l.standard)
	}
	return len(l.engines) - 1, nil
}

// all returns every running engine, the judge first.
func (l *lineup) all() []*engine.Engine {
	if l.judge == nil {
		return l.engines
	}
	return append([]*engine.Engine{l.judge}, l.engines...)
}

func (l *lineup) close() {
	for _, e := range l.all() {
		e.Close()
	}
}

// nameOf returns the name of an engine, or of the reference for nil.
func nameOf(e *engine.Engine) string {
	if e == nil {
		return engine.Reference
	}
	return e.Name
}
