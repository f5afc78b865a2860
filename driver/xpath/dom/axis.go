package dom

import (
	"iter"
	"slices"
)

// An Axis is one of the thirteen axes of XPath 1.0, section 2.2.
type Axis uint8

// The axes.
const (
	Child Axis = iota
	Self
	AttributeAxis
	Descendant
	DescendantOrSelf
	Parent
	FollowingSibling
	Following
	NamespaceAxis
	Ancestor
	AncestorOrSelf
	PrecedingSibling
	Preceding

	Axes // the number of axes
)

var axisNames = [Axes]string{
	"child", "self", "attribute", "descendant", "descendant-or-self", "parent", "following-sibling",
	"following", "namespace", "ancestor", "ancestor-or-self", "preceding-sibling", "preceding",
}

func (a Axis) String() string { return axisNames[a] }

// AxisNamed returns the axis with a name.
func AxisNamed(name string) (Axis, bool) {
	i := slices.Index(axisNames[:], name)
	return Axis(max(i, 0)), i >= 0
}

// Principal returns the kind of node that a name test selects on the axis.
func (a Axis) Principal() Kind {
	switch a {
	case AttributeAxis:
		return Attribute
	case NamespaceAxis:
		return Namespace
	}
	return Element
}

// Owned reports whether n is an attribute or a namespace node: it has a parent but is not its child.
func (n *Node) Owned() bool { return n.Kind == Attribute || n.Kind == Namespace }

// Along yields the nodes on an axis from n, the nearest first.
func (n *Node) Along(axis Axis) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if (axis == Self || axis == DescendantOrSelf || axis == AncestorOrSelf) && !yield(n) {
			return
		}
		switch axis {
		case Parent, Ancestor, AncestorOrSelf:
			for p := n.Parent; p != nil && yield(p) && axis != Parent; {
				p = p.Parent
			}
		case PrecedingSibling, Preceding:
			for _, c := range slices.Backward(n.stretch(axis)) {
				if ancestor := c.after > n.place().at; !ancestor && !yield(c) {
					return
				}
			}
		default:
			for _, c := range n.stretch(axis) {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// place returns the node that stands for n in the tree of children.
func (n *Node) place() *Node {
	if n.Owned() {
		return n.Parent
	}
	return n
}

// stretch returns the nodes of an axis in document order, without n. Preceding includes ancestors.
func (n *Node) stretch(axis Axis) []*Node {
	hasSiblings := n.Parent != nil && !n.Owned()
	switch {
	case axis == Child:
		return n.Children
	case axis == AttributeAxis:
		return n.Attrs
	case axis == NamespaceAxis:
		return n.Namespaces
	case (axis == Descendant || axis == DescendantOrSelf) && !n.Owned():
		return n.doc.tree[n.at+1 : n.after]
	case axis == FollowingSibling && hasSiblings:
		return n.Parent.Children[n.index+1:]
	case axis == PrecedingSibling && hasSiblings:
		return n.Parent.Children[:n.index]
	case axis == Following && n.Owned(): // an element's children come after its attributes
		return n.doc.tree[n.Parent.at+1:]
	case axis == Following:
		return n.doc.tree[n.after:]
	case axis == Preceding:
		return n.doc.tree[:n.place().at]
	}
	return nil
}
