package specs_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/heddle/heddle/driver/heddletest"
)

// TestAllocations guards against hooks that stop a function from being inlined, and conditions that allocate.
func TestAllocations(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it compiles the standard library")
	}
	m, snippets := newModule(t, "std"), readArchive(t, "allocations")
	source := "func TestAllocations(t *testing.T) {\n"
	for i, f := range snippets {
		m.write(t, fmt.Sprint("snippet", i, ".go"), fmt.Sprintf("func snippet%d() {\n%s}\n", i, f.Data))
		source += fmt.Sprintf("println(int(testing.AllocsPerRun(100, snippet%d)))\n", i)
	}
	m.write(t, "allocations_test.go", source+`println("all have run")`+"\n}\n")
	plain, woven := counts(m.test(t)), counts(m.test(t, "-toolexec="+heddletest.Build(t)))
	if len(plain) != len(snippets) || len(woven) != len(snippets) {
		t.Fatalf("want %d counts, got %v and %v", len(snippets), plain, woven)
	}
	for i := range plain {
		if woven[i] > plain[i] {
			t.Errorf("%s: %d allocations woven, and %d plain", snippets[i].Name, woven[i], plain[i])
		}
	}
}

func counts(output string) (all []int) {
	for line := range strings.Lines(output) {
		if n, err := strconv.Atoi(strings.TrimSpace(line)); err == nil {
			all = append(all, n)
		}
	}
	return all
}
