// The worker for an engine that is written in Go and woven for coverage. It is built with an adapter,
// which declares heddleDocument and heddleLoad, and a generated file, which declares description and statements.
package main

import (
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/heddle/heddle/driver/xpath/probe"
	"github.com/heddle/heddle/driver/xpath/wire"
)

const (
	// A query in a hurry may take baseSteps, and stepsPerByte for each byte of the document.
	baseSteps, stepsPerByte = 2_000_000, 5_000
	// Memory is looked at every checkSteps.
	checkSteps, maxHeap = 4_000_000, 2 << 30
	// The collector runs between requests, since it empties each sync.Pool and so decides what is covered.
	collectEvery = 100
)

func main() {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(maxHeap / 4)
	debug.SetMaxStack(128 << 20)
	w := &watcher{seen: make([]uint8, probe.Size), statement: map[uint32]bool{}}
	for _, site := range statements {
		w.statement[site] = true
	}
	probe.OnLimit = w.checkpoint
	var doc *heddleDocument
	wire.Worker{
		Standard: "1", Description: description, Statements: len(statements), Watch: w.watch,
		Load: func(text string, namespaces map[string]string) (err error) {
			w.allowed = baseSteps + stepsPerByte*uint64(len(text))
			doc, err = heddleLoad(text, namespaces)
			return err
		},
		Evaluate: func(query, _ string) ([]string, error) { return doc.evaluate(query) },
	}.Serve(os.Stdin, os.Stdout)
}

// A watcher follows what the engine does for each request.
type watcher struct {
	seen      []uint8 // for each site, one bit for each power of two that its count has been
	statement map[uint32]bool
	requests  int
	allowed   uint64
	hurry     bool
}

func (w *watcher) watch(request wire.Message, answer func(wire.Message) wire.Message) (reply wire.Message, points []string) {
	if w.requests++; w.requests%collectEvery == 0 {
		runtime.GC()
	}
	probe.Reset()
	probe.Limit, w.hurry = baseSteps, request.Verb == wire.Query && request.Field(2) == wire.Hurry
	reply = answer(request)
	w.hurry = false
	for _, site := range probe.Reached() {
		bucket := bits.Len8(probe.Count(site)) - 1
		if w.seen[site] == 0 && w.statement[site] {
			points = append(points, wire.StatementPoint+strconv.Itoa(int(site)))
		}
		if w.seen[site]&(1<<bucket) == 0 {
			w.seen[site] |= 1 << bucket
			points = append(points, strconv.Itoa(int(site)*8+bucket))
		}
	}
	return reply, points
}

// checkpoint ends an engine that has run for too long. It cannot panic, since it may be on any goroutine.
func (w *watcher) checkpoint() {
	if w.hurry && probe.Steps > w.allowed {
		_, _ = os.Stdout.Write(wire.New(wire.Timeout, fmt.Sprintf("no answer after %d steps", w.allowed)).Append(nil))
		os.Exit(0)
	}
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > maxHeap {
		wire.Must(fmt.Errorf("the engine uses more than %d GiB", maxHeap>>30))
	}
	if probe.Limit += checkSteps; w.hurry {
		probe.Limit = min(probe.Limit, w.allowed)
	}
}
