//go:build heddle_inject

package runtime

import (
	"internal/abi"
	_ "unsafe" // for linkname

	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
)

// heddleHolds is the spec language's holds.
//
//go:linkname heddleHolds
//go:nosplit
func heddleHolds(event *heddlemonitor.Event, x any) bool {
	gp := getg()
	return gp.heddle().HoldsAny() && (x == nil || gp.heddle().Holds(event, heddleIdentify(gp, x)))
}

// heddleMarked is the spec language's marked.
//
//go:linkname heddleMarked
func heddleMarked(event *heddlemonitor.Event, x any) bool {
	return getg().heddle().Marked(event, heddleIdentify(getg(), x).ID)
}

// heddlePeek is the spec language's peek.
//
//go:linkname heddlePeek
func heddlePeek(x any) int64 {
	switch e := efaceOf(&x); {
	case e._type == nil || e._type.Kind() != abi.Pointer || e.data == nil:
	case heddlePointee(e._type) == 8:
		return *(*int64)(e.data)
	case heddlePointee(e._type) == 4:
		return int64(*(*int32)(e.data))
	}
	return 0
}

// heddleFresh is the spec language's fresh. A goroutine keeps the reason of its last wait until it ends.
//
//go:linkname heddleFresh
func heddleFresh() bool { return getg().waitreason == waitReasonZero && !getg().heddle().Leads() }

// heddleInvolved is the spec language's involved.
//
//go:linkname heddleInvolved
func heddleInvolved(event *heddlemonitor.Event) bool { return getg().heddle().Involved(event) }

// heddleSampled is the spec language's sampled.
//
//go:linkname heddleSampled
func heddleSampled() bool { return getg().heddle().Sampled() }
