package annotate

import (
	"strings"
	"testing"
)

func TestMarksFollowTheirStatements(t *testing.T) {
	const src = `package p
func f() { a(); b() }
func g() {
	if x := c(); x { woven(); // why
		d(1,
			e())
	}
	switch { case h(): }
	i(); /* aside */ var _ = j
}
var v = k()`
	const want = `package p

func f() {
	a()
	b() // heddle: A, B
}
func g() {
	if x := c(); x {
		woven() // why // heddle: C
		d(1,
			e()) // heddle: D, E
	}
	switch {
	case h(): // heddle: H
	}
	i() /* aside */
	var _ = j
}

var v = k() // heddle: K
`
	marks := map[int][]string{2: {"B", "A"}, 4: {"C"}, 5: {"D"}, 6: {"E"}, 8: {"H"}, 11: {"K"}}
	for _, text := range []string{src, strings.ReplaceAll(src, "\n", "\r\n")} {
		if got, err := decorate("p.go", []byte(text), 11, marks); string(got) != want || err != nil {
			t.Errorf("%v\n%s", err, got)
		}
	}
}
