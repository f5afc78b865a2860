package search

import (
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/driver/compare/sandbox"
)

// A watchdog kills a process that has stopped answering. Time that the process spends waiting for a
// processor is not held against it, so a loaded machine does not change verdicts.
type watchdog struct {
	progress atomic.Int64
	quit     chan struct{}
	killed   chan bool
}

func watch(p *sandbox.Process, patience time.Duration) *watchdog {
	const interval = 250 * time.Millisecond
	w := &watchdog{quit: make(chan struct{}), killed: make(chan bool, 1)}
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		var start, idle time.Duration
		for seen := int64(-1); ; {
			select {
			case <-w.quit:
				w.killed <- false
				return
			case <-ticker.C:
			}
			used, runnable := p.Usage()
			if now := w.progress.Load(); now != seen {
				seen, start, idle = now, used, 0
			} else if !runnable {
				idle += interval
			}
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
