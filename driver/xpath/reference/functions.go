package reference

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// call applies a function of the core library, section 4.
func (r *Run) call(e *syntax.Expr, at focus) Value {
	args := make([]Value, 0, 3)
	for _, a := range e.Args {
		args = append(args, r.eval(a, at))
	}
	if len(args) == 0 { // wherever an argument may be left out, it is the context node
		args = append(args, nodeSet(at.node.Alone()...))
	}
	str := func(i int) string { return r.scalar(args[i]).ToString() }
	num := func(i int) float64 { return r.scalar(args[i]).ToNumber() }
	switch e.Text {
	case "last":
		r.Open = r.Open || at.outermost
		return number(float64(at.size))
	case "position":
		return number(r.position(at))
	case "count":
		return number(float64(len(args[0].Nodes)))
	case "id":
		return nodeSet() // with no DTD, no element has a unique ID (5.2.1)
	case "local-name":
		return text(r.first(args[0]).Local)
	case "namespace-uri":
		return text(r.first(args[0]).URI)
	case "name":
		return text(r.first(args[0]).Name)

	case "string":
		return text(str(0))
	case "concat":
		var b strings.Builder
		for i := range args {
			b.WriteString(str(i))
		}
		return text(b.String())
	case "starts-with":
		return boolean(strings.HasPrefix(str(0), str(1)))
	case "contains":
		return boolean(strings.Contains(str(0), str(1)))
	case "substring-before":
		s := str(0)
		return text(s[:max(strings.Index(s, str(1)), 0)])
	case "substring-after":
		_, after, _ := strings.Cut(str(0), str(1))
		return text(after)
	case "substring":
		from, to := round(num(1)), math.Inf(1)
		if len(args) > 2 {
			to = from + round(num(2))
		}
		return text(substring(str(0), from, to))
	case "string-length":
		return number(float64(utf8.RuneCountInString(str(0))))
	case "normalize-space":
		return text(strings.Join(strings.FieldsFunc(str(0), func(c rune) bool { return strings.ContainsRune(dom.Space, c) }), " "))
	case "translate":
		return text(translate(str(0), []rune(str(1)), []rune(str(2))))

	case "boolean":
		return boolean(args[0].ToBoolean())
	case "not":
		return boolean(!args[0].ToBoolean())
	case "true", "false":
		return boolean(e.Text == "true")
	case "lang":
		return boolean(lang(at.node, str(0)))

	case "number":
		return number(num(0))
	case "sum":
		return number(r.sum(args[0].Nodes))
	case "floor":
		return number(math.Floor(num(0)))
	case "ceiling":
		return number(math.Ceil(num(0)))
	}
	return number(round(num(0)))
}

// first returns the first node of a node-set, or one with no name.
func (r *Run) first(v Value) *dom.Node {
	if len(v.Nodes) == 0 {
		return &dom.Node{}
	}
	return r.scalar(v).Nodes[0]
}

// substring returns the characters whose positions, counted from 1, are at least from and less than to.
func substring(s string, from, to float64) string {
	position := 0.0
	return strings.Map(func(c rune) rune {
		if position++; position >= from && position < to {
			return c
		}
		return -1
	}, s)
}

func translate(s string, from, to []rune) string {
	return strings.Map(func(c rune) rune {
		if i := slices.Index(from, c); i >= len(to) {
			return -1
		} else if i >= 0 {
			return to[i]
		}
		return c
	}, s)
}

func lang(at *dom.Node, want string) bool {
	for n := range at.Along(dom.AncestorOrSelf) {
		if a := n.Attr("xml:lang"); a != nil {
			return strings.HasPrefix(strings.ToLower(a.Value)+"-", strings.ToLower(want)+"-")
		}
	}
	return false
}

// sum adds in document order. If an addition rounds, another order may rightly give another result.
func (r *Run) sum(nodes []*dom.Node) (total float64) {
	rounded := false
	for _, n := range nodes {
		x, before := text(n.Value).ToNumber(), total
		total += x
		rounded = rounded || total-before != x || total-x != before
	}
	r.Open = r.Open || rounded && len(nodes) > 2 && !math.IsNaN(total)
	return total
}

// round returns the nearest integer, the greater of two, and negative zero from -0.5 up to zero.
func round(x float64) float64 {
	whole := math.Floor(x)
	if x-whole >= 0.5 {
		whole++
	}
	return math.Copysign(whole, x)
}
