package model

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/runtime/record"
)

// shownTraces is how many gained, and how many lost, behaviours of one process are shown.
const shownTraces = 10

// A saved process is the minimal form of one in an .lts file.
type saved struct {
	*lts.LTS
	file string
}

// Diff compares the processes of two .lts files, or folders of them, by their visible traces. Each process
// that differs is a finding.
func Diff(oldName, newName string) (*report.Report, error) {
	before, err := readProcesses(oldName)
	if err != nil {
		return nil, err
	}
	after, err := readProcesses(newName)
	if err != nil {
		return nil, err
	}
	if len(before) == 1 && len(after) == 1 && strings.EqualFold(filepath.Ext(oldName), ".lts") { // the type may have been renamed
		before = map[string]saved{slices.Collect(maps.Keys(after))[0]: slices.Collect(maps.Values(before))[0]}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	r := report.New("model")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		r.Summary.Checked++
		f := report.Finding{Kind: record.Changed, Severity: record.Error, File: all[name].file}
		switch old, now := before[name].LTS, after[name].LTS; {
		case old == nil:
			f.Message = name + " is new"
		case now == nil:
			f.Message = name + " is gone"
		default:
			gained, err := lts.Surplus(now, old)
			if err != nil {
				return nil, err
			}
			lost, err := lts.Surplus(old, now)
			if err != nil {
				return nil, err
			} else if len(gained)+len(lost) == 0 {
				continue
			}
			f.Message = fmt.Sprintf("%s has gained %s and lost %d", name, report.Plural(len(gained), "behaviour"), len(lost))
			f.Detail = listTraces("+", gained) + listTraces("-", lost)
		}
		r.Add(f)
	}
	return r, nil
}

func listTraces(sign string, traces [][]string) (out string) {
	for _, t := range traces[:min(len(traces), shownTraces)] {
		out += sign + " " + strings.ReplaceAll(arrows(t), lts.Exit, "(end)") + "\n"
	}
	if len(traces) > shownTraces {
		out += fmt.Sprintf("%s and %d more, none shorter\n", sign, len(traces)-shownTraces)
	}
	return out
}

func readProcesses(name string) (map[string]saved, error) {
	files := []string{name}
	if entries, err := os.ReadDir(name); err == nil {
		files = nil
		for _, e := range entries {
			if strings.EqualFold(filepath.Ext(e.Name()), ".lts") {
				files = append(files, filepath.Join(name, e.Name()))
			}
		}
	}
	processes := map[string]saved{}
	for _, file := range files {
		src, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		parsed, err := fsp.Parse(file, src)
		if err != nil {
			return nil, err
		}
		list, err := parsed.Primitives()
		if err != nil {
			return nil, err
		}
		for _, l := range list {
			if l, err = l.Minimal(); err != nil {
				return nil, err
			}
			processes[l.Name] = saved{l, file}
		}
	}
	if len(processes) == 0 {
		return nil, fmt.Errorf("%s holds no model; heddle model --out DIR writes them", name)
	}
	return processes, nil
}
