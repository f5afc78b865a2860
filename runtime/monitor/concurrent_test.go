package monitor

import (
	"sync"
	"testing"
)

const workers, rounds = 4, 2000

// churn runs the workers' rounds, while a collector kills the objects that they have finished with. Each round gets an
// object of its own. In the end all objects die.
func (w *world) churn(t *testing.T, round func(g *Goroutine, i int, own ID)) {
	t.Helper()
	var finished sync.Map
	var working, collecting sync.WaitGroup
	for worker := range workers {
		working.Go(func() {
			g := newGoroutine()
			for i := range rounds {
				own := object(10 + worker*rounds + i)
				round(g, i, own)
				finished.Store(own, true)
			}
		})
	}
	stop := make(chan struct{})
	collecting.Go(func() {
		for {
			select {
			case <-stop:
				return
			default:
				w.kill(func(id ID) bool { _, done := finished.Load(id); return done })
			}
		}
	})
	working.Wait()
	close(stop)
	collecting.Wait()
	w.kill(func(id ID) bool { _, done := finished.Load(id); return done })
	w.kill(func(ID) bool { return true })
	checkEmpty(t)
}

func TestConcurrentEventsAndDeaths(t *testing.T) {
	w := newWorld(t, `spec pair(x, y *p.T) error {
		create made: before p.F(x, y)
		used: before p.G(x)
		touched: before p.H(y)
		gone: end x
		fsm { new: used -> old; old: gone -> fail }
	}`)
	w.churn(t, func(g *Goroutine, i int, x ID) {
		shared := object(1 + i%2)
		w.raise(g, w.spec.Events[0], binding{x, shared})
		w.raise(g, w.spec.Events[2], binding{0, shared})
		if i%2 == 0 {
			w.raise(g, w.spec.Events[1], binding{x})
		}
	})
	if len(w.broken) != workers*rounds/2 {
		t.Errorf("%d violations, want %d", len(w.broken), workers*rounds/2)
	}
}

// An event copies the monitors of other goroutines, whose objects die meanwhile. No copy may outlive its object.
func TestMonitorsAreExtendedWhileTheyDie(t *testing.T) {
	w := newWorld(t, `spec triple(x, y, z *p.T) error {
		create made: before p.F(x, y)
		joined: before p.G(y, z)
		gone: end x
		fsm { new: joined -> old; old: gone -> fail }
	}`)
	w.churn(t, func(g *Goroutine, i int, x ID) {
		w.raise(g, w.spec.Events[0], binding{x, object(1)})
		if i%16 == 0 {
			w.raise(g, w.spec.Events[1], binding{0, object(1), object(2 + i/16%2)})
		}
	})
	for b, times := range w.broken {
		if times != 1 {
			t.Fatalf("the monitor of %x ended %d times", b, times)
		}
	}
	if len(w.broken) < workers*rounds/16 {
		t.Errorf("only %d violations", len(w.broken))
	}
}
