package changes

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/rewrite"
)

// A Key names a top-level declaration in either version. A method's name is "T.M". A method of an
// interface has no package, and its name is ".M".
type Key struct{ Package, Name string }

// Base returns the name without any receiver.
func (k Key) Base() string { return k.Name[strings.LastIndex(k.Name, ".")+1:] }

// Compare orders keys.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Package, other.Package), cmp.Compare(k.Name, other.Name))
}

// Title returns the name as people know it, without what tells one init or _ from another.
func (k Key) Title() string {
	title, _, _ := strings.Cut(k.Name, "#")
	return title
}

// A Decl is a function, or one name of a constant, variable or type declaration.
type Decl struct {
	Key
	Kind           token.Token
	Pkg            *Package
	File           *rewrite.File
	Top            ast.Decl
	Node           ast.Node
	Object         types.Object // nil if the package has no types
	Line, LastLine int
	// Uses holds the lines at which it mentions each declaration, in any package. To use a field is to use
	// its type.
	Uses   map[Key][]int
	Fields []string // the names of those that it uses
	Writes []Key    // the variables that it assigns to

	lines []line
	extra string // what its meaning depends on besides its text
}

// A line is the tokens of one line of source.
type line struct {
	number int
	text   string
}

// fingerprint is equal for declarations that differ only in layout and comments.
func (d *Decl) fingerprint() string {
	if c, ok := d.Object.(*types.Const); ok {
		return c.Type().String() + " " + c.Val().ExactString()
	}
	var all strings.Builder
	for _, l := range d.lines {
		all.WriteString(l.text)
	}
	return strings.NewReplacer(",\x00)", ")", ",\x00}", "}", ";\x00}", "}").Replace(all.String()) + d.extra
}

func (v *Version) declare(p *Package) {
	for _, f := range p.Source.Files {
		nameless := map[string]int{}
		syntax, err := f.Syntax()
		if err != nil {
			continue
		}
		add := func(kind token.Token, top ast.Decl, node ast.Node, ident *ast.Ident, name string) *Decl {
			if name == "init" || name == "_" {
				nameless[name]++
				name += "#" + strings.ReplaceAll(filepath.Base(f.Name), ".", "#") + strconv.Itoa(nameless[name])
			}
			d := &Decl{Key: Key{p.ImportPath, name}, Kind: kind, Pkg: p, File: f, Top: top, Node: node, Line: v.line(node.Pos()), LastLine: v.line(node.End()), Uses: map[Key][]int{}}
			if p.Err == nil {
				d.Object = p.Typed.Defs[ident]
				v.findUses(d)
			}
			v.tokenize(d)
			p.Decls, v.Decls[d.Key] = append(p.Decls, d), d
			return d
		}
		for _, top := range syntax.Decls {
			if fn, ok := top.(*ast.FuncDecl); ok {
				d := add(token.FUNC, top, fn, fn.Name, rewrite.DeclName(fn))
				if receiver, _, _ := rewrite.Receiver(fn); receiver != "" {
					for _, index := range []string{"." + fn.Name.Name, p.ImportPath + receiver} {
						v.methods[index] = append(v.methods[index], d)
					}
				}
				continue
			}
			gen := top.(*ast.GenDecl)
			for _, spec := range gen.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(token.TYPE, top, spec, spec.Name, spec.Name.Name)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						add(gen.Tok, top, spec, name, name.Name).extra += v.embedded(p, gen.Doc, spec.Doc)
					}
				}
			}
		}
	}
}

func (v *Version) line(pos token.Pos) int { return v.fset.PositionFor(pos, false).Line }

// embedded returns a digest of the package's embedded files if a comment is a go:embed directive.
func (v *Version) embedded(p *Package, docs ...*ast.CommentGroup) (digest string) {
	for _, doc := range docs {
		for i := 0; doc != nil && i < len(doc.List); i++ {
			if directive := doc.List[i].Text; strings.HasPrefix(directive, "//go:embed") {
				for _, name := range p.EmbedFiles {
					text, _ := v.Read(filepath.Join(p.Dir, name))
					digest += fmt.Sprintf("%s %s %x", directive, name, sha256.Sum256(text))
				}
			}
		}
	}
	return digest
}

func (v *Version) tokenize(d *Decl) {
	text := d.File.Text(d.Node)
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	for pos, tok, literal := s.Scan(); tok != token.EOF; pos, tok, literal = s.Scan() {
		if literal == "" || tok == token.SEMICOLON {
			literal = tok.String()
		}
		if number := d.Line + file.PositionFor(pos, false).Line - 1; len(d.lines) == 0 || d.lines[len(d.lines)-1].number != number {
			d.lines = append(d.lines, line{number: number})
		}
		d.lines[len(d.lines)-1].text += literal + "\x00"
	}
}

// KeyOf returns the key of a package-level object or a method, and whether it is one.
func (p *Package) KeyOf(obj types.Object) (Key, bool) {
	if obj == nil || obj.Pkg() == nil {
		return Key{}, false
	}
	key := Key{obj.Pkg().Path(), obj.Name()}
	if obj.Pkg() == p.Typed.Package {
		key.Package = p.ImportPath
	}
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		named := Named(fn.Signature().Recv().Type())
		if named == nil || types.IsInterface(named) {
			return Key{Name: "." + key.Name}, true
		}
		return Key{key.Package, named.Obj().Name() + "." + key.Name}, true
	}
	return key, obj.Pkg().Scope().Lookup(obj.Name()) == obj
}

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	named, _ := rewrite.Pointee(t).(*types.Named)
	return named
}

func (v *Version) findUses(d *Decl) {
	info := d.Pkg.Typed
	use := func(obj types.Object, at token.Pos) {
		if key, ok := d.Pkg.KeyOf(obj); ok && key != d.Key {
			d.Uses[key] = append(d.Uses[key], v.line(at))
		}
	}
	write := func(e ast.Expr) {
		ast.Inspect(e, func(n ast.Node) bool {
			if ident, ok := n.(*ast.Ident); ok {
				if key, ok := d.Pkg.KeyOf(info.Uses[ident]); ok {
					d.Writes = append(d.Writes, key)
				}
			}
			return true
		})
	}
	ast.Inspect(d.Node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if name, ok := info.Uses[n].(*types.PkgName); ok {
				d.extra += name.Imported().Path()
			}
			use(info.Uses[n], n.Pos())
		case *ast.SelectorExpr:
			if s := info.Selections[n]; s != nil && s.Kind() == types.FieldVal {
				if !slices.Contains(d.Fields, n.Sel.Name) {
					d.Fields = append(d.Fields, n.Sel.Name)
				}
				if named := Named(s.Recv()); named != nil {
					use(named.Obj(), n.Sel.Pos())
				}
			} else if s != nil { // a new method can hide an embedded one
				key, _ := d.Pkg.KeyOf(s.Obj())
				d.extra += key.Name
			}
		case *ast.AssignStmt:
			for _, e := range n.Lhs {
				write(e)
			}
		case *ast.IncDecStmt:
			write(n.X)
		}
		return true
	})
}

// differingLines returns, for each version of a declaration, the lines that the other lacks.
func differingLines(a, b []line) (changed [2][]int) {
	for len(a) > 0 && len(b) > 0 && a[0].text == b[0].text {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1].text == b[len(b)-1].text {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	// common[i*width+j] is the length of the longest common subsequence of a[i:] and b[j:].
	const largest = 1 << 24
	width := len(b) + 1
	var common []int32
	if len(a)*width < largest {
		common = make([]int32, (len(a)+1)*width)
		for i := len(a) - 1; i >= 0; i-- {
			for j := len(b) - 1; j >= 0; j-- {
				if common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1]); a[i].text == b[j].text {
					common[i*width+j] = common[(i+1)*width+j+1] + 1
				}
			}
		}
	}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i].text == b[j].text:
			i, j = i+1, j+1
		case j == len(b) || i < len(a) && (common == nil || common[(i+1)*width+j] >= common[i*width+j+1]):
			changed[Old], i = append(changed[Old], a[i].number), i+1
		default:
			changed[New], j = append(changed[New], b[j].number), j+1
		}
	}
	return changed
}
