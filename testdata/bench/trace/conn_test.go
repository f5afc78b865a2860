// Package bench measures what tracing costs. Each benchmark reports the time for one record.
package bench

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"sync"
	"testing"
)

type state int

const (
	idle state = iota
	busy
)

type conn struct {
	state state
	open  bool
	next  *conn
	sent  int
}

// send makes three records: its entry, a branch and its exit.
//
//go:noinline
func (c *conn) send() {
	if c.open {
		c.sent++
	}
}

var shared = new(conn)

func BenchmarkMethod(b *testing.B) {
	c := new(conn)
	shared.next = c
	b.ReportAllocs()
	for range b.N / 5 { // the iteration and the call site make two more
		c.send()
	}
}

func BenchmarkParallel(b *testing.B) {
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			c := new(conn)
			for range b.N / 5 / runtime.GOMAXPROCS(0) {
				c.send()
			}
		})
	}
	wg.Wait()
}

// BenchmarkGoRegion is the peer: Go's own execution tracer, which makes two records for a region.
func BenchmarkGoRegion(b *testing.B) {
	f, err := os.Create(filepath.Join(b.TempDir(), "trace"))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	if err := trace.Start(f); err != nil {
		b.Fatal(err)
	}
	defer trace.Stop()
	ctx := context.Background()
	for range b.N / 2 {
		trace.StartRegion(ctx, "send").End()
	}
}
