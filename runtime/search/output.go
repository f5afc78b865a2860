package search

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/text"
)

// This file reads what a failing execution has printed.

func lines(s string) (all []string) {
	for s != "" {
		var line string
		line, s, _ = text.Cut(s, "\n")
		all = append(all, line)
	}
	return all
}

// maxOutput is how many lines of output are shown, half from the start and half from the end.
const maxOutput = 120

// Objection is the finding for tests that pass one by one, and fail in an ordinary run that printed output.
func Objection(output string) record.Finding {
	return record.Finding{
		Kind: record.Assertion, Severity: record.Error, Test: "TestMain", Count: 1, Detail: tidyOutput(output),
		Message: "TestMain fails after its tests have passed, and an ordinary run of them all fails too",
	}
}

// tidyOutput returns what an execution printed, without heddle's frames and the framing of package testing.
func tidyOutput(output string) string {
	var kept []string
	all := lines(output)
	for i := 0; i < len(all); i++ {
		line := text.TrimSpace(all[i])
		if i+1 < len(all) && text.Contains(all[i+1], record.Generated) {
			i++
		} else if line != "" && !text.HasPrefix(line, "=== ") && !text.HasPrefix(line, "--- PASS: ") {
			kept = append(kept, all[i])
		}
	}
	if len(kept) == 0 {
		return ""
	}
	if extra := len(kept) - maxOutput; extra > 0 {
		kept = append(append(kept[:maxOutput/2:maxOutput/2], "... "+count(extra, "more line")), kept[len(kept)-maxOutput/2:]...)
	}
	out := "Its output:\n"
	for _, line := range kept {
		out += "  " + line + "\n"
	}
	return out
}

// ownFault returns the place at which heddle itself has crashed on the system stack, or "".
func ownFault(output string) string {
	_, stack, thrown := text.Cut(output, "\nruntime stack:\n")
	if !thrown {
		_, stack, _ = text.Cut(output, "\ngoroutine 0 ")
	}
	stack, _, _ = text.Cut(stack, "\n\n")
	_, place, _ := text.Cut(stack, record.Generated+"/")
	place, _, _ = text.Cut(place, " ")
	return place
}

// explain completes a failure with what only the Go runtime's own report says.
func explain(r *plan.Result) {
	switch all := lines(r.Output); r.Failure.Kind {
	case record.Panic:
		for _, line := range all {
			if text.HasPrefix(line, "panic: ") || text.HasPrefix(line, "fatal error: ") {
				r.Failure.Message, _, _ = text.Cut(line, " [recovered")
			}
		}
	case record.Race:
		if at := raceSites(all); len(at) == 2 {
			r.Failure = finding(record.Race, at[0], "data race with "+position(at[1]))
			r.Failure.Severity = record.Error
		}
	}
}

// raceSites returns the places of the two accesses in the race detector's first report.
func raceSites(report []string) (sites []host.Frame) {
	best := process.Heddle
	for i, line := range report {
		switch lower := text.Lower(line); {
		case text.Contains(lower, " at 0x") && text.Contains(lower, " by ") && len(sites) < 2:
			sites, best = append(sites, host.Frame{}), process.Heddle
		case line == "":
			if best = process.User; len(sites) == 2 {
				return sites
			}
		case len(sites) > 0 && text.HasPrefix(line, "      "):
			place, _, _ := text.Cut(text.TrimSpace(line), " +0x")
			file, number := text.CutLast(place, ':')
			function, _, _ := text.Cut(text.TrimSpace(report[i-1]), "()")
			n, _ := text.ParseInt(number)
			if origin := process.Code.Origin(function, file); origin > best {
				sites[len(sites)-1], best = host.Frame{Function: function, File: file, Line: int(n)}, origin
			}
		}
	}
	return sites
}

// Headline returns the line of a test's message that says most, for the first line of a finding.
func Headline(message string) string {
	first := ""
	all := lines(message)
	for i, line := range all {
		line = text.TrimSpace(line)
		if text.HasPrefix(line, "Error:") && i > 0 { // testify starts with a trace
			return text.TrimSpace(line[len("Error:"):])
		} else if first == "" {
			first = line
		}
	}
	if first == "" {
		return "the test fails"
	} else if r := []rune(first); len(r) > 200 {
		return string(r[:197]) + "..."
	}
	return first
}
