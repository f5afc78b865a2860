package reference

import (
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

const sample = `<r xmlns:p="urn:p" xml:lang="en-GB"><a id="1" n="2"><b/></a><?pi d?><p:a id="2">x<![CDATA[y]]></p:a> <c>0.1</c><!--z--><c>3</c></r>`

func evaluate(t *testing.T, query string) (result string, open bool) {
	t.Helper()
	doc, err := dom.Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	e, err := syntax.Parse(query)
	if err != nil {
		t.Fatal(query, err)
	}
	var run Run
	v, err := run.Evaluate(e, doc.Root)
	if err != nil {
		return "error", false
	} else if v.Type != syntax.NodeSetType {
		return v.ToString(), run.Open
	}
	var labels []string
	for _, n := range v.Nodes {
		labels = append(labels, n.Label())
	}
	return strings.Join(labels, " "), run.Open
}

func TestRightValues(t *testing.T) {
	for query, want := range map[string]string{
		// The examples of the Recommendation.
		"substring('12345', 1.5, 2.6)": "234", "substring('12345', 0, 3)": "12", "substring('12345', 0 div 0, 3)": "",
		"substring('12345', 1, 0 div 0)": "", "substring('12345', -42, 1 div 0)": "12345", "substring('12345', -1 div 0, 1 div 0)": "",
		"substring-after('1999/04/01', '19')": "99/04/01", "translate('--aaa--', 'abc-', 'ABC')": "AAA",
		"5 mod -2": "1", "-5 mod 2": "-1", "3 > 2 > 1": "false",
		// Paths.
		"/descendant::*[2]/descendant::*": "b", "//a/@id/following::*": "b p:a2 c c", "//p:a/@id/preceding::*": "a1 b",
		"//c[1]/preceding-sibling::*[1]": "p:a2", "(//c[1]/preceding-sibling::*)[1]": "a1", "//b/ancestor::*[last()]": "r",
		"string(//c/preceding-sibling::*/@id)": "1", "//b[1.5]": "", "//c/..": "r", "//c | //a | //a": "a1 c c", "//p:*": "p:a2",
		"count(/r/*)": "4", "count(/r/node())": "7", "count(//p:a/text())": "1", "name(//processing-instruction('pi'))": "pi",
		"count(//b/namespace::*)": "2", "string(//b/namespace::p)": "urn:p", "count(/r/@*)": "1", "id('1')": "",
		// Conversions and comparisons.
		"number('-')": "NaN", "number('1e2')": "NaN", "number(' -.5 ')": "-0.5", "number('+1')": "NaN", "--1": "1", "1 * 2 - 3": "-1",
		"string(12345678901)": "12345678901", "0.0000001": "0.0000001", "5.5 mod 2": "1.5", "5 mod 0": "NaN", "-0": "0",
		"round(-2.5)": "-2", "1 div round(-0.5)": "-Infinity", "round(0.49999999999999994)": "0", "round(1 div 0)": "Infinity",
		"//c = 3 and //c != 3": "true", "//none = //none": "false", "//none = false()": "true", "true() > //none": "true", "'a' = true()": "true",
		"string-length('é𝄞')": "2", "normalize-space(' a\u00a0 \t b ')": "a\u00a0 b", "//b[lang('EN')]": "b", "//b[lang('e')]": "", "sum(//c)": "3.1",
		"count(1)": "error", "false() and count(1)": "error", "not()": "error", "f()": "error", "$v": "error", "//q:a": "error", "1[1]": "error",
	} {
		if got, open := evaluate(t, query); got != want || open {
			t.Errorf("%s = %q (open: %t), want %q", query, got, open, want)
		}
	}
}

func TestOpenResultsAreMarked(t *testing.T) {
	for _, query := range []string{"position()", "last()", "//a/@*[1]", "name(//a/@*)", "//a/@* + 1", "(//@*)[position() = 2]", "string(/r/namespace::*)", "sum(//c | //@n)"} {
		if _, open := evaluate(t, query); !open {
			t.Errorf("%s is taken to have one right value", query)
		}
	}
}
