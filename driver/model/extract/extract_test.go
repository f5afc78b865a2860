package extract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/model/lts"
	"github.com/heddle/heddle/driver/trace"
)

// randomLog interleaves objects that call methods, branch, and now and then return early. It also returns
// each object's actions in the mode OnBoth.
func randomLog(r *rand.Rand) (string, [][]string) {
	type open struct{ end, exit string }
	var log strings.Builder
	stacks, actions := make([][]open, 3), make([][]string, 3)
	for range 200 {
		o := r.IntN(len(stacks))
		owner, attrs, id := fmt.Sprint("a.T=", o), fmt.Sprintf("{n=%d^other=%d^}", r.IntN(3), r.Int()), len(stacks[o])
		name := []string{"Open", "open", "set"}[r.IntN(3)]
		switch n := r.IntN(6); {
		case n == 0:
			fmt.Fprintf(&log, "ACTION:%s#%s;\n", name, owner)
			actions[o] = append(actions[o], fsp.ActionName(name))
		case n == 1:
			fmt.Fprintf(&log, "MET_ENTER:%s#%s#%s#%d;\n", name, owner, attrs, id)
			stacks[o] = append(stacks[o], open{fmt.Sprintf("MET_END:%s#%s#%d;\n", name, owner, id), fsp.ActionName(name + ".exit")})
			actions[o] = append(actions[o], fsp.ActionName(name+".enter"))
		case n == 2:
			fmt.Fprintf(&log, "SEL_ENTER:(p)#%v#%s#%s#%d;\n", r.IntN(2) == 0, owner, attrs, id)
			stacks[o] = append(stacks[o], open{fmt.Sprintf("SEL_END:(p)#%s#%d;\n", owner, id), ""})
		case id > 0:
			i := max(0, id-1-r.IntN(8)/7)
			if log.WriteString(stacks[o][i].end); stacks[o][i].exit != "" {
				actions[o] = append(actions[o], stacks[o][i].exit)
			}
			stacks[o] = stacks[o][:i]
		}
	}
	return log.String(), actions
}

func TestModelAcceptsItsTraces(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		log, traces := randomLog(r)
		x := &Extractor{Options: Options{Mode: OnBoth}}
		reader := trace.Reader{Handle: x.Handle, Fields: []string{"n"}[:i%2]}
		if err := reader.ReadLog(strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
		m := x.Models[0]
		file, err := fsp.Parse("T.lts", m.FSP())
		if err != nil {
			t.Fatal(err)
		}
		written, err := file.Primitives()
		if err != nil {
			t.Fatal(err)
		}
		minimal, err := m.LTS().Minimal()
		if err != nil {
			t.Fatal(err)
		}
		for _, actions := range traces {
			actions = append(actions, lts.Exit)
			if !m.LTS().Accepts(actions) || !written[0].Accepts(actions) || !minimal.Accepts(actions) {
				t.Fatalf("a model rejects %v from\n%s", actions, log)
			}
		}
	}
}

func TestEachGoroutineHasItsOwnStack(t *testing.T) {
	class, none := &trace.Class{Name: "T"}, new(trace.Attributes)
	a := &trace.Site{Class: class, Kind: trace.Method, Name: "a", ID: 1}
	b := &trace.Site{Class: class, Kind: trace.Method, Name: "b", ID: 2, Index: 1}
	x := new(Extractor)
	for _, e := range []trace.Event{
		{Site: a, Goroutine: 1, Attributes: none},
		{Site: b, Goroutine: 2, Attributes: none},
		{Site: b, Goroutine: 1, Attributes: none},
		{Site: b, Goroutine: 2, Phase: trace.End},
		{Phase: trace.Gone},
	} {
		x.Handle(&e)
	}
	const want = "0#GLOBAL#-1#true#{}#<>\n1#T.a#1#true#{}#<>\n2#T.b#2#true#{}#<>\n3#T.b#2#true#{}#<T.a>\n"
	if got := string(x.Models[0].ContextTable()); got != want || len(x.others) != 0 {
		t.Errorf("got\n%swant\n%sand %d stacks are left", got, want, len(x.others))
	}
}
