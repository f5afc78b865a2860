package yields

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// This file weaves calls into the standard library, whose own code has no yield points for plain memory.

// arguments weaves what a function of the library does to the slices, maps and buffers that it is given.
func (w *weaver) arguments(call *ast.CallExpr, r region) {
	fn, ok := typeutil.Callee(w.Info, call).(*types.Func)
	if !ok || fn.Pkg() == nil || !worksOnArguments(fn.Pkg().Path()) {
		return
	}
	access := "Reading"
	if changesArgument(fn) {
		access = "Writing"
	}
	for _, arg := range call.Args {
		switch {
		case w.isMap(arg):
			w.through(access, arg, r)
		case w.mayShareElements(arg):
			w.through(access+"All", arg, r)
		case isBuffer(w.TypeOf(arg)):
			w.through("Writing", arg, r)
		}
		if w.isMap(arg) || w.isSliceLike(w.TypeOf(arg)) {
			access = "Reading"
		}
	}
}

func worksOnArguments(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return slices.Contains([]string{"slices", "maps", "sort", "bytes", "strings", "bufio", "fmt", "io", "encoding"}, first)
}

// changesArgument reports whether a function writes to the first slice or map that it is given.
func changesArgument(fn *types.Func) bool {
	name := fn.Name()
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	}
	switch fn.Pkg().Path() {
	case "slices", "maps":
		return starts("Sort", "Reverse", "Delete", "Insert", "Replace", "Compact", "Copy")
	case "sort":
		return !starts("Search") && !strings.HasSuffix(name, "Sorted")
	}
	return starts("Put", "Read")
}

// isBuffer reports whether t points to one of the library's containers and codecs.
func isBuffer(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := types.Unalias(pointer.Elem()).(*types.Named)
	return ok && named.Obj().Pkg() != nil && isUnguarded(named.Obj().Pkg().Path())
}

// receiver weaves a call of a method of one of the standard library's containers and codecs. Their own code
// has no yield points, and they are not safe to share, so the call counts as a write to the receiver.
func (w *weaver) receiver(fun ast.Expr, r region) {
	e, ok := ast.Unparen(fun).(*ast.SelectorExpr)
	if !ok {
		return
	}
	s := w.Selections[e]
	if s == nil || s.Kind() != types.MethodVal || len(s.Index()) > 1 || s.Obj().Pkg() == nil || !isUnguarded(s.Obj().Pkg().Path()) {
		return
	}
	if is[*types.Pointer](w.TypeOf(e.X)) {
		w.through("Writing", e.X, r)
	} else if takesAddress(w.Info, e) && (!r.late(e.X) || !w.readsShared(e.X, true)) {
		w.Wrap(e.X, w.call("Writing")+"& ", ")")
	}
}

func isUnguarded(path string) bool {
	switch first, _, _ := strings.Cut(path, "/"); first {
	case "bytes", "strings", "bufio", "container", "archive", "compress":
		return true
	}
	return path == "encoding/csv" || path == "encoding/json" || path == "math/rand" || path == "math/rand/v2" || path == "text/tabwriter"
}
