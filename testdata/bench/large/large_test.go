// Package large holds the tests that the benchmarks of driver/heddle run at several sizes.
package large

import (
	"bufio"
	"flag"
	"io"
	"runtime"
	"sync"
	"testing"
)

var size = flag.Int("size", 1, "the number of goroutines or objects")

// All goroutines wait to be started, and then each flushes a writer and takes one lock.
func TestGoroutines(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	start, done := make(chan struct{}), 0
	for range *size {
		wg.Go(func() {
			<-start
			w := bufio.NewWriterSize(io.Discard, 16)
			w.WriteByte('x')
			w.Flush()
			mu.Lock()
			done++
			mu.Unlock()
		})
	}
	close(start)
	if wg.Wait(); done != *size {
		t.Errorf("%d of %d goroutines ended", done, *size)
	}
}

// Writers hold unflushed data through a collection.
func TestLive(t *testing.T) {
	writers := make([]*bufio.Writer, *size)
	for i := range writers {
		writers[i] = bufio.NewWriterSize(io.Discard, 16)
		writers[i].WriteByte('x')
	}
	runtime.GC()
	for _, w := range writers {
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
	}
}

// Three goroutines make two locked increments each.
func TestCounter(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	n := 0
	for range 3 {
		wg.Go(func() {
			for range 2 {
				mu.Lock()
				n++
				mu.Unlock()
			}
		})
	}
	if wg.Wait(); n != 6 {
		t.Errorf("counted %d", n)
	}
}
