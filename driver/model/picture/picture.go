// Package picture draws a deterministic process as DOT, Mermaid or SVG.
package picture

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/runtime/text"
)

// A Graph is a process as people see it. It starts at node 0.
type Graph struct {
	title  string
	nodes  []node
	arrows []arrow
}

type node struct {
	lines []string
	final bool // a run has ended here
}

// An arrow stands for all the actions between two states.
type arrow struct {
	from, to int
	lines    []string
}

// The limits of text in a picture.
const (
	maxNotes = 4  // in a node
	maxWidth = 80 // characters in a line
)

// ended is the note of a state where a run has ended. It sorts before all others.
const ended = ""

// New returns the picture of the minimal deterministic form of a process. A state where some run has ended
// has a double border. Where runs end tells no states apart, because tests stop wherever they please.
func New(title string, l *lts.LTS) (*Graph, error) {
	l = l.Rename(func(action string) []string { return []string{action} }) // a copy
	exit := l.Label(lts.Exit)
	for i := range l.States {
		s := &l.States[i]
		if _, ok := l.Next(i, exit); ok {
			s.Edges, s.Notes = slices.DeleteFunc(s.Edges, func(e lts.Edge) bool { return e.Label == exit }), append(slices.Clip(s.Notes), ended)
		}
	}
	l, err := l.Minimal()
	if err != nil {
		return nil, err
	}
	return graphOf(title, l), nil
}

func graphOf(title string, l *lts.LTS) *Graph {
	g, number, order := &Graph{title: clean(title)}, map[int]int{0: 0}, []int{0}
	for from := 0; from < len(order); from++ {
		s := l.States[order[from]]
		n, first := node{final: len(s.Notes) > 0 && s.Notes[0] == ended}, len(g.arrows)
		if n.final {
			s.Notes = s.Notes[1:]
		}
		for _, note := range s.Notes[:min(len(s.Notes), maxNotes)] {
			n.lines = append(n.lines, clean(note))
		}
		if len(s.Notes) > maxNotes {
			n.lines = append(n.lines, fmt.Sprintf("or %d more", len(s.Notes)-maxNotes))
		} else if len(s.Notes)+len(s.Edges) == 0 {
			n.lines = []string{"end"}
		} else if len(s.Notes) == 0 {
			n.lines = []string{strconv.Itoa(from)}
		}
		for _, e := range s.Edges {
			if _, ok := number[e.To]; !ok {
				number[e.To], order = len(order), append(order, e.To)
			}
			i := slices.IndexFunc(g.arrows[first:], func(a arrow) bool { return a.to == number[e.To] })
			if i < 0 {
				i, g.arrows = len(g.arrows)-first, append(g.arrows, arrow{from: from, to: number[e.To]})
			}
			g.arrows[first+i].add(clean(fsp.PlainName(l.Alphabet[e.Label])))
		}
		g.nodes = append(g.nodes, n)
	}
	return g
}

func (a *arrow) add(action string) {
	const filled = 24
	if last := len(a.lines) - 1; last < 0 {
		a.lines = []string{action}
	} else if len(a.lines[last])+len(action) < filled {
		a.lines[last] += ", " + action
	} else {
		a.lines[last] += ","
		a.lines = append(a.lines, action)
	}
}

// clean makes text from a trace one short, printable line.
func clean(s string) string {
	runes := []rune(s)
	for i, r := range runes {
		if !unicode.IsPrint(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	if len(runes) > maxWidth {
		runes = append(runes[:maxWidth], '…')
	}
	return string(runes)
}

// CheckFormat returns an error unless [Graph.Render] knows the format.
func CheckFormat(format string) error {
	if formats := []string{"svg", "dot", "mermaid"}; !slices.Contains(formats, format) {
		return errors.New(text.Unknown("picture format", format, formats))
	}
	return nil
}

// maxArrows is more than anyone can read, and less than the layout can place in a second.
const maxArrows = 600

// Render returns the picture in a format, and the extension of its file.
func (g *Graph) Render(format string) (ext string, data []byte, err error) {
	switch {
	case format == "dot":
		return ".dot", g.dot(), nil
	case format == "mermaid":
		return ".mmd", g.mermaid(), nil
	case len(g.arrows) > maxArrows:
		return "", nil, fmt.Errorf("it has %d arrows, and an SVG has at most %d; use a filter or fewer fields, or --picture dot", len(g.arrows), maxArrows)
	}
	return ".svg", g.svg(), nil
}

func (g *Graph) dot() []byte {
	quote := func(lines ...string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace(strings.Join(lines, "\n")) + `"`
	}
	out := fmt.Appendf(nil, "digraph {\n\tlabel=%s; labelloc=t;\n\tnode [shape=box, style=rounded];\n\tstart [shape=point];\n\tstart -> s0;\n", quote(g.title))
	for i, n := range g.nodes {
		borders := 1
		if n.final {
			borders = 2
		}
		out = fmt.Appendf(out, "\ts%d [label=%s, peripheries=%d];\n", i, quote(n.lines...), borders)
	}
	for _, a := range g.arrows {
		out = fmt.Appendf(out, "\ts%d -> s%d [label=%s];\n", a.from, a.to, quote(a.lines...))
	}
	return append(out, "}\n"...)
}

func (g *Graph) mermaid() []byte {
	quote := func(lines []string) string {
		var b strings.Builder
		for _, r := range strings.Join(lines, "\n") {
			if r == '\n' {
				b.WriteString("<br>")
			} else if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.=", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		return b.String()
	}
	out := []byte("stateDiagram-v2\n    [*] --> s0\n")
	for i, n := range g.nodes {
		if out = fmt.Appendf(out, "    state \"%s\" as s%d\n", quote(n.lines), i); n.final {
			out = fmt.Appendf(out, "    s%d --> [*]\n", i)
		}
	}
	for _, a := range g.arrows {
		out = fmt.Appendf(out, "    s%d --> s%d: %s\n", a.from, a.to, quote(a.lines))
	}
	return out
}
