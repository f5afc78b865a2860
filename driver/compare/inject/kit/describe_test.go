package kit

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"testing"
)

func TestDescriptionsShowBehaviourOnly(t *testing.T) {
	type node struct{ next *node }
	ring := func() *node {
		n := new(node)
		n.next = n
		return n
	}
	drained := bytes.NewBufferString("ab")
	drained.Next(1)
	shared, cause := []int{1}, errors.New("x")
	for name, c := range map[string]struct {
		a, b any
		same bool
	}{
		"NaN":            {math.NaN(), math.NaN(), true},
		"capacity":       {make([]int, 1, 9), []int{0}, true},
		"cycle":          {ring(), ring(), true},
		"address":        {fmt.Sprint(&shared[0]), fmt.Sprint(&ring().next), true},
		"stack line":     {"a.go:12 +0x1d", "a.go:99", true},
		"buffer":         {drained, bytes.NewBufferString("b"), true},
		"big zero":       {new(big.Int), new(big.Int).Sub(big.NewInt(1), big.NewInt(1)), true},
		"hex number":     {"0xdeadbeef", "0xdeadbeee", false},
		"signed zero":    {0.0, math.Copysign(0, -1), false},
		"nil and empty":  {[]int(nil), []int{}, false},
		"typed nil":      {nil, (*node)(nil), false},
		"aliasing":       {[][]int{shared, shared}, [][]int{{1}, {1}}, false},
		"error chain":    {fmt.Errorf("%w", cause), errors.New("x"), false},
		"closed channel": {Channel(0, true, 1), Channel(0, false, 1), false},
	} {
		a, b := new(Scene).Describe(c.a), new(Scene).Describe(c.b)
		if (a == b) != c.same {
			t.Errorf("%s: %s and %s", name, a, b)
		}
	}
}
