package compare

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/guard"
	"github.com/heddle/heddle/driver/compare/program"
	"github.com/heddle/heddle/driver/git"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/report"
)

type repository struct {
	*session
	*git.Repo
	outcome Outcome
	pieces  int // of work, for sharding
}

func inRepository(ctx context.Context, o Options, work func(*repository) error) (*Outcome, error) {
	repo, err := git.Open(ctx, o.Args.Dir())
	if err != nil {
		return nil, err
	}
	proj, err := project.Find(o.Args.Dir())
	if err != nil {
		return nil, err
	}
	s, err := newSession(o)
	if err != nil {
		return nil, err
	}
	defer s.close()
	r := &repository{session: s, Repo: repo, outcome: Outcome{Root: proj.Root}}
	return &r.outcome, work(r)
}

func (r *repository) abs(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// overlay returns the files in which a revision differs from the working tree.
func (r *repository) overlay(ctx context.Context, revision string) (map[string][]byte, error) {
	names, err := r.Changed(ctx, revision, git.WorkingTree)
	if err != nil {
		return nil, err
	}
	content, err := r.Read(ctx, revision, names)
	files := map[string][]byte{}
	for _, name := range names {
		// An overlay cannot have a file and a folder of one name, and such a file is no Go source.
		if i, _ := slices.BinarySearch(names, name+"/"); i == len(names) || !strings.HasPrefix(names[i], name+"/") {
			files[r.abs(name)] = content[name]
		}
	}
	return files, err
}

// compare compares two commits, or a commit and the working tree, module by module.
func (r *repository) compare(ctx context.Context, revisions [2]string, label string, shard report.Shard) error {
	r.progress.say("finding the changes")
	names, err := r.Changed(ctx, revisions[0], revisions[1])
	if err != nil {
		return err
	}
	var trees [2]changes.Tree
	err = changes.Both(func(v int) (err error) {
		trees[v] = changes.Tree{Flags: r.Args, Scratch: filepath.Join(r.scratch, fmt.Sprint("overlay", v))}
		trees[v].Files, err = r.overlay(ctx, revisions[v])
		return err
	})
	if err != nil {
		return err
	}
	modules := map[string][]string{}
	for _, name := range names {
		if dir := r.moduleOf(&trees[changes.New], r.abs(name)); dir != "" && !strings.HasSuffix(name, "_test.go") {
			modules[dir] = append(modules[dir], r.abs(name))
		} else if dir == "" && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !ignored(name) && len(r.Args.Packages) == 0 {
			r.add(label, Verdict{File: r.abs(name), Function: "(file)", Result: NonConclusive, Reason: "the new version has no go.mod for it; compare revisions that have one", Trouble: true})
		}
	}
	wanted, err := r.wanted(ctx, trees[changes.New])
	if err != nil {
		return err
	}
	for _, dir := range slices.Sorted(maps.Keys(modules)) {
		a, b := trees[changes.Old], trees[changes.New]
		a.Dir, b.Dir = dir, dir
		if _, err := a.Read(filepath.Join(dir, "go.mod")); err != nil && r.moduleOf(&a, dir) == "" || wanted != nil && !wanted[dir] {
			continue // the module is new, or not asked for
		}
		scope := changes.Scope{Files: modules[dir], Callers: r.Callers, Ahead: program.Harness}
		if wanted != nil {
			scope.Packages = func(path string) bool { return wanted[path] }
		}
		if err := r.compareModule(ctx, [2]*changes.Tree{&a, &b}, scope, revisions, label, shard); err != nil {
			return err
		}
	}
	return nil
}

// ignored reports whether the go command passes over a file's folder.
func ignored(name string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".") && part != "."
	})
}

// moduleOf returns the root of the module that holds a file, or "" if there is none that go would build.
func (r *repository) moduleOf(t *changes.Tree, file string) string {
	for dir := filepath.Dir(file); len(dir) >= len(r.Root); dir = filepath.Dir(dir) {
		if _, err := t.Read(filepath.Join(dir, "go.mod")); err == nil {
			if rel, _ := filepath.Rel(r.Root, dir); ignored(rel) && dir != r.outcome.Root {
				return ""
			}
			return dir
		} else if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// wanted returns the import paths of the packages that the user named and the roots of their modules, or nil.
func (r *repository) wanted(ctx context.Context, t changes.Tree) (map[string]bool, error) {
	if len(r.Args.Packages) == 0 {
		return nil, nil
	}
	t.Dir = r.Args.Dir()
	args, err := t.Args(nil, r.Args.Packages...)
	if err != nil {
		return nil, err
	}
	listings, err := gotool.List[changes.Listing](ctx, args, "-find", "-json=ImportPath,Module")
	wanted := map[string]bool{}
	for _, l := range listings {
		if l.Module != nil {
			wanted[l.ImportPath], wanted[l.Module.Dir] = true, true
		}
	}
	if err == nil && len(wanted) == 0 {
		err = fmt.Errorf("%s matches no package of this repository", strings.Join(r.Args.Packages, " "))
	}
	return wanted, err
}

func (r *repository) add(label string, verdicts ...Verdict) {
	for _, v := range verdicts {
		v.Commit = label
		r.outcome.Verdicts = append(r.outcome.Verdicts, v)
	}
}

func (r *repository) compareModule(ctx context.Context, trees [2]*changes.Tree, scope changes.Scope, revisions [2]string, label string, shard report.Shard) error {
	set, err := changes.Find(ctx, trees, scope)
	if err != nil {
		return err
	}
	if shard.Has(0) {
		r.outcome.Skipped += set.Skipped
		r.add(label, unrunnable(set)...)
	}
	b, err := r.prepare(ctx, set, r.share(set.Targets, shard), false)
	if err != nil {
		return err
	}
	for _, t := range b.trials {
		if r.Entries && t.Direct && t.Decls[changes.Old] != nil && t.Decls[changes.New] != nil {
			r.outcome.Entries = append(r.outcome.Entries, guard.Extract(filepath.Base(r.Root), revisions, set, t.Target))
		}
	}
	if err := r.run(ctx, b); err != nil {
		return err
	}
	verdicts := r.conclude(b, func(p *changes.Package) (string, error) {
		rel, _ := filepath.Rel(r.Root, p.Dir)
		commit, _, _ := strings.Cut(label, " ")
		return r.witnessFolder(r.outcome.Root, filepath.Join(commit, rel))
	})
	r.add(label, verdicts...)
	for _, u := range b.programs.Units {
		if u.Executables[0] != "" {
			_ = os.RemoveAll(filepath.Dir(u.Executables[0]))
		}
	}
	return ctx.Err()
}
