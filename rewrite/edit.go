package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/version"
	"path/filepath"
	"slices"
	"strings"
)

// An edit replaces the bytes from start to end, which are equal for an insertion.
type edit struct {
	start, end int
	text       string
	role       role
	other      int // for a wrap, the offset of its other end
	serial     int
}

// A role orders the edits at one offset, so that wraps nest whichever pass made them.
type role int

const (
	closing role = iota
	inserting
	opening
	replacing
)

// Insert puts text, which has no line break, at pos. Insertions at one position keep their order.
func (f *File) Insert(pos token.Pos, text string) {
	f.add(edit{start: f.offset(pos), end: f.offset(pos), text: text, role: inserting})
}

// Wrap puts text around a node. Of two wraps of one node, the earlier is outside.
func (f *File) Wrap(n ast.Node, before, after string) { f.WrapRange(n.Pos(), n.End(), before, after) }

// WrapRange is Wrap for any stretch of source.
func (f *File) WrapRange(from, to token.Pos, before, after string) {
	start, end := f.offset(from), f.offset(to)
	if start == end {
		f.Insert(from, before+after)
		return
	}
	f.add(edit{start: start, end: start, text: before, role: opening, other: end})
	f.add(edit{start: end, end: end, text: after, role: closing, other: start})
}

// Replace puts text in place of a stretch of source, in which there may be no other edit. The line
// breaks of that stretch follow the text, so the text must end where a line may.
func (f *File) Replace(from, to token.Pos, text string) {
	start, end := f.offset(from), f.offset(to)
	text += strings.Repeat("\n", bytes.Count(f.Src[start:end], []byte("\n")))
	f.add(edit{start: start, end: end, text: text, role: replacing})
}

// Append adds declarations to the end of the file. They may span lines, and should start with a line
// directive.
func (f *File) Append(declarations string) { f.tail.WriteString("\n" + declarations) }

func (f *File) add(e edit) {
	e.serial = len(f.edits)
	f.edits = append(f.edits, e)
}

// Edited reports whether the file differs from its source.
func (f *File) Edited() bool { return len(f.edits) > 0 || f.tail.Len() > 0 }

// Woven returns the source with the edits applied.
func (f *File) Woven() ([]byte, error) { return f.apply(nil, f.edits) }

// ForCompiler returns the woven source such that it can be compiled from any folder, and still gives
// every original token its original file and line.
func (f *File) ForCompiler() ([]byte, error) {
	name, err := filepath.Abs(f.Name)
	if err != nil {
		return nil, err
	}
	edits := f.edits
	if version.Compare(version.Lang(f.pkg.GoVersion), "go1.27") >= 0 && f.syntax != nil {
		edits = append(f.anchorDirectives(filepath.Dir(name)), edits...)
	}
	return f.apply([]byte("//line "+name+":1:1\n"), edits)
}

// anchorDirectives makes the file names of line directives absolute. Since Go 1.27 the compiler
// resolves them against the folder of the file that it reads.
func (f *File) anchorDirectives(dir string) (edits []edit) {
	const lead = len("//line ")
	for _, group := range f.syntax.Comments {
		for _, c := range group.List {
			at := f.offset(c.Pos())
			isDirective := strings.HasPrefix(c.Text, "/*line ") || strings.HasPrefix(c.Text, "//line ") && (at == 0 || f.Src[at-1] == '\n')
			if isDirective && strings.Index(c.Text, ":") > lead && !filepath.IsAbs(c.Text[lead:]) {
				edits = append(edits, edit{start: at + lead, end: at + lead, text: dir + string(filepath.Separator)})
			}
		}
	}
	return edits
}

func (f *File) apply(out []byte, edits []edit) ([]byte, error) {
	done := 0
	for _, e := range slices.SortedFunc(slices.Values(edits), compareEdits) {
		if e.start < done {
			return nil, fmt.Errorf("%s: two edits overlap", f.Position(f.syntax.FileStart+token.Pos(e.start)))
		}
		out = append(append(out, f.Src[done:e.start]...), e.text...)
		done = e.end
	}
	return append(append(out, f.Src[done:]...), f.tail.String()...), nil
}

func compareEdits(a, b edit) int {
	order := cmp.Compare(a.serial, b.serial)
	if a.role == closing {
		order = -order
	}
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.role, b.role), cmp.Compare(b.other, a.other), order)
}
