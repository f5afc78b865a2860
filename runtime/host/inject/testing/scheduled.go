//go:build heddle_inject

package testing

import (
	"runtime"

	heddlemonitor "github.com/heddle/heddle/runtime/monitor"
	heddlerecord "github.com/heddle/heddle/runtime/record"
)

// This file joins the monitor and explore weaves: monitors are checked on every schedule. All executions of
// a worker share one record of a test, and their findings go to the search and not to a T.

var _ = scheduledInstall()

func scheduledInstall() bool {
	exploreMonitors = &scheduledMonitors{}
	return true
}

type scheduledMonitors struct {
	test *heddlemonitor.Test
	// An object that stays reachable keeps the test unfinished, so collections that do not help get rarer.
	wait, gap int
}

func (m *scheduledMonitors) begin(t *T) {
	if m.test == nil {
		heddlemonitor.Mail.Leave = nil // what is unfinished when a worker exits is not the test's doing
		m.test = heddleCurrent().Test()
		t.parent.heddleMonitor.test, t.parent.heddleMonitor.shared = m.test, true
	}
	t.heddleMonitor.test, t.heddleMonitor.shared = m.test, true
	heddleCurrent().Join(m.test)
}

func (m *scheduledMonitors) end(excused bool) []heddlerecord.Finding {
	m.wait--
	collect := m.wait < 0 && m.test.Unfinished()
	if m.test.End(heddleCurrent(), excused || exploreSeen.Skipped, collect); collect && m.test.Unfinished() {
		m.gap = 2*m.gap + 1
		m.wait = m.gap
	}
	return heddlemonitor.Take(m.test)
}

// scheduledEnding takes a T of an execution out of the monitors' hands before it ends.
//
//go:norace
func scheduledEnding(t *T) {
	if runtime.HeddleExecution() != 0 {
		t.heddleMonitor.test = nil
		exploreSeen.Skipped = exploreSeen.Skipped || t.skipped
	}
}
