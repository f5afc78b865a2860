package main

import (
	"bytes"
	"fmt"
	"strings"
)

type truth bool

type level uint8

const small = len("ab") < 3

func hazards(string string, n uint, l level, f float32) (out []interface{}) {
	var t truth = l == 200
	t = !(!t && (n == 8) || small)
	var zero float64
	out = append(out, t, small, 1<<n == l, f == 0.1, zero/zero != zero/zero, zero/zero >= 0, n <
		9)
	i := 0
again:
	i++
	if i < 3 {
		goto again
	} else if string == "never" {
		out = nil // unreached
	} else if x := len(string); x > 1 {
		out = append(out, x)
	}
outer:
	for ; i < 9; i++ {
		switch l {
		case 7, 0:
			fallthrough
		default:
			continue outer
		}
	}
	for range string {
	}
	select {
	default:
	}
	return append(out, strings.HasPrefix(string, "magic"), bytes.Equal(nil, []byte(string)), out[0] == t)
}

//go:nosplit

func tight() {}

func main() { fmt.Println(hazards("abc", 8, 0, 0.1)) }
