package dom

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on a document that is read.
const (
	MaxSize  = 16 << 20
	maxDepth = 1000
)

// Parse reads a document in UTF-8. A DOCTYPE may tell an engine to read other files, so it is left out of
// the document's Text. One that declares anything itself is refused, since the document would then be another.
func Parse(text string) (*Document, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the document is larger than %d MiB", MaxSize>>20)
	} else if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("the document is not in UTF-8; save it as UTF-8")
	}
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.CharsetReader = func(name string, r io.Reader) (io.Reader, error) {
		if !strings.EqualFold(name, "US-ASCII") { // which is a part of UTF-8
			return nil, errors.New("only UTF-8 is read")
		}
		return r, nil
	}
	open, typed := []*Markup{{Kind: Root}}, false
	for {
		start := decoder.InputOffset()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		raw := source[start:decoder.InputOffset()]
		if isPlainDoctype(raw) && !typed && !slices.ContainsFunc(open[0].Children, isElement) {
			text, typed = source[:start]+source[decoder.InputOffset():], true
		} else if open, err = add(open, token, raw, start == 0); err != nil {
			line, _ := decoder.InputPos()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(open) > 1 {
		return nil, fmt.Errorf("<%s> is never closed", open[len(open)-1].Name)
	}
	doc, err := Build(open[0])
	if err == nil {
		doc.Text = text
	}
	return doc, err
}

func isElement(m *Markup) bool { return m.Kind == Element }

func isPlainDoctype(raw string) bool {
	return strings.HasPrefix(raw, "<!DOCTYPE") && !strings.Contains(raw, "[")
}

// add puts a token, written as raw, into the innermost open element, and returns those open after it.
func add(open []*Markup, token xml.Token, raw string, first bool) ([]*Markup, error) {
	parent := open[len(open)-1]
	var m *Markup
	switch t := token.(type) {
	case xml.StartElement:
		if len(open) > maxDepth {
			return nil, fmt.Errorf("elements are nested more than %d deep", maxDepth)
		}
		m = element(t, raw)
		open = append(open, m)
	case xml.EndElement:
		if name := qualified(t.Name.Space, t.Name.Local); name != parent.Name {
			return nil, fmt.Errorf("</%s> closes no open element", name)
		}
		return open[:len(open)-1], nil
	case xml.CharData:
		m = &Markup{Kind: Text, Value: string(t)}
		if strings.HasPrefix(raw, "<") {
			m.Kind = CDATA
		} else if parent.Kind == Root && strings.Trim(raw, Space) == "" {
			return open, nil
		}
	case xml.Comment:
		m = &Markup{Kind: Comment, Value: string(t)}
	case xml.ProcInst:
		if !strings.EqualFold(t.Target, "xml") {
			m = &Markup{Kind: Instruction, Name: t.Target, Value: string(t.Inst)}
		} else if first {
			return open, nil
		} else {
			return nil, errors.New("the XML declaration must be at the very start")
		}
	default:
		return nil, errors.New("a DOCTYPE is read only before the first element, and with no declarations in [ ]")
	}
	parent.Children = append(parent.Children, m)
	return open, nil
}

func element(t xml.StartElement, raw string) *Markup {
	// A tab or line break in a value is a space unless it is a reference, and encoding/xml keeps both.
	if strings.ContainsAny(raw, "\t\n") {
		again, _ := xml.NewDecoder(strings.NewReader(strings.NewReplacer("\t", " ", "\n", " ").Replace(raw))).RawToken()
		t, _ = again.(xml.StartElement)
	}
	m := &Markup{Kind: Element, Name: qualified(t.Name.Space, t.Name.Local)}
	for _, a := range t.Attr {
		m.Attrs = append(m.Attrs, &Markup{Kind: Attribute, Name: qualified(a.Name.Space, a.Name.Local), Value: a.Value})
	}
	return m
}

func qualified(prefix, local string) string {
	if prefix == "" {
		return local
	}
	return prefix + ":" + local
}
