package search

import "testing"

func TestOnlyLikelyAddressesAreRelocated(t *testing.T) {
	for texts, want := range map[[2]string]bool{
		{`error("&{13173920}")`, `error("&{13182112}")`}: true,
		{`"a &{13173920}"`, `"b &{13182112}"`}:           false,
		{`"{5000000}"`, `"{5500000}"`}:                   false,
		{`"{13173920}"`, `"{13173921}"`}:                 false,
		{`[13173920]`, `[13182112]`}:                     false,
	} {
		if relocated(texts[0], texts[1]) != want {
			t.Errorf("%q: want %t", texts, want)
		}
	}
}
