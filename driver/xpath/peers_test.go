package xpath

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/generate"
	"github.com/heddle/heddle/driver/xpath/reduce"
)

var peerRounds = flag.Int("peer-rounds", 10, "rounds of 200 queries for TestReferenceAgainstPeers")

// bothWrong reports whether the Recommendation shows both peers wrong on a reduced case.
func bothWrong(d dispute) bool {
	query := d.Query.String()
	return d.want.Outcome == engine.Refused || // 3.3: only node-sets can be filtered or joined
		strings.Contains(query, "preceding::") && len(d.Doc.Root.Children) > 1 || // 2.2: it includes the root's other children
		strings.Contains(query, "round(") && strings.Contains(query, "0.49999999999999994") || // 4.4: the closest integer is 0
		strings.Contains(query, "namespace::") && strings.Contains(d.Doc.Text, `xmlns=""`) // 5.4: that makes no node
}

// TestReferenceAgainstPeers checks the judge. Unlike a campaign it avoids nothing and reduces every
// disagreement, and on each reduced case libxml2 or the JDK must side with the reference. With -v it lists
// the cases, those on which both differ included, to be read against the Recommendation.
func TestReferenceAgainstPeers(t *testing.T) {
	c := &campaign{Options: Options{Test: "libxml2;JDK", Timeout: time.Minute}}
	var err error
	if c.lineup, err = assemble(t.Context(), c.Options, io.Discard); err != nil && os.Getenv("HEDDLE_XPATH_REQUIRE") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	c.generator = generate.New(c.standard, generate.Reference{}, 4)
	counts, examples := map[string]int{}, map[string]string{}
	for round := range *peerRounds {
		c.generator.Rand = rand.New(rand.NewPCG(1, uint64(round)))
		doc := c.generator.Document(50)
		var probes []*probe
		for len(probes) < 200 {
			if p := c.next(doc, &steering{}); p != nil {
				probes = append(probes, p)
			}
		}
		if err := c.ask(t.Context(), probes); err != nil {
			t.Fatal(err)
		}
		for _, p := range probes {
			for _, d := range c.disputes(p) {
				q := &inquiry{dispute: d, ctx: t.Context(), standard: c.standard}
				(&reduce.Reducer{Case: d.Case, Standard: c.standard, Fails: q.fails}).Reduce()
				other := c.engines[1-slices.Index(c.engines, d.suspect)]
				alike := q.ask(other, q.Case).Equal(q.got)
				name := fmt.Sprintf("%s (shared: %t)", (&cause{dispute: q.dispute, key: keyOf(q.dispute)}).message(), alike)
				counts[name]++
				counts[d.suspect.Name]++
				examples[name] = fmt.Sprintf("%s on %s is %s, not %.60s", q.Query, q.Doc.Text, q.want.Format(q.Doc, 1), q.got.Format(q.Doc, 1))
				if alike && !bothWrong(q.dispute) {
					t.Errorf("both peers disagree with the reference: %s", examples[name])
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Log(counts[name], name, examples[name])
	}
}
