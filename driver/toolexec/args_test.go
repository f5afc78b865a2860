package toolexec

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestResponseFilesKeepArguments(t *testing.T) {
	args := []string{"-p", `C:\my dir\it's "x".go`, "two\nlines", "$HOME"}
	for _, release := range []string{"go1.26.8", "go1.27.3"} {
		if got, err := decodeResponse(encodeResponse(args, release), release); err != nil || !slices.Equal(got, args) {
			t.Errorf("%s: got %q, %v", release, got, err)
		}
	}
}

func TestArchiveCarriesMembers(t *testing.T) {
	name := filepath.Join(t.TempDir(), "runtime.a")
	if err := os.WriteFile(name, []byte(arMagic), 0o666); err != nil {
		t.Fatal(err)
	}
	want := []member{{"a/odd", []byte("x")}, {"a/even", []byte("!<arch>\n\n")}}
	if err := appendMembers(name, want); err != nil {
		t.Fatal(err)
	}
	if got, err := readMembers(name); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
