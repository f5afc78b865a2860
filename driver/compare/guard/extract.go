package guard

import (
	"cmp"
	"go/ast"
	"go/token"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
)

// Extract returns a changed function as an entry: its text, then that of the declarations of its package
// that it leads to. Other packages' names stay undefined.
func Extract(repo string, revisions [2]string, set *changes.Set, t *changes.Target) Entry {
	e := Entry{Repo: repo, SHA: [2]string{revisions[0], cmp.Or(revisions[1], "working-tree")}}
	for v, fn := range t.Decls {
		var parts []string
		seen := map[ast.Decl]bool{}
		for _, d := range set.Versions[v].Reach([]changes.Key{t.Key}, true) {
			// A constant's value can depend on its place in a group, so groups stay whole.
			if d.Package == t.Package && d.Kind != token.CONST && d.Kind != token.FUNC && d.Top.(*ast.GenDecl).Lparen.IsValid() {
				if spec, ok := d.Node.(*ast.ValueSpec); !ok || len(spec.Names) == 1 {
					parts = append(parts, d.Kind.String()+" "+d.File.Text(d.Node))
					continue
				}
			}
			if d.Package == t.Package && !seen[d.Top] {
				seen[d.Top], parts = true, append(parts, d.File.Text(d.Top))
			}
		}
		e.Code[v] = strings.Join(parts, "\n\n") + "\n"
		for _, line := range t.Lines[v] {
			if last := len(e.Lines[v]) - 1; last >= 0 && e.Lines[v][last][1] == line-fn.Line {
				e.Lines[v][last][1]++
			} else {
				e.Lines[v] = append(e.Lines[v], Span{line - fn.Line + 1, line - fn.Line + 1})
			}
		}
	}
	return e
}
