package dom

import (
	"slices"
	"strings"
	"testing"
)

func TestParseBuildsTheDataModel(t *testing.T) {
	doc, err := Parse("\uFEFF<?xml version='1.0'?>\r\n<!--c-->\r\n<r xmlns='urn:d' xmlns:p='urn:p' a='1\r\n\t2&#10;' p:b=''>x<![CDATA[<]]>\r\n<?pi d?><e xmlns=''/></r>\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		"0/comment()[1]": "|c", "1": "urn:d|x<\n", "1/@a": "|1  2\n", "1/@Q{urn:p}b": "urn:p|", "1/text()[1]": "|x<\n",
		"1/processing-instruction()[1]": "|d", "2": "|", "2/namespace::p": "|urn:p", "1/namespace::": "|urn:d",
	} {
		if n := doc.At(address); n == nil || n.URI+"|"+n.Value != want {
			t.Errorf("%s is %+v, want %q", address, n, want)
		}
	}
	if doc.At("2/namespace::") != nil || doc.At("1/text()[2]") != nil {
		t.Error("an undeclared namespace or a second text node is in the model")
	}
}

func TestEnginesAreNotGivenTheDoctype(t *testing.T) {
	doc, err := Parse("<?xml version='1.0'?><!DOCTYPE a SYSTEM 'a.dtd'><a/>")
	if err != nil || doc.Text != "<?xml version='1.0'?><a/>" {
		t.Errorf("%+v, %v", doc, err)
	}
}

func TestInOrder(t *testing.T) {
	for _, elements := range []int{100, 5000} {
		doc, err := Parse("<r>" + strings.Repeat("<a b=''/>", elements) + "</r>")
		if err != nil {
			t.Fatal(err)
		}
		nodes := slices.Concat(doc.all[70:], doc.all[:90])
		if slices.Reverse(nodes); !slices.Equal(InOrder(nodes), doc.all) {
			t.Errorf("wrong for %d elements", elements)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "exactly one element",
		"<a/><b/>":                   "exactly one element",
		"<a/>x":                      "no text outside",
		"<a>":                        "never closed",
		"<a>\n</b>":                  "line 2: </b> closes no open element",
		"<p:a/>":                     "not declared",
		"<a x='1' x='2'/>":           "twice",
		"<!DOCTYPE a [ ]><a/>":       "DOCTYPE",
		"<a>\xe9</a>":                "UTF-8",
		" <?xml version='1.0'?><a/>": "very start",
		strings.Repeat("<a>", 2000):  "nested more than",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: error %v, want %q", text, err, want)
		}
	}
}

// FuzzParse checks that markup survives printing, and that five axes partition a document (section 2.2).
func FuzzParse(f *testing.F) {
	f.Add("<r a='1'>x<b><c d=''/><!--c--></b><![CDATA[y]]><?p d?><b/></r>")
	f.Add("<p:r xmlns:p='u' p:a='&#9;'>&lt;</p:r>")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse(text)
		if err != nil {
			return
		}
		printed := doc.Markup.String()
		if again, err := Parse(printed); err != nil || again.Root.Value != doc.Root.Value || len(again.all) != len(doc.all) {
			t.Fatalf("%q is printed as %q: %v", text, printed, err)
		}
		for _, n := range doc.all {
			var union []*Node
			for _, axis := range []Axis{Ancestor, Descendant, Following, Preceding, Self} {
				union = slices.AppendSeq(union, n.Along(axis))
			}
			union = slices.DeleteFunc(union, (*Node).Owned)
			if slices.SortFunc(union, func(a, b *Node) int { return a.Order - b.Order }); !slices.Equal(union, doc.tree) {
				t.Fatalf("the axes from %s do not partition %q", n.Address, text)
			}
		}
	})
}
