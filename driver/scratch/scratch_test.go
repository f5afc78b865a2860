package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	parent, earlier := t.TempDir(), time.Now().Add(-time.Hour)
	live, remove, err := Dir(parent, "live")
	if err != nil {
		t.Fatal(err)
	}
	defer remove()
	plant := func(folder, file string, made time.Time) string {
		name := filepath.Join(parent, folder, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, nil, 0o666), os.Chtimes(name, made, made)); err != nil {
			t.Fatal(err)
		}
		return filepath.Dir(name)
	}
	if err := os.Chtimes(filepath.Join(live, lockName), earlier, earlier); err != nil {
		t.Fatal(err)
	}
	stays := map[string]bool{
		live: true,
		plant("heddle-starting", lockName, time.Now()): true,
		plant("heddle-clone", "go.mod", earlier):       true,
		plant("heddle-killed", lockName, earlier):      false,
	}
	next, remove, err := Dir(parent, "next")
	if err != nil {
		t.Fatal(err)
	}
	remove()
	stays[next] = false
	for dir, want := range stays {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v", dir, err)
		}
	}
}
