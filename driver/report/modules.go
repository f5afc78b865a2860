package report

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/heddle/heddle/driver/git"
)

// NoteOtherModules fills in OtherModules for a run in the repository around dir, if there is one.
func (r *Report) NoteOtherModules(ctx context.Context, dir string) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return
	}
	index, err := repo.Index(ctx)
	if err != nil {
		return
	}
	untested, paths := map[string]bool{}, map[string][]string{} // by folder, and folders by module path
	for _, name := range index.Files {
		if path.Base(name) == "go.mod" {
			text, _ := os.ReadFile(filepath.Join(repo.Root, name)) // a sparse checkout may lack it
			paths[modfile.ModulePath(text)] = append(paths[modfile.ModulePath(text)], path.Dir(name))
		} else if strings.HasSuffix(name, "_test.go") && !unlisted(name) {
			untested[nearest(name, func(dir string) bool { return index.Has(path.Join(dir, "go.mod")) })] = true
		}
	}
	delete(untested, "")
	named := false
	for _, o := range r.Outcomes {
		if folders := paths[nearest(o.Package+"/x", func(prefix string) bool { return paths[prefix] != nil })]; len(folders) == 1 {
			named = true
			delete(untested, folders[0])
		}
	}
	if !named {
		delete(untested, r.Folder)
	}
	r.OtherModules = []string{}
	for folder := range untested {
		r.OtherModules = append(r.OtherModules, folder)
	}
	slices.Sort(r.OtherModules)
}

// unlisted reports whether a file is where go's patterns do not look.
func unlisted(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool {
		return step == "testdata" || step == "vendor" || step[0] == '.' || step[0] == '_'
	})
}

// nearest returns the nearest folder above a name that is wanted, or "".
func nearest(name string, wanted func(dir string) bool) string {
	for name != path.Dir(name) {
		if name = path.Dir(name); wanted(name) {
			return name
		}
	}
	return ""
}

// includeModules keeps, of the modules that a report lacks, those that a further part lacks too.
func (r *Report) includeModules(part *Report) {
	if r.OtherModules == nil {
		r.OtherModules = slices.Clone(part.OtherModules)
	} else if part.OtherModules != nil {
		r.OtherModules = slices.DeleteFunc(r.OtherModules, func(folder string) bool { return !slices.Contains(part.OtherModules, folder) })
	}
}

// CheckModules returns an error if the report lacks a module that has tests, and whose folder is not in one of those
// to skip.
func (r *Report) CheckModules(skip []string) error {
	missing := slices.DeleteFunc(slices.Clone(r.OtherModules), func(folder string) bool {
		return slices.ContainsFunc(skip, func(top string) bool {
			top = path.Clean(filepath.ToSlash(top))
			return folder == top || strings.HasPrefix(folder, top+"/")
		})
	})
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("no report covers the module in %s, so its tests were not checked. If that is meant, add --skip-module %s",
		strings.Join(missing, ", or that in "), strings.Join(missing, ","))
}
