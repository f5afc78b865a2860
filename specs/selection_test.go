package specs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/heddle/heddle/driver/evolve/impact"
	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/specs"
)

// TestBadExamplesAreSelected checks that --rps would monitor the spec that a change breaks by adding one of its
// bad examples.
func TestBadExamplesAreSelected(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads much of the standard library")
	}
	m, all := newModule(t, "std"), shipped(t)
	examples := slices.DeleteFunc(readExamples(t)["std"], func(e example) bool { return !e.bad })
	for i, e := range examples {
		m.write(t, fmt.Sprint("example", i, ".go"), e.function(fmt.Sprint("example", i)))
	}
	for name := range m.written { // the summaries of recent files are not cached
		if err := os.Chtimes(filepath.Join(m.dir, name), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	listing, err := impact.List(t.Context(), gotool.ParseArgs("test", []string{"-C", m.dir}))
	if err != nil {
		t.Fatal(err)
	}
	for i, e := range examples {
		found := impact.Analyse(impact.Query{
			Listing: listing, Root: m.dir, Closure: impact.PS1, Libraries: true, Cache: state.Of(m.dir),
			Change: impact.Change{Files: map[string][]byte{filepath.Join(m.dir, fmt.Sprint("example", i, ".go")): nil}},
			Specs:  slices.DeleteFunc(slices.Clone(all), func(s *specs.Spec) bool { return s.Name != e.spec }),
		})
		if len(found.Specs) == 0 {
			t.Errorf("%s: its spec is not affected", e.name)
		}
	}
	t.Log(len(examples), "examples")
}
