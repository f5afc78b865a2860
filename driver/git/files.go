package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/scratch"
)

// Changed returns, in order, the files that differ between two commits, which includes those that only
// one has. Either may be [WorkingTree], whose untracked files count unless they are ignored.
func (r *Repo) Changed(ctx context.Context, a, b string) ([]string, error) {
	if a == b {
		return nil, nil
	}
	diff := []string{"diff", "--name-only", "--no-renames", "--no-relative", "--no-ext-diff", "--ignore-submodules", "-z", "--end-of-options"}
	if a != WorkingTree && b != WorkingTree {
		out, err := r.run(ctx, call{args: append(diff, a, b, "--")})
		return names(out), err
	}
	dir, remove, err := scratch.Dir("", "git")
	if err != nil {
		return nil, err
	}
	defer remove()
	index := filepath.Join(dir, "index") // git diff rewrites the index that it reads
	if err := r.copyIndex(ctx, index); err != nil {
		return nil, err
	}
	if err := r.distrust(ctx, index); err != nil {
		return nil, err
	}
	tracked, err := r.run(ctx, call{args: append(diff, a+b, "--"), index: index})
	if err != nil {
		return nil, err
	}
	untracked, err := r.run(ctx, call{args: []string{"ls-files", "--others", "--exclude-standard", "-z"}})
	return names(append(tracked, untracked...)), err
}

// distrust takes back, in a copy of the index, the user's word that git need not look at some files. Those that a
// sparse checkout lacks stay as they are.
func (r *Repo) distrust(ctx context.Context, index string) error {
	out, err := r.run(ctx, call{args: []string{"ls-files", "-v", "-z"}, index: index})
	var hidden string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if tag, name, _ := strings.Cut(entry, " "); tag == "h" || tag == "S" || tag == "s" { // see git-ls-files(1)
			if _, err := os.Lstat(filepath.Join(r.Root, name)); err == nil || tag == "h" {
				hidden += name + "\x00"
			}
		}
	}
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} { // git heeds one at a time
		if err == nil && hidden != "" {
			_, err = r.run(ctx, call{args: []string{"update-index", flag, "-z", "--stdin"}, index: index, stdin: strings.NewReader(hidden)})
		}
	}
	return err
}

func (r *Repo) copyIndex(ctx context.Context, to string) error {
	from, err := r.line(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(from) {
		from = filepath.Join(r.Root, from)
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	// By the index's own time git knows which entries are too recent to trust.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// names splits a list of files, and leaves out nested repositories.
func names(list []byte) []string {
	all := slices.DeleteFunc(strings.Split(string(list), "\x00"), func(s string) bool { return s == "" || strings.HasSuffix(s, "/") })
	slices.Sort(all)
	return slices.Compact(all)
}

// Read returns the content that the named files have in a commit. Those that it lacks are left out.
func (r *Repo) Read(ctx context.Context, commit string, files []string) (map[string][]byte, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return strings.Contains(name, "\n") })
	content := map[string][]byte{}
	if commit == WorkingTree || len(files) == 0 {
		for _, name := range files {
			path := filepath.Join(r.Root, filepath.FromSlash(name))
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				if content[name], err = os.ReadFile(path); err != nil {
					return nil, err
				}
			}
		}
		return content, nil
	}
	var request strings.Builder
	for _, name := range files {
		request.WriteString(commit + ":" + name + "\n")
	}
	out, err := r.run(ctx, call{args: []string{"cat-file", "--batch=%(objecttype) %(objectsize)"}, stdin: strings.NewReader(request.String())})
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		var header []byte
		if header, out, _ = bytes.Cut(out, []byte("\n")); bytes.HasSuffix(header, []byte(" missing")) || bytes.HasSuffix(header, []byte(" submodule")) {
			continue
		}
		kind, digits, _ := strings.Cut(string(header), " ")
		size, err := strconv.Atoi(digits)
		if err != nil || size >= len(out) {
			return nil, fmt.Errorf("git cat-file: unexpected answer %q for %s", header, name)
		}
		if kind == "blob" {
			content[name] = out[:size:size]
		}
		out = out[size+1:]
	}
	return content, nil
}

// Export writes the whole tree of a commit into dir, as a checkout would. Submodules are left empty.
func (r *Repo) Export(ctx context.Context, commit, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	temporary, remove, err := scratch.Dir("", "git")
	if err != nil {
		return err
	}
	defer remove()
	index := filepath.Join(temporary, "index")
	if _, err := r.run(ctx, call{args: []string{"read-tree", "--no-sparse-checkout", "--end-of-options", commit}, index: index}); err != nil {
		return err
	}
	_, err = r.run(ctx, call{args: []string{"checkout-index", "--all", "--prefix=" + filepath.ToSlash(dir) + "/"}, index: index})
	return err
}
