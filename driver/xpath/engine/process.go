package engine

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/heddle/heddle/driver/xpath/wire"
)

// A process is one life of a worker.
type process struct {
	cmd     *exec.Cmd
	kill    context.CancelFunc
	in      io.Writer
	out     *bufio.Reader
	stderr  recent
	alarm   *time.Timer
	writing sync.WaitGroup
}

var errTimeout = errors.New("it does not answer")

// launch starts a worker, which is killed when ctx ends.
func launch(ctx context.Context, command, environ []string) (*process, error) {
	ctx, kill := context.WithCancel(ctx)
	p := &process{cmd: exec.CommandContext(ctx, command[0], command[1:]...), kill: kill}
	p.cmd.Env, p.cmd.Stderr, p.cmd.WaitDelay = environ, &p.stderr, time.Second
	isolate(p.cmd)
	in, errIn := p.cmd.StdinPipe()
	out, errOut := p.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, p.cmd.Start()); err != nil {
		kill()
		return nil, err
	}
	// A process that has left the worker's group may still hold the pipe open.
	context.AfterFunc(ctx, func() { _ = out.Close() })
	p.in, p.out, p.alarm = in, bufio.NewReaderSize(out, 64<<10), time.AfterFunc(startTimeout, kill)
	return p, nil
}

// send writes requests without waiting for the worker to read them. If the worker is gone, receive says so.
// All earlier requests have been answered.
func (p *process) send(requests []byte) {
	const smallestPipe = 4096
	p.stderr.forget()
	if len(requests) <= smallestPipe {
		_, _ = p.in.Write(requests)
	} else {
		p.writing.Go(func() { _, _ = p.in.Write(requests) })
	}
}

// receive reads one message. If it takes too long, the worker is killed.
func (p *process) receive(timeout time.Duration) (wire.Message, error) {
	p.alarm.Reset(timeout)
	m, err := wire.Read(p.out)
	if !p.alarm.Stop() {
		return m, errTimeout
	}
	return m, err
}

// lastWords stops a worker from which receive has failed, and returns what it said or how it ended.
func (p *process) lastWords(cause error) string {
	p.stop()
	if said := p.stderr.String(); said != "" {
		return said
	} else if errors.Is(cause, io.EOF) {
		return p.cmd.ProcessState.String()
	}
	return cause.Error()
}

func (p *process) stop() {
	if p.cmd.ProcessState != nil {
		return
	}
	p.alarm.Stop()
	_ = p.cmd.Cancel()
	p.kill()
	_ = p.cmd.Wait()
	p.writing.Wait()
}

// recent keeps the start of what has been written since it last forgot.
type recent struct {
	mu   sync.Mutex
	text []byte
}

func (r *recent) Write(b []byte) (int, error) {
	const most = 16 << 10
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = append(r.text, b[:min(len(b), most-len(r.text))]...)
	return len(b), nil
}

func (r *recent) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = r.text[:0]
}

func (r *recent) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.TrimSpace(string(r.text))
}
