package main

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/ChrisTrenkamp/goxpath"
	"github.com/ChrisTrenkamp/goxpath/tree"
	"github.com/ChrisTrenkamp/goxpath/tree/xmltree"
)

// A heddleDocument is a parsed document, with its nodes named. The root is 0, elements count from 1 in
// document order, and any other node is a step from its parent, as in 3/@id or 3/text()[2].
type heddleDocument struct {
	root       tree.Node
	namespaces map[string]string
	names      map[int]string // by position
	elements   int
}

func heddleLoad(text string, namespaces map[string]string) (*heddleDocument, error) {
	root, err := xmltree.ParseXML(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	d := &heddleDocument{root: root, namespaces: namespaces, names: map[int]string{root.Pos(): "0"}}
	d.namespaces["xml"] = tree.XMLSpace
	d.nameChildren(root.(tree.Elem))
	return d, nil
}

func (d *heddleDocument) nameChildren(parent tree.Elem) {
	tests := map[tree.NodeType]string{tree.NtChd: "text", tree.NtComm: "comment", tree.NtPi: "processing-instruction"}
	count := map[string]int{}
	for _, n := range parent.GetChildren() {
		if test, ok := tests[n.GetNodeType()]; ok {
			count[test]++
			d.names[n.Pos()] = fmt.Sprintf("%s/%s()[%d]", d.names[parent.Pos()], test, count[test])
		} else {
			d.elements++
			d.names[n.Pos()] = fmt.Sprint(d.elements)
			d.nameChildren(n.(tree.Elem))
		}
	}
}

// evaluate returns B: and a boolean, D: and a number, S: and a string, or N: and a name for each node.
func (d *heddleDocument) evaluate(query string) (items []string, err error) {
	result, err := goxpath.ParseExec(query, d.root, func(o *goxpath.Opts) { o.NS = d.namespaces })
	if err != nil {
		return nil, err
	}
	switch value := result.(type) {
	case tree.Bool:
		return []string{fmt.Sprint("B:", bool(value))}, nil
	case tree.Num:
		return []string{fmt.Sprint("D:", float64(value))}, nil
	case tree.String:
		return []string{"S:" + string(value)}, nil
	case tree.NodeSet:
		for _, n := range value {
			items = append(items, "N:"+d.name(n))
		}
		return items, nil
	default:
		return nil, fmt.Errorf("the result is of type %T", value)
	}
}

func (d *heddleDocument) name(n tree.Node) string {
	attr, ok := n.GetToken().(xml.Attr)
	if !ok {
		return d.names[n.Pos()]
	}
	owner := d.names[n.GetParent().Pos()]
	switch {
	case n.GetNodeType() == tree.NtNs && attr.Name == xml.Name{Local: "xmlns"}:
		return owner + "/namespace::"
	case n.GetNodeType() == tree.NtNs:
		return owner + "/namespace::" + attr.Name.Local
	case attr.Name.Space != "":
		return owner + "/@Q{" + attr.Name.Space + "}" + attr.Name.Local
	}
	return owner + "/@" + attr.Name.Local
}
