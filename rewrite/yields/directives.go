package yields

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/heddle/heddle/runtime/plan"
)

const directive = "heddle:explore"

// directives returns the declarations that carry the file's //heddle:explore comments into the program.
func (w *weaver) directives(file *ast.File) (code string, err error) {
	if !w.Contains(directive) {
		return "", nil
	}
	tests := map[*ast.CommentGroup]string{}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && strings.HasPrefix(fn.Name.Name, "Test") {
			tests[fn.Doc] = fn.Name.Name
		} else if ok && fn.Recv == nil && fn.Name.Name == "main" {
			tests[fn.Doc] = plan.ProgramTest
		}
	}
	for _, group := range file.Comments {
		var all []string
		for _, c := range group.List {
			// With a blank after the slashes it may be prose, unless it stands above a test.
			rest, ok := strings.CutPrefix(c.Text, "//"+directive)
			if !ok && tests[group] != "" {
				rest, ok = strings.CutPrefix(strings.TrimSpace(c.Text[2:]), directive)
			}
			if !ok {
				continue
			}
			if tests[group] == "" {
				return "", fmt.Errorf("%s: //%s must stand directly above a test function or main", w.Position(c.Pos()), directive)
			}
			all = append(all, strings.TrimSpace(rest))
			if _, err := plan.ReadDirective(strings.Join(all, " ")); err != nil {
				return "", fmt.Errorf("%s: //%s: %w", w.Position(c.Pos()), directive, err)
			}
		}
		if len(all) > 0 {
			code += fmt.Sprintf("\nvar _ = %sDirective(%q, %q)\n", w.prefix, tests[group], strings.Join(all, " "))
		}
	}
	return code, nil
}
