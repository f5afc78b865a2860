package explore

import (
	"io"
	"os"
	"sync"

	"github.com/heddle/heddle/driver/woven"
)

// A status is a line at the foot of a terminal that shows progress. Anywhere else it shows nothing.
type status struct {
	terminal io.Writer // nil if there is none
	mu       sync.Mutex
	shown    bool
}

func newStatus(job *woven.Job) *status {
	if f, ok := job.Stderr.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if info, err := f.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return &status{terminal: f}
		}
	}
	return &status{}
}

// show replaces the line. It is cut off at the terminal's edge, so that it can be erased.
func (s *status) show(line string) {
	const erase, noWrap, wrap = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal != nil && (s.shown || line != "") {
		_, _ = io.WriteString(s.terminal, erase+noWrap+line+wrap)
		s.shown = line != ""
	}
}

// above returns a writer that erases the line before it writes to w.
func (s *status) above(w io.Writer) io.Writer {
	if s.terminal == nil {
		return w
	}
	return writerAbove{s, w}
}

type writerAbove struct {
	status *status
	w      io.Writer
}

func (a writerAbove) Write(p []byte) (int, error) {
	a.status.show("")
	return a.w.Write(p)
}
