package trace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/driver/woven"
	"github.com/heddle/heddle/runtime/options"
	format "github.com/heddle/heddle/runtime/trace"
)

// A Session runs tests or a program with the trace weave.
type Session struct {
	*woven.Job
	Dir           string
	Fields, Types []string
	// Files are the traces that the session has written.
	Files []string
}

// Test runs the tests. It fails if a trace could not be written.
func (s *Session) Test(ctx context.Context) (*report.Report, error) {
	run := s.NewTestRun()
	if err := s.record(ctx, func() error { return s.Job.Test(ctx, run) }); err != nil {
		return nil, err
	}
	if ran := run.Report.Summary.Checked; len(s.Files) < ran {
		return nil, fmt.Errorf("the tests of %s left %s in %s; the disk may be full, and -v shows the cause",
			report.Plural(ran, "package"), report.Plural(len(s.Files), "trace"), s.Dir)
	}
	for _, name := range s.Files {
		if err := s.review(name); err != nil {
			return nil, err
		}
	}
	return run.Report, nil
}

// review says why tracing has stopped, if it has, since go hides what a test that passes says of that.
func (s *Session) review(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	file, err := readMapped(f, name)
	if err != nil {
		return err
	}
	if cause := shortfall(&file.Header); file.Stopped.Load() == format.Full {
		fmt.Fprintln(s.Stderr, "heddle: warning:", name, cause)
	} else if cause != "" {
		return errors.New(name + " " + cause)
	}
	return nil
}

// Run runs the program, and returns its exit code.
func (s *Session) Run(ctx context.Context) (code int, err error) {
	err = s.record(ctx, func() (err error) {
		_, code, err = s.Job.Run(ctx)
		return err
	})
	return code, err
}

func (s *Session) record(ctx context.Context, run func() error) error {
	if runtime.GOOS == "windows" {
		return errors.New("traces are not written on Windows; record them under WSL or on another system, and read them anywhere")
	}
	dir, err := filepath.Abs(s.Dir) // tests run in the folders of their packages
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := ResolveScope(ctx, s.Job); err != nil {
		return err
	}
	s.Options = s.Options.With(options.Trace, dir)
	if len(s.Fields) > 0 {
		s.Options = s.Options.With(options.TraceFields, strings.Join(s.Fields, ","))
	}
	if len(s.Types) > 0 {
		s.Options = s.Options.With(options.TraceTypes, strings.Join(s.Types, ","))
	}
	earlier, _ := Files(s.Dir) // an error says that there are none
	if err := run(); err != nil {
		return err
	}
	all, _ := Files(s.Dir)
	s.Files = slices.DeleteFunc(all, func(name string) bool { return slices.Contains(earlier, name) })
	if len(earlier) > 0 && isTrace(earlier[0]) {
		fmt.Fprintf(s.Stderr, "heddle: warning: %s also holds %s from before, which a model of the folder will include\n", s.Dir, report.Plural(len(earlier), "trace"))
	}
	return nil
}

// NewSession returns a session for a job, whose plan it sets.
func NewSession(job *woven.Job, scope weave.Scope) *Session {
	job.Plan = weave.Plan{Weaves: []string{weave.Trace}, Traced: scope}
	return &Session{Job: job}
}
