package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/source"
)

// Merge reads JSON reports and makes one of them. It refuses if a shard is missing. If the reports are of
// several modules, the result names files from the top of their repository.
func Merge(names []string) (*Report, error) {
	var parts []*Report
	var files []os.FileInfo
	var read []string
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		} else if info.IsDir() {
			return nil, fmt.Errorf("%s is a folder; name the reports in it, as in %s", name, filepath.Join(name, "*.json"))
		}
		if slices.ContainsFunc(files, func(seen os.FileInfo) bool { return os.SameFile(seen, info) }) {
			continue
		}
		part, err := Read(name)
		if err != nil {
			return nil, err
		}
		if s := part.Shard; s != (Shard{}) && (s.Index < 1 || s.Index > s.Count) {
			return nil, fmt.Errorf("%s is damaged: there is no shard %s; run the command that writes it again", name, s)
		}
		parts, files, read = append(parts, part), append(files, info), append(read, name)
	}
	if err := checkShards(parts); err != nil {
		return nil, err
	}
	dropForeignSkips(parts)
	joinSearches(parts)
	for i, part := range parts {
		if part.Folder == "" {
			if err := part.locateLate(read[i], files[i].ModTime()); err != nil {
				return nil, err
			}
		}
	}
	whole := New("")
	whole.Folder, whole.merged = ".", true
	several := slices.ContainsFunc(parts, func(p *Report) bool { return p.Folder != parts[0].Folder })
	for _, part := range parts {
		if several {
			part.rebase()
		} else if part.Folder != "" {
			whole.Folder = part.Folder
		}
		whole.include(part)
	}
	if whole.Summary.Unit == "" {
		whole.Summary.Unit = "program" // only a program's own report has no summary
	}
	return whole, nil
}

// A work is what the shards of one run have in common.
type work struct {
	command, digest, folder, unit string
	count                         int
}

func (r *Report) work() work { return work{r.Command, r.Work, r.Folder, r.Summary.Unit, r.Shard.Count} }

// dropForeignSkips leaves one outcome for each test where shards divide tests, and so skip those of the others.
func dropForeignSkips(parts []*Report) {
	type test struct {
		work      work
		pkg, name string
	}
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *Report) bool { return p.Shard.Count < 2 || p.Summary.Unit != "test" })
	told := map[test]bool{}
	for _, p := range parts {
		for _, o := range p.Outcomes {
			if o.Result != Skipped {
				told[test{p.work(), o.Package, o.Test}] = true
			}
		}
	}
	for _, p := range parts {
		p.Outcomes = slices.DeleteFunc(p.Outcomes, func(o Outcome) bool {
			t := test{p.work(), o.Package, o.Test}
			foreign := o.Result == Skipped && told[t]
			if told[t] = true; foreign && o.Test != "" {
				p.Summary.Skipped = max(p.Summary.Skipped-1, 0)
			}
			return foreign
		})
	}
}

// checkShards returns an error unless, in each piece of work that was divided, all shards came from one
// commit, and equally often. They come more than once from a matrix that has other dimensions too.
func checkShards(parts []*Report) error {
	seen := map[work]map[int]int{}
	most, commits := map[work]int{}, map[work]string{}
	var order []work
	for _, p := range parts {
		w := p.work()
		if seen[w] == nil {
			seen[w], order = map[int]int{}, append(order, w)
		}
		if commits[w] = cmp.Or(commits[w], p.Commit); w.count > 1 && p.Commit != "" && p.Commit != commits[w] {
			return fmt.Errorf("shard %s ran at commit %.10s and another at %.10s, so one report is left from an earlier run; run that shard again", p.Shard, p.Commit, commits[w])
		}
		seen[w][p.Shard.Index]++
		most[w] = max(most[w], seen[w][p.Shard.Index])
	}
	const named = 10
	for _, w := range order {
		var missing []string
		for i := 1; i <= w.count && len(missing) < named; i++ {
			if seen[w][i] < most[w] {
				missing = append(missing, Shard{i, w.count}.String())
			}
		}
		if len(missing) == 0 {
			continue
		}
		where := ""
		if w.folder != "" && w.folder != "." {
			where = " in " + w.folder
		}
		return fmt.Errorf("the report of shard %s%s is missing, so some %ss were not checked; name the reports of all shards", strings.Join(missing, ", "), where, w.unit)
	}
	return nil
}

// rebase makes the report's file names start at the top of the repository.
func (r *Report) rebase() {
	for i := range r.Findings {
		f := &r.Findings[i]
		f.File, f.Fingerprint = r.inRepository(f.File), r.fingerprint(f)
		for j := range f.Trail {
			f.Trail[j].File = r.inRepository(f.Trail[j].File)
		}
		for j := range f.Interleaving {
			f.Interleaving[j].File = r.inRepository(f.Interleaving[j].File)
		}
		for j := range f.Excerpts {
			f.Excerpts[j].File = r.inRepository(f.Excerpts[j].File)
		}
	}
	r.Folder = "."
}

// fingerprint returns one that is distinct in the whole repository.
func (r *Report) fingerprint(f *Finding) string {
	if r.Folder == "." || r.Folder == "" || f.Fingerprint == "" {
		return f.Fingerprint
	}
	return source.Digest(r.Folder, f.Fingerprint)
}

func (r *Report) include(part *Report) {
	for _, f := range part.Findings {
		r.Add(f)
	}
	r.Tests, r.Outcomes = append(r.Tests, part.Tests...), append(r.Outcomes, part.Outcomes...)
	r.Models = append(r.Models, part.Models...)
	r.Library = slices.Compact(slices.Sorted(slices.Values(append(r.Library, part.Library...))))
	r.includeModules(part)
	sum, s := &r.Summary, part.Summary
	sum.Checked, sum.Failed, sum.Skipped, sum.Unchecked = sum.Checked+s.Checked, sum.Failed+s.Failed, sum.Skipped+s.Skipped, sum.Unchecked+s.Unchecked
	if sum.Unit == "" {
		sum.Unit = s.Unit
	} else if s.Unit != "" && s.Unit != sum.Unit {
		sum.Unit = "item"
	}
}
