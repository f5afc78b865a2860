package monitors

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/specs"
)

// findAttempts finds the functions whose failure abandons output: those that make an object of a spec that
// asks, themselves or through constructors of their own package, and do not return it. It goes by names, and
// errs towards too many, which costs only time.
func (w *weaver) findAttempts() error {
	makers := map[string][]*specs.Call{} // by import path
	var marks []string
	for e, c := range w.calls {
		if e.Kind == specs.Create && e.Spec.Abandons() && c.Package != "" && !w.pkg.Std {
			makers[c.Package] = append(makers[c.Package], c)
			if marks = append(marks, `"`+c.Package+`"`); c.Package == w.pkg.ImportPath {
				marks = append(marks, c.Name)
			}
		}
	}
	constructors, done := map[string]bool{}, map[*ast.BlockStmt]bool{}
	writers := map[string]bool{} // the types of writer that constructors return
	for known := -1; known < len(constructors); marks = slices.AppendSeq(slices.AppendSeq(marks, maps.Keys(constructors)), maps.Keys(writers)) {
		known = len(constructors)
		files, err := w.pkg.Parsed(slices.Compact(slices.Sorted(slices.Values(marks)))...)
		if err != nil {
			return err
		}
		for _, f := range files {
			imports := f.ImportPaths()
			imports[""] = w.pkg.ImportPath
			for _, fn := range functions(f) {
				if fn.name != "" && writers[fn.writerResult()] { // it may get one from a func value
					constructors[fn.name] = true
				}
				if done[fn.body] || !fn.calls(func(qualifier, name string) bool {
					return constructors[name] && imports[qualifier] == "" || qualifier == "" && constructors[name] || makes(makers, imports, qualifier, name)
				}) {
					continue
				}
				results := f.Vars(fn.typ.Results)
				// A deferred call would keep a constructor from being inlined, so it needs an error to be worth one.
				if done[fn.body] = true; fn.errorResult() != nil || fn.startsGoroutine() || !slices.ContainsFunc(results, mayRefer) {
					w.attempts = append(w.attempts, fn)
				}
				if len(results) > 0 && strings.HasPrefix(strings.ToLower(fn.name), "new") || slices.ContainsFunc(results, isPointer) && fn.name != "" {
					if constructors[fn.name] = true; fn.writerResult() != "" {
						writers[fn.writerResult()] = true
					}
				}
			}
		}
	}
	return nil
}

// writerResult returns the type of the function's first result, if that is a pointer to a writer by its name.
func (fn function) writerResult() string {
	if results := fn.file.Vars(fn.typ.Results); len(results) > 0 && isPointer(results[0]) && strings.HasSuffix(fn.file.Text(results[0].Type), "Writer") {
		return fn.file.Text(results[0].Type)
	}
	return ""
}

func isPointer(v rewrite.Var) bool {
	_, ok := v.Type.(*ast.StarExpr)
	return ok
}

func mayRefer(v rewrite.Var) bool {
	_, isSlice := v.Type.(*ast.ArrayType)
	return !isSlice && types.Universe.Lookup(types.ExprString(v.Type)) == nil
}

// errorResult returns the function's last result, if that is an error, or a pointer to a type whose name
// says that it is one.
func (fn function) errorResult() *rewrite.Var {
	results := fn.file.Vars(fn.typ.Results)
	if len(results) == 0 {
		return nil
	}
	last := &results[len(results)-1]
	if typ := fn.file.Text(last.Type); typ == "error" || isPointer(*last) && (strings.HasSuffix(typ, "Error") || strings.HasSuffix(typ, "Err")) {
		return last
	}
	return nil
}

// makes reports whether a call may lead to a creation event. NewWriter is taken to call NewWriterSize.
func makes(makers map[string][]*specs.Call, imports map[string]string, qualifier, name string) bool {
	for importName, path := range imports {
		for _, c := range makers[path] {
			if c.Form == specs.Method && c.Name == name || (importName == qualifier || importName == ".") && name != "" && strings.HasPrefix(c.Name, name) {
				return true
			}
		}
	}
	return false
}

func (fn function) calls(wanted func(qualifier, name string) bool) bool {
	for n := range ast.Preorder(fn.body) {
		if call, ok := n.(*ast.CallExpr); ok && wanted(calleeName(call)) {
			return true
		}
	}
	return false
}

// weaveAttempt makes a function tell the runtime when it starts, and whether it has failed.
func (w *weaver) weaveAttempt(fn function) {
	result := w.pkg.Fresh("NoError") // the function may have a parameter named nil
	if v := fn.errorResult(); v != nil {
		result = "&" + v.Name()
	}
	fn.file.Insert(fn.body.Lbrace+1, " "+w.pkg.Fresh("Attempt")+"("+result+"); defer "+w.pkg.Fresh("Conclude")+"("+result+");")
	ast.Inspect(fn.body, func(n ast.Node) bool {
		if branch, ok := n.(*ast.IfStmt); ok && fn.errorResult() == nil && returnsOnError(fn.file, branch) {
			fn.file.Insert(branch.Body.Lbrace+1, " "+w.pkg.Fresh("Fail")+"();")
		} else if ok && testsContext(fn.file, branch.Cond) {
			w.failIfEnded(fn.file, branch.Cond)
		}
		_, literal := n.(*ast.FuncLit)
		return !literal
	})
}

// weaveContextTests treats a function that only tests a context, such as isCancelled(r), like that test in an attempt.
func (w *weaver) weaveContextTests() error {
	if len(w.attempts) == 0 {
		return nil
	}
	files, err := w.pkg.Parsed(".Err() != nil", ".Err() == nil")
	for _, f := range files {
		for _, fn := range functions(f) {
			if len(fn.body.List) != 1 || fn.typ.Results.NumFields() != 1 || f.Text(fn.typ.Results.List[0].Type) != "bool" {
				continue
			}
			if ret, ok := fn.body.List[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 && testsContext(f, ret.Results[0]) {
				w.failIfEnded(f, ret.Results[0])
			}
		}
	}
	return err
}

func (w *weaver) failIfEnded(f *rewrite.File, test ast.Expr) {
	ended := "0 " + test.(*ast.BinaryExpr).Op.String() + " 1" // the function may have its own true and false
	f.Wrap(test, w.pkg.Fresh("FailIf")+"("+ended+", ", ")")
}

// testsContext recognises ctx.Err() == nil and its opposite. A function that branches on that gives up if the context has ended.
func testsContext(f *rewrite.File, condition ast.Expr) bool {
	test, ok := condition.(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL && test.Op != token.NEQ || f.Text(test.Y) != "nil" {
		return false
	}
	asked := strings.ToLower(f.Text(test.X))
	return strings.HasSuffix(asked, "ctx.err()") || strings.HasSuffix(asked, "context().err()")
}

// returnsOnError recognises if err != nil { ...; return }, which is how a function without an error result fails.
func returnsOnError(f *rewrite.File, branch *ast.IfStmt) bool {
	if len(branch.Body.List) == 0 {
		return false
	}
	_, returns := branch.Body.List[len(branch.Body.List)-1].(*ast.ReturnStmt)
	tested, isTest := strings.CutSuffix(f.Text(branch.Cond), " != nil")
	tested = tested[strings.LastIndexAny(tested, " .")+1:]
	return returns && isTest && (tested == "err" || strings.HasSuffix(tested, "Err"))
}

func (fn function) startsGoroutine() bool {
	for n := range ast.Preorder(fn.body) {
		if _, ok := n.(*ast.GoStmt); ok {
			return true
		}
	}
	return false
}
