package reduce

import (
	"iter"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
)

// reduceDocument first sweeps away whole classes of markup, and then edits each part from the outside in.
func (r *Reducer) reduceDocument() {
	query := r.Query.String()
	r.sweep(func(m *dom.Markup) bool { return m != outermost(r.Doc.Markup) })
	r.sweep(func(m *dom.Markup) bool {
		return m.Kind == dom.Attribute && !strings.Contains(query, "@"+m.Name) && feature.OfMarkup(m) != feature.Namespaces
	})
	r.sweep(func(m *dom.Markup) bool { return m.Kind > dom.Namespace })
	for i := 0; i < len(parts(r.Doc.Markup)); {
		part, changed := parts(r.Doc.Markup)[i], false
		for with := range markupEdits(part) {
			if changed = r.tryDocument(replace(r.Doc.Markup, part, with)); changed {
				break
			}
		}
		if !changed {
			i++
		}
	}
}

// sweep tries the document without some markup.
func (r *Reducer) sweep(unwanted func(*dom.Markup) bool) {
	r.tryDocument(rebuild(r.Doc.Markup, func(m *dom.Markup) ([]*dom.Markup, bool) { return nil, unwanted(m) }))
}

func (r *Reducer) tryDocument(root *dom.Markup) bool {
	doc := r.simplerDocument(root)
	return doc != nil && r.try(Case{doc, r.Query})
}

// simplerDocument returns nil unless the markup is simpler than the present, and well formed.
func (r *Reducer) simplerDocument(root *dom.Markup) *dom.Document {
	if !documentCost(root).less(documentCost(r.Doc.Markup)) {
		return nil
	}
	doc, _ := dom.Build(root)
	return doc
}

// markupEdits yields lists of markup that might stand in place of a part, the boldest first.
func markupEdits(part *dom.Markup) iter.Seq[[]*dom.Markup] {
	list := [][]*dom.Markup{nil}
	edit := func(change func(*dom.Markup)) {
		m := *part
		change(&m)
		list = append(list, []*dom.Markup{&m})
	}
	if part.Kind == dom.Element {
		for _, c := range part.Children {
			if c.Kind == dom.Element {
				list = append(list, []*dom.Markup{c})
			}
		}
		half := len(part.Children) / 2
		edit(func(m *dom.Markup) { m.Children = nil })
		edit(func(m *dom.Markup) { m.Children = m.Children[:half] })
		edit(func(m *dom.Markup) { m.Children = m.Children[half:] })
		list = append(list, part.Children)
		edit(func(m *dom.Markup) { m.Name = "a" })
		edit(func(m *dom.Markup) { m.Name = m.Name[strings.Index(m.Name, ":")+1:] })
		return slices.Values(list)
	}
	if part.Kind > dom.Namespace {
		edit(func(m *dom.Markup) { *m = dom.Markup{Kind: dom.Element, Name: "a"} })
		edit(func(m *dom.Markup) { *m = dom.Markup{Kind: dom.Text, Value: "a"} })
		edit(func(m *dom.Markup) { m.Kind, m.Name = dom.Text, "" })
	}
	if _, declares := part.Declares(); !declares {
		edit(func(m *dom.Markup) { m.Name = m.Name[strings.Index(m.Name, ":")+1:] })
		for _, s := range shorterStrings(part.Value) {
			// An instruction's value cannot start with a space, and empty text is none at all.
			if (s != "" || part.Kind == dom.Attribute) && (part.Kind != dom.Instruction || !strings.HasPrefix(s, " ")) {
				edit(func(m *dom.Markup) { m.Value = s })
			}
		}
	}
	return slices.Values(list)
}

// parts returns all the markup in a document.
func parts(root *dom.Markup) (list []*dom.Markup) {
	root.Walk(func(m *dom.Markup) { list = append(list, m) })
	return list[1:]
}

func outermost(root *dom.Markup) *dom.Markup {
	return root.Children[slices.IndexFunc(root.Children, func(m *dom.Markup) bool { return m.Kind == dom.Element })]
}

func replace(root, part *dom.Markup, with []*dom.Markup) *dom.Markup {
	return rebuild(root, func(m *dom.Markup) ([]*dom.Markup, bool) { return with, m == part })
}

// rebuild copies a tree, with other markup in place of each piece for which swap gives some.
func rebuild(m *dom.Markup, swap func(*dom.Markup) ([]*dom.Markup, bool)) *dom.Markup {
	if len(m.Attrs)+len(m.Children) == 0 {
		return m
	}
	each := func(old []*dom.Markup) (list []*dom.Markup) {
		for _, piece := range old {
			if with, ok := swap(piece); ok {
				list = append(list, with...)
			} else {
				list = append(list, rebuild(piece, swap))
			}
		}
		return list
	}
	return &dom.Markup{Kind: m.Kind, Name: m.Name, Attrs: each(m.Attrs), Children: each(m.Children)}
}
