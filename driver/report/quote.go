package report

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/runtime/record"
)

// Source is quoted once, by the command that finds the fault, and travels in the report. So an excerpt is never of
// a later version than its finding. Only a woven program, which cannot quote, leaves that to whoever reads its report.

// The size of excerpts.
const (
	aroundFinding = 4 // lines on each side
	aroundStep    = 2
	toHeading     = 8        // lines back to the start of a function
	maxLineLength = 240      // characters
	maxSourceSize = 32 << 20 // bytes
)

// A Source is a file to quote from.
type Source struct {
	name  string
	lines []string
}

// NewSource returns the source of a file that findings know by name.
func NewSource(name string, text []byte) Source {
	return Source{name, slices.Collect(strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")))}
}

// Excerpt returns those of the lines from first to last that the file has.
func (s Source) Excerpt(first, last int) record.Excerpt {
	first = max(first, 1)
	var text strings.Builder
	for n := first; n <= min(last, len(s.lines)); n++ {
		line := []rune(strings.TrimRight(s.lines[n-1], "\r\n"))
		if len(line) > maxLineLength {
			line = append(line[:maxLineLength], '…')
		}
		text.WriteString(string(line) + "\n")
	}
	return record.Excerpt{File: s.name, Line: first, Text: text.String()}
}

// quote gives each finding the source around its line and its steps.
func (r *Report) quote(proj *project.Project, written time.Time) {
	files := &shelf{root: proj.Root, ownDirs: []string{proj.Root}, written: written, read: map[string]Source{}}
	modules, _ := proj.Modules() // those of a workspace may lie beside its root
	for _, m := range modules {
		files.ownDirs = append(files.ownDirs, m.Dir)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Kind == record.Changed { // its line is in a revision, which need not be the one on the disk
			continue
		}
		var names []string
		wanted := map[string]map[int]bool{}
		want := func(file string, line, most int) {
			if line < 1 || line > len(files.source(file).lines) {
				return
			}
			if wanted[file] == nil {
				wanted[file], names = map[int]bool{}, append(names, file)
			}
			for n, last := files.source(file).around(line, most); n <= last; n++ {
				wanted[file][n] = true
			}
		}
		want(f.File, f.Line, aroundFinding)
		for _, s := range f.Trail {
			want(s.File, s.Line, aroundStep)
		}
		for _, t := range f.Interleaving {
			want(t.File, t.Line, aroundStep)
		}
		f.Excerpts = nil
		for _, name := range names {
			f.Excerpts = append(f.Excerpts, files.source(name).excerpts(slices.Sorted(maps.Keys(wanted[name])))...)
		}
	}
	r.Library = files.library
}

// around returns the range of the lines near one. In formatted Go it stays within the function, and
// starts where that does if it is near.
func (s Source) around(line, most int) (first, last int) {
	starts := func(n int, prefix string) bool { return strings.HasPrefix(s.lines[n-1], prefix) }
	for first = line; first > max(line-toHeading, 1) && !starts(first, "func ") && !starts(first-1, "}"); {
		first--
	}
	if !starts(first, "func ") {
		first = max(first, line-most)
	}
	for last = line; last < min(line+most, len(s.lines)) && !starts(last, "}"); {
		last++
	}
	return first, last
}

// excerpts covers the lines, which are in order. It leaves no gap so short that the lines would do as well.
func (s Source) excerpts(lines []int) (all []record.Excerpt) {
	const bridged = 2
	start := 0
	for i, n := range lines {
		if i+1 == len(lines) || lines[i+1]-n-1 > bridged {
			all, start = append(all, s.Excerpt(lines[start], n)), i+1
		}
	}
	return all
}

// A shelf holds the files that may be quoted: source files of the project, of GOROOT and of the module cache.
// A line directive, or a test's output, can make a finding name any other.
type shelf struct {
	root    string
	ownDirs []string
	written time.Time // if not zero, a file of the project that is later is not quoted
	read    map[string]Source
	library []string // the names that were found in GOROOT
	goDirs  []string // GOROOT/src and the module cache, once they are needed
}

// source returns a file as findings name it. It has no lines if it is missing or may not be quoted.
func (s *shelf) source(name string) Source {
	source, known := s.read[name]
	if !known {
		source = NewSource(name, s.find(filepath.FromSlash(name)))
		s.read[name] = source
	}
	return source
}

func (s *shelf) find(name string) []byte {
	if !slices.Contains([]string{".go", ".s", ".fsp", ".lts"}, strings.ToLower(filepath.Ext(name))) {
		return nil
	}
	for _, dir := range s.ownDirs {
		if text, edited := readWithin(dir, s.root, name); text != nil && !s.written.IsZero() && edited.After(s.written) {
			return nil
		} else if text != nil {
			return text
		}
	}
	for i, dir := range s.toolchain() {
		if text, _ := readWithin(dir, dir, name); text != nil {
			if i == 0 {
				s.library = append(s.library, filepath.ToSlash(name))
			}
			return text
		}
	}
	return nil
}

func (s *shelf) toolchain() []string {
	if s.goDirs == nil {
		s.goDirs = []string{}
		if env, err := gotool.Env(context.Background(), s.root, "GOROOT", "GOMODCACHE"); err == nil { // without go, only the project is quoted
			s.goDirs = slices.DeleteFunc([]string{filepath.Join(env["GOROOT"], "src"), env["GOMODCACHE"]}, func(dir string) bool { return !filepath.IsAbs(dir) })
		}
	}
	return s.goDirs
}

// readWithin returns the regular file of a name, absolute or from base, with its time, or nil unless it lies within dir.
// A link is no such file, since it could give a source's name to any other.
func readWithin(dir, base, name string) (text []byte, edited time.Time) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(base, name)
	}
	name, err := filepath.Rel(dir, name)
	if err != nil {
		return nil, edited
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, edited
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return nil, edited
	}
	text, _ = root.ReadFile(name) // one that cannot be read is not quoted
	return text, info.ModTime()
}
