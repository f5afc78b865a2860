package evolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/git"
)

// revisions are the two versions that are compared.
type revisions struct {
	repo *git.Repo
	root string // where the new version is on disk
	old  string // a commit; empty if there is none before the new version
	name string // of old, for people
	new  string // a commit, or git.WorkingTree

	commit  string    // one that the new version equals in every file, if any
	edit    string    // a file of the working tree whose edits are not committed, and make HEAD a baseline
	tracked git.Index // in the working tree
	ignored []string  // there, before any test has run

	changed map[string][]string // the files in which the new version differs from a commit
}

// path returns the path on disk of a file of the new version.
func (r *revisions) path(name string) string { return filepath.Join(r.root, filepath.FromSlash(name)) }

// folder is the inverse of path.
func (r *revisions) folder(dir string) string {
	if rel, err := filepath.Rel(r.root, dir); err == nil {
		dir = rel
	}
	return filepath.ToSlash(dir)
}

const fetchAdvice = "Fetch the history (git fetch --unshallow; in GitHub Actions, fetch-depth: 0), or name the baseline with --last-sha"

// enterRepository opens the job's repository. If a link has led into one of its folders, the job moves to that
// folder's real name, or go's paths would seem to lie outside the repository.
func (c *check) enterRepository(ctx context.Context) (*git.Repo, error) {
	dir, err := filepath.Abs(c.job.Args.Dir())
	if err != nil {
		return nil, err
	}
	real, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("a change is found with git: %w\nWithout git, heddle baseline tells old findings from new", err)
	} else if inside(repo.Root, dir) {
		return repo, nil
	}
	c.job.Args = c.job.Args.With("C", real)
	return repo, os.Unsetenv("PWD") // by which go would keep the link's name
}

func (c *check) findRevisions(ctx context.Context, repo *git.Repo) (err error) {
	r := &revisions{repo: repo, root: repo.Root, changed: map[string][]string{}}
	c.revisions = r
	resolve := func(flag, revision string) (string, error) {
		id, err := repo.Resolve(ctx, strings.TrimSpace(revision))
		if err != nil && repo.Shallow(ctx) {
			return "", fmt.Errorf("%s: %w, which is a shallow clone; fetch that commit", flag, err)
		} else if err != nil {
			return "", fmt.Errorf("%s: %w; check its spelling, or fetch it", flag, err)
		}
		return id, nil
	}
	head, _ := repo.Resolve(ctx, "HEAD") // a new repository has no commit
	if r.tracked, err = repo.Index(ctx); err != nil {
		return err
	}
	if r.ignored, err = repo.IgnoredTops(ctx); err != nil {
		return err
	}
	r.ignored = slices.DeleteFunc(r.ignored, func(name string) bool { return c.writes(name) || path.Base(name) == filepath.Base(string(c.store)) })
	if c.NewSHA != "" {
		if r.new, err = resolve("--new-sha", c.NewSHA); err != nil {
			return err
		}
		head, r.commit = r.new, r.new
	} else if head != "" {
		differing, err := c.changedFiles(ctx, head)
		if err != nil {
			return err
		}
		if len(differing) == 0 {
			r.commit = head
		} else if r.edit, err = r.firstEdit(ctx, head, differing); err != nil {
			return err
		}
	}
	if c.LastSHA != "" && strings.Trim(c.LastSHA, "0") != "" { // CI systems write zeros for "before the first push"
		r.name = c.LastSHA
		r.old, err = resolve("--last-sha", c.LastSHA)
	} else if head != "" {
		err = r.findDefault(ctx, head)
	}
	return err
}

// firstEdit returns one of the files that differ from a commit in which somebody is working on the code, or "".
// Nothing else may make that commit the baseline, and so hide what it has added: not prose, not data, which an
// earlier run's tests may have written, and not the checksums that the go command keeps.
func (r *revisions) firstEdit(ctx context.Context, commit string, files []string) (string, error) {
	for _, name := range files {
		switch ext := path.Ext(name); {
		case strings.Contains("/"+name, "/testdata/"):
		case ext == ".go" || ext == ".spec" || impact.Foreign(name):
			return name, nil
		case path.Base(name) == "go.mod" || path.Base(name) == "go.work":
			old, err := r.repo.Read(ctx, commit, []string{name})
			if text, _ := os.ReadFile(r.path(name)); err != nil || !sameMeaning(name, old[name], text) { // it may be gone
				return name, err
			}
		}
	}
	return "", nil
}

// writes reports whether a file of the repository is one of the command's reports.
func (c *check) writes(name string) bool {
	file := filepath.Join(c.revisions.repo.Root, filepath.FromSlash(name))
	return slices.ContainsFunc(c.Outputs, func(output string) bool {
		output, err := filepath.Abs(output)
		return err == nil && output == file
	})
}

// changedFiles returns the files in which the new version differs from a commit, without the command's reports.
func (c *check) changedFiles(ctx context.Context, commit string) ([]string, error) {
	r := c.revisions
	if files, ok := r.changed[commit]; ok {
		return files, nil
	}
	files, err := r.repo.Changed(ctx, commit, cmp.Or(r.commit, r.new)) // two commits are quicker to compare
	if err != nil {
		return nil, err
	}
	r.changed[commit] = slices.DeleteFunc(files, c.writes)
	return r.changed[commit], nil
}

// ignoredPaths returns the paths in the new version of what git ignores.
func (r *revisions) ignoredPaths() (paths []string) {
	for _, name := range r.ignored {
		paths = append(paths, r.path(name))
	}
	return paths
}

// findDefault makes the baseline the merge base with the default branch or, on that branch, the latest commit
// that differs from the new version.
func (r *revisions) findDefault(ctx context.Context, head string) error {
	branch, refs, err := r.repo.DefaultBranch(ctx)
	if err != nil {
		return err
	} else if len(refs) == 0 {
		return errors.New("there is no default branch to compare with: no main or master, and no origin/HEAD in a clone of all branches. " + fetchAdvice)
	}
	current := ""
	if r.new == git.WorkingTree {
		current = r.repo.Branch(ctx)
	}
	if current != branch {
		var failure error
		for _, ref := range refs { // the local branch may be behind the remote one, or ahead of it
			base, err := r.repo.MergeBase(ctx, head, ref)
			if failure = cmp.Or(failure, err); err == nil && (r.old == "" || r.precedes(ctx, r.old, base)) {
				r.old, r.name = base, base[:shortID]+", the merge base with "+branch
			}
		}
		if r.old == "" {
			return failure
		}
		if r.old != head || current != "" { // a detached head on the default branch is how CI checks that branch
			return nil
		}
	}
	return r.findPrevious(ctx, head, branch)
}

const shortID = 10

func (r *revisions) precedes(ctx context.Context, a, b string) bool {
	base, err := r.repo.MergeBase(ctx, a, b)
	return err == nil && base == a
}

func (r *revisions) findPrevious(ctx context.Context, head, branch string) error {
	if r.old = head; r.edit != "" {
		r.name = head[:shortID] + ", the head of " + branch + ", as " + r.edit + " has been edited since"
		return nil
	}
	for {
		parent, err := r.repo.Resolve(ctx, r.old+"^")
		if err != nil && r.repo.Shallow(ctx) {
			return errors.New("this shallow clone lacks the commit before " + r.old[:shortID] + ". " + fetchAdvice)
		} else if r.old = parent; parent == "" {
			return ctx.Err()
		}
		if files, err := r.repo.Changed(ctx, parent, head); err != nil {
			return err
		} else if len(files) > 0 {
			break
		}
	}
	r.name = r.old[:shortID] + ", the latest commit of " + branch + " that differs"
	return nil
}
