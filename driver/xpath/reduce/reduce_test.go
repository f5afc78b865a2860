package reduce

import (
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

func TestPolish(t *testing.T) {
	const document = `<r xmlns:p="urn:p"><!--c--><b id="1"/><b/><p:c><b n="2.5" s="abc"><d>x</d></b><b/><b/></p:c></r>`
	for _, c := range []struct {
		query, want string
		// wrong reports whether a faulty engine would get this value of a part wrong.
		wrong func(*syntax.Expr, reference.Value) bool
	}{
		{"//p:c/b[@s = 'abc' and floor(@n * 12345678901) > 3]/d", "floor('') on <a/>", func(e *syntax.Expr, _ reference.Value) bool {
			return e.Text == "floor"
		}},
		{"count(/r/*[3]/b[3]/preceding-sibling::b/d | //comment())", "*/*/preceding-sibling::* on <a><a/><a/></a>", func(e *syntax.Expr, v reference.Value) bool {
			return e.Axis == dom.PrecedingSibling && len(v.Nodes) > 0
		}},
		{"string(//b[@n * 12345678901 > 1])", "10000000000 on <a/>", func(_ *syntax.Expr, v reference.Value) bool { return v.Number >= 1e10 }},
	} {
		doc, errDoc := dom.Parse(document)
		query, errQuery := syntax.Parse(c.query)
		if errDoc != nil || errQuery != nil {
			t.Fatal(errDoc, errQuery)
		}
		tries := 0
		r := Reducer{Case: Case{doc, query}, Standard: syntax.XPath1, Fails: func(try Case) (fails bool) {
			tries++
			run := reference.Run{Observe: func(e *syntax.Expr, v reference.Value) { fails = fails || c.wrong(e, v) }}
			_, _ = run.Evaluate(try.Query, try.Doc.Root)
			return fails
		}}
		r.Polish()
		if got := strings.Join([]string{r.Query.String(), r.Doc.Text}, " on "); got != c.want || tries > 1000 {
			t.Errorf("%s becomes %s in %d tries, want %s", c.query, got, tries, c.want)
		}
	}
}
