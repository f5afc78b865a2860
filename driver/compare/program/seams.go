package program

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
)

// seams hands the harness the calls that would end the process or tell a line number, and a command's main.
// It also tells the harness of the statements that may change another package's state.
func seams(v *changes.Version, pkg *changes.Package) string {
	prefix := pkg.Source.Fresh("")
	for _, d := range pkg.Decls {
		fn, ok := d.Node.(*ast.FuncDecl)
		if ok && d.Name == "main" && pkg.Name == "main" {
			d.File.Insert(fn.Body.Lbrace+1, prefix+"Serve();")
		}
		if spec, ok := d.Node.(*ast.ValueSpec); ok && spec.Names[0].Name != d.Name {
			continue // the declaration of its first name is the same
		}
		o := outsider{v, d, prefix + "Outside"}
		ast.Inspect(d.Node, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				if f, ok := pkg.Typed.Uses[n.Sel].(*types.Func); ok && (f.FullName() == "os.Exit" || f.FullName() == "runtime.Caller") {
					d.File.Wrap(n, prefix+f.Name()+"(", ")") // the original keeps its import in use
				}
			case *ast.BlockStmt:
				o.note(n.List)
			case *ast.CaseClause:
				o.note(n.Body)
			case *ast.CommClause:
				o.note(n.Body)
			}
			return true
		})
	}
	return strings.ReplaceAll(`
func @Serve() { ‹harness›Serve() }

func @Outside(member string, values ...interface{}) { ‹harness›Outside(member, values...) }

func @Exit(func(int)) func(int) { return ‹harness›Exit }

func @Caller(f func(int) (uintptr, string, int, bool)) func(int) (uintptr, string, int, bool) { return ‹harness›Caller }

`, "@", prefix)
}
