// Package tracing is the pass that makes a package record its events.
//
// A function records its entry, and defers the record of its exit. Everything else is one call at the start of
// a branch, an iteration or a call site. Nothing marks their ends: each site knows its depth in its function, so
// the next record tells a reader what has ended. No break, goto, return or panic can then unbalance a trace.
package tracing

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/rewrite"
)

// A Pass traces the packages that its function chooses.
type Pass func(*rewrite.Package) bool

//go:embed prelude.go.txt
var prelude string

// A weaver weaves one package.
type weaver struct {
	pkg *rewrite.Package
	rewrite.Typed
	prefix  string
	sites   []site
	classes []class                 // the first is the package's own
	classOf map[*types.TypeName]int // indexes classes
	arities map[int]bool            // of the calls whose results are handed on; 0 if a mark comes first
	enums   map[*types.Named]string // the constants of each type
	taken   map[types.Object]bool   // variables whose address is taken
}

type site struct {
	text  string
	class int
}

// Weave implements [rewrite.Pass].
func (chosen Pass) Weave(p *rewrite.Package) error {
	if !chosen(p) {
		return nil
	}
	typed, err := p.Types()
	if err != nil {
		return err
	}
	w := &weaver{
		pkg: p, Typed: typed, prefix: p.Fresh("Trace"), classes: []class{{name: typed.Package.Name(), path: p.ImportPath}},
		classOf: map[*types.TypeName]int{}, arities: map[int]bool{}, enums: map[*types.Named]string{}, taken: map[types.Object]bool{},
	}
	for _, f := range p.Files {
		if syntax, _ := f.Syntax(); !strings.HasPrefix(filepath.Base(f.Name), "_cgo_") { // Types has parsed it
			w.weaveFile(f, syntax)
		}
	}
	if len(w.sites) > 0 {
		p.Add("heddle_trace_sites.go", w.support())
	}
	return nil
}

// A file is a source file that is being woven.
type file struct {
	*weaver
	*rewrite.File
	generics bool
	ids      int
	marks    []*ast.Comment // those that are still to be placed
}

func (w *weaver) weaveFile(source *rewrite.File, syntax *ast.File) {
	allows := func(v string) bool { return v == "" || version.Compare(v, "go1.18") >= 0 }
	f := &file{weaver: w, File: source, generics: allows(w.pkg.Lang) && allows(w.FileVersions[syntax]), marks: marksOf(syntax)}
	for _, decl := range syntax.Decls {
		fn, _ := decl.(*ast.FuncDecl)
		if fn != nil && (fn.Body == nil || fn.Name.Name == "_" || restricted(syntax, fn)) {
			continue
		}
		w.findAddresses(decl)
		var outer *function
		if fn != nil {
			outer = f.declared(fn)
		}
		ast.Inspect(decl, func(n ast.Node) bool {
			if literal, ok := n.(*ast.FuncLit); ok {
				f.literal(literal, outer)
			}
			return true
		})
	}
	for _, c := range f.marks {
		w.pkg.Warnings = append(w.pkg.Warnings, fmt.Sprintf("%s: this mark is not traced: it needs one name, and a place where a statement could run", f.Position(c.Pos())))
	}
}

// restricted reports whether a directive says that the function runs where Go's runtime may not be called.
func restricted(file *ast.File, fn *ast.FuncDecl) bool {
	after := file.Name.End() // a directive counts even if a blank line follows it
	if i, _ := slices.BinarySearchFunc(file.Decls, fn, func(d ast.Decl, fn *ast.FuncDecl) int { return int(d.Pos() - fn.Pos()) }); i > 0 {
		after = file.Decls[i-1].End()
	}
	first, _ := slices.BinarySearchFunc(file.Comments, after, func(g *ast.CommentGroup, after token.Pos) int { return int(g.Pos() - after) })
	for _, group := range file.Comments[first:] {
		if group.Pos() > fn.Pos() {
			break
		}
		for _, c := range group.List {
			switch directive, _, _ := strings.Cut(strings.TrimSpace(c.Text), " "); directive {
			case "//go:nosplit", "//go:norace", "//go:systemstack", "//go:nowritebarrier", "//go:nowritebarrierrec", "//go:uintptrkeepalive", "//go:cgo_unsafe_args":
				return true
			}
		}
	}
	return false
}

// support returns the file that declares what woven code uses.
func (w *weaver) support() []byte {
	var b strings.Builder
	b.WriteString(prelude)
	for _, n := range slices.Sorted(maps.Keys(w.arities)) {
		b.WriteString(relay(n))
	}
	unsafe := w.prefix + "Unsafe"
	declarations := strings.NewReplacer("_heddle", w.prefix, "unsafe.", unsafe+".").Replace(b.String())
	out := fmt.Appendf(nil, "%spackage %s\n\nimport %s \"unsafe\"\n\n%s\n", rewrite.Generated("trace.go", 1), w.Package.Name(), unsafe, declarations)
	for i, class := range w.classes {
		out = fmt.Appendf(out, "const %sClass%d = %q\n", w.prefix, i, class.definition())
	}
	out = fmt.Appendf(out, "\nvar %sSites = [...]%[1]sSite{\n", w.prefix)
	for _, s := range w.sites {
		out = fmt.Appendf(out, "\t{text: %q, class: %sClass%d},\n", s.text, w.prefix, s.class)
	}
	return append(out, "}\n"...)
}

// relay declares the function that hands on the n results of a call, so that a mark can follow the call.
func relay(n int) string {
	switch n {
	case 0:
		return "\nfunc _heddleFirst[T interface{}](_ struct{}, v T) T { return v }\n"
	case 1:
		return "\nfunc _heddleThen[T interface{}](v T, _ struct{}) T { return v }\n"
	}
	list := func(format, separator string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = strings.ReplaceAll(format, "#", strconv.Itoa(i))
		}
		return strings.Join(items, separator)
	}
	return fmt.Sprintf(`
type _heddleResults%d[%s interface{}] struct{ %s }

func _heddleHold%[1]d[%[2]s interface{}](%[4]s) _heddleResults%[1]d[%[2]s] { return _heddleResults%[1]d[%[2]s]{%[5]s} }

func (r _heddleResults%[1]d[%[2]s]) then(struct{}) (%[2]s) { return %[6]s }
`, n, list("T#", ", "), list("v# T#", "; "), list("v# T#", ", "), list("v#", ", "), list("r.v#", ", "))
}
