package model

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/model/extract"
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
	file    string
	title   string   // the type, for an extracted model
	endings []string // from the context table beside the file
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
			f.Message = all[name].title + " is new"
		case now == nil:
			f.Message = all[name].title + " is gone"
		default:
			gained, err := surplus(after[name], before[name])
			if err != nil {
				return nil, err
			}
			lost, err := surplus(before[name], after[name])
			if err != nil {
				return nil, err
			} else if len(gained)+len(lost) == 0 {
				continue
			}
			f.Message = fmt.Sprintf("%s has gained %s and lost %d", all[name].title, report.Plural(len(gained), "behaviour"), len(lost))
			f.Detail = listed("+", gained) + listed("-", lost)
			f.Advice = "Each sequence is one that only one model allows, from the start. A model joins traces, so no test need have run it."
		}
		r.Add(f)
	}
	return r, nil
}

// surplus returns the behaviours of a that b has not.
func surplus(a, b saved) (behaviours []string, err error) {
	for _, ending := range a.endings {
		if _, found := slices.BinarySearch(b.endings, ending); !found && len(b.endings) > 0 {
			behaviours = append(behaviours, ending)
		}
	}
	traces, err := lts.Surplus(a.LTS, b.LTS)
	for _, t := range traces {
		behaviours = append(behaviours, strings.ReplaceAll(arrows(t), lts.Exit, "(end)"))
	}
	return behaviours, err
}

func listed(sign string, behaviours []string) (out string) {
	for _, b := range behaviours[:min(len(behaviours), shownTraces)] {
		out += sign + " " + b + "\n"
	}
	if len(behaviours) > shownTraces {
		out += fmt.Sprintf("%s and %d more\n", sign, len(behaviours)-shownTraces)
	}
	return out
}

func describe(l *lts.LTS, file string) saved {
	s, stem := saved{LTS: l, file: file, title: l.Name}, strings.TrimSuffix(file, filepath.Ext(file))
	if class, err := url.PathUnescape(filepath.Base(stem)); err == nil && fsp.ProcessName(class) == l.Name {
		table, _ := os.ReadFile(stem + ".ctb") // without one, only sequences are compared
		s.title, s.endings = class, extract.Endings(string(table))
	}
	return s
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
		parsed, _, err := readFSP(file)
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
			processes[l.Name] = describe(l, file)
		}
	}
	if len(processes) == 0 {
		return nil, fmt.Errorf("%s holds no model; heddle model --out DIR writes them", name)
	}
	return processes, nil
}
