package evolve

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/specs"
)

// A search looks for today's findings in the baseline, at as little cost as it can.
type search struct {
	*check
	known   *version
	tree    *baseline.Tree // today's
	folders []string
	open    []*report.Finding // not yet shown to be old

	old        woven.Job // in the baseline's checkout
	checkedOut string    // the root of that
	oldRoot    string    // the project's, there
	oldTree    *baseline.Tree
	unheld     unheld
	ran        []string // packages of the baseline whose tests have all been tried
	broken     bool     // part of the baseline could not be run
}

// settle marks as old the open findings that the baseline is known to have.
func (s *search) settle() {
	if len(s.open) == 0 {
		return
	}
	places := s.tree.Resolve(s.known.entries(), s.folders)
	s.open = slices.DeleteFunc(slices.Clone(s.open), func(f *report.Finding) bool {
		f.New = new(!slices.ContainsFunc(places, func(p baseline.Place) bool { return p.Covers(f) }))
		return f.Old()
	})
}

// run checks the baseline out. A finding whose statement is not there is new. For the others it runs the tests
// that made them today, and if that does not settle them, every test that holds their code.
func (s *search) run(ctx context.Context) error {
	if err := s.findUnheld(ctx); err != nil {
		return err
	}
	t, err := s.checkOut(ctx, s.revisions.old, oldRole)
	if err != nil {
		return err
	}
	defer t.remove()
	s.old, s.checkedOut, s.oldRoot = t.job, t.root, filepath.Join(t.root, s.revisions.folder(s.project.Root))
	if err := s.followModule(ctx); err != nil {
		return err
	}
	s.oldTree = baseline.NewTree(s.oldRoot)
	homes, err := s.dropImpossible(ctx)
	if s.dropUnsure(s.open); err != nil || len(s.open) == 0 {
		return err
	}
	if err := s.runTests(ctx, homes); err != nil && ctx.Err() == nil || s.broken && len(s.open) > 0 {
		cause := "some of its packages do not build"
		if err != nil {
			cause = err.Error()
		}
		s.say("findings that may be old count as new, because the baseline (%s) could not be run: %s", s.revisions.name, cause)
	}
	return nil
}

// followModule takes the search to the folder that the module had in the baseline, if the change has moved it.
func (s *search) followModule(ctx context.Context) error {
	moduleIn := func(dir string) string {
		text, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // most folders have none
		return modfile.ModulePath(text)
	}
	module := moduleIn(s.project.Root)
	if module == "" || moduleIn(s.oldRoot) != "" {
		return nil
	}
	changed, err := s.changedFiles(ctx, s.revisions.old)
	for _, name := range changed {
		if dir := filepath.Join(s.checkedOut, path.Dir(name)); path.Base(name) == "go.mod" && moduleIn(dir) == module {
			rest, _ := within(s.oldRoot, s.old.Args.Dir())
			s.oldRoot, s.old.Args = dir, s.old.Args.With("C", filepath.Join(dir, rest))
			break
		}
	}
	return err
}

// dropImpossible leaves open only findings whose statements the baseline has, and returns their folders there.
func (s *search) dropImpossible(ctx context.Context) (map[*report.Finding]string, error) {
	changed, err := s.changedFiles(ctx, s.revisions.old)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, name := range changed {
		if path.Ext(name) == ".go" {
			folders = append(folders, s.project.Rel(s.revisions.path(path.Dir(name))))
		}
	}
	folders = slices.Compact(slices.Sorted(slices.Values(folders)))
	homes := map[*report.Finding]string{}
	s.open = slices.DeleteFunc(s.open, func(f *report.Finding) bool {
		file := s.oldTree.Resolve([]baseline.Entry{s.tree.Describe(f)}, folders)[0].File
		homes[f] = filepath.Join(s.oldRoot, path.Dir(file))
		return file == ""
	})
	return homes, nil
}

func (s *search) runTests(ctx context.Context, homes map[*report.Finding]string) error {
	s.old.Stdin, s.old.Stdout, s.old.Stderr = nil, io.Discard, io.Discard
	s.old.Args = s.old.Args.Without(outputFlags...).Without("bench", "fuzz", "failfast").With("vet", "off")
	proj, err := s.old.Project()
	if err != nil {
		return err
	}
	all, err := weave.Specs(proj)
	if err != nil {
		return err
	}
	names := specs.Names(all)
	if s.open = slices.DeleteFunc(s.open, func(f *report.Finding) bool { return !slices.Contains(names, f.Spec) }); len(s.open) == 0 {
		return nil
	}
	listing, err := impact.List(ctx, s.old.Args)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(listing.Among([]string{s.revisions.repo.Root}), func(file string) bool { return !inside(s.checkedOut, file) }) {
		return errors.New("an absolute path in go.mod or go.work leads it to today's code; make that path relative")
	}
	same := func(f *report.Finding) []*impact.Package {
		return slices.DeleteFunc(slices.Clone(listing.Roots), func(p *impact.Package) bool { return p.ImportPath != f.Package })
	}
	if _, chosen := s.old.Args.Value("run"); !chosen {
		for _, doubtful := range []bool{false, true} { // a test that lacks its data may take others down with it
			group := slices.DeleteFunc(slices.Clone(s.open), func(f *report.Finding) bool { return s.isDoubtful(f) != doubtful })
			if err := s.test(ctx, group, same, testsOf(group)); err != nil {
				return err
			}
		}
	}
	if err := s.test(ctx, s.open, same, ""); err != nil {
		return err
	}
	return s.test(ctx, s.open, func(f *report.Finding) []*impact.Package { return listing.Reaching(homes[f]) }, "")
}

// testsOf returns the pattern for the tests that made some findings, or "" for all tests.
func testsOf(findings []*report.Finding) string {
	var tests []string
	for _, f := range findings {
		if f.Test == "" {
			return ""
		}
		tests = append(tests, regexp.QuoteMeta(topLevel(f.Test)))
	}
	if pattern := "^(" + strings.Join(slices.Compact(slices.Sorted(slices.Values(tests))), "|") + ")$"; len(pattern) <= longestOption {
		return pattern
	}
	return ""
}

// test runs, in the baseline, the packages that where gives for some findings, unless that has been done.
func (s *search) test(ctx context.Context, findings []*report.Finding, where func(*report.Finding) []*impact.Package, pattern string) error {
	var names []string
	folders := map[string]string{}
	for _, f := range findings {
		names = append(names, f.Spec)
		for _, p := range where(f) {
			if p.HasTests() && !slices.Contains(s.ran, p.ImportPath) {
				folders[p.ImportPath] = p.Dir
			}
		}
	}
	if len(folders) == 0 {
		return nil
	}
	packages, names := slices.Sorted(maps.Keys(folders)), slices.Compact(slices.Sorted(slices.Values(names)))
	job := s.old
	job.Options = onlySpecs(job.Options, names).With(options.Tolerate, "1")
	if packages[0] != "command-line-arguments" {
		job.Args.Packages = packages
	}
	which := "all tests"
	if pattern != "" {
		job.Args, which = job.Args.With("run", pattern), "the same tests"
	} else {
		s.ran = append(s.ran, packages...)
	}
	s.watch(&job.Args, folders)
	s.say("running %s in %s of the baseline, to tell old findings from new", which, report.Plural(len(packages), "package"))
	run := job.NewTestRun()
	if err := job.Test(ctx, run); err != nil {
		return err
	}
	s.noteLacking(run.Report, folders)
	s.known.see(s.oldTree, slices.DeleteFunc(run.Report.Findings, func(f report.Finding) bool { return s.isUnsure(&f) }))
	s.broken = s.broken || run.Report.Summary.Unchecked > 0
	s.settle()
	s.dropUnsure(findings)
	return ctx.Err()
}
