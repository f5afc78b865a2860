package dom

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Limits on a document that is read.
const (
	MaxSize  = 16 << 20
	maxDepth = 1000
)

// Parse reads a document in UTF-8. It refuses a DOCTYPE, which may tell an engine to read other files
// and gives defaults that only some engines apply.
func Parse(text string) (*Document, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the document is larger than %d MiB", MaxSize>>20)
	} else if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("the document is not in UTF-8; save it as UTF-8")
	}
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.CharsetReader = func(string, io.Reader) (io.Reader, error) { return nil, errors.New("only UTF-8 is read") }
	open := []*Markup{{Kind: Root}}
	for {
		start := decoder.InputOffset()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if open, err = add(open, token, source[start:decoder.InputOffset()], start == 0); err != nil {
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
		return nil, errors.New("a DOCTYPE is not read; remove it")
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
