package report

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/evolve/baseline"
	"github.com/heddle/heddle/driver/git"
	"github.com/heddle/heddle/driver/project"
)

// Locate ties the report to the project around dir: it notes the project's folder within its repository and a
// shard's commit, gives a fingerprint to each finding that has none, and quotes the source that findings name.
// [Files.Write] does so for Dir by default.
func (r *Report) Locate(dir string) error { return r.locate(dir, time.Time{}) }

// locate quotes none of the project's files that has been edited after a time, unless that is zero.
func (r *Report) locate(dir string, written time.Time) error {
	proj, err := project.Find(dir)
	if err != nil {
		return err
	}
	r.Folder = "."
	for top := proj.Root; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			rel, _ := filepath.Rel(top, proj.Root) // top is above the root
			if r.Folder = filepath.ToSlash(rel); r.Shard.Count > 1 {
				r.Commit, _ = (&git.Repo{Root: top}).Resolve(context.Background(), "HEAD") // there may be no commit, or no git
			}
			break
		}
	}
	tree := baseline.NewTree(proj.Root)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.File = fromRoot(proj, f.File)
		for j := range f.Trail {
			f.Trail[j].File = fromRoot(proj, f.Trail[j].File)
		}
		if f.Fingerprint == "" {
			f.Fingerprint = tree.Fingerprint(f)
		}
	}
	r.quote(proj, written)
	return nil
}

// fromRoot names a model or a log from the project's root, as source is. It comes as the command line had it.
func fromRoot(proj *project.Project, file string) string {
	if !slices.Contains([]string{".fsp", ".lts", ".log"}, strings.ToLower(path.Ext(file))) {
		return file
	}
	file, _ = filepath.Abs(file) // the project was found from the current folder
	if rel := proj.Rel(file); filepath.IsLocal(rel) {
		return rel
	}
	return filepath.ToSlash(file)
}

// locateLate is Locate for a report that a woven program has written by itself. Its project is the one around the
// report's file, or else the current one, if that has the file of any finding.
func (r *Report) locateLate(name string, written time.Time) error {
	for _, dir := range []string{filepath.Dir(name), "."} {
		proj, err := project.Find(dir)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(r.Findings, func(f Finding) bool {
			info, err := os.Stat(filepath.Join(proj.Root, f.File))
			return err == nil && !info.IsDir()
		}) {
			return r.locate(dir, written)
		}
	}
	return nil
}

// inRepository returns a finding's file as the repository names it. Files of other modules stay as they are.
func (r *Report) inRepository(file string) string {
	if file == "" || filepath.IsAbs(file) || strings.Contains(file, "@v") || slices.Contains(r.Library, file) {
		return file
	}
	return path.Join(r.Folder, file)
}
