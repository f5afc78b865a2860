package syntax

import (
	"strings"
	"testing"
)

// spellings pairs queries with the way that they are printed.
var spellings = [][2]string{
	{"div div div", "div div div"}, {"* * *", "* * *"}, {"a-b - c", "a-b - c"}, {"- -1", "--1"}, {"1.+.5", "1. + .5"},
	{" child :: a [ 1 ] / @ b ", "child::a[1]/@b"}, {".//p:*/..", ".//p:*/.."}, {"/|/", "(/) | (/)"}, {"text/text()", "text/text()"},
	{"(a|b)[2]//c", "(a | b)[2]//c"}, {`processing-instruction("x")`, "processing-instruction('x')"}, {"$p:v", "$p:v"},
	{"1<2<3=0or 1and 0", "1 < 2 < 3 = 0 or 1 and 0"}, {"/descendant-or-self::node()/a", "/descendant-or-self::node()/a"}, {"名", "名"},
}

func TestParseAndPrint(t *testing.T) {
	for _, pair := range spellings {
		if e, err := Parse(pair[0]); err != nil || e.String() != pair[1] {
			t.Errorf("%q is read as %v, %v; want %s", pair[0], e, err, pair[1])
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, query := range []string{
		"", "/r]", "1e2", "a[", "a[]", "a/", "//", ".[1]", "up::a", "a b", "'a", "f(1,)", "a/f()", "text(1)", "a : b", "/ * 2", "1 == 1", "\xff",
		strings.Repeat("(", 1e6),
	} {
		if e, err := Parse(query); err == nil {
			t.Errorf("%.20q is read as %s", query, e)
		}
	}
}

func TestPrintAddsParentheses(t *testing.T) {
	e := Op(Op(Num(1), "<", Num(2)), "=", Op(Op(Num(1), "-", Op(Num(2), "-", Num(3))), "*", Num(-1)))
	if got, want := e.String()+"; "+e.In(XPath3), "1 < 2 = (1 - (2 - 3)) * -1; (1 < 2) = (1 - (2 - 3)) * -1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// FuzzParse checks that whatever is read is printed in a form that is read again as the same.
func FuzzParse(f *testing.F) {
	for _, pair := range spellings {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, query string) {
		e, err := Parse(query)
		if err != nil {
			return
		}
		_ = e.Check(func(string) (string, bool) { return "", true })
		if again, err := Parse(e.String()); err != nil || again.String() != e.String() || again.Type() != e.Type() {
			t.Fatalf("%q is printed as %q, and then read as %v, %v", query, e, again, err)
		}
	})
}
