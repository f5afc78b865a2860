package wire

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
)

// A Worker is one engine's side of the protocol.
type Worker struct {
	Standard    string // "1" or "3"
	Description string
	// Load makes a document the subject of the queries that follow.
	Load func(document string, namespaces map[string]string) error
	// Evaluate returns the items of a result. An error that is errors.ErrUnsupported is no fault of the engine.
	Evaluate func(query, resultType string) ([]string, error)

	// Statements and Watch are set if the engine is woven for coverage. Watch gets a reply from answer, and
	// returns the reply to send and the points that were reached for the first time.
	Statements int
	Watch      func(request Message, answer func(Message) Message) (reply Message, points []string)
}

// Serve answers requests until there are no more.
func (w Worker) Serve(requests io.Reader, replies io.Writer) {
	in, out := bufio.NewReader(requests), New(Ready, Version, w.Standard, w.Description, strconv.Itoa(w.Statements)).Append(nil)
	for {
		if _, err := replies.Write(out); err != nil {
			return
		}
		request, err := Read(in)
		if err != nil {
			return
		}
		if out = out[:0]; w.Watch == nil {
			out = w.answer(request).Append(out)
			continue
		}
		reply, points := w.Watch(request, w.answer)
		if len(points) > 0 {
			out = New(Covered, points...).Append(out)
		}
		out = reply.Append(out)
	}
}

func (w Worker) answer(request Message) (reply Message) {
	defer func() { // some engines refuse a query by panicking
		if cause := recover(); cause != nil {
			reply = New(Error, fmt.Sprint("panic: ", cause, panicSite()))
		}
	}()
	var items []string
	var err error
	if request.Verb == Document {
		namespaces := map[string]string{}
		for i := 1; i < len(request.Fields); i += 2 {
			namespaces[request.Field(i)] = request.Field(i + 1)
		}
		err = w.Load(request.Field(0), namespaces)
	} else {
		items, err = w.Evaluate(request.Field(1), request.Field(0))
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return New(Unsupported, err.Error())
	} else if err != nil {
		return New(Error, err.Error())
	}
	return New(OK, items...)
}

// panicSite names the line that is panicking, for a deferred function that has recovered.
func panicSite() string {
	for skip := 2; ; skip++ {
		pc, file, line, ok := runtime.Caller(skip)
		if !ok {
			return ""
		} else if !strings.HasPrefix(runtime.FuncForPC(pc).Name(), "runtime.") {
			return fmt.Sprintf(" (%s:%d)", path.Base(file), line)
		}
	}
}

// Must ends a worker that cannot start or go on, with the reason on standard error.
func Must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
