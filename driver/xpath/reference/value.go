package reference

import (
	"math"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// A Value is the result of an expression. Its type says which field holds it.
type Value struct {
	Type   syntax.Type
	Bool   bool
	Number float64
	Text   string
	Nodes  []*dom.Node // in document order
}

func boolean(b bool) Value          { return Value{Type: syntax.BooleanType, Bool: b} }
func number(f float64) Value        { return Value{Type: syntax.NumberType, Number: f} }
func text(s string) Value           { return Value{Type: syntax.StringType, Text: s} }
func nodeSet(ns ...*dom.Node) Value { return Value{Type: syntax.NodeSetType, Nodes: ns} }

// ToBoolean is the function boolean, section 4.3.
func (v Value) ToBoolean() bool {
	return v.Bool || v.Number != 0 && !math.IsNaN(v.Number) || v.Text != "" || len(v.Nodes) > 0
}

// ToNumber is the function number, section 4.4.
func (v Value) ToNumber() float64 {
	switch {
	case v.Bool:
		return 1
	case v.Type == syntax.BooleanType, v.Type == syntax.NumberType:
		return v.Number
	}
	s := strings.Trim(v.ToString(), dom.Space)
	if digits := strings.TrimPrefix(s, "-"); digits == "" || syntax.NumberLength(digits) < len(digits) {
		return math.NaN()
	}
	f, _ := strconv.ParseFloat(s, 64) // out of range, it gives infinity
	return f
}

// ToString is the function string, section 4.2.
func (v Value) ToString() string {
	switch {
	case len(v.Nodes) > 0:
		return v.Nodes[0].Value
	case v.Type == syntax.BooleanType:
		return strconv.FormatBool(v.Bool)
	case v.Type == syntax.NumberType:
		return FormatNumber(v.Number)
	}
	return v.Text
}

// FormatNumber converts a number to a string: with no exponent, and no sign on zero.
func FormatNumber(f float64) string {
	switch {
	case f == 0:
		return "0"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// compare applies a comparison, section 3.4.
func (r *Run) compare(a Value, op string, b Value) bool {
	switch {
	case a.Type == syntax.NodeSetType && b.Type == syntax.BooleanType:
		a = boolean(a.ToBoolean())
	case b.Type == syntax.NodeSetType && a.Type == syntax.BooleanType:
		b = boolean(b.ToBoolean())
	case a.Type == syntax.NodeSetType:
		return r.some(a.Nodes, func(s Value) bool { return r.compare(s, op, b) })
	case b.Type == syntax.NodeSetType:
		return r.some(b.Nodes, func(s Value) bool { return r.compare(a, op, s) })
	}
	switch op {
	case "<":
		return a.ToNumber() < b.ToNumber()
	case "<=":
		return a.ToNumber() <= b.ToNumber()
	case ">":
		return a.ToNumber() > b.ToNumber()
	case ">=":
		return a.ToNumber() >= b.ToNumber()
	}
	equal := a.Text == b.Text
	if a.Type == syntax.BooleanType || b.Type == syntax.BooleanType {
		equal = a.ToBoolean() == b.ToBoolean()
	} else if a.Type == syntax.NumberType || b.Type == syntax.NumberType {
		equal = a.ToNumber() == b.ToNumber()
	}
	return equal == (op == "=")
}

// some reports whether the string-value of any node passes a test.
func (r *Run) some(nodes []*dom.Node, test func(Value) bool) bool {
	r.Work += len(nodes)
	for _, n := range nodes {
		if test(text(n.Value)) {
			return true
		}
	}
	return false
}
