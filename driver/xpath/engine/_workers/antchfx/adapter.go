package main

import (
	"fmt"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
)

// A heddleDocument is a parsed document, with its nodes named. The root is 0, elements count from 1 in
// document order, and any other node is a step from its parent, as in 3/@id or 3/text()[2].
type heddleDocument struct {
	root       *xmlquery.Node
	namespaces map[string]string
	names      map[*xmlquery.Node]string
	elements   int
}

func heddleLoad(text string, namespaces map[string]string) (*heddleDocument, error) {
	root, err := xmlquery.Parse(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	d := &heddleDocument{root: root, namespaces: namespaces, names: map[*xmlquery.Node]string{root: "0"}}
	d.namespaces["xml"] = "http://www.w3.org/XML/1998/namespace"
	d.nameChildren(root)
	return d, nil
}

func (d *heddleDocument) nameChildren(parent *xmlquery.Node) {
	count := map[string]int{}
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		test := "processing-instruction"
		switch n.Type {
		case xmlquery.ElementNode:
			d.elements++
			d.names[n] = fmt.Sprint(d.elements)
			d.nameChildren(n)
			continue
		case xmlquery.TextNode, xmlquery.CharDataNode:
			test = "text"
		case xmlquery.CommentNode:
			test = "comment"
		case xmlquery.DeclarationNode:
			if n.Data == "xml" {
				test = "xml-declaration"
			}
		}
		count[test]++
		d.names[n] = fmt.Sprintf("%s/%s()[%d]", d.names[parent], test, count[test])
	}
}

// evaluate returns B: and a boolean, D: and a number, S: and a string, or N: and a name for each node.
func (d *heddleDocument) evaluate(query string) (items []string, err error) {
	expr, err := xpath.CompileWithNS(query, d.namespaces)
	if err != nil {
		return nil, err
	}
	switch value := expr.Evaluate(xmlquery.CreateXPathNavigator(d.root)).(type) {
	case bool:
		return []string{fmt.Sprint("B:", value)}, nil
	case float64, int:
		return []string{fmt.Sprint("D:", value)}, nil
	case string:
		return []string{"S:" + value}, nil
	case *xpath.NodeIterator:
		for value.MoveNext() {
			items = append(items, "N:"+d.name(value.Current().(*xmlquery.NodeNavigator)))
		}
		return items, nil
	default:
		return nil, fmt.Errorf("the result is of type %T", value)
	}
}

func (d *heddleDocument) name(at *xmlquery.NodeNavigator) string {
	name := d.names[at.Current()]
	if at.NodeType() != xpath.AttributeNode {
		return name
	} else if uri := at.NamespaceURL(); uri != "" {
		return name + "/@Q{" + uri + "}" + at.LocalName()
	}
	return name + "/@" + at.LocalName()
}
