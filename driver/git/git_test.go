package git

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestHistoryAndFiles(t *testing.T) {
	ctx, r := t.Context(), &Repo{t.TempDir()}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	write := func(name, text string) {
		t.Helper()
		path := filepath.Join(r.Root, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	commit := func(subject string) string {
		must(r.line(ctx, "add", "-A"))
		must(r.line(ctx, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", subject))
		return must(r.Resolve(ctx, "HEAD"))
	}
	must(r.line(ctx, "init", "-q"))
	write("a b.go", "one\n")
	write("sub/same.go", "same")
	write(".gitignore", "ignored\n")
	first := commit("first")
	write("a b.go", "two\n")
	write("sub/é.go", "")
	second := commit("second step")
	write("sub/same.go", "same")
	write("new.go", "new")
	write("ignored", "")
	index := must(os.ReadFile(filepath.Join(r.Root, ".git", "index")))

	if got := must(Open(ctx, filepath.Join(r.Root, "sub"))); got.Root != r.Root {
		t.Errorf("Open: %s, want %s", got.Root, r.Root)
	}
	if _, err := r.Resolve(ctx, "--help"); err == nil {
		t.Error("Resolve took an option for a revision")
	}
	if got := must(r.MergeBase(ctx, "HEAD", "HEAD~")); got != first {
		t.Errorf("MergeBase: %s, want %s", got, first)
	}
	if got := must(r.Commits(ctx, first, "HEAD")); !slices.Equal(got, []Commit{{second, first, "second step"}}) {
		t.Errorf("Commits: %v", got)
	}
	if got := must(r.Changed(ctx, first, second)); !slices.Equal(got, []string{"a b.go", "sub/é.go"}) {
		t.Errorf("Changed between commits: %q", got)
	}
	if got := must(r.Changed(ctx, second, WorkingTree)); !slices.Equal(got, []string{"new.go"}) {
		t.Errorf("Changed on disk: %q", got)
	}
	got := must(r.Read(ctx, first, []string{"sub/é.go", "sub", "a b.go"}))
	if !reflect.DeepEqual(got, map[string][]byte{"a b.go": []byte("one\n")}) {
		t.Errorf("Read: %q", got)
	}
	out := t.TempDir()
	if err := r.Export(ctx, first, out); err != nil {
		t.Fatal(err)
	}
	if got := must(os.ReadFile(filepath.Join(out, "a b.go"))); string(got) != "one\n" {
		t.Errorf("Export wrote %q", got)
	}
	if !bytes.Equal(index, must(os.ReadFile(filepath.Join(r.Root, ".git", "index")))) {
		t.Error("the index was written to")
	}

	must(r.line(ctx, "update-index", "--assume-unchanged", "a b.go"))
	must(r.line(ctx, "update-index", "--skip-worktree", "sub/same.go", "sub/é.go", ".gitignore"))
	write("a b.go", "three\n")
	write("sub/same.go", "no longer")
	must(0, os.Remove(filepath.Join(r.Root, "sub", "é.go")))
	if got := must(r.Changed(ctx, second, WorkingTree)); !slices.Equal(got, []string{"a b.go", "new.go", "sub/same.go"}) {
		t.Errorf("Changed, of files that git was told to pass over: %q", got)
	}
	t.Setenv("GIT_DIR", filepath.Join(r.Root, ".git"))
	if got := must(Open(ctx, filepath.Join(r.Root, "sub"))); got.Root != r.Root {
		t.Errorf("Open in a hook: %s, want %s", got.Root, r.Root)
	}
}
