package invoice

import (
	"strings"
	"testing"
)

func TestPrint(t *testing.T) {
	var out strings.Builder
	if err := Print(&out, []int{250, 100}); err != nil || out.String() != "250\n100\ntotal 350\n" {
		t.Fatalf("printed %q, %v", out.String(), err)
	}
}

// The writer is dropped with data in it, but the output was given up, so heddle has nothing to say.
func TestNegativePrice(t *testing.T) {
	if Print(new(strings.Builder), []int{250, -1}) == nil {
		t.Fatal("no error")
	}
}
