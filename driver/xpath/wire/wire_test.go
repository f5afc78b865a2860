package wire

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"
)

func FuzzMessage(f *testing.F) {
	f.Add("a\\tb\t\r\n\\", "")
	f.Add(strings.Repeat("long ", 2000), "é\r")
	f.Fuzz(func(t *testing.T, first, second string) {
		line := New(OK, first, second).Append(nil)
		if m, err := Read(bufio.NewReader(bytes.NewReader(line))); err != nil || m.Verb != OK || !slices.Equal(m.Fields, []string{first, second}) {
			t.Fatalf("%q is read as %q, %v", line, m, err)
		}
	})
}
