package evolve

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/git"
)

// change returns what has changed. If that is everything, it also says why.
func (c *check) change(ctx context.Context) (_ impact.Change, why string, err error) {
	everything, r := impact.Change{All: true}, c.revisions
	stored, err := state.Load[rpsState](c.store, rpsFile)
	if err != nil {
		return everything, "", err
	}
	if r.old == "" {
		return everything, "there is no earlier commit to compare with", nil
	} else if _, ok := c.job.Args.Value("overlay"); ok {
		return everything, "-overlay replaces files", nil
	}
	change := impact.Change{Files: map[string][]byte{}}
	if change.Env, why = c.now.nearest(stored.Passed); why != "" {
		return everything, why + " since the last run", nil
	}
	for _, p := range c.listing.Roots {
		if slices.ContainsFunc(stored.Reads[p.ImportPath], func(name string) bool { return slices.Contains(change.Env, name) }) {
			change.Tests = append(change.Tests, p.ImportPath)
		}
	}
	names, err := c.changedFiles(ctx, r, r.old)
	if err != nil {
		return everything, "", err
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name == ".gitmodules" || setsUp(name) }); i >= 0 {
		return everything, names[i] + " has changed, and may set up the tests", nil
	}
	if name, err := r.changedSubmodule(ctx); name != "" || err != nil {
		return everything, "the submodule " + name + " has changed", err
	}
	global, err := c.affectsAll()
	if err != nil {
		return everything, "", err
	}
	old, err := r.repo.Read(ctx, r.old, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Ext(name) != ".go" && !global(name) }))
	if err != nil {
		return everything, "", err
	}
	for _, name := range names {
		if !global(name) {
			change.Files[r.path(name)] = old[name]
		} else if text, _ := os.ReadFile(r.path(name)); !sameMeaning(name, old[name], text) { // it may be gone
			return everything, name + " has changed", nil
		}
	}
	if r.new == git.WorkingTree {
		c.addUntracked(change.Files)
	}
	return change, "", r.addLinks(ctx, change.Files)
}

// addUntracked adds the inputs of which git cannot say what they were, so that all of them is new. Of a
// package's test data, one such file is enough.
func (c *check) addUntracked(changed map[string][]byte) {
	r := c.revisions
	add := func(file string) bool {
		_, known := changed[file]
		untracked := !r.tracks(r.folder(file))
		if untracked && !known {
			changed[file] = nil
		}
		return untracked
	}
	for _, file := range c.listing.LocalFiles() {
		add(file)
	}
	for _, p := range c.listing.Roots {
		if p.HasTests() {
			_ = filepath.WalkDir(filepath.Join(p.Dir, "testdata"), func(file string, d fs.DirEntry, err error) error {
				switch {
				case err != nil: // most packages have none
					return fs.SkipDir
				case d.IsDir() && r.tracks(r.folder(file)): // a submodule
					return fs.SkipDir
				case !d.IsDir() && add(file):
					return fs.SkipAll
				}
				return nil
			})
		}
	}
}

// addLinks adds the other names that symbolic links give to changed files.
func (r *revisions) addLinks(ctx context.Context, changed map[string][]byte) error {
	links, err := r.repo.Links(ctx)
	if err != nil || len(links) == 0 {
		return err
	}
	root, err := filepath.EvalSymlinks(r.root)
	if err != nil {
		return err
	}
	files := maps.Clone(changed)
	for _, link := range links {
		target, err := filepath.EvalSymlinks(r.path(link))
		if err != nil { // the change may have removed it
			next, _ := os.Readlink(r.path(link))
			target = filepath.Join(root, path.Dir(link), next)
		}
		for file, old := range files {
			if rest, err := filepath.Rel(target, filepath.Join(root, r.folder(file))); err == nil && filepath.IsLocal(rest) {
				changed[filepath.Join(r.path(link), rest)] = old
			}
		}
	}
	return nil
}

// affectsAll returns a test for the files on which every package depends.
func (c *check) affectsAll() (func(name string) bool, error) {
	folders, err := c.project.Folders()
	if err != nil {
		return nil, err
	}
	modules, err := c.project.Modules()
	files := append(c.listing.ModFiles(), filepath.Join(c.project.Root, "go.work"))
	for _, m := range modules { // in a workspace, each has a say in the versions of all
		files = append(files, filepath.Join(m.Dir, "go.mod"))
	}
	vendor := filepath.Join(c.project.Root, "vendor") + string(filepath.Separator)
	return func(name string) bool {
		file := c.revisions.path(name)
		return slices.Contains(files, file) || strings.HasPrefix(file, vendor) ||
			slices.Contains(folders, filepath.Dir(file)) && slices.Contains([]string{".spec", ".toml", ".json"}, strings.ToLower(path.Ext(name)))
	}, err
}

// sameMeaning reports whether two versions of a file differ only in comments and layout.
func sameMeaning(name string, a, b []byte) bool {
	return slices.Contains([]string{".mod", ".work", ".spec"}, path.Ext(name)) && source.Scan(a).Digest() == source.Scan(b).Digest()
}

// setsUp reports whether a file is one of those in which projects choose their toolchain, flags and variables.
// In a fresh clone, a change to it is the only sign that these have changed.
func setsUp(name string) bool {
	name = "/" + strings.ToLower(name)
	if strings.Contains(name, "/testdata/") {
		return false
	}
	for _, folder := range []string{"/.github/workflows/", "/.github/actions/", "/.gitlab/ci/", "/.circleci/", "/.buildkite/"} {
		if strings.Contains(name, folder) {
			return true
		}
	}
	return path.Dir(name) == "/" && slices.Contains(strings.Fields(`.gitlab-ci.yml azure-pipelines.yml bitbucket-pipelines.yml jenkinsfile
		.go-version .tool-versions mise.toml .mise.toml flake.nix flake.lock .env .envrc dockerfile makefile gnumakefile justfile taskfile.yml`), name[1:])
}

// changedSubmodule returns the folder of a submodule that is not as the baseline has it, or "".
func (r *revisions) changedSubmodule(ctx context.Context) (string, error) {
	if _, err := os.Stat(r.path(".gitmodules")); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	was, err := r.repo.Submodules(ctx, r.old)
	if err != nil {
		return "", err
	}
	is := was
	if r.new != git.WorkingTree {
		if is, err = r.repo.Submodules(ctx, r.new); err != nil {
			return "", err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] != was[name] {
			return name, nil
		} else if sub := r.repo.Submodule(name); sub != nil && r.new == git.WorkingTree {
			if files, err := sub.Changed(ctx, was[name], git.WorkingTree); err != nil || len(files) > 0 { // it may lack that commit
				return name, ctx.Err()
			}
		}
	}
	return "", nil
}
