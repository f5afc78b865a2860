package generate

import (
	"math/rand/v2"
	"testing"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/feature"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// TestQueries checks that what engines are sent means what the reference is given, that node-sets are
// seldom empty, and that every kind of construct occurs.
func TestQueries(t *testing.T) {
	g := New(syntax.XPath1, Reference{}, 4)
	g.Rand = rand.New(rand.NewPCG(1, 2))
	seen := map[string]bool{}
	var guide Guide
	var nodeSets, empty int
	for round := range 40 {
		doc := g.Document(1 + round*round%60)
		read, err := dom.Parse(doc.Text)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 100 {
			e := guide.Query(g, doc)
			guide.Learn(e, feature.OfQuery(e), i%10 == 0)
			for _, f := range append(feature.OfQuery(e), feature.OfDocument(doc.Markup)...) {
				seen[f] = true
			}
			var got reference.Value
			want, invalid := new(reference.Run).Evaluate(e, doc.Root)
			parsed, err := syntax.Parse(e.String())
			if err == nil {
				got, err = new(reference.Run).Evaluate(parsed, read.Root)
			}
			if (err == nil) != (invalid == nil) || got.ToString() != want.ToString() || len(got.Nodes) != len(want.Nodes) {
				t.Fatalf("%s on %s: as text %v, %v; as a tree %v, %v", e, doc.Text, got, err, want, invalid)
			}
			if want.Type == syntax.NodeSetType {
				if nodeSets++; len(want.Nodes) == 0 {
					empty++
				}
			}
		}
	}
	if empty*20 > nodeSets {
		t.Errorf("%d of %d node-sets are empty", empty, nodeSets)
	}
	for _, f := range []string{
		feature.CDATA, feature.Instruction, feature.Comment, feature.Namespaces, feature.NonASCII, feature.BlankText,
		feature.Group, feature.FromAttribute, feature.Prefixed, feature.Stacked, "|", "namespace::", "sum()", "lang()",
	} {
		if !seen[f] {
			t.Errorf("no case has %s", f)
		}
	}
}

func TestBiasRulesOut(t *testing.T) {
	g := New(syntax.XPath1, Reference{}, 4)
	g.Rand, g.Bias = rand.New(rand.NewPCG(3, 4)), map[string]float64{"namespace::": 0, "substring()": 0, feature.CDATA: 0}
	for range 20 {
		doc := g.Document(30)
		for range 50 {
			e := g.Query(doc)
			for _, f := range append(feature.OfQuery(e), feature.OfDocument(doc.Markup)...) {
				if g.bias(f) == 0 {
					t.Fatalf("%s on %s has %s", e, doc.Text, f)
				}
			}
		}
	}
}

func TestGuideFavoursWhatYields(t *testing.T) {
	var guide Guide
	for range 100 {
		guide.Learn(syntax.Num(1), feature.Set{"fresh"}, true)
		guide.Learn(syntax.Num(1), feature.Set{"stale"}, false)
	}
	if bias := guide.Bias(); bias["fresh"] <= 1 || bias["stale"] >= 1 || len(guide.corpus) != 100 {
		t.Errorf("bias %v, with %d queries kept", bias, len(guide.corpus))
	}
}
