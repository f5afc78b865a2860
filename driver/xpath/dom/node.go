package dom

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// XMLNamespace is what the prefix xml stands for everywhere.
const XMLNamespace = "http://www.w3.org/XML/1998/namespace"

// A Node is a node of the data model.
type Node struct {
	Kind       Kind
	Name       string // as written; a namespace node's prefix; an instruction's target
	Local, URI string
	Value      string // the string-value
	Order      int    // the place in document order
	// Address is the name by which engines refer to the node. The root is 0, and elements are numbered from 1
	// in document order. Any other node is a step from its parent, as in 3/@id or 3/text()[2].
	Address string

	Parent                      *Node
	Children, Attrs, Namespaces []*Node

	doc       *Document
	index     int // among the parent's children
	at, after int // the node and its descendants are doc.tree[at:after]
}

// A Binding gives a prefix its namespace.
type Binding struct{ Prefix, URI string }

// A Document is a well-formed document in both forms.
type Document struct {
	Markup *Markup
	Text   string
	Root   *Node
	// Bindings are the prefixes that queries on this document may use: all that it declares, each as
	// it is first declared. So a document and a query make a whole test case.
	Bindings []Binding

	all       []*Node
	tree      []*Node // without attributes and namespace nodes
	elements  int
	addresses map[string]*Node
}

// Build makes the data model of some markup, whose kind is Root.
func Build(markup *Markup) (*Document, error) {
	d := &Document{Markup: markup, Text: markup.String()}
	d.Root = d.add(&Node{Kind: Root, Address: "0"})
	if err := d.fill(d.Root, markup, []Binding{{"xml", XMLNamespace}}); err != nil {
		return nil, err
	}
	var count [CDATA]int
	for _, c := range d.Root.Children {
		count[c.Kind]++
	}
	if count[Element] != 1 || count[Text] > 0 {
		return nil, errors.New("a document is exactly one element, with no text outside it")
	}
	return d, nil
}

func (d *Document) add(n *Node) *Node {
	n.doc, n.Order = d, len(d.all)
	d.all = append(d.all, n)
	switch n.Kind {
	case Attribute:
		n.Parent.Attrs = append(n.Parent.Attrs, n)
	case Namespace:
		n.Parent.Namespaces = append(n.Parent.Namespaces, n)
	default:
		n.at, n.after = len(d.tree), len(d.tree)+1
		d.tree = append(d.tree, n)
		if n.Parent != nil {
			n.index = len(n.Parent.Children)
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}
	return n
}

// fill gives the root or an element its children and its string-value.
func (d *Document) fill(parent *Node, markup *Markup, scope []Binding) error {
	var count [CDATA]int
	leaf := func(kind Kind, test string, m *Markup) {
		count[kind]++
		address := parent.Address + "/" + test + "()[" + strconv.Itoa(count[kind]) + "]"
		d.add(&Node{Kind: kind, Name: m.Name, Local: m.Name, Value: m.Value, Parent: parent, Address: address})
	}
	var value strings.Builder
	for _, m := range markup.Children {
		switch m.Kind {
		case Element:
			child, err := d.element(parent, m, scope)
			if err != nil {
				return err
			}
			value.WriteString(child.Value)
		case Comment:
			leaf(Comment, "comment", m)
		case Instruction:
			leaf(Instruction, "processing-instruction", m)
		default:
			value.WriteString(m.Value)
			if n := len(parent.Children); n > 0 && parent.Children[n-1].Kind == Text {
				parent.Children[n-1].Value += m.Value
			} else if m.Value != "" {
				leaf(Text, "text", m)
			}
		}
	}
	parent.Value, parent.after = value.String(), len(d.tree)
	return nil
}

func (d *Document) element(parent *Node, m *Markup, scope []Binding) (n *Node, err error) {
	for _, a := range m.Attrs {
		if prefix, ok := a.Declares(); ok {
			scope = slices.DeleteFunc(slices.Clone(scope), func(b Binding) bool { return b.Prefix == prefix })
			if a.Value != "" {
				scope = append(scope, Binding{prefix, a.Value})
			}
			if _, known := d.Lookup(prefix); !known && prefix != "" {
				d.Bindings = append(d.Bindings, Binding{prefix, a.Value})
			}
		}
	}
	d.elements++
	n = d.add(&Node{Kind: Element, Name: m.Name, Parent: parent, Address: strconv.Itoa(d.elements)})
	if err := n.resolve(scope); err != nil {
		return nil, err
	}
	for _, b := range scope {
		d.add(&Node{Kind: Namespace, Name: b.Prefix, Local: b.Prefix, Value: b.URI, Parent: n, Address: n.Address + "/namespace::" + b.Prefix})
	}
	seen := map[string]bool{}
	for _, a := range m.Attrs {
		if _, ok := a.Declares(); ok {
			continue
		}
		attr := d.add(&Node{Kind: Attribute, Name: a.Name, Value: a.Value, Parent: n})
		if err := attr.resolve(scope); err != nil {
			return nil, err
		}
		if attr.Address = n.Address + "/@" + attr.Local; attr.URI != "" {
			attr.Address = n.Address + "/@Q{" + attr.URI + "}" + attr.Local
		}
		if seen[attr.Address] {
			return nil, fmt.Errorf("<%s> has the attribute %s twice", n.Name, a.Name)
		}
		seen[attr.Address] = true
	}
	return n, d.fill(n, m, scope)
}

// resolve expands the name of an element or attribute.
func (n *Node) resolve(scope []Binding) error {
	prefix, local, prefixed := strings.Cut(n.Name, ":")
	if !prefixed {
		prefix, local = "", n.Name
	}
	n.Local = local
	if uri, ok := lookup(scope, prefix); prefixed && !ok {
		return fmt.Errorf("the prefix of %s is not declared", n.Name)
	} else if prefixed || n.Kind == Element {
		n.URI = uri
	}
	return nil
}

func lookup(scope []Binding, prefix string) (uri string, ok bool) {
	for _, b := range scope {
		if b.Prefix == prefix {
			return b.URI, true
		}
	}
	return "", false
}

// Lookup returns the namespace of a prefix in a query.
func (d *Document) Lookup(prefix string) (uri string, ok bool) {
	if prefix == "xml" {
		return XMLNamespace, true
	}
	return lookup(d.Bindings, prefix)
}

// Size returns the number of nodes, without attributes and namespace nodes.
func (d *Document) Size() int { return len(d.tree) }

// At returns the node with an address, or nil.
func (d *Document) At(address string) *Node {
	if d.addresses == nil {
		d.addresses = make(map[string]*Node, len(d.all))
		for _, n := range d.all {
			d.addresses[n.Address] = n
		}
	}
	return d.addresses[address]
}

// Document returns the document that holds the node.
func (n *Node) Document() *Document { return n.doc }

// Alone returns a list of only the node, which must not be changed.
func (n *Node) Alone() []*Node { return n.doc.all[n.Order : n.Order+1 : n.Order+1] }

// InOrder puts nodes of one document in document order, without repeats. It overwrites the list.
func InOrder(nodes []*Node) []*Node {
	if len(nodes) < 2 {
		return nodes
	}
	all := nodes[0].doc.all
	var present [64]uint64 // one bit for each node
	if len(all) > 64*len(present) {
		slices.SortFunc(nodes, func(a, b *Node) int { return a.Order - b.Order })
		return slices.Compact(nodes)
	}
	for _, n := range nodes {
		present[n.Order/64] |= 1 << (n.Order % 64)
	}
	nodes = nodes[:0]
	for i, word := range present[:(len(all)+63)/64] {
		for ; word != 0; word &= word - 1 {
			nodes = append(nodes, all[64*i+bits.TrailingZeros64(word)])
		}
	}
	return nodes
}

// Attr returns the attribute that is written with the given name, or nil.
func (n *Node) Attr(name string) *Node {
	for _, a := range n.Attrs {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Label names the node for people: an element by its name and id, and others by a step from it.
func (n *Node) Label() string {
	switch n.Kind {
	case Root:
		return "/"
	case Element:
		if id := n.Attr("id"); id != nil {
			return n.Name + id.Value
		}
		return n.Name
	case Attribute:
		return n.Parent.Label() + "/@" + n.Name
	}
	return strings.TrimSuffix(n.Parent.Label(), "/") + n.Address[len(n.Parent.Address):]
}
