package annotate

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle/heddle/runtime/record"
)

// decorate formats woven source, and adds the marks. Edits add no lines, so the first userLines are the
// user's, and the marks' line numbers still hold.
func decorate(name string, src []byte, userLines int, marks map[int][]string) ([]byte, error) {
	fset := token.NewFileSet()
	src = withoutDirectives(src, userLines)
	tree, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	// The innermost statement or declaration around a line carries its mark; of several on it, the last.
	carriers := map[int]ast.Node{}
	for n := range ast.Preorder(tree) {
		if !carries(n) {
			continue
		}
		first, last := fset.PositionFor(n.Pos(), false).Line, fset.PositionFor(n.End(), false).Line
		for line := first; line <= last && len(marks) > 0; line++ {
			if outer := carriers[line]; marks[line] != nil && (outer == nil || !inHead(outer, n)) {
				carriers[line] = n
			}
		}
	}
	notes := map[int][]string{}
	for line, n := range carriers {
		at := noteOffset(src, fset.PositionFor(endOfHead(n), false).Offset)
		notes[at] = append(notes[at], marks[line]...)
	}
	var out []byte
	done := 0
	for _, at := range slices.Sorted(maps.Keys(notes)) {
		out = fmt.Appendf(out, "%s // heddle: %s", src[done:at], strings.Join(slices.Compact(slices.Sorted(slices.Values(notes[at]))), ", "))
		if done = at; at < len(src) && src[at] != '\n' && src[at] != '\r' {
			out = append(out, '\n')
		}
	}
	return format.Source(append(out, src[done:]...))
}

// noteOffset returns where a comment goes that follows an offset: at the end of the line, unless more code is on that.
func noteOffset(src []byte, at int) int {
	rest := bytes.TrimLeft(src[at:], " \t;")
	if bytes.HasPrefix(rest, []byte("//")) {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		rest = rest[len(bytes.TrimSuffix(line, []byte("\r"))):]
	}
	return len(src) - len(rest)
}

func carries(n ast.Node) bool {
	switch n.(type) {
	case *ast.BlockStmt, *ast.EmptyStmt, *ast.LabeledStmt:
		return false
	case ast.Stmt, *ast.ValueSpec:
		return true
	}
	return false
}

// inHead reports whether n is part of the head of a statement, where no comment can follow it.
func inHead(outer, n ast.Node) bool {
	switch s := outer.(type) {
	case *ast.IfStmt:
		return n == s.Init
	case *ast.ForStmt:
		return n == s.Init || n == s.Post
	case *ast.SwitchStmt:
		return n == s.Init
	case *ast.TypeSwitchStmt:
		return n == s.Init || n == s.Assign
	case *ast.CommClause:
		return n == s.Comm
	}
	return false
}

// endOfHead returns the end of a node's head or, if it has no body, its end.
func endOfHead(n ast.Node) token.Pos {
	switch s := n.(type) {
	case *ast.IfStmt:
		return s.Body.Lbrace + 1
	case *ast.ForStmt:
		return s.Body.Lbrace + 1
	case *ast.RangeStmt:
		return s.Body.Lbrace + 1
	case *ast.SwitchStmt:
		return s.Body.Lbrace + 1
	case *ast.TypeSwitchStmt:
		return s.Body.Lbrace + 1
	case *ast.CaseClause:
		return s.Colon + 1
	case *ast.CommClause:
		return s.Colon + 1
	}
	return n.End()
}

// withoutDirectives removes the line directives that heddle has added, which only the compiler needs.
func withoutDirectives(src []byte, userLines int) []byte {
	inline := regexp.MustCompile(`/\*line ` + record.Generated + `[^*]*\*/`)
	var out []byte
	for line := range bytes.Lines(src) {
		if userLines--; userLines >= 0 || !bytes.HasPrefix(line, []byte("//line ")) {
			out = append(out, inline.ReplaceAll(line, nil)...)
		}
	}
	return out
}
