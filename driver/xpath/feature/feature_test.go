package feature

import (
	"testing"

	"github.com/heddle/heddle/driver/xpath/syntax"
)

// One fault would be several findings if parentheses or a union hid the feature.
func TestStepFromAnAttribute(t *testing.T) {
	for query, want := range map[string]bool{
		"@a/following::*": true, "(*/@a)/following::*": true, "(* | @a)/..": true, "@a[./..]": true,
		"@a/.": false, "*[@a]/..": false, "(* | b)/..": false,
	} {
		if e, err := syntax.Parse(query); err != nil || OfQuery(e).Has(FromAttribute) != want {
			t.Errorf("%s: %v; want the feature to be %t", query, err, want)
		}
	}
}
