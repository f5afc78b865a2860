// Package feature names the constructs that a query or a document uses.
//
// The names are one vocabulary for three jobs: the generator weighs its choices by them, the reducer
// gets rid of as many as it can, and those that remain describe the cause of a finding.
package feature

import (
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// The features of documents.
const (
	CDATA       = "CDATA"
	Instruction = "a processing instruction"
	Comment     = "a comment"
	BlankText   = "text that is all space"
	Namespaces  = "namespaces"
	NonASCII    = "non-ASCII text"
)

// The features of queries, apart from those named after an axis, a node type, a function or an operator.
const (
	Below         = "//"
	BelowAxis     = "// before an axis"
	FromAttribute = "a step from an attribute"
	Attribute     = "@"
	Prefixed      = "prefix:name"
	PrefixedStar  = "prefix:*"
	KeywordName   = "a keyword as a name"
	NonASCIIName  = "a non-ASCII name"
	Test          = "[test]"
	Index         = "[number]"
	Stacked       = "[][]"
	Group         = "(path)"
	Parentheses   = "parentheses"
	Rooted        = "[/path]"
	FirstNode     = "a node-set as a scalar"
	Negation      = "unary -"
	Equality      = "= or !="
	Relation      = "< or >"
	Arithmetic    = "arithmetic"
)

// A Set is a sorted list of features.
type Set []string

// NewSet returns the set of some features, which it may reorder.
func NewSet(features ...string) Set {
	slices.Sort(features)
	return slices.Compact(features)
}

// Has reports whether the set holds a feature.
func (s Set) Has(feature string) bool { return slices.Contains(s, feature) }

// Within reports whether all of s is in other.
func (s Set) Within(other Set) bool {
	return !slices.ContainsFunc(s, func(f string) bool { return !other.Has(f) })
}

// Basic reports whether few queries can do without a feature.
func Basic(feature string) bool {
	return slices.Contains([]string{Below, Attribute, Test, Equality, Parentheses, "string()", "number()", "count()", "boolean()", "not()"}, feature)
}

// OfAxis returns the feature of an axis, which is empty for the child axis.
func OfAxis(axis dom.Axis) string {
	return [dom.Axes]string{
		dom.Self: "self::", dom.AttributeAxis: Attribute, dom.NamespaceAxis: "namespace::", dom.Parent: "parent::",
		dom.Descendant: "descendant::", dom.DescendantOrSelf: "descendant::",
		dom.Ancestor: "ancestor::", dom.AncestorOrSelf: "ancestor::",
		dom.FollowingSibling: "following-sibling::", dom.Following: "following::",
		dom.PrecedingSibling: "preceding-sibling::", dom.Preceding: "preceding::",
	}[axis]
}

// OfTest returns the feature of a node test, which is empty for * and plain names.
func OfTest(test syntax.Test) string {
	switch {
	case test.Type != "":
		return test.Type + "()"
	case test.Prefix != "" && test.Local == "":
		return PrefixedStar
	case test.Prefix != "":
		return Prefixed
	case slices.Contains([]string{"div", "mod", "and", "or", "text", "node"}, test.Local):
		return KeywordName
	case !ascii(test.Local):
		return NonASCIIName
	}
	return ""
}

// OfOperator returns the feature of an operator. Those that engines treat alike share one.
func OfOperator(op string) string {
	switch op {
	case "=", "!=":
		return Equality
	case "<", "<=", ">", ">=":
		return Relation
	case "+", "-", "*", "div":
		return Arithmetic
	}
	return op
}

// OfFunction returns the feature of a function, which is empty for the constants true and false.
func OfFunction(name string) string {
	if name == "true" || name == "false" {
		return ""
	}
	return name + "()"
}

// OfQuery returns the features of a query.
func OfQuery(e *syntax.Expr) Set { return NewSet(Uses(e)...) }

// OfOperation returns the feature of an expression's own operator, function or form.
func OfOperation(e *syntax.Expr) string {
	switch e.Kind {
	case syntax.Call:
		return OfFunction(e.Text)
	case syntax.Binary:
		return OfOperator(e.Text)
	case syntax.Negate:
		return Negation
	}
	return e.Name
}

// Uses returns the features of a query, each as often as it is used.
func Uses(e *syntax.Expr) []string {
	return slices.DeleteFunc(appendUses(nil, e, nil), func(f string) bool { return f == "" })
}

// appendUses appends the features of e, which is in a predicate of the step or filter owner, if that is not nil.
func appendUses(uses []string, e, owner *syntax.Expr) []string {
	switch e.Kind {
	case syntax.Root:
		if owner != nil {
			uses = append(uses, Rooted)
		}
	case syntax.Call, syntax.Binary, syntax.Negate, syntax.Form:
		if uses = append(uses, OfOperation(e)); takesFirstNode(e) {
			uses = append(uses, FirstNode)
		}
	case syntax.Filter:
		if e.Type() == syntax.NodeSetType || len(e.Args) > 1 {
			uses = append(uses, Group)
		} else {
			uses = append(uses, Parentheses)
		}
	case syntax.Step:
		from := e.Args[0]
		for from.Bare(dom.Self) {
			from = from.Args[0]
		}
		if from.Kind == syntax.Context && owner != nil {
			from = owner
		}
		if !e.Bare(dom.Self) && selectsAttributes(e.Args[0], owner) {
			uses = append(uses, FromAttribute)
		}
		switch {
		case from.Bare(dom.DescendantOrSelf) && e.Axis != dom.Child && e.Axis != dom.AttributeAxis:
			uses = append(uses, BelowAxis, OfTest(e.Test))
		case e.Bare(dom.Self):
		case e.Bare(dom.DescendantOrSelf):
			uses = append(uses, Below)
		case e.Bare(dom.Parent):
			uses = append(uses, OfAxis(e.Axis))
		default:
			uses = append(uses, OfAxis(e.Axis), OfTest(e.Test))
		}
	}
	predicates := e.Predicates()
	for _, a := range e.Args[:len(e.Args)-len(predicates)] {
		uses = appendUses(uses, a, owner)
	}
	for i, p := range predicates {
		if uses = appendUses(append(uses, ofPredicate(p)), p, e); i > 0 {
			uses = append(uses, Stacked)
		}
	}
	return uses
}

// selectsAttributes reports whether a path in a predicate of owner may end on the attribute axis.
func selectsAttributes(path, owner *syntax.Expr) bool {
	switch {
	case path.Kind == syntax.Context:
		return owner != nil && selectsAttributes(owner, nil)
	case path.Kind == syntax.Binary:
		return selectsAttributes(path.Args[0], owner) || selectsAttributes(path.Args[1], owner)
	case path.Kind == syntax.Filter, path.Kind == syntax.Step && path.Axis == dom.Self:
		return selectsAttributes(path.Args[0], owner)
	}
	return path.Kind == syntax.Step && path.Axis == dom.AttributeAxis
}

// takesFirstNode reports whether an operation converts a node-set to a string or a number.
func takesFirstNode(e *syntax.Expr) bool {
	converts := e.Type() == syntax.StringType || e.Type() == syntax.NumberType && e.Text != "count" && e.Text != "sum" ||
		e.Text == "contains" || e.Text == "starts-with"
	return converts && slices.ContainsFunc(e.Args, func(a *syntax.Expr) bool { return a.Type() == syntax.NodeSetType })
}

func ofPredicate(p *syntax.Expr) string {
	if p.Type() == syntax.NumberType {
		return Index
	}
	return Test
}

// OfDocument returns the features of a document.
func OfDocument(root *dom.Markup) Set {
	var features []string
	root.Walk(func(m *dom.Markup) {
		if f := OfMarkup(m); f != "" {
			features = append(features, f)
		}
	})
	return NewSet(features...)
}

// OfMarkup returns the feature of one piece of a document, or nothing if it is ordinary.
func OfMarkup(m *dom.Markup) string {
	_, declares := m.Declares()
	switch {
	case m.Kind == dom.CDATA:
		return CDATA
	case m.Kind == dom.Instruction:
		return Instruction
	case m.Kind == dom.Comment:
		return Comment
	case m.Kind == dom.Text && strings.TrimSpace(m.Value) == "":
		return BlankText
	case declares:
		return Namespaces
	case !ascii(m.Name + m.Value):
		return NonASCII
	}
	return ""
}

func ascii(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' }) }
