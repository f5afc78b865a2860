//go:build go1.26

package harness

import (
	"bytes"
	"math"
	"math/bits"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/heddle/heddle/driver/compare/inject/kit"
	"github.com/heddle/heddle/driver/compare/inject/tape"
	"github.com/heddle/heddle/rewrite/coverage/probe"
)

func (w *worker) run(input tape.Input, request *tape.Request) *tape.Outcome {
	out := new(tape.Outcome)
	s := &kit.Scene{Shapes: w.pkg.Shapes, Settle: settleBubble, Patience: time.Hour}
	if w.setup.RealTime {
		s.Settle, s.Patience = runtime.Gosched, time.Millisecond
	}
	g := &Generator{Tape: tape.NewReader(input, &w.setup.Words), Scene: s, pkg: w.pkg, needs: &w.setup.Needs, spell: request.Level == tape.Source}
	g.Tape.Keep = request.Level >= tape.Feedback
	s.Looked = func() { w.observeGlobals(g) }
	current = s
	defer kit.KeepEnvironment()()
	chance.reset(input.Random)
	limitSteps(s, request.Steps, input.Jitter)
	probe.Reset()
	probe.Logging = request.Level == tape.Feedback

	var before string
	certain := w.stage(s, func(*kit.Scene) {
		growStack(0)
		g.play(w.variants, w.setup.RealTime, func(call string) {
			if out.Call = call; request.Level >= tape.Texts {
				before = s.Before()
			}
			w.harvest(out, probe.Size)
			g.questions.all = tape.Questions{}
			probe.Reset()
			limitSteps(s, request.Steps, input.Jitter)
		})
	})
	if probe.OnLimit = nil; g.undo != nil {
		g.undo()
	}

	facts := s.Facts
	out.Refused = w.observe(facts, w.setup.Needs.Files)
	observeOutside(facts)
	for _, name := range s.Functions {
		facts[tape.Outside+tape.Stored+name[strings.LastIndex(name, "/")+1:]] = "stored"
	}
	facts["before"] = before
	switch end := facts["end"]; {
	case !certain:
		out.Status = tape.Lost
	case !s.Begun:
		out.Status = tape.Rejected
	case end == kit.Blocks:
		out.Status = tape.Blocked
	case end == kit.Spins:
		out.Status = tape.Endless
	case s.Crashed:
		out.Status = tape.Crashed
	default:
		out.Status = tape.Ended
	}
	if s.Begun {
		w.harvest(out, 0)
		w.twins.trace(out, request.Level)
		out.Features = w.forks.appendNews(out.Features)
		for _, site := range w.setup.Changed {
			if probe.Count(site) > 0 {
				out.Changed = append(out.Changed, site)
			}
		}
	}
	for name, text := range facts {
		if text == "" {
			continue
		}
		fact := tape.Fact{Name: name, Sum: uint64(tape.Key(1).In(text)), Opaque: strings.Contains(text, kit.Unmatched), Cut: strings.Contains(text, kit.Cut)}
		if request.Level >= tape.Texts || name == "end" && s.Crashed {
			fact.Text = text
		}
		out.Facts = append(out.Facts, fact)
	}
	g.flush()
	out.Questions = g.questions.all
	out.Chose = g.Tape.Used || chance.used
	out.Forged, out.Random, out.Choices, out.Script = g.forged, chance.used, g.Tape.Made, g.script
	for _, snapshot := range w.snapshots {
		snapshot.restore()
	}
	return out
}

// growStack gives a new goroutine at one stroke the stack that making and describing values takes.
//
//go:noinline
func growStack(i int) byte {
	var frame [12 << 10]byte
	return frame[i]
}

// observeGlobals adds a fact for each variable that differs from its initial value.
func (w *worker) observeGlobals(g *Generator) {
	for _, s := range w.snapshots {
		spell := g.spell && s.global.Source != ""
		if s.global.Use == tape.Restored || !spell && !s.dirty() {
			continue
		}
		name := "variable " + s.global.Name
		if text := g.Scene.Inspect(s.global.Ptr); text != s.initial || spell || strings.Contains(text, kit.Cut) {
			g.Scene.Facts[name] = text
		}
		if spell {
			g.say("«scene».Global(%q, &%s)", name, s.global.Source)
		}
	}
}

// limitSteps ends the scene after so many steps. With jitter, it also switches goroutines at random, so
// that a result which depends on the schedule shows that it does.
func limitSteps(s *kit.Scene, steps, jitter uint64) {
	r := tape.Rand(jitter)
	if probe.Limit = steps; jitter != 0 {
		probe.Limit = 0
	}
	probe.OnLimit = func() {
		if probe.Steps > steps {
			s.Stop(kit.Spins, false)
			runtime.Goexit()
		}
		probe.Limit = min(steps, probe.Steps+uint64(r.N(4))+probe.Steps/64)
		runtime.Gosched()
	}
}

// stage plays a scene on a fake clock of its own. It reports false if it had to give up without knowing
// how the scene would end.
func (w *worker) stage(s *kit.Scene, script func(*kit.Scene)) bool {
	if w.setup.RealTime {
		s.Play(script)
		return s.Facts["end"] != kit.Blocks
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = recover() }() // goroutines were left blocked
		runBubble(func() { s.Play(script) })
	}()
	// To wait for a mutex, or for a channel from outside, keeps the fake clock from noticing a deadlock.
	var used time.Duration
	for steps := uint64(math.MaxUint64); ; steps = probe.Steps {
		select {
		case <-done:
			return true
		case <-w.ticker.C:
		}
		runtime.Gosched()
		earlier := used
		if used = processorTime(); steps != probe.Steps || used-earlier > tick/2 {
			continue // to look at all goroutines takes long
		}
		if stuck, sleeping := standstill(); stuck {
			select {
			case <-done:
				return true
			default:
			}
			if _, ended := s.Facts["end"]; ended {
				return true
			}
			s.Facts["end"] = kit.Blocks
			_, returned := s.Facts["result"]
			return !sleeping && !returned
		}
	}
}

// tick is how often a scene that has not ended is looked at.
const tick = 3 * time.Millisecond

var stacks []byte

var goroutineHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^goroutine \d+ \[(.*?)(?:, synctest bubble (\d+))?\]:$`)
})

// standstill reports whether no other goroutine can run, and whether any might once time has passed.
func standstill() (stuck, sleeping bool) {
	if stacks == nil {
		stacks = make([]byte, 8<<20)
	}
	n := runtime.Stack(stacks, true)
	newest, states := 0, map[int][]string{}
	for i, m := range goroutineHeader().FindAllSubmatch(stacks[:n], -1) {
		if state := m[1]; i > 0 && (bytes.HasPrefix(state, []byte("run")) || bytes.HasPrefix(state, []byte("syscall")) || bytes.HasPrefix(state, []byte("GC"))) {
			return false, false
		}
		bubble, _ := strconv.Atoi(string(m[2]))
		newest, states[bubble] = max(newest, bubble), append(states[bubble], string(m[1]))
	}
	// The scene's own three goroutines: the clock's, the one that waits, and the script's.
	return true, len(states[newest]) > 3 || n == len(stacks) || !strings.Contains(strings.Join(states[newest], " "), "Mutex")
}

// harvest adds the coverage that is new, and the comparisons.
func (w *worker) harvest(out *tape.Outcome, offset uint32) {
	for _, site := range probe.Reached() {
		class := min(bits.Len8(probe.Count(site)), 5)
		if offset > 0 {
			class = 0
		}
		if seen := &w.seen[site+offset]; *seen&(1<<class) == 0 {
			*seen |= 1 << class
			out.Features = append(out.Features, (site+offset)<<3|uint32(class))
		}
	}
	for _, c := range probe.Comparisons() {
		hint := tape.Hint{Kind: tape.Signed, Op: c.Op, X: c.X, Y: c.Y, S: c.S, T: c.T}
		switch c.Kind {
		case probe.Real:
			hint.Kind, hint.X, hint.Y = tape.Float, math.Float64bits(c.F), math.Float64bits(c.G)
		case probe.Text:
			hint.Kind = tape.Text
		}
		out.Hints = append(out.Hints, hint)
	}
}
