package gotool

import (
	"slices"
	"strings"
	"testing"
)

func TestParseArgs(t *testing.T) {
	for _, c := range []struct{ verb, in, want string }{
		{"test", "./a -run X --count=1 ./b -C dir -v", "-C dir -run=X -count=1 -v=true ./a ./b"},
		{"test", ". -golden new -test.short -args -v", "-short=true . -golden new -args -v"},
		{"run", "-race a.go b.go c -v", "-race=true a.go b.go c -v"},
		{"build", "./... -o out", "-o=out ./..."},
	} {
		if got := strings.Join(ParseArgs(c.verb, strings.Fields(c.in)).Words(), " "); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.verb, c.in, got, c.want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`-a 'b c' "it's" d\e`)
	f.Fuzz(func(t *testing.T, s string) {
		words, _ := Split(s)
		joined, err := Join(words)
		if again, _ := Split(joined); err == nil && !slices.Equal(words, again) {
			t.Errorf("%q came back as %q", words, again)
		}
	})
}
