package search

import (
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/driver/compare/sandbox"
)

// A watchdog measures the time that a process works or sleeps on a request. It kills the process if one input
// tries its patience, or all use up their allowance. Waiting for a processor counts only a little, so a loaded
// machine does not change verdicts.
type watchdog struct {
	progress atomic.Int64
	quit     chan struct{}
	killed   chan bool

	// These are to be read after stop.
	slept   time.Duration
	overdue bool // the allowance is used up
}

func watch(p *sandbox.Process, patience, allowance time.Duration) *watchdog {
	const interval = 25 * time.Millisecond
	w := &watchdog{quit: make(chan struct{}), killed: make(chan bool, 1)}
	go func() {
		ticker, began := time.NewTicker(interval), time.Now()
		defer ticker.Stop()
		var first, start, idle time.Duration
		for seen := int64(-1); ; {
			select {
			case <-w.quit:
				w.killed <- false
				return
			case <-ticker.C:
			}
			used := p.Used()
			if seen < 0 {
				first = used
			}
			if !p.Runnable() {
				w.slept, idle = w.slept+interval, idle+interval
			}
			if now := w.progress.Load(); now != seen {
				seen, start, idle = now, used, 0
			}
			w.overdue = max(used-first+w.slept, time.Since(began)/mostStretch) > allowance
			if w.overdue || used-start > patience || idle > 3*patience {
				p.Kill()
				w.killed <- true
				return
			}
		}
	}()
	return w
}

// stop ends the watch, and reports whether the process was killed.
func (w *watchdog) stop() bool {
	close(w.quit)
	return <-w.killed
}
