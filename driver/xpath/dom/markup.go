// Package dom holds XML documents in two forms: Markup, which is what was written, and Node, which
// is the data model of XPath 1.0, section 5.
package dom

import "strings"

// A Kind is a type of node.
type Kind uint8

// The kinds. CDATA occurs only in markup, and Namespace only in the data model.
const (
	Root Kind = iota
	Element
	Attribute
	Namespace
	Text
	Comment
	Instruction
	CDATA
)

// Markup is a piece of a document as it is written: CDATA sections stand apart from text, and
// namespace declarations are attributes. It is never changed once made, so trees share their parts.
type Markup struct {
	Kind     Kind
	Name     string // with its prefix
	Value    string
	Attrs    []*Markup
	Children []*Markup
}

// Declares returns the prefix that an attribute declares, which is empty for the default namespace.
func (m *Markup) Declares() (prefix string, ok bool) {
	if m.Kind != Attribute {
		return "", false
	} else if prefix, ok = strings.CutPrefix(m.Name, "xmlns:"); ok {
		return prefix, true
	}
	return "", m.Name == "xmlns"
}

// Walk visits m, its attributes and its descendants in document order.
func (m *Markup) Walk(visit func(*Markup)) {
	visit(m)
	for _, a := range m.Attrs {
		visit(a)
	}
	for _, c := range m.Children {
		c.Walk(visit)
	}
}

// String returns the markup as XML. Line breaks in text and attributes are character references.
func (m *Markup) String() string {
	var b strings.Builder
	m.write(&b)
	return b.String()
}

func (m *Markup) write(b *strings.Builder) {
	switch m.Kind {
	case Text:
		escape(b, m.Value)
	case CDATA:
		b.WriteString("<![CDATA[" + m.Value + "]]>")
	case Comment:
		b.WriteString("<!--" + m.Value + "-->")
	case Instruction:
		b.WriteString("<?" + strings.TrimSuffix(m.Name+" "+m.Value, " ") + "?>")
	case Attribute:
		b.WriteString(" " + m.Name + `="`)
		escape(b, m.Value)
		b.WriteByte('"')
	case Element:
		b.WriteString("<" + m.Name)
		writeAll(b, m.Attrs)
		if len(m.Children) == 0 {
			b.WriteString("/>")
			return
		}
		b.WriteByte('>')
		writeAll(b, m.Children)
		b.WriteString("</" + m.Name + ">")
	default:
		writeAll(b, m.Children)
	}
}

func writeAll(b *strings.Builder, list []*Markup) {
	for _, m := range list {
		m.write(b)
	}
}

func escape(b *strings.Builder, s string) {
	references := [...]string{"&amp;", "&lt;", "&gt;", "&quot;", "&#9;", "&#10;", "&#13;"}
	for {
		i := strings.IndexAny(s, escaped)
		if i < 0 {
			b.WriteString(s)
			return
		}
		b.WriteString(s[:i] + references[strings.IndexByte(escaped, s[i])])
		s = s[i+1:]
	}
}

const escaped = "&<>\"\t\n\r"

// Space holds the characters that XML and XPath count as white space.
const Space = " \t\r\n"
