package search

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/driver/compare/sandbox"
)

// A side is the process of one version. It is started when needed, and again when it has died.
type side struct {
	start func() (*sandbox.Process, error)
	setup *tape.Setup

	process  *sandbox.Process
	encoder  *gob.Encoder
	decoder  *gob.Decoder
	prepared bool
	singly   bool // it has died before
	runs     int
	past     time.Duration // all sleep, and the processor time of the processes that have ended
	used     time.Duration // by this process, as of its last request
}

// errFakeClock is returned when the code has broken a rule of the fake clock, as by using a channel that an
// earlier run made.
var errFakeClock = errors.New("the code cannot run on a fake clock")

// A StartError says that a program died before it could run any input.
type StartError struct{ Reason string }

func (e *StartError) Error() string { return "the package's initialisers failed: " + e.Reason }

func (s *side) stop() {
	if s.process != nil {
		s.process.Close()
		s.past, s.used, s.process = s.past+s.process.Cost(), 0, nil
	}
}

// spent returns how long the version has worked or slept.
func (s *side) spent() time.Duration { return s.past + s.used }

func (s *side) launch(ctx context.Context) (err error) {
	if s.process, err = s.start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, s.process.Kill)()
	s.encoder, s.decoder = gob.NewEncoder(s.process.In), gob.NewDecoder(bufio.NewReaderSize(s.process.Out, 1<<16))
	s.prepared, s.runs = false, 0
	defer time.AfterFunc(time.Minute, s.process.Kill).Stop()
	if s.decoder.Decode(new(tape.Outcome)) == nil {
		return nil
	}
	reason := fmt.Sprint("exit code ", s.process.Wait())
	if line, _, _ := strings.Cut(strings.TrimSpace(s.process.Stderr()), "\n"); line != "" {
		reason = line
	}
	if _, effect, ok := strings.Cut(s.process.Effects(), "refused "); ok {
		effect, _, _ = strings.Cut(effect, "\n")
		reason += ", after an attempt to " + effect
	}
	s.stop()
	return &StartError{reason}
}

// run returns an outcome for each input. After a few deaths, or past the allowance, the rest are Lost
// and have no facts. Patience is the longest that one may take.
func (s *side) run(ctx context.Context, request tape.Request, patience, allowance time.Duration) ([]tape.Outcome, error) {
	const mostDeaths, lifetime = 3, 20000 // blocked goroutines pile up in a process
	outcomes := make([]tape.Outcome, 0, len(request.Inputs))
	all := request.Inputs
	charged := s.spent() // to the outcomes so far, or to earlier requests
	deadline := charged + allowance
	if s.runs > lifetime {
		s.stop()
	}
	for deaths := 0; len(outcomes) < len(all) && deaths < mostDeaths && s.spent() < deadline; {
		if s.process == nil {
			if err := s.launch(ctx); err != nil {
				return nil, errors.Join(ctx.Err(), err)
			}
		}
		if request.Inputs, request.Setup = all[len(outcomes):], nil; !s.prepared {
			request.Setup, s.prepared = s.setup, true
		}
		request.Singly = s.singly
		release := context.AfterFunc(ctx, s.process.Kill)
		watchdog := watch(s.process, patience, deadline-s.spent())
		err := s.encoder.Encode(request)
		for err == nil && len(outcomes) < len(all) {
			var o tape.Outcome
			if err = s.decoder.Decode(&o); err == nil {
				outcomes, charged = append(outcomes, o), charged+o.Cost
				watchdog.progress.Add(1)
			}
		}
		s.runs += len(request.Inputs)
		killed := watchdog.stop()
		s.past, s.used = s.past+watchdog.slept, s.process.Used()
		if err != nil {
			var outcome tape.Outcome
			if outcome, err = s.autopsy(); !watchdog.overdue && (s.singly || len(outcomes) == len(all)-1) {
				s.stop()
				outcome.Cost = max(s.spent()-charged, 0)
				outcomes, charged, deaths = append(outcomes, outcome), s.spent(), deaths+1
			}
			s.singly, killed = true, true
		}
		if killed {
			s.stop()
		}
		if release(); err != nil || ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), err)
		} else if watchdog.overdue {
			break
		}
	}
	for len(outcomes) < len(all) {
		outcomes = append(outcomes, tape.Outcome{Status: tape.Lost})
	}
	return outcomes, nil
}

// autopsy returns the outcome of the input on which the process died.
func (s *side) autopsy() (tape.Outcome, error) {
	code, text := s.process.Wait(), "\n"+s.process.Stderr()
	ended := func(status tape.Status, how string) (tape.Outcome, error) {
		how, _, _ = strings.Cut(how, "\n")
		return tape.Outcome{Status: status, Facts: []tape.Fact{{Name: End, Text: how, Sum: died}}}, nil
	}
	_, fatal, isFatal := strings.Cut(text, "\nfatal error: ")
	_, cause, isPanic := strings.Cut(text, "\npanic: ")
	first, _, _ := strings.Cut(fatal+cause, "\n")
	switch {
	case strings.Contains(first, "synctest") && !s.setup.RealTime:
		return tape.Outcome{}, errFakeClock
	case strings.Contains(text, "\nheddle's harness:"):
		return tape.Outcome{}, errors.New(strings.TrimSpace(text))
	case strings.HasPrefix(fatal, "stack overflow"):
		return ended(tape.Endless, "overflows its stack")
	case strings.HasPrefix(fatal, "sync:"):
		return ended(tape.Crashed, "dies: "+fatal)
	case isPanic && !isFatal && !strings.Contains(cause, "/heddleharness/harness.(*worker).run("):
		return ended(tape.Crashed, "panics in another goroutine: "+cause)
	case code >= 0 && !isFatal && !isPanic && !strings.Contains(text, "\ngoroutine ") && !strings.Contains(text, "runtime"):
		return ended(tape.Crashed, fmt.Sprint("exits with ", code))
	}
	return ended(tape.Lost, "runs out of time or memory")
}
