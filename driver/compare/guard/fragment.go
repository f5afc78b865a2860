package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
)

// A Package is an entry that has been made to compile. Its arrays hold the old version, then the new.
type Package struct {
	Function  string    // "F" or "T.M"
	Code      [2]string // with a package clause and imports on its first line
	Undefined [2]string // a file that declares what the code leaves undefined
	Err       error
}

// clause starts each file.
const clause = "package change"

// A fragment is the code of one version.
type fragment struct {
	file   *rewrite.File
	syntax *ast.File
	// members holds, for each undeclared name, the selections made from it.
	members map[string][]*ast.SelectorExpr
	bare    map[string]bool // the undeclared names that are also used by themselves
}

// Complete makes a package of each entry. The arguments say where to ask go about the standard library.
func Complete(ctx context.Context, args gotool.Args, entries []Entry) ([]Package, error) {
	packages, fragments := make([]Package, len(entries)), make([][2]*fragment, len(entries))
	names := map[string]bool{}
	for i, e := range entries {
		p := &packages[i]
		for v := 0; v < 2 && cmp.Or(e.Err, p.Err) == nil; v++ {
			if fragments[i][v], p.Err = parseFragment([]string{"old", "new"}[v], e.Code[v]); p.Err == nil {
				for name := range fragments[i][v].members {
					names[name] = true
				}
				for _, spec := range fragments[i][v].syntax.Imports {
					path, _ := strconv.Unquote(spec.Path.Value)
					names[specs.ImportName(path)] = true
				}
			}
		}
		p.Err = cmp.Or(e.Err, p.Err)
	}
	std, err := loadLibrary(ctx, args, names)
	for i := 0; i < len(packages) && err == nil; i++ {
		if packages[i].Err == nil {
			packages[i].Err = packages[i].complete(fragments[i], std)
		}
	}
	return packages, err
}

func parseFragment(version, code string) (*fragment, error) {
	f := &fragment{members: map[string][]*ast.SelectorExpr{}, bare: map[string]bool{}}
	if head, err := parser.ParseFile(token.NewFileSet(), "", code, parser.PackageClauseOnly); err == nil {
		code = strings.Repeat("\n", strings.Count(code[:head.Name.End()-1], "\n")) + strings.TrimPrefix(code[head.Name.End()-1:], ";")
	}
	pkg := new(rewrite.Package)
	f.file = pkg.Include(version+"_code", []byte(clause+"; "+strings.TrimPrefix(code, "\uFEFF")))
	var err error
	if f.syntax, err = f.file.Syntax(); err != nil {
		return nil, fmt.Errorf("its code is not Go: %w", err)
	}
	// Only the parser's own resolution finds undeclared names in code that has no types yet.
	resolved, _ := parser.ParseFile(token.NewFileSet(), "", f.file.Src, 0)
	free := map[token.Pos]bool{}
	for _, ident := range resolved.Unresolved { //nolint:staticcheck // see above
		free[ident.Pos()-resolved.FileStart+f.syntax.FileStart] = types.Universe.Lookup(ident.Name) == nil
	}
	ast.Inspect(f.syntax, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if ident, ok := selector.X.(*ast.Ident); ok && free[ident.Pos()] {
				f.members[ident.Name] = append(f.members[ident.Name], selector)
				return false
			}
		} else if ident, ok := n.(*ast.Ident); ok && free[ident.Pos()] {
			f.bare[ident.Name] = true
		}
		return true
	})
	for _, spec := range f.syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if delete(f.members, specs.ImportName(path)); spec.Name != nil {
			delete(f.members, spec.Name.Name)
		}
	}
	return f, nil
}

func (f *fragment) function(name string) *ast.FuncDecl {
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && (name == "" || rewrite.DeclName(fn) == name) {
			return fn
		}
	}
	return nil
}

func (p *Package) complete(fragments [2]*fragment, std *library) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its undefined names could not be given types: %v", cause)
		}
	}()
	a, b := fragments[0].function(""), fragments[1].function("")
	if a == nil || b == nil {
		return errors.New("its code declares no function")
	}
	if p.Function = rewrite.DeclName(a); fragments[1].function(p.Function) == nil { // it was renamed
		ast.Inspect(fragments[1].syntax, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				n = call.Fun
				if selector, ok := n.(*ast.SelectorExpr); ok && b.Recv != nil && len(b.Recv.List[0].Names) == 1 && types.ExprString(selector.X) == b.Recv.List[0].Names[0].Name {
					n = selector.Sel
				}
			} else if n != b.Name {
				return true
			}
			if ident, ok := n.(*ast.Ident); ok && ident.Name == b.Name.Name {
				fragments[1].file.Replace(ident.Pos(), ident.End(), a.Name.Name)
			}
			return true
		})
	}
	for v, f := range fragments {
		for _, name := range slices.Sorted(maps.Keys(f.members)) {
			if fragments[0].bare[name] || fragments[1].bare[name] {
				continue
			}
			pkg, imported := std.find(name, f.members[name], fragments[1-v].members[name]), false
			for _, selector := range f.members[name] {
				if pkg == nil || pkg.Scope().Lookup(selector.Sel.Name) == nil {
					// Whether name is a package or a variable, its member can be declared by itself.
					f.file.Replace(selector.X.End(), selector.X.End()+1, "_")
				} else if !imported {
					imported = true
					f.file.Insert(f.syntax.Name.End(), fmt.Sprintf("; import %s %q", name, pkg.Path()))
				}
			}
		}
		code, err := f.file.Woven()
		if p.Code[v] = string(code); err != nil {
			return err
		}
	}
	p.Undefined, err = infer(p.Code, std)
	return err
}

// A library is the part of the standard library that some entries may use.
type library struct {
	types.Importer
	paths map[string][]string // by package name, the likeliest first
}

func loadLibrary(ctx context.Context, args gotool.Args, names map[string]bool) (*library, error) {
	type listing struct{ ImportPath, Export string }
	args.Packages = []string{"std"}
	all, err := gotool.List[listing](ctx, args, "-e", "-find", "-json=ImportPath")
	if err != nil {
		return nil, err
	}
	std := &library{paths: map[string][]string{}}
	args.Packages = []string{"errors"}
	for _, l := range all {
		path, name := l.ImportPath, specs.ImportName(l.ImportPath)
		if names[name] && !strings.Contains(path, "internal") && !strings.HasPrefix(path, "vendor/") {
			args.Packages = append(args.Packages, path)
			if std.paths[name] = append(std.paths[name], path); slices.Contains([]string{"math/rand", "text/template", "text/scanner", "runtime/pprof"}, path) {
				slices.Reverse(std.paths[name])
			}
		}
	}
	built, err := gotool.List[listing](ctx, args, "-e", "-export", "-deps", "-json=ImportPath,Export")
	std.Importer = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		i := slices.IndexFunc(built, func(l listing) bool { return l.ImportPath == path })
		if i < 0 {
			return nil, errors.New("it is not in the standard library")
		}
		return os.Open(built[i].Export)
	})
	return std, err
}

// find returns the package of a name that has most of the members that one version uses, and then most of
// those that the other does. It returns nil if none has any.
func (std *library) find(name string, own, other []*ast.SelectorExpr) (best *types.Package) {
	most := 0
	for _, path := range std.paths[name] {
		pkg, err := std.Import(path)
		score := 0
		for i, selector := range slices.Concat(own, other) {
			if err == nil && pkg.Scope().Lookup(selector.Sel.Name) != nil {
				if score++; i < len(own) {
					score += len(other)
				}
			}
		}
		if score > most {
			best, most = pkg, score
		}
	}
	return best
}
