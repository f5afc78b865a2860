package state

import (
	"bytes"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	f := Of(t.TempDir())
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := Update(f, "n.json", func(n *int) { *n++ }); err != nil {
				t.Error(err)
			}
			if _, err := Load[int](f, "n.json"); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if n, err := Load[int](f, "n.json"); n != 8 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	f := Of(t.TempDir())
	if err := Update(f, "s.json", func(s *string) { *s = "<value>" }); err != nil {
		t.Fatal(err)
	}
	if s, err := Load[string](f, "s.json"); s != "<value>" || err != nil {
		t.Fatalf("got %q, %v", s, err)
	}
	good, _ := os.ReadFile(f.Path("s.json"))
	for _, bad := range [][]byte{
		nil, good[:len(good)/2], []byte("{}"), bytes.Replace(good, []byte("value\\"), []byte("other\\"), 1), bytes.Replace(good, []byte(":1"), []byte(":2"), 1),
	} {
		if err := f.Write("s.json", bad); err != nil {
			t.Fatal(err)
		}
		if _, err := Load[string](f, "s.json"); err == nil || !strings.Contains(err.Error(), "heddle clean") {
			t.Errorf("%q gives %v", bad, err)
		}
	}
}

func TestCacheRecomputes(t *testing.T) {
	f, calls := Of(t.TempDir()), 0
	get := func(key string) int { return Cached(f, "name", key, func() int { calls++; return calls }) }
	if a, b, c := get("1"), get("1"), get("2"); a != 1 || b != 1 || c != 2 {
		t.Errorf("got %d, %d, %d", a, b, c)
	}
	entries, _ := os.ReadDir(f.Path("cache"))
	if err := f.Write("cache/"+entries[0].Name(), []byte("torn")); err != nil {
		t.Fatal(err)
	}
	if got := get("2"); got != 3 {
		t.Errorf("a torn file gave %d", got)
	}
}
