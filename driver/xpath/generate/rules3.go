package generate

import (
	"slices"

	"github.com/heddle/heddle/driver/xpath/syntax"
)

// rules3 returns operators and functions of XPath 3.1. Each is well typed at every context node, and none
// depends on what an engine may choose: the precision of decimals, the digits of a double as a string, the
// order of distinct values, or the optional higher-order functions.
func rules3() []rule {
	return slices.Concat(booleans3(), numbers3(), texts3(), sequences3())
}

// fromPath returns an expression of a sort that depends on what a path selects.
func (g *Generator) fromPath(s sort, path *syntax.Expr) *syntax.Expr {
	first := syntax.Group(path).Where(oneOf(g, syntax.Num(1), syntax.Num(1), syntax.Fn("last")))
	each := func(of string) *syntax.Expr {
		return &syntax.Expr{Kind: syntax.Form, Name: "!", Text: "% ! " + of, Args: []*syntax.Expr{path}}
	}
	switch s {
	case boolean:
		return syntax.Fn(oneOf(g, "exists", "empty", "boolean"), path)
	case number:
		return syntax.Fn("number", first)
	case text:
		return syntax.Fn("string", first)
	case integer:
		return syntax.Fn("count", path)
	case integers:
		return each(oneOf(g, "xs:integer(@n)", "xs:integer(@id)", "string-length()", "count(*)"))
	case numbers:
		return each(oneOf(g, "xs:double(@m)", "xs:double(@n)"))
	case texts:
		return each(oneOf(g, "string()", "name()", "string(@s)"))
	}
	return first
}

func booleans3() []rule {
	rules := []rule{
		call(boolean, 1, "exists", nodes),
		call(boolean, 1, "empty", integers),
		call(boolean, 1, "boolean", anything),
		call(boolean, 1.5, "not", boolean),
		call(boolean, 1, "contains", text, needle),
		call(boolean, 1, "starts-with", text, needle),
		call(boolean, 1, "ends-with", text, needle),
		call(boolean, 1, "matches", text, pattern),
		call(boolean, 0.5, "has-children", node),
		call(boolean, 0.5, "deep-equal", nodes, nodes),
		call(boolean, 0.5, "deep-equal", integers, integers),
		call(boolean, 0.3, "lang", language),
		infix(boolean, 1.5, boolean, "and", boolean),
		infix(boolean, 1.5, boolean, "or", boolean),
		form(boolean, 0.5, "is", "boolean(% is %)", node, node),
		form(boolean, 0.5, "<<", "boolean(% << %)", node, node),
		form(boolean, 0.7, "some", "some $v in % satisfies $v > %", integers, integer),
		form(boolean, 0.7, "every", "every $v in % satisfies $v != %", texts, text),
		form(boolean, 0.5, "if", "if (%) then % else %", boolean, boolean, boolean),
		form(boolean, 0.5, "castable", "% castable as xs:integer", text),
		form(boolean, 0.3, "castable", "% castable as xs:boolean", text),
		form(boolean, 0.3, "instance of", "% instance of element()+", nodes),
		form(boolean, 0.3, "instance of", "% instance of xs:integer?", integers),
		form(boolean, 0.3, "map", "map:contains(map:merge(% ! map { .: 1 }), %)", integers, integer),
	}
	for i, general := range []string{"=", "!=", "<", "<=", ">", ">="} {
		for _, s := range []sort{boolean, integer, number, text} {
			rules = append(rules, infix(boolean, 0.1, s, []string{"eq", "ne", "lt", "le", "gt", "ge"}[i], s), infix(boolean, 0.1, s, general, s))
		}
		rules = append(rules, infix(boolean, 0.4, integers, general, integers), infix(boolean, 0.2, integers, general, number),
			infix(boolean, 0.2, nodes, general, texts), infix(boolean, 0.2, nodes, general, nodes))
	}
	return rules
}

func numbers3() []rule {
	rules := []rule{
		call(integer, 3, "count", nodes),
		call(integer, 1, "count", integers),
		call(integer, 1.5, "string-length", text),
		call(integer, 1, "sum", integers),
		call(integer, 0.5, "compare", text, text),
		call(integer, 0.5, "xs:integer", boolean),
		form(integer, 0.7, "max()", "max((%, %))", integers, integer),
		form(integer, 0.7, "min()", "min((%, %))", integers, integer),
		form(integer, 0.7, "idiv", "% idiv 3", integer),
		form(integer, 0.7, "mod", "% mod 3", integer),
		form(integer, 0.7, "distinct-values()", "count(distinct-values(%))", texts),
		form(integer, 0.5, "array", "array:size(array { % })", integers),
		form(integer, 0.5, "let", "let $v := % return $v * $v - %", integer, integer),

		call(number, 2, "number", node),
		call(number, 1, "number", text),
		call(number, 1, "xs:double", integer),
		call(number, 0.5, "math:sqrt", number),
		call(number, 0.7, "round-half-to-even", number),
		form(number, 1, "div", "xs:double(%) div %", number, number),
		form(number, 1, "mod", "xs:double(%) mod %", number, number),
		form(number, 0.7, "sum()", "sum(%, 0e0)", numbers),
		form(number, 0.5, "avg()", "avg((%, 1e0))", numbers),
		form(number, 0.5, "max()", "max((%, %))", numbers, number),
	}
	for _, s := range []sort{integer, number} {
		rules = append(rules, negation(s), form(s, 0.5, "if", "if (%) then % else %", boolean, s, s))
		for _, op := range []string{"+", "-", "*"} {
			rules = append(rules, infix(s, 1, s, op, s))
		}
		for _, name := range []string{"abs", "floor", "ceiling", "round"} {
			rules = append(rules, call(s, 0.5, name, s))
		}
	}
	return rules
}

func texts3() []rule {
	return []rule{
		call(text, 2, "string", node),
		call(text, 0.7, "string", integer),
		call(text, 0.3, "string", boolean),
		call(text, 1, "concat", text, text),
		infix(text, 1, text, "||", text),
		call(text, 1, "substring", text, index),
		call(text, 1, "substring", text, number, number),
		call(text, 1, "substring-before", text, needle),
		call(text, 1, "substring-after", text, needle),
		call(text, 1, "normalize-space", text),
		call(text, 1, "translate", text, needle, text),
		call(text, 0.7, "upper-case", text),
		call(text, 0.7, "lower-case", text),
		call(text, 1, "string-join", texts, text),
		call(text, 0.3, "encode-for-uri", text),
		call(text, 1, "name", node),
		call(text, 0.7, "name"),
		call(text, 0.5, "local-name", node),
		form(text, 0.4, "namespace-uri()", "string(namespace-uri(%))", node),
		form(text, 0.7, "replace()", "replace(%, %, '[$0]')", text, pattern),
		form(text, 0.5, "=>", "% => concat(%) => upper-case()", text, text),
		form(text, 0.5, "if", "if (%) then % else %", boolean, text, text),
		form(text, 0.4, "map", "string(map { 'a': %, 'b': % }?b)", text, text),
	}
}

func sequences3() []rule {
	rules := []rule{
		infix(nodes, 1, nodes, "union", nodes),
		infix(nodes, 0.3, nodes, "intersect", nodes),
		infix(nodes, 1, nodes, "except", nodes),
		call(nodes, 0.5, "innermost", nodes),
		call(nodes, 0.5, "outermost", nodes),
		form(nodes, 0.5, "for", "for $v in % return $v/..", nodes),
		form(nodes, 0.5, "!", "% ! (., *)", nodes),
		form(nodes, 0.5, "/(,)", "%/(.., .)", nodes),

		call(node, 1, "head", nodes),
		call(node, 0.3, "root", node),
		form(node, 1, "[number]", "let $v := % return (%)[$v]", index, nodes),

		form(integers, 1.5, "to", "% mod 20 to % mod 20", index, integer),
		call(integers, 0.7, "string-to-codepoints", text),
		call(integers, 0.7, "index-of", integers, integer),
		call(integers, 0.7, "index-of", texts, text),
		form(integers, 1, "for", "for $v in % return $v * %", integers, integer),
		form(integers, 1, "[test]", "let $v := % return (%)[. > $v]", integer, integers),
		form(integers, 0.5, "array", "array:reverse(array { % })?*", integers),

		form(numbers, 1, "!", "% ! (. div 2e0)", integers),

		call(texts, 1, "tokenize", text),
		call(texts, 1, "tokenize", text, pattern),
		form(texts, 1, "!", "% ! string()", integers),
	}
	for sequence, item := range [...]sort{nodes: node, integers: integer, texts: text} {
		if s := sort(sequence); item != nodes {
			rules = append(rules,
				form(s, 1, ",", "(%, %)", s, s),
				form(s, 0.7, "position()", "let $v := % return (%)[position() != $v]", index, s),
				form(s, 0.4, "if", "if (%) then % else %", boolean, s, s),
				call(s, 0.7, "reverse", s),
				call(s, 0.7, "tail", s),
				call(s, 0.7, "subsequence", s, index, index),
				call(s, 0.5, "remove", s, index),
				call(s, 0.5, "insert-before", s, index, item))
		}
	}
	return rules
}
