package guard

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestWriteThenRead(t *testing.T) {
	name := filepath.Join(t.TempDir(), "commits.json")
	want := []Entry{{Repo: "r", SHA: [2]string{"a", "b"}, Code: [2]string{"func f() {}", "func f() { _ = 1 < 2 }"}, Lines: [2][]Span{{}, {{1, 1}}}}}
	if err := Write(name, want); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(name)
	for _, variant := range []string{string(text), "\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n")} {
		if err := os.WriteFile(name, []byte(variant), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestSyntaxErrorHasLine(t *testing.T) {
	if _, err := parse([]byte("[\n{},\n]")); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`[{"old_code": "package p\nimport \"os\"\nfunc f() { x.Y(os.Args) }", "new_clean_function": "func f() {}"}, 1]`)
	f.Fuzz(func(t *testing.T, data string) {
		entries, _ := parse([]byte(data))
		for _, e := range entries {
			if e.Err == nil && (e.Code[0] == "" || e.Code[1] == "") {
				t.Error("an entry without code was accepted")
			}
			if fragment, err := parseFragment("old", e.Code[0]); err == nil && strings.Count(string(fragment.file.Src), "\n") != strings.Count(e.Code[0], "\n") {
				t.Error("its lines have moved")
			}
		}
	})
}
