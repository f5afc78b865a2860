package compare

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/driver/terminal"
)

// A progress says what a long run is doing: in a terminal's status line, or else in a line now and then.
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
		every, show := 15*time.Second, func(line string) { fmt.Fprintln(w, line) }
		if terminal.Is(w) {
			every, show = time.Second, terminal.Status
			defer terminal.Status("")
		}
		start, ticker := time.Now(), time.NewTicker(every)
		defer ticker.Stop()
		for w != nil {
			select {
			case <-ticker.C:
				show(fmt.Sprintf("heddle: %s, %s%s", time.Since(start).Round(time.Second), *p.stage.Load(), *p.step.Load()))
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
