package monitor

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/record"
)

// A violation is a finding as the collector can make it: without allocating.
type violation struct {
	spec   *Spec
	report *Report
	test   *Test
	blamed place
	atEnd  bool
	count  int
	story

	seen      bool   // by Fresh
	lastWords string // what to print if the process dies
	next      *violation
}

// pending holds the violations that have not been taken, in order.
var pending struct {
	lock   spinLock
	first  *violation
	pool   pool[violation]
	spoken host.Int32 // 1 once the last words are out
	fresh  host.Int32 // 1 if any has not been seen
}

// Reports of heddle's own, about a spec.
var (
	unfit   = Report{Severity: record.Warning, Message: "not checked: the spec does not fit this package, or this version of it"}
	crashed = Report{Severity: record.Warning, Message: "not checked: a condition of the spec panicked"}
)

// violate records that the call's event has broken the rule of m.
func (m *monitor) violate(c *Call) {
	v := violation{spec: m.spec, test: m.test, atEnd: c.Event.Kind == End}
	if !v.atEnd && c.G.test != nil {
		v.test = c.G.test
	}
	v.report = m.report(c)
	if v.story = m.story(); !v.atEnd {
		v.add(c.where())
	}
	if v.report == nil || v.steps == 0 { // without a step, the standard library did it all by itself
		return
	}
	if v.blamed = v.trail[v.steps-1]; v.report.At >= 0 {
		v.blamed = v.placeOf(uint8(v.report.At), v.blamed)
	}
	v.queue()
}

// report returns the first report whose condition holds, or nil.
func (m *monitor) report(c *Call) *Report {
	for i := range m.spec.Reports {
		if r := &m.spec.Reports[i]; r.If == nil || c.evaluate(r.If, m) {
			return r
		}
	}
	return nil
}

// endWouldFail reports whether the death of an object of the locked monitor would now make an error.
func (m *monitor) endWouldFail() (fails bool) {
	vars := m.vars
	for _, e := range m.spec.ends {
		if c := (Call{Event: e}); m.spec.rejects(m.state.Load(), e.Symbol) && c.applies(m) {
			r := m.report(&c)
			fails = fails || r != nil && m.spec.severityOf(r) == record.Error
		}
	}
	m.vars = vars
	return fails
}

// Crashed records that the hook's condition has panicked.
func (c *Call) Crashed() {
	if at := anyCall.locate(c.Stack); at.at != nil {
		warn(c.Event.spec, &crashed, at.place)
	}
}

// anyCall finds the place of a call whatever raises it.
var anyCall Event

func init() { anyCall.start.event = &anyCall }

func warn(s *Spec, r *Report, at place) {
	host.Pin()
	(&violation{spec: s, report: r, blamed: at}).queue()
	host.Unpin()
}

// queue adds a copy of the violation, or counts it if an equal one is waiting.
func (v *violation) queue() {
	pending.lock.Lock()
	at := &pending.first
	for *at != nil && !(*at).equals(v) {
		at = &(*at).next
	}
	if *at == nil {
		*at = pending.pool.get()
		**at = *v
		pending.fresh.Store(1)
		for t := v.test; t != nil; t = t.parent {
			t.accused.Store(1)
		}
	}
	(*at).count++
	pending.lock.Unlock()
}

// equals tells apart objects that were made on different lines, so that an old fault of one caller of a helper
// does not hide a new one of another.
func (v *violation) equals(w *violation) bool {
	return v.report == w.report && v.spec == w.spec && v.test == w.test && v.blamed.at.sameLine(w.blamed.at) &&
		v.trail[0].at.sameLine(w.trail[0].at) && v.trail[0].caller.sameLine(w.trail[0].caller)
}

func (f *frame) sameLine(g *frame) bool {
	return f == g || f != nil && g != nil && f.Line == g.Line && f.File == g.File
}

// next copies the first waiting violation that is wanted, and lets edit change the original. If edit
// returns true, the violation is taken out.
func next(wanted func(*violation) bool, edit func(*violation) bool) (v violation, found bool) {
	host.Pin()
	pending.lock.Lock()
	for at := &pending.first; *at != nil && !found; {
		if original := *at; wanted(original) {
			if v, found = *original, true; edit(original) {
				*at = original.next
				giveBack(original)
			}
		} else {
			at = &original.next
		}
	}
	pending.lock.Unlock()
	host.Unpin()
	return v, found
}

// Take removes and returns the findings of a test and its subtests, or with nil, all findings.
func Take(t *Test) (findings []record.Finding) {
	for t == nil || t.accused.Load() != 0 {
		v, found := next(func(v *violation) bool { return t == nil || v.test.within(t) }, func(*violation) bool { return true })
		if !found {
			break
		}
		if f, ok := v.finding(); ok {
			findings = append(findings, f)
		}
	}
	return findings
}

// HasFresh reports whether Fresh has anything to do.
func HasFresh() bool { return pending.fresh.Load() != 0 }

// Fresh shows each finding once, soon after it is made, and leaves it waiting. What show returns is
// printed by LastWords, should the process die before the finding is taken.
func Fresh(show func(*record.Finding) (lastWords string)) {
	pending.fresh.Store(0)
	for {
		v, found := next(func(v *violation) bool { return !v.seen }, func(v *violation) bool { v.seen = true; return false })
		if !found {
			return
		}
		if f, ok := v.finding(); ok {
			if words := show(&f); words != "" {
				words = host.Keep(words)
				next(v.equals, func(v *violation) bool { v.lastWords = words; return false })
			}
		}
	}
}

// Waiting returns the findings that have not been taken, and leaves them waiting.
func Waiting() (findings []record.Finding) {
	for skip := 0; ; skip++ {
		n := 0
		v, found := next(func(*violation) bool { n++; return n > skip }, func(*violation) bool { return false })
		if !found {
			return findings
		}
		if f, ok := v.finding(); ok {
			findings = append(findings, f)
		}
	}
}

// LastWords prints the findings that are waiting. It takes no lock and allocates nothing, since the
// process is dying.
func LastWords() {
	if !pending.spoken.CompareAndSwap(0, 1) {
		return
	}
	for v := pending.first; v != nil; v = v.next {
		host.Print(v.lastWords)
	}
}
