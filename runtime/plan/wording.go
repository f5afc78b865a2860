package plan

import (
	"github.com/heddle/heddle/runtime/sched"
	"github.com/heddle/heddle/runtime/text"
)

// This file has the words and numbers of verdicts, which the driver reads and writes too.

// Pending ends what a shard says of its part of a proof. Anything after it narrows the proof.
const Pending = "; verified if the other shards say the same"

// NextCall joins the verdicts of a test in two calls of m.Run.
const NextCall = "; in TestMain's next call of m.Run, "

// Count returns "1 thing" or "2,000 things".
func Count(n int, noun string) string {
	digits := text.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n == 1 {
		return "1 " + noun
	}
	return digits + " " + noun + "s"
}

// Duration formats nanoseconds for people, with about three digits.
func Duration(ns int64) string {
	scale, name := sched.Second, "s"
	if ns < sched.Second {
		scale, name = sched.Millisecond, "ms"
	}
	tenths := (ns*10 + scale/2) / scale
	if tenths >= 1000 || tenths%10 == 0 {
		return text.FormatInt((tenths+5)/10) + name
	}
	return text.FormatInt(tenths/10) + "." + text.FormatInt(tenths%10) + name
}
