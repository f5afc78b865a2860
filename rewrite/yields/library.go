package yields

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/heddle/heddle/runtime/library"
)

// This file weaves calls that go, or may go, into the standard library, whose own code has no yield points for
// plain memory. Each lends its receiver and its arguments, and the runtime finds what can be reached from them.

func (w *weaver) isLibraryCall(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	fn := typeutil.StaticCallee(w.Info, call)
	return fn != nil && w.nature(fn) != library.Woven
}

// reaches reports whether a value of type t can point to memory that may change.
func reaches(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if object := named.Obj(); object.Pkg() == nil || library.OfType(object.Pkg().Path(), object.Name()) == library.Modelled {
			return false
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		named, ok := types.Unalias(t.Elem()).(*types.Named)
		return !ok || named.Obj().Pkg() == nil || library.OfType(named.Obj().Pkg().Path(), named.Obj().Name()) != library.Modelled
	case *types.Slice, *types.Map, *types.Interface:
		return true
	case *types.Basic:
		return t.Kind() == types.UnsafePointer
	case *types.Array:
		return reaches(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return reaches(f.Type()) })
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return reaches(v.Type()) })
	}
	return false
}

func startsWith(name, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return strings.HasPrefix(name, p) })
}

// mention weaves the use of a name that stands for something which no schedule controls.
func (w *weaver) mention(id *ast.Ident) {
	object := w.Uses[id]
	if object == nil || object.Pkg() == nil {
		return
	}
	switch path := object.Pkg().Path(); {
	case path == "crypto/rand", path == "hash/maphash" && id.Name == "MakeSeed":
		w.warn("Dice")
	case w.unwritten[object], library.Among(path, "weak runtime/metrics runtime/pprof"),
		path == "runtime" && library.Among(id.Name, "NumGoroutine GoroutineProfile ReadMemStats SetFinalizer AddCleanup"):
		w.unseen()
	}
}

// callee weaves the function of a call, and what it does with its arguments.
func (w *weaver) callee(call *ast.CallExpr, r region) {
	values := r
	values.when = now
	fn, _ := typeutil.Callee(w.Info, call).(*types.Func)
	if fn == nil {
		w.functionValue(call.Fun, values)
		w.value(call.Fun, values)
		return
	}
	method, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if s := w.Selections[method]; s == nil || s.Kind() != types.MethodVal {
		method = nil
	}
	var blind bool
	if method != nil && isAbstract(fn) {
		blind = w.abstractArguments(fn, call, r)
	} else if w.nature(fn) != library.Woven || isAbstract(fn) {
		w.arguments(fn, call, r)
	}
	if method == nil {
		w.state(fn, call, r)
		w.value(call.Fun, values)
		return
	}
	w.mention(method.Sel)
	w.selector(method, w.receiver(method, blind, r), values)
}

func isAbstract(fn *types.Func) bool {
	receiver := fn.Signature().Recv()
	return receiver != nil && types.IsInterface(receiver.Type())
}

// functionValue weaves a function that is about to be called, and may turn out to be the library's.
func (w *weaver) functionValue(e ast.Expr, r region) {
	signature, ok := core(w.TypeOf(e)).Underlying().(*types.Signature)
	if _, literal := ast.Unparen(e).(*ast.FuncLit); !ok || literal {
		return
	}
	how := library.Quiet | library.Later
	if reaches(signature.Params()) {
		how |= library.Writes
	}
	switch object := w.named(e).(type) {
	case *types.Func: // it may be generic, and so no value yet
		if n := w.nature(object); n > library.Plain || n == library.Plain && how&library.Writes != 0 {
			w.unseen()
		}
		return
	case *types.Var:
		if use := w.vars[object]; use != nil && use.literal && use.assigned == 0 && !use.addressed {
			return
		}
	}
	if !w.readsShared(e, false) {
		r = region{} // no call can change which function it is
	}
	w.through(use{function: "Lend", how: how}, e, r)
}

// named returns the variable or the function that e names, or nil.
func (w *weaver) named(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return w.Uses[e]
	case *ast.SelectorExpr:
		if w.Selections[e] == nil {
			return w.Uses[e.Sel]
		}
	case *ast.IndexExpr:
		if fn, ok := w.named(e.X).(*types.Func); ok {
			return fn
		}
	case *ast.IndexListExpr:
		return w.named(e.X)
	}
	return nil
}

// methodValue weaves the receiver of a method that is called at some other time, and reports whether it has.
func (w *weaver) methodValue(e *ast.SelectorExpr, r region) bool {
	s := w.Selections[e]
	return s != nil && s.Kind() == types.MethodVal && w.receiver(e, true, r)
}

// receiver lends the receiver of a method that may be the library's, and reports whether it has. The call is
// blind if more happens than that says.
func (w *weaver) receiver(e *ast.SelectorExpr, blind bool, r region) bool {
	s := w.Selections[e]
	fn := s.Obj().(*types.Func)
	u, nature, name := use{function: "Lend"}, w.nature(fn), fn.Name()
	declared := fn.Signature().Recv().Type()
	switch {
	case fn.Pkg() != nil && fn.Pkg().Path() == "testing" && library.Among(name, "Setenv Chdir") && len(s.Index()) == 1:
		u.how = library.State | library.Writes
	case fn.Pkg() != nil && fn.Pkg().Path() == "testing" && name == "Cleanup" && is[*types.Pointer](w.TypeOf(e.X)):
		w.through(use{function: "Writing"}, e.X, r) // their order counts
		return true
	case nature == library.Modelled || nature == library.Woven && !isAbstract(fn) || !reaches(declared):
		return false
	case nature == library.Plain && fn.Pkg().Path() == "reflect" && !isAbstract(fn):
		if library.Among(name, "Kind Type IsValid NumField NumMethod Field FieldByName Addr") || strings.HasPrefix(name, "Can") {
			return false
		} else if startsWith(name, "Set Clear Grow Call Next Reset") {
			u.how = library.Writes
		}
	case nature == library.Logger && !isAbstract(fn):
		if u.how = library.Logs; strings.HasPrefix(name, "Set") {
			u.how |= library.Writes
		}
	case !onlyLooks(fn):
		u.how = library.Writes
	}
	if isAbstract(fn) || len(s.Index()) > 1 {
		u.how |= library.Methods
	}
	if blind {
		u.how |= library.Later
	}
	t := w.TypeOf(e.X)
	u.address = !is[*types.Pointer](t) && w.Types[e.X].Addressable() && (len(s.Index()) > 1 || takesAddress(w.Info, e))
	w.through(u, e.X, r)
	return true
}

// onlyLooks reports whether the name of a method says that it changes nothing.
func onlyLooks(fn *types.Func) bool {
	name := fn.Name()
	switch path := fn.Pkg().Path(); {
	case path == "flag": // String defines one
		return false
	case path == "container/list" && library.Among(name, "Front Back Next Prev"), path == "math/big" && library.Among(name, "Cmp Sign Int64 Uint64 BitLen"):
		return true
	}
	return library.Among(name, "String GoString Len Cap Size Bytes Available Buffered Has Equal Unwrap Clone Hostname Port Query Context") ||
		startsWith(name, "Marshal") || library.Among(name, "Get Values Encode") && is[*types.Map](fn.Signature().Recv().Type())
}

// abstractArguments lends the bytes that a method of an interface is given, if its name says what it does with
// them. It reports whether there are other arguments, which matters if the method is the library's.
func (w *weaver) abstractArguments(fn *types.Func, call *ast.CallExpr, r region) (blind bool) {
	if w.nature(fn) == library.Modelled {
		return false
	}
	for _, arg := range call.Args {
		t := w.TypeOf(arg)
		switch {
		case isBytes(t) && startsWith(fn.Name(), "Read Write Sum Put Uint Append"):
			if w.mayShareElements(arg) {
				w.through(use{function: "Lend", how: library.Flat | changes(fn.Name())}, arg, r)
			}
		case reaches(t):
			blind = true
		}
	}
	return blind
}

func isBytes(t types.Type) bool {
	slice, ok := core(t).Underlying().(*types.Slice)
	return ok && types.Identical(slice.Elem(), types.Typ[types.Byte])
}

// changes returns what a function of a plain package does to the first slice or map that it is given, or to
// what it is given as an empty interface if it takes one.
func changes(name string) library.Use {
	switch {
	case startsWith(name, "Append Expand"), name == "Sum":
		return library.Spare
	case startsWith(name, "Search") || strings.HasSuffix(name, "Sorted") || strings.HasPrefix(name, "Sorted"):
		return 0
	case startsWith(name, "Read Put Sort Stable Slice Ints Float64s Strings Reverse Delete Compact Copy Fill Swap Unmarshal Scan Sscan Fscan"),
		library.Among(name, "As Decode Encode EncodeRune"):
		return library.Writes
	}
	return 0
}

// arguments lends what a function of the library is given.
func (w *weaver) arguments(fn *types.Func, call *ast.CallExpr, r region) {
	signature, ok := w.TypeOf(call.Fun).(*types.Signature)
	if !ok || len(call.Args) == 0 {
		return
	}
	nature, params := w.nature(fn), signature.Params()
	if fn.Pkg() != nil && fn.FullName() == "runtime.Stack" && len(call.Args) == 2 {
		if all := w.Types[call.Args[1]].Value; all == nil || constant.BoolVal(all) {
			w.unseen()
		}
	}
	if tuple, ok := w.TypeOf(call.Args[0]).(*types.Tuple); ok {
		if nature != library.Modelled && reaches(tuple) {
			w.unseen()
		}
		return
	}
	first := true
	for i, arg := range call.Args {
		at := min(i, params.Len()-1)
		param := params.At(at).Type()
		if slice, ok := param.(*types.Slice); ok && signature.Variadic() && at == params.Len()-1 && (!call.Ellipsis.IsValid() || isAny(slice.Elem())) {
			param = slice.Elem()
		}
		switch t := w.TypeOf(arg); {
		case is[*types.Signature](param) && nature == library.Plain && w.isLibraryCall(arg): // an iterator that is used at once
		case is[*types.Signature](param):
			values := r
			values.when = now
			w.functionValue(arg, values)
		case nature == library.Modelled || isElement(fn, at) || !reaches(param):
		default:
			how, used := useOf(fn, nature, param, first)
			if first = first && !w.isSliceLike(t) && !w.isMap(arg); used && w.mayLend(arg, how) {
				w.through(use{function: "Lend", how: how}, arg, r)
			}
		}
	}
}

func isAny(t types.Type) bool {
	i, ok := t.Underlying().(*types.Interface)
	return ok && i.Empty()
}

// isElement reports whether a parameter of a generic function can be of any type, so that it cannot look inside.
func isElement(fn *types.Func, at int) bool {
	params := fn.Origin().Signature().Params()
	if at >= params.Len() {
		return false
	}
	param, ok := params.At(at).Type().(*types.TypeParam)
	return ok && core(param) == param
}

// useOf says what a function does with a parameter. It is the first unless a slice or a map comes before it.
func useOf(fn *types.Func, nature library.Nature, param types.Type, first bool) (how library.Use, used bool) {
	path, name := fn.Pkg().Path(), fn.Name()
	known := nature == library.Plain || nature == library.Logger || strings.HasPrefix(name, "Write")
	takesAny := slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool { return isAny(v.Type()) })
	switch {
	case nature == library.Logger && library.Among(name, "SetOutput SetDefault") && fn.Signature().Recv() == nil:
		return library.Sink | library.Quiet | library.Methods, true
	case isAny(param) && (strings.HasPrefix(path, "container/") || path == "reflect" && library.Among(name, "ValueOf TypeOf")):
		return 0, false
	case isAny(param) && path == "sort":
		return library.Flat | changes(name), true
	case isAny(param) && known && (changes(name) != library.Writes || name == "Encode"):
		return library.Deep, true
	case isAny(param):
		return library.Deep | library.Writes, true
	case types.IsInterface(param) && !library.Among(path, "slices maps"):
		return library.Methods | library.Writes, true
	case !known || is[*types.Pointer](param):
		return library.Writes, true
	case first && (!takesAny || name != "Unmarshal" && name != "Decode"):
		how = changes(name)
	}
	if library.Among(path, "slices maps") && library.Among(name, "Insert Replace") && first {
		how |= library.Writes | library.Spare
	} else if path == "maps" && library.Among(name, "All Keys Values") {
		how |= library.Ordered
	}
	if library.Among(path, "slices maps sort") || isBytes(param) {
		how |= library.Flat
	}
	return how, true
}

// mayLend reports whether a use of e can reach shared memory.
func (w *weaver) mayLend(e ast.Expr, how library.Use) bool {
	t := w.TypeOf(e)
	if how&(library.Deep|library.Sink) != 0 && is[*types.Pointer](t) {
		return true
	}
	if slice, ok := core(t).Underlying().(*types.Slice); ok && (how&library.Flat != 0 || !reaches(slice.Elem())) {
		return w.mayShareElements(e)
	}
	return reaches(t)
}

// state weaves what a function does to the variables of the standard library, such as the environment.
func (w *weaver) state(fn *types.Func, call *ast.CallExpr, r region) {
	nature, signature := w.nature(fn), fn.Signature()
	if nature != library.Unknown && nature != library.Logger || signature.TypeParams().Len() > 0 ||
		slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool { return v.Type() == types.Typ[types.Uintptr] }) {
		return // the compiler keeps a pointer alive as a uintptr only in a direct call
	}
	how := library.State
	if nature == library.Logger {
		how |= library.Logs
	}
	if name := fn.Name(); startsWith(name, "Set Unset Clear Register Add Handle") && name != "SetCookie" ||
		fn.Pkg().Path() == "flag" && !library.Among(name, "Lookup Parsed Arg Args NArg NewFlagSet") {
		how |= library.Writes
	}
	w.through(use{function: "Lend", how: how}, call.Fun, r)
}
