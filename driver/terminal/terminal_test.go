package terminal

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestOnlyTerminalsAreDecorated(t *testing.T) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0) // a character device, but no terminal
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	for _, w := range []io.Writer{null, new(strings.Builder)} {
		if Writer(w) != w {
			t.Errorf("a %T was decorated", w)
		}
	}
}

func TestColour(t *testing.T) {
	var out strings.Builder
	const text = "    a.go:3: error: lost (x.Y)\n    a_test.go:9: got error: none\n"
	if n, err := io.WriteString(writer{&out, true}, text); n != len(text) || err != nil {
		t.Fatal(n, err)
	}
	if want := "    a.go:3: \x1b[1;31merror:\x1b[0m lost (x.Y)\n    a_test.go:9: got error: none\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
