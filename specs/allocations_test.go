package specs_test

import (
	"fmt"
	"regexp"
	"runtime"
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
		source += fmt.Sprintf("println(%q, int(testing.AllocsPerRun(100, snippet%d)))\n", "allocations of "+f.Name, i)
	}
	m.write(t, "allocations_test.go", source+`println("all have run")`+"\n}\n")
	counts := regexp.MustCompile(`(?m)^allocations of .*`)
	plain := counts.FindAllString(m.test(t), -1)
	woven := counts.FindAllString(m.test(t, "-toolexec="+heddletest.Build(t)), -1)
	if len(plain) != len(snippets) || len(woven) != len(snippets) {
		t.Fatalf("want %d counts, got %q and %q", len(snippets), plain, woven)
	}
	for i := range plain {
		if woven[i] != plain[i] {
			t.Errorf("plain: %s; woven: %s", plain[i], woven[i])
		}
	}
}
