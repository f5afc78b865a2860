package guard

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/heddle/heddle/driver/compare/program"
)

// An inference gives types to the names that two versions of some code leave undefined.
//
// Each starts as a type of its own, a hole. The code is checked with these, and each use of a hole says
// something about it: that it is called, has a field, or must be the type of another operand. That is
// repeated until nothing more is learnt; then guesses fill the holes that are left.
type inference struct {
	std    *library
	fset   *token.FileSet
	code   [2]*ast.File
	holes  []*hole
	values map[string]*hole            // the types of the undefined variables and functions
	named  map[string]*hole            // all holes, by their names as types
	extra  map[string]map[string]*hole // the undefined methods of declared types

	info     *types.Info
	pkg      *types.Package
	progress bool
	guesses  []guess
}

// A hole is a type that is being worked out.
type hole struct {
	name     string
	hint     string // the name of a value that has it
	declared bool   // the code names it
	is       string // its source, once that is known
	nilable  bool
	members  map[string]*hole

	called    bool
	results   []*hole
	params    []string // "" where nothing is known yet
	uneven    bool     // calls differ in their number of arguments
	spread    bool
	types     map[int]types.Type // of the typed arguments
	constants []constantArgument
}

// A guess is what a hole may be, if nothing says otherwise. Lower ranks go first.
type guess struct {
	hole *hole
	rank int
	is   func() string
}

func (h *hole) open() bool { return h.is == "" && !h.called && h.members == nil }

func (in *inference) newHole(hint string) *hole {
	h := &hole{name: "heddleType" + strconv.Itoa(len(in.holes)), hint: hint}
	in.holes, in.named[h.name], in.progress = append(in.holes, h), h, true
	return h
}

// ErrTypes is the Err of a Package whose code is Go, but for which no types were found.
var ErrTypes = errors.New("it does not compile, with the types inferred for its undefined names")

// infer returns, for each version, a file that declares what it leaves undefined.
func infer(code [2]string, std *library) (files [2]string, err error) {
	const mostRounds = 400
	in := &inference{std: std, fset: token.NewFileSet(), values: map[string]*hole{}, named: map[string]*hole{}, extra: map[string]map[string]*hole{}}
	for v := range code {
		if in.code[v], err = parser.ParseFile(in.fset, []string{"old_code", "new_code"}[v], code[v], parser.SkipObjectResolution); err != nil {
			return files, err
		}
	}
	for round := 0; round < mostRounds; round++ {
		in.progress, in.guesses = false, nil
		for v := range in.code {
			in.learn(v, false)
		}
		if !in.progress && !in.guess() {
			break
		}
	}
	for v := range in.code {
		in.learn(v, true)
	}
	for v := range in.code {
		files[v] = in.render(v, true)
		if problems := in.check(v, files[v]); len(problems) > 0 {
			return files, fmt.Errorf("%w: %w", ErrTypes, problems[0])
		}
	}
	return files, nil
}

func (in *inference) check(version int, undefined string) (problems []types.Error) {
	file, err := parser.ParseFile(in.fset, "undefined", undefined, parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	in.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: in.std, Error: func(err error) {
		if problem, ok := errors.AsType[types.Error](err); ok {
			problems = append(problems, problem)
		}
	}}
	in.pkg, _ = config.Check("change", in.fset, []*ast.File{in.code[version], file}, in.info)
	return problems
}

// learn checks one version and looks at every use of a hole. The last time, it looks at arguments.
func (in *inference) learn(version int, last bool) {
	root := inspector.New([]*ast.File{in.code[version]}).Root()
	undefined := map[token.Pos]bool{}
	for _, problem := range in.check(version, in.render(version, false)) {
		undefined[problem.Pos] = undefined[problem.Pos] || strings.HasPrefix(problem.Msg, "undefined: ")
	}
	for c := range root.Preorder() {
		if ident, ok := c.Node().(*ast.Ident); ok && undefined[ident.Pos()] && in.named[ident.Name] == nil && in.values[ident.Name] == nil {
			if h := in.newHole(ident.Name); namesType(c) {
				h.name, h.declared, in.named[ident.Name] = ident.Name, true, h
			} else {
				in.values[ident.Name] = h
			}
		}
		if call, ok := c.Node().(*ast.CallExpr); ok && last {
			in.arguments(call)
		} else if !last {
			in.use(c)
		}
	}
}

// guess fills one hole, or else all that nothing is known of, and reports whether there was any.
func (in *inference) guess() bool {
	slices.SortStableFunc(in.guesses, func(a, b guess) int { return a.rank - b.rank })
	for _, g := range in.guesses {
		if g.hole.open() {
			g.hole.is = g.is()
			return true
		}
	}
	for _, h := range in.holes {
		if h.open() {
			h.is, in.progress = byName(h.hint), true
		}
	}
	return in.progress
}

func byName(name string) string {
	switch {
	case regexp.MustCompile(`(^|_)([Ee]rr|e$)|Err(or)?$`).MatchString(name):
		return "error"
	case regexp.MustCompile(`^(ok|found|exists|(is|has)[A-Z].*)$`).MatchString(name):
		return "bool"
	case regexp.MustCompile(`(?i)^n$|count|size|num|max|min|limit|len|total`).MatchString(name):
		return "int"
	}
	return "string"
}

// holeOf returns the hole that a type is, if its source is not known yet.
func (in *inference) holeOf(t types.Type) *hole {
	if t == nil {
		return nil
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == in.pkg {
		if h := in.named[named.Obj().Name()]; h != nil && h.is == "" && in.fset.Position(named.Obj().Pos()).Filename == "undefined" {
			return h
		}
	}
	return nil
}

// source returns a type in the harness's notation, or "" if it is not known or cannot be named at top level.
func (in *inference) source(t types.Type) string {
	if t == nil || t == types.Typ[types.UntypedNil] {
		return ""
	}
	usable := true
	var visit func(types.Type)
	visit = func(t types.Type) {
		switch t := t.(type) {
		case *types.TypeParam, *types.Tuple:
			usable = false
		case *types.Named:
			obj := t.Obj()
			usable = usable && (obj.Pkg() == nil || obj.Parent() == obj.Pkg().Scope() && (obj.Exported() || obj.Pkg() == in.pkg))
			for arg := range t.TypeArgs().Types() {
				visit(arg)
			}
		case interface{ Elem() types.Type }:
			visit(t.Elem())
		}
	}
	visit(t)
	text := strings.ReplaceAll(types.TypeString(types.Default(t), func(p *types.Package) string { return "‹" + p.Path() + "›" }), "›.", "›")
	if !usable || strings.Contains(text, "invalid type") {
		return ""
	}
	return strings.ReplaceAll(text, "‹change›", "")
}

// declares reports whether a version of the code declares a name itself.
func (in *inference) declares(version int, name string) (found bool) {
	for _, decl := range in.code[version].Decls {
		ast.Inspect(decl, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				found = found || n.Recv == nil && n.Name.Name == name
			case *ast.TypeSpec:
				found = found || n.Name.Name == name
			case *ast.ValueSpec:
				found = found || slices.ContainsFunc(n.Names, func(ident *ast.Ident) bool { return ident.Name == name })
			}
			_, general := n.(*ast.GenDecl)
			return general
		})
	}
	return found
}

// signature returns the parameters and results of a hole that is called, and the arguments that pass them on.
func (h *hole) signature(final bool) (params, args, results string) {
	for _, r := range h.results {
		results += r.name + ", "
	}
	if !final || h.uneven {
		return "a ...any", "a...", "(" + results + ")"
	}
	for i, p := range h.params {
		if p == "" {
			p = "any"
		}
		dots := ""
		if h.spread && i == len(h.params)-1 {
			p, dots = "..."+strings.TrimPrefix(p, "[]"), "..."
		}
		params, args = params+fmt.Sprintf("a%d %s, ", i, p), args+fmt.Sprintf("a%d%s, ", i, dots)
	}
	return params, args, "(" + results + ")"
}

// render returns the file that declares all that is known. In the final one, members that are called are
// methods, which hand their calls to variables.
func (in *inference) render(version int, final bool) string {
	var b strings.Builder
	for _, h := range in.holes {
		if h.declared && in.declares(version, h.name) {
			continue
		}
		switch params, _, results := h.signature(final); {
		case h.is != "" && h.declared && !strings.HasPrefix(h.is, "heddleType") && h.is != "error":
			fmt.Fprintf(&b, "type %s %s\n", h.name, h.is)
		case h.is != "":
			fmt.Fprintf(&b, "type %s = %s\n", h.name, h.is)
		case h.called && final:
			fmt.Fprintf(&b, "type %s = func(%s) %s\n", h.name, params, results)
		case h.called:
			fmt.Fprintf(&b, "type %s func(%s) %s\n", h.name, params, results)
		default:
			in.renderStruct(&b, h, final)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(in.extra)) {
		for _, name := range slices.Sorted(maps.Keys(in.extra[owner])) {
			if in.declares(version, owner) && !in.hasMethod(version, owner+"."+name) {
				in.renderMethod(&b, owner, name, in.extra[owner][name], final)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.values)) {
		switch h := in.values[name]; {
		case in.declares(version, name):
		case h.is == "error" && regexp.MustCompile(`(^|_)[Ee]rr[A-Z]`).MatchString(name):
			fmt.Fprintf(&b, "var %s = ‹errors›New(%[1]q)\n", name)
		default:
			fmt.Fprintf(&b, "var %s %s\n", name, h.name)
		}
	}
	text, imports := program.Qualify(b.String(), func(path string) string { return "heddle_" + strings.ReplaceAll(path, "/", "_") + "." })
	return clause + "\n\n" + imports + "\n" + text
}

func (in *inference) renderStruct(b *strings.Builder, h *hole, final bool) {
	owner := h.name
	if final && h.nilable {
		owner = "heddleTo" + h.name
		fmt.Fprintf(b, "type %s = *%s\n", h.name, owner)
	}
	fields := ""
	for _, name := range slices.Sorted(maps.Keys(h.members)) {
		if member := h.members[name]; final && member.called && member.is == "" {
			in.renderMethod(b, owner, name, member, final)
		} else {
			fields += fmt.Sprintf("\t%s %s\n", name, member.name)
		}
	}
	if final && fields == "" {
		fields = "\tHeddleID uint8\n" // by which calls on two values are told apart
	}
	fmt.Fprintf(b, "type %s struct {\n%s}\n", owner, fields)
}

func (in *inference) renderMethod(b *strings.Builder, owner, name string, h *hole, final bool) {
	params, args, results := h.signature(final)
	verb := "return "
	if len(h.results) == 0 {
		verb = ""
	}
	fmt.Fprintf(b, "var %s_%s func(self any, %s) %s\n", owner, name, params, results)
	fmt.Fprintf(b, "func (self %s) %s(%s) %s { %s%[1]s_%[2]s(self, %[6]s) }\n", owner, name, params, results, verb, args)
}

func (in *inference) hasMethod(version int, name string) bool {
	return (&fragment{syntax: in.code[version]}).function(name) != nil
}
