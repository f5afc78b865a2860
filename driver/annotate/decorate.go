package annotate

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"github.com/heddle/heddle/runtime/record"
)

// decorate formats woven source, and adds the marks. Edits add no lines, so the first userLines are the
// user's, and the marks' line numbers still hold.
func decorate(name string, src []byte, userLines int, marks map[int][]string) ([]byte, error) {
	fset := token.NewFileSet()
	tree, err := parser.ParseFile(fset, name, withoutDirectives(src, userLines), parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	d := decorator.NewDecorator(fset)
	file, err := d.DecorateFile(tree)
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
	notes := map[ast.Node][]string{}
	for line, n := range carriers {
		notes[n] = append(notes[n], marks[line]...)
	}
	for n, names := range notes {
		comment := "// heddle: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
		if at := endOfLine(d.Dst.Nodes[n]); len(*at) > 0 && strings.HasPrefix((*at)[0], "//") {
			(*at)[0] += " " + comment
		} else {
			at.Prepend(comment)
		}
	}
	var out bytes.Buffer
	if err := decorator.Fprint(&out, file); err != nil {
		return nil, err
	}
	return format.Source(out.Bytes())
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

// endOfLine returns the comments at the end of a node's head or, if it has no body, at its end.
func endOfLine(n dst.Node) *dst.Decorations {
	switch s := n.(type) {
	case *dst.IfStmt:
		return &s.Body.Decs.Lbrace
	case *dst.ForStmt:
		return &s.Body.Decs.Lbrace
	case *dst.RangeStmt:
		return &s.Body.Decs.Lbrace
	case *dst.SwitchStmt:
		return &s.Body.Decs.Lbrace
	case *dst.TypeSwitchStmt:
		return &s.Body.Decs.Lbrace
	case *dst.CaseClause:
		return &s.Decs.Colon
	case *dst.CommClause:
		return &s.Decs.Colon
	}
	return &n.Decorations().End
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
