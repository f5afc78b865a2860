// Package git reads the revisions of a repository, and never writes to it or to its working tree.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// WorkingTree stands for the files on disk wherever a revision is asked for.
const WorkingTree = ""

// A Repo is a repository with a working tree. Its methods name files relative to Root, with slashes.
type Repo struct{ Root string }

// Open returns the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// Unlike --show-toplevel, this keeps symbolic links, so that Root agrees with the go command's paths.
	up, err := (&Repo{dir}).line(ctx, "rev-parse", "--show-cdup")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on the PATH; install it")
	} else if err != nil {
		return nil, fmt.Errorf("%s is not in a git repository: %w", dir, err)
	}
	root := filepath.Join(dir, up)
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		if root, err = (&Repo{dir}).line(ctx, "rev-parse", "--show-toplevel"); err != nil {
			return nil, err
		}
	}
	return &Repo{filepath.Clean(root)}, nil
}

// Resolve returns the full ID of the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q names no commit in %s", revision, r.Root)
	}
	return id, nil
}

// MergeBase returns the best common ancestor of two revisions.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	ids, err := r.resolveBoth(ctx, a, b)
	if err != nil {
		return "", err
	}
	id, err := r.line(ctx, "merge-base", ids[0], ids[1])
	if err != nil {
		return "", fmt.Errorf("%s and %s have no common ancestor; a shallow clone needs git fetch --unshallow", a, b)
	}
	return id, nil
}

func (r *Repo) resolveBoth(ctx context.Context, a, b string) (ids [2]string, err error) {
	if ids[0], err = r.Resolve(ctx, a); err == nil {
		ids[1], err = r.Resolve(ctx, b)
	}
	return ids, err
}

// A Commit is one step of history.
type Commit struct{ ID, Parent, Subject string }

// Commits returns the commits of from..to that have exactly one parent, oldest first.
func (r *Repo) Commits(ctx context.Context, from, to string) ([]Commit, error) {
	ids, err := r.resolveBoth(ctx, from, to)
	if err != nil {
		return nil, err
	}
	out, err := r.line(ctx, "rev-list", "--reverse", "--topo-order", "--min-parents=1", "--max-parents=1", "--format=%H %P %s", ids[0]+".."+ids[1])
	var commits []Commit
	for line := range strings.Lines(out) {
		if words := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); words[0] != "commit" {
			words = append(words, "")
			commits = append(commits, Commit{words[0], words[1], words[2]})
		}
	}
	return commits, err
}

// A call is one run of git.
type call struct {
	args  []string
	index string // a file to use in place of the repository's index
	stdin io.Reader
}

func (r *Repo) run(ctx context.Context, c call) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.splitIndex=false"}, c.args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Root, c.stdin, &stderr
	// The folder alone says which repository is meant. A hook is given these for git's own working folder.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	}), "GIT_OPTIONAL_LOCKS=0")
	if c.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index)
	}
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", c.args[0], err)
	}
	return out, nil
}

func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, call{args: args})
	return strings.TrimRight(string(out), "\r\n"), err
}
