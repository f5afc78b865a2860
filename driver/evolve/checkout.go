package evolve

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/git"
	"github.com/heddle/heddle/driver/woven"
)

// A checkout is a commit on disk, outside the user's tree.
type checkout struct {
	root   string
	job    woven.Job // the check's job, moved here
	remove func()
}

// A role says which of the two versions a checkout is.
type role string

const oldRole, newRole role = "old", "new"

// checkoutsOf returns the folder for a project's checkouts. The build cache is keyed by folders, so it is the
// same in every run.
func checkoutsOf(store state.Folder) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "heddle", "checkouts", source.Digest(string(store))), err
}

// checkOut writes a commit to the folder of a role, which it holds against other runs.
func (c *check) checkOut(ctx context.Context, commit string, role role) (*checkout, error) {
	parent, err := checkoutsOf(c.store)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	beside, err := neighbours(c.project, c.revisions.root)
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(parent, string(role)+".lock"))
	if _, err := lock.TryLockContext(ctx, time.Second/10); err != nil {
		return nil, err
	}
	from, work, home := c.revisions.root, os.Getenv("GOWORK"), filepath.Join(parent, string(role))
	top := from // the checkout has the same place among its neighbours as the repository
	for slices.ContainsFunc(beside, func(path string) bool { return !inside(top, path) }) {
		top = filepath.Dir(top)
	}
	move := func(path string) string {
		if rest, ok := within(top, path); ok {
			return filepath.Join(home, filepath.Base(top), rest)
		}
		return path
	}
	t := &checkout{root: move(from), job: c.job}
	t.remove = func() {
		_, _, _ = os.RemoveAll(home), os.Setenv("GOWORK", work), lock.Close() // the next run tries again
	}
	dir, err := filepath.Abs(c.job.Args.Dir())
	if err == nil {
		err = os.RemoveAll(home)
	}
	if err == nil {
		err = t.fill(ctx, c.revisions, c.listing, commit, role)
	}
	if err == nil {
		for _, path := range beside {
			link(path, move(path))
		}
		err = os.MkdirAll(move(dir), 0o777)
	}
	if err == nil {
		err = os.Setenv("GOWORK", move(work))
	}
	if err != nil {
		t.remove()
		return nil, err
	}
	t.job.Args = t.job.Args.With("C", move(dir))
	t.job.Args.Packages = slices.Clone(t.job.Args.Packages)
	for i, pattern := range t.job.Args.Packages {
		t.job.Args.Packages[i] = move(pattern)
	}
	return t, nil
}

// fill writes the commit's files, and lends it what it needs and git does not have: ignored Go files, which are
// usually generated, an ignored go.work, and whatever else the listing, if there is one, builds. Only the new
// version gets ignored test data, since nothing says what that was before.
func (t *checkout) fill(ctx context.Context, r *revisions, listing *impact.Listing, commit string, role role) error {
	if err := export(ctx, r.repo, commit, t.root); err != nil {
		return err
	}
	data := ":(glob)**/testdata/**"
	if role == oldRole {
		data = ":(exclude,glob)**/testdata/**"
	}
	ignored, err := r.repo.Ignored(ctx, "*.go", "*go.work", "*go.work.sum", data, ":(exclude,glob)**/vendor/**", ":(exclude,glob)**/.*/**")
	if err != nil {
		return err
	}
	if listing != nil {
		for _, file := range listing.Among(r.ignoredPaths()) {
			ignored = append(ignored, r.folder(file))
		}
	}
	for _, name := range ignored {
		to := filepath.Join(t.root, name)
		if _, err := os.Lstat(to); err == nil {
			continue
		}
		if err := lend(filepath.Join(r.repo.Root, name), to); err != nil {
			return err
		}
	}
	return nil
}

// lend copies a file, since the baseline's tests might write to the user's own through a link.
func lend(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, os.ErrNotExist) || err == nil && !info.Mode().IsRegular() { // a link to nowhere, or to a folder
		return nil
	} else if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// export writes a commit's files, and those of its submodules at the commits to which it pins them.
func export(ctx context.Context, repo *git.Repo, commit, dir string) error {
	if err := repo.Export(ctx, commit, dir); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, ".gitmodules")); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	pins, err := repo.Submodules(ctx, commit)
	for name, pin := range pins {
		if sub := repo.Submodule(name); sub != nil {
			_ = export(ctx, sub, pin, filepath.Join(dir, name)) // a shallow one may lack the commit; then the build says so
		}
	}
	return err
}
