package specs

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/heddle/heddle/specs/syntax"
)

// Code is a piece of Go in a spec: an expression, a type or a function.
type Code struct {
	Node ast.Node
	Pos  syntax.Pos

	src  string // all that was parsed, of which Node may be a part
	from syntax.Pos
}

// declPrefix makes a file of a declaration.
const declPrefix = "package p;"

// parseExpr consumes a stream that holds one Go expression or type.
func parseExpr(s syntax.Stream, what string) Code {
	at := s.Peek().Pos
	if s.Empty() {
		at.Fail("want %s", what)
	}
	node, err := parser.ParseExprFrom(token.NewFileSet(), "", s.Source(), parser.SkipObjectResolution)
	return parsed(node, err, s.Source(), at)
}

func parseFunc(s syntax.Stream) Code {
	at := s.Peek().Pos
	at.Column -= len(declPrefix)
	file, err := parser.ParseFile(token.NewFileSet(), "", declPrefix+s.Source(), parser.SkipObjectResolution)
	whole := parsed(file, err, declPrefix+s.Source(), at)
	return whole.Part(file.Decls[0])
}

func parsed(node ast.Node, err error, src string, at syntax.Pos) Code {
	c := Code{Node: node, Pos: at, src: src, from: at}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		c.position(list[0].Pos.Offset).Fail("%s", list[0].Msg)
	}
	return c
}

func (c Code) position(offset int) syntax.Pos {
	before, at := c.src[:min(offset, len(c.src))], c.from
	if i := strings.LastIndexByte(before, '\n'); i >= 0 {
		at.Line, at.Column = at.Line+strings.Count(before, "\n"), -i
	}
	at.Column += len(before)
	return at
}

// Part returns the code of a node within c.
func (c Code) Part(n ast.Node) Code {
	c.Node, c.Pos = n, c.position(int(n.Pos())-1)
	return c
}

// String returns the code as it was written.
func (c Code) String() string { return c.Rewrite(func(ast.Expr) (string, bool) { return "", false }) }

// Rewrite returns the code with some names replaced. It offers each identifier that is not a field or a
// method, and before that each selector on an identifier.
func (c Code) Rewrite(replace func(ast.Expr) (string, bool)) string {
	var out strings.Builder
	done := int(c.Node.Pos()) - 1
	c.Names(func(e ast.Expr) bool {
		text, ok := replace(e)
		if ok {
			out.WriteString(c.src[done:int(e.Pos())-1] + text)
			done = int(e.End()) - 1
		}
		return ok
	})
	return out.String() + c.src[done:min(int(c.Node.End())-1, len(c.src))]
}

// Names visits what Rewrite offers. If visit returns true for a selector, its identifier is skipped.
func (c Code) Names(visit func(ast.Expr) bool) {
	var walk func(ast.Node) bool
	walk = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if _, simple := n.X.(*ast.Ident); !simple || !visit(n) {
				ast.Inspect(n.X, walk)
			}
			return false
		case *ast.Ident:
			visit(n)
		}
		return true
	}
	ast.Inspect(c.Node, walk)
}

// Mentions reports whether the code has an identifier for which is returns true.
func (c Code) Mentions(is func(name string) bool) (found bool) {
	c.Names(func(e ast.Expr) bool {
		ident, ok := e.(*ast.Ident)
		found = found || ok && is(ident.Name)
		return false
	})
	return found
}

// ImportName returns the name that a package has by convention: the last element of its path, without
// a major version, a "go-" before it, or anything that cannot be in an identifier.
func ImportName(importPath string) string {
	name := path.Base(importPath)
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil && name[0] == 'v' && path.Dir(importPath) != "." {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(name, "go-")
	if i := strings.IndexAny(name, "-.~+"); i > 0 {
		name = name[:i]
	}
	return name
}
