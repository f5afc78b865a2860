package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/woven"
)

type listed struct {
	ImportPath  string
	TestGoFiles []string
	Module      *struct{ Main bool }
	Standard    bool
	Error       *struct{ Err string }
}

// ResolveScope turns relative patterns into import paths. It also adds a package under test that the compiler
// could not tell from any other dependency, because all its tests are outside it.
func ResolveScope(ctx context.Context, job *woven.Job) error {
	list := func(patterns []string) ([]listed, error) {
		args := job.Args
		args.Packages = patterns
		return gotool.List[listed](ctx, args, "-e", "-find", "-json=ImportPath,TestGoFiles,Module,Standard,Error")
	}
	scope := &job.Plan.Traced
	for _, patterns := range []*[]string{&scope.Include, &scope.Exclude} {
		var paths []string
		for _, pattern := range *patterns {
			packages, err := list([]string{pattern})
			if err != nil {
				return err
			} else if len(packages) == 0 || packages[0].Error != nil {
				return fmt.Errorf("the pattern %s matches no package; go list shows what a pattern matches", pattern)
			} else if !strings.HasPrefix(pattern, ".") {
				packages = []listed{{ImportPath: pattern}}
			}
			for _, p := range packages {
				paths = append(paths, p.ImportPath)
			}
		}
		*patterns = paths
	}
	if len(scope.Include) > 0 || !slices.ContainsFunc(job.Args.Packages, func(p string) bool { return !strings.HasPrefix(p, ".") }) {
		return nil
	}
	packages, err := list(job.Args.Packages)
	if slices.ContainsFunc(packages, func(p listed) bool {
		return len(p.TestGoFiles) == 0 && (p.Standard || p.Module != nil && !p.Module.Main)
	}) {
		for _, p := range packages {
			scope.Include = append(scope.Include, p.ImportPath)
		}
	}
	return err
}
