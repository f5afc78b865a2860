package library

import (
	"os/exec"
	"strings"
	"testing"
)

// A package that a new release of Go adds must not pass for the user's.
func TestNoStandardPackageIsWoven(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "std").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		if OfPackage(path) == Woven {
			t.Errorf("%s is not listed", path)
		}
	}
	for _, path := range []string{"example.com/m", "demo/bytes", "main"} {
		if OfPackage(path) != Woven {
			t.Errorf("%s passes for the standard library", path)
		}
	}
}

func TestFunctionsHaveTheNatureOfTheirPackage(t *testing.T) {
	Claim("index/tree")
	for name, want := range map[string]Nature{
		"bytes.(*Buffer).Write-fm":               Plain,
		"net/http.(*Client).Do-fm":               Unknown,
		"go.uber.org/zap.(*Logger).Sync-fm":      Woven,
		"index/tree.Set[net/http.Header].Add-fm": Woven,
		"index/suffixarray.(*Index).Bytes-fm":    Unknown,
	} {
		if got := OfFunction(name); got != want {
			t.Errorf("%s has nature %d, want %d", name, got, want)
		}
	}
}
