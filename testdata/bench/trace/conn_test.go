// Package bench measures what tracing costs. Each benchmark reports the time for one record.
package bench

import "testing"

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
	b.RunParallel(func(pb *testing.PB) {
		for c := new(conn); pb.Next(); { // six records
			c.send()
		}
	})
}
