package search

import (
	"github.com/heddle/heddle/runtime/plan"
	"github.com/heddle/heddle/runtime/process"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/text"
)

// This file shows a failing execution: its steps in columns.

// The size of a story.
const (
	maxRows          = 60
	openingRows      = 4
	nearbyRows       = 6 // on each side of a preemption
	shownPreemptions = 3
	storyWidth       = 96 // for the starts of all columns
	laneWidth        = 32
	maxSource        = 60
)

// abridge returns the first rows, those around the first preemptions and the last ones, and for each whether
// some were left out before it.
func abridge(all []plan.Row) (rows []plan.Row, cuts []bool) {
	kept, room := make([]bool, len(all)), maxRows
	keep := func(from, to int) {
		for i := min(to, len(all)) - 1; i >= max(from, 0) && room > 0; i-- {
			if !kept[i] {
				kept[i] = true
				room--
			}
		}
	}
	keep(0, openingRows)
	for i := range all {
		if all[i].Preempted {
			keep(i+1-nearbyRows, i+1+nearbyRows)
		}
	}
	keep(0, len(all))
	for i, row := range all {
		if kept[i] {
			rows, cuts = append(rows, row), append(cuts, i > 0 && !kept[i-1])
		}
	}
	return rows, cuts
}

// story returns the steps of an execution up to its failure, with one column for each goroutine.
func (e *explorer) story(r *plan.Result) string {
	rows, cuts := abridge(r.Story)
	var lanes []int
	column := func(lane int) int {
		for i, l := range lanes {
			if l == lane {
				return i
			}
		}
		lanes = append(lanes, lane)
		return len(lanes) - 1
	}
	for _, row := range rows {
		if row.Lane == 0 {
			column(0) // the test comes first
		}
	}
	for _, row := range rows {
		column(row.Lane)
	}
	if len(lanes) == 0 {
		return ""
	}
	width := max(min(laneWidth, storyWidth/len(lanes)), 6)
	out := record.StoryStart + count(r.Preemptions, "preemption")
	header := ""
	for i, lane := range lanes {
		header = pad(header, i*width) + columnName(lane)
	}
	out += ":\n  " + header + "\n"
	for n, row := range rows {
		if cuts[n] {
			out += "  ...\n"
		}
		indent := ""
		for i := range column(row.Lane) {
			indent = pad(indent+"|", (i+1)*width)
		}
		_, base := text.CutLast(row.File, '/')
		source := []rune(text.TrimSpace(e.Source(row.File, row.Line)))
		if len(source) > maxSource {
			source = append(source[:maxSource-3], '.', '.', '.')
		}
		if row.Preempted {
			row.What += "; preempted"
		}
		out += "  " + indent + text.TrimSpace(base+":"+text.Itoa(row.Line)+" "+string(source)) + "  [" + row.What + "]\n"
	}
	return out
}

func columnName(lane int) string {
	if lane < 0 {
		return "timers"
	}
	return laneName(lane)
}

// interleaving returns the steps that the story shows, for reports to draw.
func interleaving(r *plan.Result) (turns []record.Turn) {
	rows, cuts := abridge(r.Story)
	for i, row := range rows {
		step := record.Step{File: process.Code.Show(row.File), Line: row.Line, What: row.What}
		turns = append(turns, record.Turn{Step: step, Goroutine: columnName(row.Lane), Preempted: row.Preempted, AfterGap: cuts[i]})
	}
	return turns
}

func pad(s string, width int) string {
	for len(s) < width {
		s += " "
	}
	return s
}
