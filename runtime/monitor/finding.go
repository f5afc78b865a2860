package monitor

import (
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/text"
)

// finding puts the violation into words. It returns false if the user has asked not to hear of it, or if
// it is only what a failed test left behind.
func (v *violation) finding() (record.Finding, bool) {
	at := v.blamed.at
	f := record.Finding{
		Kind:     record.Violation,
		Severity: v.spec.severityOf(v.report),
		Spec:     v.spec.Name,
		Package:  process.Code.UnderTest(),
		File:     process.Code.Show(at.File),
		Line:     at.Line,
		Function: withoutTypeArguments(at.Function),
		Message:  v.message(),
		Count:    v.count,
	}
	if v.report == &unfit || v.report == &crashed {
		f.Severity = record.Warning
		return f, true
	}
	if f.Advice = v.spec.Advice; at.origin != process.User {
		f.Severity = record.Warning
	}
	if v.test != nil && !isChild() {
		f.Test = v.test.name
	}
	silenced := v.atEnd && v.test.excused() || excluded(f.File) || !tracked(v.trail[0].at)
	for i, p := range v.trail[:v.steps] {
		silenced = silenced || ignored(f.Spec, p.at)
		step := p.at.step(p.called)
		if last := len(f.Trail) - 1; last < 0 || f.Trail[last] != step || v.symbols[i] == v.symbols[i-1] { // one call can raise several events
			if p.caller != nil && (i == 0 || !p.caller.sameLine(v.trail[i-1].caller)) {
				silenced = silenced || ignored(f.Spec, p.caller)
				f.Trail = append(f.Trail, p.caller.step(p.callee))
			}
			f.Trail = append(f.Trail, step)
		}
	}
	if known(&f) {
		f.New = new(bool)
	}
	return f, !silenced
}

func (f *frame) step(called *frame) record.Step {
	return record.Step{File: process.Code.Show(f.File), Line: f.Line, What: shortName(called.Function)}
}

// message replaces each {symbol} in the report's message with what the user called for that event.
func (v *violation) message() string {
	var out string
	for rest := v.report.Message; rest != ""; {
		before, after, found := text.Cut(rest, "{")
		name, tail, closed := text.Cut(after, "}")
		if out, rest = out+before, after; !found {
			break
		}
		what := "{"
		for i, symbol := range v.spec.Symbols {
			if closed && symbol == name {
				what, rest = shortName(v.placeOf(uint8(i), v.blamed).called.Function), tail
			}
		}
		out += what
	}
	return out
}

// shortName turns archive/tar.(*Writer).Close into tar.Writer.Close.
func shortName(function string) string {
	if text.Contains(function, "Wrap") && text.Contains(function, "._heddle") {
		return "the func value"
	}
	_, name := text.CutLast(withoutTypeArguments(function), '/')
	out := make([]byte, 0, len(name))
	for i := range len(name) {
		if c := name[i]; c != '(' && c != ')' && c != '*' {
			out = append(out, c)
		}
	}
	return string(out)
}

func withoutTypeArguments(function string) string {
	before, rest, generic := text.Cut(function, "[")
	if !generic {
		return function
	}
	_, after := text.CutLast(rest, ']')
	return before + after
}

// excluded reports whether the user's options exclude a file: by its name, by a folder that holds it, or
// by a pattern for either. A pattern without a slash is also tried on the base name.
func excluded(file string) bool {
	_, base := text.CutLast(file, '/')
	for _, pattern := range text.List(process.Options.Get(options.Exclude)) {
		for _, suffix := range []string{"/...", "/"} {
			if text.HasSuffix(pattern, suffix) {
				pattern = pattern[:len(pattern)-len(suffix)]
			}
		}
		if text.HasPrefix(pattern, "./") {
			pattern = pattern[2:]
		}
		if text.Match(pattern, file) || text.Match(pattern+"/*", file) || text.Match(pattern, base) {
			return true
		}
	}
	return false
}
