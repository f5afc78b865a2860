// Package terminal shows progress and, on a terminal, colour.
package terminal

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"sync"
	"time"

	"golang.org/x/term"
)

// Is reports whether w is a terminal that understands escape sequences.
func Is(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
}

// status is the line at the foot of standard error.
var status struct {
	sync.Mutex
	shown   bool
	midLine bool      // other output has stopped in the middle of a line
	told    time.Time // when Status was last called, or Await printed a line
}

// Status replaces the line that shows progress. An empty one removes it.
func Status(line string) {
	status.Lock()
	defer status.Unlock()
	status.told = time.Now()
	show(line)
}

// show cuts the line off at the terminal's edge, so that it can be erased.
func show(line string) {
	const erase, noWrap, wrap = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
	if (status.shown || line != "") && !status.midLine && Is(os.Stderr) {
		fmt.Fprint(os.Stderr, erase+noWrap+line+wrap)
		status.shown = line != ""
	}
}

// Await shows what is going on and for how long, whenever nobody has called Status for a while, until stop
// is called. Where standard error is no terminal, it prints a line now and then.
func Await(what string) (stop func()) {
	const patience, logPatience = 2 * time.Second, 45 * time.Second
	start, done := time.Now(), make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-done:
				Status("")
				return
			case <-ticks:
			}
			status.Lock()
			quiet, line := min(time.Since(start), time.Since(status.told)), fmt.Sprintf("heddle: %ds, %s", int(time.Since(start).Seconds()), what)
			if quiet >= logPatience && !Is(os.Stderr) {
				fmt.Fprintln(os.Stderr, line)
				status.told = time.Now()
			} else if quiet >= patience {
				show(line)
			}
			status.Unlock()
		}
	})
	return func() {
		close(done)
		ticking.Wait()
	}
}

// Writer returns w or, if that is a terminal, a writer that goes above the status line and colours the
// severity of findings, unless NO_COLOR is set.
func Writer(w io.Writer) io.Writer {
	if !Is(w) {
		return w
	}
	return writer{w, os.Getenv("NO_COLOR") == ""}
}

type writer struct {
	to       io.Writer
	coloured bool
}

func (w writer) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	status.Lock()
	defer status.Unlock()
	show("")
	out := p
	if status.midLine = p[len(p)-1] != '\n'; w.coloured {
		out = colour(p)
	}
	_, err := w.to.Write(out)
	return len(p), err
}

var severity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^( *(?:\S+: )?)(error:|warning:)( .*\))`) })

func colour(text []byte) []byte {
	return severity().ReplaceAllFunc(text, func(line []byte) []byte {
		parts, code := severity().FindSubmatch(line), "33"
		if string(parts[2]) == "error:" {
			code = "1;31"
		}
		return fmt.Appendf(nil, "%s\x1b[%sm%s\x1b[0m%s", parts[1], code, parts[2], parts[3])
	})
}
