// Package coverage makes a program report which statements it runs and what values it compares, as
// feedback for a search over its inputs.
//
// Covered code calls package [probe] through //go:linkname declarations. It gains no import and needs no
// newer language version, so the pass works under -toolexec and in an -overlay alike.
package coverage

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
	"strings"

	"github.com/heddle/heddle/rewrite"
)

// ProbeSource is the one file of package probe, for programs outside heddle's module.
//
//go:embed probe/probe.go
var ProbeSource string

// A Pass covers the packages that it is given.
type Pass struct {
	// Probe is the import path under which the program links package probe. Its last element has no dot.
	Probe string
	// Only, if set, chooses the top-level declarations to cover.
	Only func(*rewrite.File, ast.Decl) bool
	// Next is the number of the next site.
	Next uint32
	// Statements grows by the statements of each package.
	Statements []Statement
	// Relations grows by the outcomes of each comparison of numbers or strings: equal, less and greater.
	Relations []Statement
	// Conditions grows by the two outcomes of each simple condition of an if, a for, && or ||.
	Conditions []Statement
}

// A Statement is a site that is counted when a stretch of source starts to run. For a statement that
// holds others, the stretch is its header. Lines ignore line directives.
type Statement struct {
	Site        uint32
	File        string
	First, Last int
	// Of a condition's outcome, Condition is its source and Holds says which it is.
	Condition string
	Holds     bool
}

// Weave implements [rewrite.Pass].
func (p *Pass) Weave(pkg *rewrite.Package) error {
	typed, err := pkg.Types()
	if err != nil {
		return err
	}
	first := p.Next
	for _, f := range pkg.Files {
		syntax, err := f.Syntax()
		if err != nil {
			return err
		}
		w := weaver{p, f, typed, pkg.Fresh("Cover")}
		for _, decl := range syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && rewrite.HasDirective(syntax, fn, "nosplit") {
				continue // it may not grow its stack, and so cannot call a probe
			}
			if p.Only == nil || p.Only(f, decl) {
				ast.Inspect(decl, w.visit)
			}
		}
	}
	if p.Next != first {
		pkg.Add("heddle_coverage.go", p.declarations(typed.Package.Name(), pkg.Fresh("Cover")))
	}
	return nil
}

// declarations returns the file that declares the probes, and names for types that a local name might hide.
// It names its language version, since the module's may be older than aliases.
func (p *Pass) declarations(packageName, prefix string) []byte {
	out := fmt.Appendf(nil, "//go:build go1.21\n\npackage %s\n\nimport _ \"unsafe\"\n\n", packageName)
	for name := range strings.FieldsSeq("int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 string") {
		out = fmt.Appendf(out, "type %s%s = %[2]s\n", prefix, name)
	}
	for _, signature := range []string{
		"Hit(uint32) int",
		"Int(uint32, uint8, int64, int64) int",
		"Uint(uint32, uint8, uint64, uint64) int",
		"Float(uint32, uint8, float64, float64) int",
		"String(uint32, uint8, string, string) int",
		"Left(string) string",
		"Right(uint32, uint8, string) string",
		"LeftBytes([]byte) []byte",
		"RightBytes(uint32, uint8, []byte) []byte",
	} {
		name, _, _ := strings.Cut(signature, "(")
		out = fmt.Appendf(out, "\n//go:linkname %s%s %s.%[2]s\nfunc %[1]s%[4]s\n", prefix, name, p.Probe, signature)
	}
	return out
}

// A weaver edits one file.
type weaver struct {
	*Pass
	file   *rewrite.File
	typed  rewrite.Typed
	prefix string
}

func (w weaver) visit(n ast.Node) bool {
	if e, ok := n.(ast.Expr); ok && w.typed.Types[e].Value != nil {
		return false // a constant must stay one
	}
	switch n := n.(type) {
	case *ast.FuncDecl:
		w.entry(n.Pos(), n.Body)
	case *ast.FuncLit:
		w.entry(n.Pos(), n.Body)
	case *ast.ForStmt:
		w.condition(n.Cond)
		w.emptyLoop(n.Body)
	case *ast.RangeStmt:
		w.emptyLoop(n.Body)
	case *ast.BlockStmt:
		w.statements(n.List)
	case *ast.CaseClause:
		w.file.Insert(n.Colon+1, w.hit(n.Pos(), n.Colon)+";")
		w.statements(n.Body)
	case *ast.CommClause:
		w.file.Insert(n.Colon+1, w.hit(n.Pos(), n.Colon)+";")
		w.statements(n.Body)
	case *ast.IfStmt:
		w.condition(n.Cond)
		if next, ok := n.Else.(*ast.IfStmt); ok {
			w.file.Wrap(next, "{"+w.hit(next.Pos(), next.Body.Lbrace)+";", "}")
		}
	case *ast.BinaryExpr:
		if logical(n) {
			w.condition(n.X)
			w.condition(n.Y)
		}
		w.relation(n)
	case *ast.CallExpr:
		w.search(n)
	}
	return true
}

func (w weaver) entry(start token.Pos, body *ast.BlockStmt) {
	if body != nil {
		w.file.Insert(body.Lbrace+1, w.hit(start, body.Lbrace)+";")
	}
}

// emptyLoop makes sure that every loop takes steps.
func (w weaver) emptyLoop(body *ast.BlockStmt) {
	if len(body.List) == 0 {
		w.file.Insert(body.Lbrace+1, fmt.Sprintf("%sHit(%d);", w.prefix, w.sites(1)))
	}
}

func (w weaver) statements(list []ast.Stmt) {
	for _, s := range list {
		switch s.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			continue
		}
		at := s.Pos()
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
			s = labeled.Stmt
			switch s.(type) {
			case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
				// The label must stay on these, so a goto to it is not counted.
			default:
				at = labeled.Colon + 1
			}
		}
		w.file.Insert(at, w.hit(s.Pos(), headerEnd(s))+";"+w.cases(s))
	}
}

// headerEnd returns where the first block inside a statement opens, or else the statement's end.
func headerEnd(s ast.Stmt) token.Pos {
	end := s.End()
	ast.Inspect(s, func(n ast.Node) bool {
		if block, ok := n.(*ast.BlockStmt); ok {
			end = min(end, block.Lbrace)
		}
		return n != nil && n.Pos() < end
	})
	return end
}

// hit returns the call that counts a new statement.
func (w weaver) hit(from, to token.Pos) string {
	s := w.stretch(w.sites(1), from, to)
	w.Statements = append(w.Statements, s)
	return fmt.Sprintf("%sHit(%d)", w.prefix, s.Site)
}

func (w weaver) stretch(site uint32, from, to token.Pos) Statement {
	fset := w.file.Package().Fset
	return Statement{Site: site, File: w.file.Name, First: fset.PositionFor(from, false).Line, Last: fset.PositionFor(to, false).Line}
}

// sites returns the first of n new site numbers.
func (p *Pass) sites(n uint32) uint32 {
	p.Next += n
	return p.Next - n
}
