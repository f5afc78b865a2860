package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Submodules returns the commit to which a commit pins each of its submodules, by the submodule's folder.
func (r *Repo) Submodules(ctx context.Context, commit string) (map[string]string, error) {
	out, err := r.run(ctx, call{args: []string{"ls-tree", "-r", "-d", "-z", "--end-of-options", commit}})
	pins := map[string]string{}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if rest, ok := strings.CutPrefix(entry, "160000 commit "); ok {
			id, name, _ := strings.Cut(rest, "\t")
			pins[name] = id
		}
	}
	return pins, err
}

// Submodule returns the repository in a folder, or nil if none is checked out there.
func (r *Repo) Submodule(name string) *Repo {
	dir := filepath.Join(r.Root, filepath.FromSlash(name))
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return nil
	}
	return &Repo{dir}
}
