package generate

import (
	"strconv"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
)

// An author writes one document. Each document has only some of the unusual features, so that a fault
// in one of them does not hide all others (Groce et al., "Swarm Testing", ISSTA 2012).
type author struct {
	*Generator
	has   map[string]bool
	count int
}

// Document returns a document with a number of elements, each of which has its number as its id. Attributes
// are typed by their names: n is an integer, m a number, s a string and t a boolean.
func (g *Generator) Document(elements int) *dom.Document {
	a := author{Generator: g, has: map[string]bool{}}
	for _, f := range []string{feature.CDATA, feature.Instruction, feature.Comment, feature.BlankText, feature.Namespaces, feature.NonASCII} {
		a.has[f] = g.uses(f, 0.3)
	}
	root := &dom.Markup{Kind: dom.Root, Children: append(append(a.asides(), a.element(elements)), a.asides()...)}
	doc, err := dom.Build(root)
	if err != nil {
		panic("the generator made a document that is not well formed: " + err.Error())
	}
	return doc
}

// element returns an element that holds size elements, counting itself.
func (a *author) element(size int) *dom.Markup {
	a.count++
	m := &dom.Markup{Kind: dom.Element, Name: a.name(), Attrs: a.attributes()}
	leaf := size == 1
	for size--; ; {
		if m.Children = append(m.Children, a.asides()...); a.chance(0.15) || leaf && a.chance(0.7) {
			m.Children = append(m.Children, a.characters()...)
		} else if a.has[feature.BlankText] && a.chance(0.25) {
			m.Children = append(m.Children, &dom.Markup{Kind: dom.Text, Value: oneOf(a.Generator, " ", "\n  ", "\t")})
		}
		if size == 0 {
			return m
		}
		part := 1 + a.Rand.IntN(1+a.Rand.IntN(size))
		m.Children, size = append(m.Children, a.element(part)), size-part
	}
}

func (a *author) name() string {
	name := oneOf(a.Generator, "a", "a", "b", "b", "c", "d")
	if a.uses(feature.KeywordName, 0.03) {
		name = oneOf(a.Generator, "div", "mod", "and", "or", "text", "node", "a-b", "a.b")
	} else if a.has[feature.NonASCII] && a.chance(0.1) {
		name = oneOf(a.Generator, "é", "名")
	}
	if a.has[feature.Namespaces] && a.chance(0.3) {
		return oneOf(a.Generator, "p:", "q:") + name
	}
	return name
}

func (a *author) attributes() (attrs []*dom.Markup) {
	add := func(p float64, name, value string) {
		if a.chance(p) {
			attrs = append(attrs, &dom.Markup{Kind: dom.Attribute, Name: name, Value: value})
		}
	}
	if a.has[feature.Namespaces] && a.count == 1 {
		add(1, "xmlns:p", "urn:p")
		add(1, "xmlns:q", "urn:q")
	} else if a.has[feature.Namespaces] {
		add(0.08, "xmlns", oneOf(a.Generator, "urn:p", "urn:p", ""))
		add(0.04, "xmlns:q", "urn:p")
	}
	add(1, "id", strconv.Itoa(a.count))
	add(0.3, "m", a.decimal())
	add(0.4, "n", a.integer())
	add(0.35, "s", a.word(a.has[feature.NonASCII]))
	add(0.1, "t", oneOf(a.Generator, "true", "false"))
	add(0.06, "xml:lang", oneOf(a.Generator, "en", "en-GB", "EN", "de", ""))
	if a.has[feature.Namespaces] {
		add(0.2, "p:n", a.integer())
	}
	return attrs
}

// characters returns what the data model sees as one text node.
func (a *author) characters() []*dom.Markup {
	piece := func(kind dom.Kind) *dom.Markup {
		value := oneOf(a.Generator, a.integer(), a.decimal(), a.word(a.has[feature.NonASCII]))
		if m := (&dom.Markup{Kind: dom.Text, Value: value}); feature.OfMarkup(m) == feature.BlankText {
			value = "a"
		}
		return &dom.Markup{Kind: kind, Value: value}
	}
	if !a.has[feature.CDATA] || a.chance(0.6) {
		return []*dom.Markup{piece(dom.Text)}
	}
	return []*dom.Markup{piece(dom.Text), piece(dom.CDATA), piece(dom.Text)}[a.Rand.IntN(2) : 2+a.Rand.IntN(2)]
}

// asides returns comments and processing instructions, usually none.
func (a *author) asides() (list []*dom.Markup) {
	if a.has[feature.Comment] && a.chance(0.1) {
		list = append(list, &dom.Markup{Kind: dom.Comment, Value: oneOf(a.Generator, "c", " a b ", "1")})
	}
	if a.has[feature.Instruction] && a.chance(0.1) {
		list = append(list, &dom.Markup{Kind: dom.Instruction, Name: oneOf(a.Generator, "a", "pi"), Value: oneOf(a.Generator, "d", "1", `k="v"`, "")})
	}
	return list
}

func (g *Generator) integer() string { return strconv.Itoa(g.Rand.IntN(16) - 4) }

// decimal returns a multiple of a quarter, so that sums are exact.
func (g *Generator) decimal() string {
	return strconv.FormatFloat(float64(g.Rand.IntN(60)-20)/4, 'f', -1, 64)
}

// word returns a short string, which may look almost like a number.
func (g *Generator) word(nonASCII bool) string {
	switch {
	case nonASCII && g.chance(0.5):
		return oneOf(g, "é", "aéb", "naïve", "名前", "a𝄞b", "a\u00a0b", "\u2003a", "ß")
	case g.chance(0.3):
		return oneOf(g, "", " ", "-", ".", " 3 ", "1e2", "+1", "0x1F", "1.", ".5", "-0", "007", "1 2", "NaN", "Infinity", "inf", "1_0", "true")
	}
	return oneOf(g, "a", "b", "ab", "ba", "abc", "aab", "Abc", "abcabc", "a b", " a  b ", "a\tb", "a-b", "it's", `"a"`, "a<b", "a&b")
}
