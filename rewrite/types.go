package rewrite

import (
	"go/ast"
	"go/types"
)

// Typed is a package after type checking.
type Typed struct {
	*types.Info
	Package *types.Package
}

type checkResult struct {
	typed Typed
	err   error
}

// Types parses and type-checks the whole package, once.
func (p *Package) Types() (Typed, error) {
	if p.checked == nil {
		p.checked = p.check(true)
	}
	return p.checked.typed, p.checked.err
}

// Declarations is Types without function bodies, at about a third of the cost.
func (p *Package) Declarations() (Typed, error) {
	if p.checked != nil {
		return p.Types()
	}
	if p.declared == nil {
		p.declared = p.check(false)
	}
	return p.declared.typed, p.declared.err
}

func (p *Package) check(bodies bool) *checkResult {
	var files []*ast.File
	for _, f := range p.Files {
		syntax, err := f.Syntax()
		if err != nil {
			return &checkResult{err: err}
		}
		files = append(files, syntax)
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	if bodies {
		info.Uses = map[*ast.Ident]types.Object{}
		info.Types = map[ast.Expr]types.TypeAndValue{}
		info.Selections = map[*ast.SelectorExpr]*types.Selection{}
		info.Implicits = map[ast.Node]types.Object{}
		info.FileVersions = map[*ast.File]string{}
	}
	config := types.Config{
		Importer:         p.Importer,
		GoVersion:        p.Lang,
		Sizes:            types.SizesFor("gc", p.Arch),
		IgnoreFuncBodies: !bodies,
		FakeImportC:      true, // for readers; the compiler gets the output of cgo
	}
	pkg, err := config.Check(p.Path, p.Fset, files, info)
	return &checkResult{Typed{info, pkg}, err}
}
