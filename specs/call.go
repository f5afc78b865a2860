package specs

import (
	"go/ast"
	"maps"
	"slices"

	"github.com/heddle/heddle/runtime/text"
	"github.com/heddle/heddle/specs/syntax"
)

// parseCall consumes one of
//
//	pkg.Function(ARGS)
//	param.Method(ARGS)
//	(TYPE).Method(RECEIVER, ARGS)
//	param(ARGS)
//	param[KEY] = _
//
// and a question mark if the package need not have it.
func (spec *Spec) parseCall(s *syntax.Stream) *Call {
	c := &Call{Pos: s.Peek().Pos, Receiver: "_"}
	if s.Peek().Text == "(" {
		t := parseExpr(s.Inside("("), "a type")
		s.Expect(".")
		spec.File.resolveMethod(c, t, s.Word("a method"))
		if c.parseArgs(s.Inside("(")); len(c.Args) > 0 {
			c.Receiver, c.Args = c.Args[0], c.Args[1:]
		} else if !c.More {
			c.Pos.Fail("in this form, as in Go, the receiver is the first argument")
		}
	} else if first := s.Word("a call"); spec.Param(first.Text) < 0 {
		c.Package = spec.File.importPath(first.Text, first.Pos)
		s.Expect(".")
		if c.Name = s.Word("a function").Text; s.Peek().Text == "." {
			c.Pos.Fail("write a method as (*%s.%s).Method(receiver, ...), or as a call on a parameter", first.Text, c.Name)
		}
		c.parseArgs(s.Inside("("))
	} else {
		c.Receiver = first.Text
		spec.File.parseUse(c, spec.Params[spec.Param(first.Text)].Type, s)
	}
	c.Optional = s.Accept("?")
	return c
}

// parseUse consumes what follows a parameter of type t.
func (f *File) parseUse(c *Call, t Code, s *syntax.Stream) {
	switch {
	case s.Accept("."):
		f.resolveMethod(c, t, s.Word("a method"))
		c.parseArgs(s.Inside("("))
	case s.Peek().Text == "[":
		key := s.Inside("[")
		s.Expect("=")
		s.Expect("_")
		c.Form, c.Args = MapWrite, []string{key.Word("a name for the key").Text}
		key.Done()
		f.resolveType(c, t)
	default:
		fn, ok := t.Node.(*ast.FuncType)
		if !ok {
			c.Pos.Fail("to be called, %s must be declared with a func type, such as func()", c.Receiver)
		}
		c.Form, c.Func = FuncValue, fn
		c.parseArgs(s.Inside("("))
	}
}

func (c *Call) parseArgs(list syntax.Stream) {
	for _, item := range list.List() {
		if c.More {
			item.Peek().Pos.Fail("... stands for all further arguments")
		}
		if c.More = item.Accept("..."); !c.More {
			c.Args = append(c.Args, item.Word("a name for the argument, _ or ...").Text)
		}
		item.Done()
	}
}

func (f *File) resolveMethod(c *Call, t Code, method syntax.Token) {
	c.Form, c.Name = Method, method.Text
	iface := f.Interfaces[t.String()]
	if iface == nil {
		f.resolveType(c, t)
		return
	}
	if c.Form, c.Iface = InterfaceMethod, iface; iface.Methods[c.Name] == nil {
		method.Pos.Fail("%s", text.Unknown("method of "+iface.Name, c.Name, slices.Sorted(maps.Keys(iface.Methods))))
	}
}

// resolveType reads pkg.T, with or without a star and type arguments.
func (f *File) resolveType(c *Call, t Code) {
	for node := t.Node; ; {
		switch n := node.(type) {
		case *ast.StarExpr:
			node = n.X
			continue
		case *ast.IndexExpr:
			node = n.X
			continue
		case *ast.IndexListExpr:
			node = n.X
			continue
		case *ast.SelectorExpr:
			if pkg, ok := n.X.(*ast.Ident); ok {
				c.Package, c.Type = f.importPath(pkg.Name, t.Part(pkg).Pos), n.Sel.Name
				return
			}
		}
		c.Pos.Fail("the type %s is neither of the form pkg.Type nor an interface that this file declares", t)
	}
}
