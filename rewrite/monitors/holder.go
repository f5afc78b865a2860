package monitors

import (
	"go/ast"
	"slices"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
)

// A holder is a function that returns an error, and works on writers that were made elsewhere: its
// parameters, or fields of its receiver. If it fails, their output is abandoned too.
type holder struct {
	function
	receiver *rewrite.Var
	fields   []string
	params   []rewrite.Var
}

// findHolders goes by the types that the specs which ask about abandonment give their first parameter.
func (w *weaver) findHolders() error {
	var writers, marks []string
	for _, s := range w.specs {
		if !w.pkg.Std && s.Abandons() && len(s.Params) > 0 {
			if path, name := pointee(s.Params[0].Type.Node, s.File.Imports); path != "" {
				writers, marks = append(writers, path+"."+name), append(marks, "*"+specs.ImportName(path)+"."+name)
			}
		}
	}
	isWriter := func(f *rewrite.File, t ast.Expr) bool {
		path, name := pointee(t, f.ImportPaths())
		return path != "" && slices.Contains(writers, path+"."+name)
	}
	files, err := w.pkg.Parsed(marks...)
	if err != nil {
		return err
	}
	fields := map[string][]string{} // by the name of their struct
	for _, f := range files {
		for name, list := range structs(f.Tree()) {
			for _, field := range list {
				if !isWriter(f, field.Type) {
					continue
				}
				if marks = append(marks, name+")"); len(field.Names) == 0 {
					_, embedded := pointee(field.Type, nil)
					fields[name] = append(fields[name], embedded)
				}
				for _, ident := range field.Names {
					fields[name] = append(fields[name], ident.Name)
				}
			}
		}
	}
	files, err = w.pkg.Parsed(marks...)
	for _, f := range files {
		for _, decl := range f.Tree().Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil {
				continue
			}
			h := holder{function: function{f, fn.Name.Name, fn.Type, fn.Body}}
			h.params = slices.DeleteFunc(f.Vars(fn.Type.Params), func(v rewrite.Var) bool { return !isWriter(f, v.Type) })
			if name, pointer, _ := rewrite.Receiver(fn); pointer {
				h.receiver, h.fields = &f.Vars(fn.Recv)[0], slices.DeleteFunc(slices.Clone(fields[name]), func(s string) bool { return s == "_" })
			}
			if h.errorResult() != nil && len(h.params)+len(h.fields) > 0 {
				w.holders = append(w.holders, h)
			}
		}
	}
	return err
}

// pointee takes *pkg.T apart.
func pointee(t ast.Node, imports map[string]string) (path, name string) {
	if star, ok := t.(*ast.StarExpr); ok {
		if sel, ok := star.X.(*ast.SelectorExpr); ok {
			if pkg, ok := sel.X.(*ast.Ident); ok {
				return imports[pkg.Name], sel.Sel.Name
			}
		}
	}
	return "", ""
}

// structs returns the fields of the struct types at the top level of a file.
func structs(file *ast.File) map[string][]*ast.Field {
	all := map[string][]*ast.Field{}
	for _, decl := range file.Decls {
		if gen, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range gen.Specs {
				if t, ok := spec.(*ast.TypeSpec); ok {
					if s, ok := t.Type.(*ast.StructType); ok {
						all[t.Name.Name] = s.Fields.List
					}
				}
			}
		}
	}
	return all
}

// weaveHolder passes the runtime the addresses of the variables, so that the woven code reads none of them.
func (w *weaver) weaveHolder(h holder) {
	giveUp := func(variable string) string {
		return " defer " + w.pkg.Fresh("GiveUp") + "(&" + h.errorResult().Name() + ", &" + variable + ");"
	}
	var code string
	for _, p := range h.params {
		code += giveUp(p.Name())
	}
	for _, field := range h.fields {
		code += " if " + h.receiver.Name() + " != nil {" + giveUp(h.receiver.Name()+"."+field) + " };"
	}
	h.file.Insert(h.body.Lbrace+1, code)
}
