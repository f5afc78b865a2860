//go:build heddle_inject

package runtime

import (
	_ "unsafe" // for linkname

	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
)

// heddleHolds is the spec language's holds.
//
//go:linkname heddleHolds
func heddleHolds(event *heddlemonitor.Event, x any) bool {
	gp := getg()
	return gp.heddleMonitor.Holds(event, heddleIdentify(gp, x))
}

// heddleFresh is the spec language's fresh. A goroutine keeps the reason of its last wait until it ends.
//
//go:linkname heddleFresh
func heddleFresh() bool { return getg().waitreason == waitReasonZero }

// heddleSampled is the spec language's sampled.
//
//go:linkname heddleSampled
func heddleSampled() bool { return getg().heddleMonitor.Sampled() }
