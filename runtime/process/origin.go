package process

import (
	"github.com/heddle/heddle/runtime/host"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/runtime/text"
)

// An Origin says whose code a stack frame runs.
type Origin uint8

// The origins.
const (
	Heddle     Origin = iota // heddle's runtime, and code that it generates
	Std                      // Go's standard library
	Dependency               // another module
	User                     // the main module or workspace, and the package under test
)

// A Layout tells origins apart by file name. Function names cannot do that alone: a closure that is
// inlined takes the name of its new home.
type Layout struct {
	goroot    string // with a final slash; empty under -trimpath
	root      string
	modules   []module
	underTest string
}

type module struct{ shown, prefix string }

// Code is the layout of this process.
var Code = NewLayout(Options, host.StdFile())

// NewLayout returns the layout that the options describe. stdFile names a file of package runtime.
func NewLayout(list options.List, stdFile string) *Layout {
	dir, _ := text.CutLast(stdFile, '/')
	l := &Layout{root: list.Get(options.Root), underTest: list.Get(options.UnderTest)}
	if goroot, _ := text.CutLast(dir, '/'); goroot != "" {
		l.goroot = goroot + "/"
	}
	for _, m := range list.All(options.Module) {
		shown, prefix, _ := text.Cut(m, "=")
		if shown != "" {
			shown += "/"
		}
		l.modules = append(l.modules, module{shown, prefix + "/"})
	}
	return l
}

// UnderTest returns the import path of the package under test, or "" if the process is no test.
func (l *Layout) UnderTest() string { return l.underTest }

// Origin classifies the frame of a function whose current line is in file. It does not allocate.
func (l *Layout) Origin(function, file string) Origin {
	if text.Contains(file, record.Generated) {
		return Heddle
	}
	if m := l.module(file); m != nil {
		return User
	}
	if l.goroot != "" && text.HasPrefix(file, l.goroot) || l.goroot == "" && l.looksStd(file) {
		if dir, _ := text.CutLast(file[len(l.goroot):], '/'); dir == l.underTest {
			return User
		}
		return Std
	}
	if l.underTest != "" && text.HasPrefix(function, l.underTest) {
		if rest := function[len(l.underTest):]; text.HasPrefix(rest, ".") || text.HasPrefix(rest, "_test.") {
			return User
		}
	}
	if len(l.modules) == 0 && !foreign(file) || isRelative(file) && text.HasPrefix(function, "main.") {
		return User
	}
	return Dependency
}

// InGoroot reports whether file belongs to the standard library, even if it is under test.
func (l *Layout) InGoroot(file string) bool {
	if l.goroot == "" {
		return l.module(file) == nil && l.looksStd(file)
	}
	return text.HasPrefix(file, l.goroot)
}

// Show returns file as findings name it: relative to the root, or else starting at its import path.
func (l *Layout) Show(file string) string {
	if m := l.module(file); m != nil {
		return m.shown + file[len(m.prefix):]
	}
	for _, prefix := range []string{l.goroot, l.root + "/", "./"} {
		if len(prefix) > 1 && text.HasPrefix(file, prefix) {
			return file[len(prefix):]
		}
	}
	if _, cached, ok := text.Cut(file, "/pkg/mod/"); ok {
		return cached
	}
	return file
}

// module returns the innermost of the user's modules that holds file.
func (l *Layout) module(file string) (found *module) {
	if l.goroot != "" && text.HasPrefix(file, l.goroot) {
		return nil // a toolchain may well be kept inside the module's folder
	}
	for i := range l.modules {
		m := &l.modules[i]
		if text.HasPrefix(file, m.prefix) && !foreign(file[len(m.prefix)-1:]) && (found == nil || len(m.prefix) > len(found.prefix)) {
			found = m
		}
	}
	return found
}

// looksStd applies the go command's own rule to a trimmed file name: no dot in the first element.
func (l *Layout) looksStd(file string) bool {
	first, _, nested := text.Cut(file, "/")
	return nested && first != "" && !text.Contains(first, ".") && !text.Contains(file, "@v")
}

// foreign reports whether path leads into a vendor folder or the module cache.
func foreign(path string) bool { return text.Contains(path, "/vendor/") || text.Contains(path, "@v") }

func isRelative(file string) bool { return text.HasPrefix(file, "./") || !text.Contains(file, "/") }
