//go:build go1.26

package harness

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/rewrite/coverage/probe"
)

var serving bool

// Serve answers the driver's requests until there are no more, and exits. It stands first in a command's
// main, so it returns at once when that is the function being compared.
func Serve() {
	if serving {
		return
	}
	serving = true
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "heddle's harness:", err)
		os.Exit(2)
	}
	os.Exit(0)
}

func serve() error {
	var requests, outcomes uintptr
	_, err := fmt.Sscan(os.Getenv("HEDDLE_PIPES"), &requests, &outcomes)
	if err != nil {
		return err
	}
	in, out := os.NewFile(requests, "requests"), bufio.NewWriterSize(os.NewFile(outcomes, "outcomes"), 1<<16)
	w := &worker{ticker: time.NewTicker(tick)}
	if w.world, err = openWorld(); err != nil {
		return err
	}
	debug.SetMaxStack(64 << 20)
	debug.SetGCPercent(400)
	runtime.GOMAXPROCS(1)
	decoder, encoder := gob.NewDecoder(in), gob.NewEncoder(out)
	if err := encoder.Encode(tape.Outcome{}); err != nil { // the initialisers have run
		return err
	}
	for {
		if err := out.Flush(); err != nil {
			return err
		}
		var request tape.Request
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if request.Setup != nil {
			if err := w.prepare(request.Setup); err != nil {
				return err
			}
		}
		flushed, used := time.Now(), processorTime()
		for _, input := range request.Inputs {
			began := time.Now()
			outcome := w.run(input, &request)
			if outcome.Cost = time.Since(began); outcome.Cost > time.Millisecond { // it may have waited for a processor
				outcome.Cost = min(outcome.Cost, max(processorTime()-used, 0))
			}
			used += outcome.Cost
			err := encoder.Encode(outcome)
			if err == nil && (request.Singly || time.Since(flushed) > 50*time.Millisecond) {
				err, flushed = out.Flush(), time.Now()
			}
			if err != nil {
				return err
			}
		}
	}
}

// A worker runs the inputs of one target.
type worker struct {
	*world
	setup     *tape.Setup
	pkg       *Package
	variants  []Func
	ticker    *time.Ticker
	snapshots []*snapshot
	seen      []uint8 // for each site before the call and in it, the classes of counts that have been met
	forks     forks
	twins     twins
}

func (w *worker) prepare(setup *tape.Setup) error {
	table := packages[setup.Package]
	if table == nil {
		return fmt.Errorf("no package %s", setup.Package)
	}
	w.setup, w.pkg = setup, table()
	w.pkg.index()
	target := w.pkg.Targets[setup.Target]
	if target == nil {
		return fmt.Errorf("no function %s", setup.Target)
	}
	w.variants = target()
	for _, global := range w.pkg.Globals {
		if global.Ptr != nil {
			s := takeSnapshot(global)
			s.initial = (&kit.Scene{Shapes: w.pkg.Shapes}).Inspect(global.Ptr)
			w.snapshots = append(w.snapshots, s)
		}
	}
	w.seen, w.twins = make([]uint8, 2*probe.Size), indexTwins(setup.Twins)
	w.forks = forks{sites: setup.Forks, passes: make([]int, len(setup.Forks)), seen: map[uint32]bool{}}
	return nil
}
