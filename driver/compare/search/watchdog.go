package search

import (
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/driver/compare/sandbox"
)

// A watchdog measures the time that a process works or sleeps on a request, and kills it if it stops
// answering. Time spent waiting for a processor is not counted, so a loaded machine does not change verdicts.
type watchdog struct {
	progress atomic.Int64
	overdue  atomic.Bool   // the request has used up its allowance
	slept    time.Duration // to be read after stop
	quit     chan struct{}
	killed   chan bool
}

func watch(p *sandbox.Process, patience, allowance time.Duration) *watchdog {
	const interval = 100 * time.Millisecond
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
			w.overdue.Store(max(used-first+w.slept, time.Since(began)/mostStretch) > allowance)
			if used-start > patience || idle > 3*patience {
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
