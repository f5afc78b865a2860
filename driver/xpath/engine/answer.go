package engine

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// An Outcome says how a query ended.
type Outcome uint8

// The outcomes.
const (
	Answered    Outcome = iota
	Refused             // with an error, or a panic that the worker survived
	Crashed             // the process ended
	Hung                // no answer came in time
	Unsupported         // the engine makes no claim to answer this query
)

// An Answer is what an engine made of a query.
type Answer struct {
	Outcome Outcome
	// Items are as in the protocol, with each number spelt in one way and a 1.0 node-set sorted.
	Items   []string
	Message string
	// A refusal may be a panic or an unchecked exception, or a static error of XPath 3.1.
	Panicked, Static bool
	Late             bool // it hung by the clock, not by a count of steps
	Unread           bool // it was the document that the engine failed on
	// Novelty is the number of points of coverage that this query was the first to reach.
	Novelty int

	rounded bool // a number has come through text of 15 digits
}

// The tags of items.
const (
	nodeTag, booleanTag, numberTag, stringTag = "N:", "B:", "D:", "S:"
)

func untagged(item string) bool {
	return !slices.Contains([]string{nodeTag, booleanTag, numberTag, stringTag}, item[:min(2, len(item))])
}

// answerOf returns the answer that holds the items of a reply.
func answerOf(items []string, standard syntax.Standard) Answer {
	for i, item := range items {
		if spelling, ok := strings.CutPrefix(item, numberTag); ok {
			if f, err := strconv.ParseFloat(spelling, 64); err == nil || math.IsInf(f, 0) {
				items[i] = numberTag + reference.FormatNumber(f)
			}
		}
	}
	if standard == syntax.XPath1 {
		slices.Sort(items)
	}
	return Answer{Items: items}
}

// AnswerFor returns a result of the reference as an answer.
func AnswerFor(v reference.Value, err error) Answer {
	if err != nil {
		return Answer{Outcome: Refused, Message: err.Error()}
	}
	if v.Type != syntax.NodeSetType {
		tag := [...]string{syntax.BooleanType: booleanTag, syntax.NumberType: numberTag, syntax.StringType: stringTag}[v.Type]
		return Answer{Items: []string{tag + v.ToString()}}
	}
	items := make([]string, len(v.Nodes))
	for i, n := range v.Nodes {
		items[i] = nodeTag + n.Address
	}
	return answerOf(items, syntax.XPath1)
}

// Value returns the nodes of the answer or, if it starts with something else, that first item.
func (a Answer) Value(doc *dom.Document) reference.Value {
	v := reference.Value{Type: syntax.NodeSetType}
	for _, item := range a.Items {
		switch tag, rest := item[:2], item[2:]; tag {
		case booleanTag:
			return reference.Value{Type: syntax.BooleanType, Bool: rest == "true"}
		case numberTag:
			f, _ := strconv.ParseFloat(rest, 64)
			return reference.Value{Type: syntax.NumberType, Number: f}
		case stringTag:
			return reference.Value{Type: syntax.StringType, Text: rest}
		default:
			if n := doc.At(rest); n != nil {
				v.Nodes = append(v.Nodes, n)
			}
		}
	}
	return v
}

// Equal reports whether two answers have the same outcome and items.
func (a Answer) Equal(b Answer) bool {
	return a.Outcome == b.Outcome && slices.EqualFunc(a.Items, b.Items, func(x, y string) bool {
		if x == y || !a.rounded && !b.rounded || !strings.HasPrefix(x, numberTag) || !strings.HasPrefix(y, numberTag) {
			return x == y
		}
		f, _ := strconv.ParseFloat(x[len(numberTag):], 64)
		g, _ := strconv.ParseFloat(y[len(numberTag):], 64)
		return math.Abs(f/g-1) < 1e-14
	})
}

// OfNodes reports whether the answer is a sequence of nodes, perhaps empty.
func (a Answer) OfNodes() bool {
	return a.Outcome == Answered && !slices.ContainsFunc(a.Items, func(item string) bool { return !strings.HasPrefix(item, nodeTag) })
}

// Strays reports whether the answer has a node that the document does not. A piece of a text node is not
// counted, since it is only one effect of splitting the node.
func (a Answer) Strays(doc *dom.Document) bool {
	return slices.ContainsFunc(a.Items, func(item string) bool {
		address, isNode := strings.CutPrefix(item, nodeTag)
		return isNode && doc.At(address) == nil && !strings.Contains(address, "/text()")
	})
}

// Format returns the answer as heddle xpath eval prints it.
func (a Answer) Format(doc *dom.Document, standard syntax.Standard) string {
	words := a.Words(doc, standard, (*dom.Node).Label)
	if a.Outcome == Unsupported {
		return "E:unsupported: " + words[0]
	} else if a.Outcome != Answered {
		return "E:" + words[0]
	} else if a.OfNodes() {
		return nodeTag + strings.Join(words, " ")
	}
	return strings.Join(words, " ")
}

// Words returns each item, or else the message on one line. A node is named by label, or by its address
// in angle brackets if the document has no such node. The nodes of XPath 1.0 are put in document order.
func (a Answer) Words(doc *dom.Document, standard syntax.Standard, label func(*dom.Node) string) []string {
	if a.Outcome != Answered {
		return []string{strings.Join(strings.Fields(a.Message), " ")}
	}
	node := func(item string) *dom.Node { return doc.At(strings.TrimPrefix(item, nodeTag)) }
	words := slices.Clone(a.Items)
	if standard == syntax.XPath1 {
		order := func(item string) int {
			if n := node(item); n != nil {
				return n.Order
			}
			return -1
		}
		slices.SortStableFunc(words, func(x, y string) int { return order(x) - order(y) })
	}
	tag := nodeTag
	if a.OfNodes() {
		tag = ""
	}
	for i, item := range words {
		if address, ok := strings.CutPrefix(item, nodeTag); ok && node(item) != nil {
			words[i] = tag + label(node(item))
		} else if ok {
			words[i] = tag + "<" + address + ">"
		}
	}
	return words
}
