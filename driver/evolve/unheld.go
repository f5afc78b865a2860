package evolve

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/report"
)

// unheld says which tests depend on files that git does not hold. Nothing says what those were in the baseline, so
// what such a test finds there proves nothing.
type unheld struct {
	// built is the impact of ignored files that are built in, and of code outside the repository. The baseline
	// gets today's.
	built *impact.Impact
	// named is that of all ignored files, by the strings that may lead to them. Many lead elsewhere, or to what
	// a test only writes. So the baseline runs without these files, and shows whether it misses them.
	named   *impact.Impact
	lacking map[string]bool // the packages that did, in their latest run
}

func (s *search) findUnheld(ctx context.Context) error {
	if err := s.list(ctx); err != nil {
		return err
	}
	ignored, built := s.revisions.ignoredPaths(), map[string][]byte{}
	outside := slices.DeleteFunc(s.listing.LocalFiles(), func(file string) bool { return inside(s.revisions.root, file) })
	for _, file := range append(outside, s.listing.Among(ignored)...) {
		built[file] = nil
	}
	s.unheld = unheld{s.analyse(impact.Change{Files: built}), s.analyse(impact.Change{Ignored: ignored}), map[string]bool{}}
	return nil
}

// isDoubtful reports whether a finding's test may read an ignored file.
func (s *search) isDoubtful(f *report.Finding) bool {
	return s.unheld.named.Affects(f.Package, topLevel(f.Test))
}

// isUnsure reports whether a finding's test cannot be run as it was in the baseline.
func (s *search) isUnsure(f *report.Finding) bool {
	return s.unheld.built.Affects(f.Package, topLevel(f.Test)) || s.isDoubtful(f) && s.unheld.lacking[f.Package]
}

// dropUnsure gives up on those of some findings that are open and come from such tests, and says so.
func (s *search) dropUnsure(findings []*report.Finding) {
	var places []string
	s.open = slices.DeleteFunc(slices.Clone(s.open), func(f *report.Finding) bool {
		unsure := s.isUnsure(f) && slices.Contains(findings, f)
		if unsure {
			places = append(places, fmt.Sprintf("%s:%d", f.File, f.Line))
		}
		return unsure
	})
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		s.say("the finding at %s counts as new, because its test uses files that git does not hold, so the baseline cannot be run as it was; heddle baseline can record it", place)
	}
}

// accessLog is the file, in a package's folder, in which its tests list the files that they use. Package testing
// writes such a list for go's test cache.
const accessLog = ".heddle-accesses"

// watch has the tests of some packages, given with their folders, write their logs if any is in doubt.
func (s *search) watch(args *gotool.Args, folders map[string]string) {
	for pkg := range folders {
		if s.unheld.named.Packages[pkg] {
			args.Rest = append([]string{"-test.testlogfile=" + accessLog}, args.Rest...)
			return
		}
	}
}

// noteLacking reads and removes the logs of a run. That of a package which has failed may not be complete.
func (s *search) noteLacking(r *report.Report, folders map[string]string) {
	for pkg, dir := range folders {
		log, err := os.ReadFile(filepath.Join(dir, accessLog))
		_ = os.Remove(filepath.Join(dir, accessLog))
		passed := slices.ContainsFunc(r.Outcomes, func(o report.Outcome) bool { return o.Package == pkg && o.Test == "" && o.Result == report.Passed })
		s.unheld.lacking[pkg] = err != nil || !passed || s.missesIgnored(dir, string(log))
	}
}

// missesIgnored reports whether tests that started in dir have looked for an ignored file that is there today, or
// have opened its folder, and have not made the file themselves.
func (s *search) missesIgnored(dir, log string) bool {
	missing := func(name string) bool {
		_, errNow := os.Lstat(s.revisions.path(name))
		_, errOld := os.Lstat(filepath.Join(s.checkedOut, name))
		return errNow == nil && errOld != nil && slices.ContainsFunc(s.revisions.ignored, func(top string) bool { return inside(top, name) })
	}
	seen := map[[2]string]bool{}
	for line := range strings.Lines(log) {
		op, file, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		if op == "chdir" {
			dir = file
		}
		name, ours := within(s.checkedOut, file)
		if !ours || op != "open" && op != "stat" || seen[[2]string{op, name}] {
			continue
		}
		if seen[[2]string{op, name}] = true; missing(name) {
			return true
		}
		if op == "open" {
			entries, _ := os.ReadDir(s.revisions.path(name)) // most are no folders
			if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return missing(filepath.Join(name, e.Name())) }) {
				return true
			}
		}
	}
	return false
}
