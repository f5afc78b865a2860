package weave

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
	"github.com/heddle/heddle/rewrite/tracing"
)

// Trace is the weave that records what a program does.
const Trace = "trace"

// A Scope chooses the packages to trace, by patterns of import paths in which "..." matches anything.
// Without Include, it is the user's code.
type Scope struct{ Include, Exclude []string }

func (s Scope) flags() (flags []string) {
	if len(s.Include) > 0 {
		flags = append(flags, "--include="+strings.Join(s.Include, ","))
	}
	if len(s.Exclude) > 0 {
		flags = append(flags, "--skip-packages="+strings.Join(s.Exclude, ","))
	}
	return flags
}

func tracePasses(p Plan, _ *project.Project) ([]rewrite.Pass, error) {
	return []rewrite.Pass{goroot.Trace(len(p.Traced.Include) > 0), tracing.Pass(p.Traced.has)}, nil
}

// has looks only at the package, because the build cache is shared between projects. So it weaves all code
// that could be some project's own, and the program leaves out what is not this project's.
func (s Scope) has(p *rewrite.Package) bool {
	path := strings.TrimSuffix(p.ImportPath, "_test")
	switch {
	case strings.HasSuffix(path, ".test") || p.Std && belowTracing(path) || MatchAny(s.Exclude, path):
		return false
	case len(s.Include) > 0:
		return MatchAny(s.Include, path)
	case slices.ContainsFunc(p.Files, func(f *rewrite.File) bool { return strings.Contains(f.Name, "_test.") }):
		return true // it is under test
	}
	return !p.Std && !slices.ContainsFunc(p.Files, func(f *rewrite.File) bool {
		return isDependency(filepath.ToSlash(f.Name), p.ImportPath)
	})
}

// isDependency reports whether a package's file is in a vendor folder or in the module cache.
func isDependency(file, importPath string) bool {
	versioned, _ := regexp.MatchString(`@v\d+\.\d+\.\d+`, file)
	return versioned || strings.Contains("/"+file, "/vendor/"+importPath+"/")
}

// belowTracing reports whether a standard package is one that the runtime, or a hook in it, is made of.
func belowTracing(path string) bool {
	return MatchAny([]string{"runtime/...", "internal/...", "sync/...", "syscall", "math/bits", "testing"}, path)
}

// MatchAny reports whether an import path matches any of the patterns, as the go command has them.
func MatchAny(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if !strings.Contains(pattern, "...") {
			return pattern == path
		}
		matched, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\.\.\.`, ".*")+"$", path)
		return matched || pattern == path+"/..."
	})
}
