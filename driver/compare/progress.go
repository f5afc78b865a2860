package compare

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// A progress says what a long run is doing, every few seconds. A short one prints nothing.
type progress struct {
	stage, step atomic.Pointer[string]
	quit, done  chan struct{}
}

func startProgress(w io.Writer) *progress {
	p := &progress{quit: make(chan struct{}), done: make(chan struct{})}
	p.within("")
	p.say("finding the changes")
	go func() {
		defer close(p.done)
		start, ticker := time.Now(), time.NewTicker(5*time.Second)
		defer ticker.Stop()
		for w != nil {
			select {
			case <-ticker.C:
				fmt.Fprintf(w, "heddle: %s: %s%s\n", time.Since(start).Round(time.Second), *p.stage.Load(), *p.step.Load())
			case <-p.quit:
				return
			}
		}
	}()
	return p
}

func (p *progress) within(stage string) { p.stage.Store(&stage) }

func (p *progress) say(step string) { p.step.Store(&step) }

func (p *progress) stop() {
	close(p.quit)
	<-p.done
}
