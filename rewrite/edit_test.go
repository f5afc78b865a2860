package rewrite

import (
	"go/ast"
	"strings"
	"testing"
)

func parsed(t *testing.T, src string) (*File, *ast.FuncDecl) {
	t.Helper()
	f := new(Package).Include("/src/p.go", []byte("package p\n"+src))
	tree, err := f.Syntax()
	if err != nil {
		t.Fatal(err)
	}
	return f, tree.Decls[0].(*ast.FuncDecl)
}

func wantWoven(t *testing.T, f *File, want string) {
	t.Helper()
	if got, err := f.Woven(); err != nil || string(got) != "package p\n"+want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestWrapsNestInAnyOrder(t *testing.T) {
	f, fn := parsed(t, "func f() {a+b}")
	sum := fn.Body.List[0].(*ast.ExprStmt).X.(*ast.BinaryExpr)
	f.Wrap(sum.X, "x(", ")x")
	f.Wrap(sum, "outer(", ")outer")
	f.Insert(fn.Body.Rbrace, ";last")
	f.Wrap(sum.Y, "y(", ")y")
	f.Wrap(sum, "inner(", ")inner")
	f.Insert(fn.Body.Lbrace+1, "first;")
	wantWoven(t, f, "func f() {first;outer(inner(x(a)x+y(b)y)inner)outer;last}")
}

func TestReplaceKeepsLines(t *testing.T) {
	f, fn := parsed(t, "func f() {g(\n1,\n);h()}")
	call := fn.Body.List[0]
	f.Replace(call.Pos(), call.End(), "k()")
	wantWoven(t, f, "func f() {k()\n\n;h()}")
	f.Insert(call.Pos()+1, "x")
	if _, err := f.Woven(); err == nil || !strings.Contains(err.Error(), "overlap") {
		t.Errorf("got %v", err)
	}
}

func TestNames(t *testing.T) {
	f, fn := parsed(t, "func (*T) f(_heddle, _ int) error")
	for range 2 {
		f.Vars(fn.Recv)[0].Name()
		f.Vars(fn.Type.Params)[1].Name()
		f.Vars(fn.Type.Results)[0].Name()
	}
	wantWoven(t, f, "func (_heddle1V0 *T) f(_heddle, _heddle1V1 int) (_heddle1V2 error)")
}

func TestRelativeLineDirectives(t *testing.T) {
	for release, want := range map[string]string{"go1.26.8": "//line g.y:4", "go1.27.0": "//line /src/g.y:4"} {
		f, _ := parsed(t, "func f() {}\n//line g.y:4\nconst s = `\n//line g.y:5\n`")
		f.pkg.GoVersion = release
		got, err := f.ForCompiler()
		if err != nil || !strings.HasPrefix(string(got), "//line /src/p.go:1:1\n") || !strings.Contains(string(got), want+"\nconst s = `\n//line g.y:5") {
			t.Errorf("%s: got %q, %v", release, got, err)
		}
	}
}
