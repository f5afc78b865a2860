package bench

import (
	"bufio"
	"io"
	"runtime"
	"sync"
	"testing"
)

func BenchmarkCallPlain(b *testing.B) {
	d := NewPlain()
	for b.Loop() {
		d.Open()
	}
}

func BenchmarkEventDisabled(b *testing.B) {
	d := NewDoor()
	for b.Loop() {
		d.Knock()
	}
}

func BenchmarkEventSameState(b *testing.B) {
	d := NewDoor()
	for b.Loop() {
		d.Open()
	}
	d.Close()
}

// Each of the two events changes the state, and so records where it happened.
func BenchmarkEventPairNewState(b *testing.B) {
	d := NewDoor()
	for b.Loop() {
		d.Open()
		d.Close()
	}
}

func BenchmarkEventPairParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		d := NewDoor()
		for pb.Next() {
			d.Open()
			d.Close()
		}
	})
}

func BenchmarkLifePlain(b *testing.B) {
	for b.Loop() {
		d := NewPlain()
		d.Open()
		d.Close()
	}
}

func BenchmarkLife(b *testing.B) {
	for b.Loop() {
		d := NewDoor()
		d.Open()
		d.Close()
	}
}

func BenchmarkLifeParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			d := NewDoor()
			d.Open()
			d.Close()
		}
	})
}

// BenchmarkMemory reports the memory of the process after one million and ten million objects have died.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		for i := 1; i <= 10e6; i++ {
			d := NewDoor()
			d.Open()
			d.Close()
			if i == 1e6 {
				b.ReportMetric(megabytes(), "MiB@1M")
			}
		}
		b.ReportMetric(megabytes(), "MiB@10M")
	}
}

// BenchmarkLive reports the memory that monitors need for a million live objects.
func BenchmarkLive(b *testing.B) {
	for b.Loop() {
		doors := make([]*Door, 1e6)
		for i := range doors {
			doors[i] = NewDoor()
		}
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		b.ReportMetric(float64(m.OtherSys)/1e6, "B/object")
		runtime.KeepAlive(doors)
	}
}

func megabytes() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.Sys) / (1 << 20)
}

// The rest meet the shipped specs. Run them without heddle for their baseline.

func BenchmarkShippedWriteByte(b *testing.B) {
	w := bufio.NewWriter(io.Discard)
	for b.Loop() {
		_ = w.WriteByte('x')
	}
	_ = w.Flush()
}

func BenchmarkShippedMutex(b *testing.B) {
	var mu sync.Mutex
	for b.Loop() {
		mu.Lock()
		mu.Unlock()
	}
}

func BenchmarkShippedReadLock(b *testing.B) {
	var mu sync.RWMutex
	for b.Loop() {
		mu.RLock()
		mu.RUnlock()
	}
}

func BenchmarkShippedPool(b *testing.B) {
	pool := sync.Pool{New: func() any { return new([64]byte) }}
	for b.Loop() {
		pool.Put(pool.Get())
	}
}
