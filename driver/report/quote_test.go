package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/runtime/record"
)

// tree writes files into a new folder, which it returns.
func tree(t *testing.T, files map[string]string) string {
	t.Setenv("GITHUB_ACTIONS", "")
	t.Setenv("GOWORK", "")
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnlySourceIsQuoted(t *testing.T) {
	dir := tree(t, map[string]string{
		"m/go.work": "go 1.26\nuse .\nuse ../beside\n", "m/go.mod": "module m\n", "beside/go.mod": "module beside\n",
		"m/a.go": "own", "beside/a.go": "beside", "cache/x.org/dep@v1.0.0/a.go": "dependency",
		"m/.env": "private", "out/a.go": "private", "out/a.lts": "private", "m2/a.go": "private", "m/dir.go/a": "",
	})
	t.Setenv("GOMODCACHE", filepath.Join(dir, "cache"))
	t.Chdir(filepath.Join(dir, "m"))
	_ = os.Symlink(".env", "link.go") // where there are no links, these names are of nothing
	_ = os.Symlink(filepath.Join("..", "out"), "door")
	for name, want := range map[string]string{
		"a.go": "own", filepath.Join(dir, "m", "a.go"): "own", "../beside/a.go": "beside", "x.org/dep@v1.0.0/a.go": "dependency", "io/io.go": "// Copyright",
		".env": "", "link.go": "", "dir.go": "", "gone.go": "", "door/a.go": "", "../out/a.go": "", "../out/a.lts": "", "../m2/a.go": "",
		"x.org/dep@v1.0.0/../../../out/a.go": "", filepath.Join(dir, "out", "a.go"): "",
	} {
		r := New("package")
		r.Add(Finding{File: name, Line: 1})
		if err := r.Locate("."); err != nil {
			t.Fatal(err)
		}
		if got := r.Findings[0].Excerpts; want == "" && got != nil || want != "" && (got == nil || !strings.HasPrefix(got[0].Text, want)) {
			t.Errorf("%s: got %+v, want %q", name, got, want)
		}
	}
}

func TestExcerptsCoverTheSteps(t *testing.T) {
	text := "\uFEFF"
	for n := 1; n <= 40; n++ {
		text += fmt.Sprint(n, "\r\n")
	}
	r := New("package")
	r.Add(Finding{
		File: "a.go", Line: 2, Trail: []record.Step{{File: "a.go", Line: 10}, {File: "a.go", Line: 41}, {File: "long.go", Line: 1}},
		Interleaving: []record.Turn{{Step: record.Step{File: "a.go", Line: 39}}},
	})
	if err := r.Locate(tree(t, map[string]string{"go.mod": "module m\n", "a.go": text, "long.go": strings.Repeat("é", 5000)})); err != nil {
		t.Fatal(err)
	}
	got := strings.ReplaceAll(fmt.Sprint(r.Findings[0].Excerpts), "\n", ",")
	if want := "[{a.go 1 1,2,3,4,5,6,7,8,9,10,11,12, []} {a.go 37 37,38,39,40, []} {long.go 1 " + strings.Repeat("é", maxLineLength) + "…, []}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestExcerptsKeepToTheFunction(t *testing.T) {
	s := NewSource("a.go", []byte("func a() {\n}\nfunc b() {\n"+strings.Repeat("\tx()\n", 12)+"}\nfunc c() {}\n"))
	for line, want := range map[int]string{4: "3 6", 10: "3 12", 15: "13 16"} {
		if got := fmt.Sprint(s.around(line, 2)); got != want {
			t.Errorf("around line %d: got %s, want %s", line, got, want)
		}
	}
}

func TestPageComesFromJSONAlone(t *testing.T) {
	t.Chdir(tree(t, map[string]string{"go.mod": "module m\n", "a.go": "asItWas // \xff\xfe\n", "b.go": "unquoted\n"}))
	r := New("package")
	r.Add(Finding{Kind: record.Violation, Severity: record.Error, File: "a.go", Line: 1, Message: "\xff\xfe" + hostile})
	r.Models = []record.Graph{{Title: "Door", States: []record.State{{Lines: []string{"open"}}}, Total: 1}}
	if err := (Files{"run.json", "run.html"}).Write(r); err != nil {
		t.Fatal(err)
	}
	page := func(name string) []byte {
		whole, err := Merge([]string{name})
		if err == nil {
			err = Files{"merged.html"}.Write(whole)
		}
		text, _ := os.ReadFile("merged.html")
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	_ = os.WriteFile("a.go", []byte("asItIs\n"), 0o666)
	if direct, _ := os.ReadFile("run.html"); !bytes.Equal(page("run.json"), direct) || !bytes.Contains(direct, []byte("asItWas")) {
		t.Errorf("the pages differ, or lack the source:\n%s", direct)
	}
	_ = os.WriteFile("other.json", []byte(`{"version": 1, "folder": ".", "findings": [{"file": "b.go", "line": 1, "severity": "error"}]}`), 0o666)
	if bytes.Contains(page("other.json"), []byte("unquoted")) {
		t.Error("merging has read a file for a report that had its chance to quote")
	}
}

func TestProgramsReportIsQuotedLate(t *testing.T) {
	dir := tree(t, map[string]string{
		"go.mod": "module m\n", "p/a.go": "asItWas\n", "p/b.go": "edited\n",
		"p/r.json": `{"version": 1, "findings": [{"file": "p/a.go", "line": 1, "severity": "error"}, {"file": "p/b.go", "line": 1, "severity": "error"}]}`,
	})
	for name, age := range map[string]time.Duration{"a.go": time.Hour, "r.json": time.Minute} {
		if err := os.Chtimes(filepath.Join(dir, "p", name), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Merge([]string{filepath.Join(dir, "p", "r.json")})
	if err != nil {
		t.Fatal(err)
	}
	if a, b := r.Findings[0].Excerpts, r.Findings[1].Excerpts; len(a) != 1 || a[0].Text != "asItWas\n" || b != nil {
		t.Errorf("excerpts %v and %v", a, b)
	}
}

func TestLibraryFilesKeepTheirNames(t *testing.T) {
	t.Chdir(tree(t, map[string]string{".git/HEAD": "", "a/go.mod": "module a\n", "a/p/p.go": "\n", "b/go.mod": "module b\n", "b/io/io.go": "\n"}))
	for dir, files := range map[string][2]string{"a": {"p/p.go", "io/io.go"}, "b": {"io/io.go", "io/io.go"}} {
		r := New("package")
		r.Dir = dir
		r.Add(Finding{Severity: record.Error, File: files[0], Line: 1, Trail: []record.Step{{File: files[1], Line: 1}}})
		if err := (Files{dir + ".json"}).Write(r); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Merge([]string{"a.json", "b.json"})
	if err != nil {
		t.Fatal(err)
	}
	if a, b := r.Findings[0], r.Findings[1]; a.File != "a/p/p.go" || a.Trail[0].File != "io/io.go" || b.Trail[0].File != "b/io/io.go" {
		t.Errorf("%+v\n%+v", a, b)
	}
}

func TestModelsAreNamedFromTheRoot(t *testing.T) {
	t.Chdir(filepath.Join(tree(t, map[string]string{"go.mod": "module m\n", "sub/p.lts": "P = STOP.\n"}), "sub"))
	r := New("claim")
	r.Add(Finding{File: "p.lts", Line: 1})
	if err := r.Locate("."); err != nil || r.Findings[0].File != "sub/p.lts" || len(r.Findings[0].Excerpts) != 1 {
		t.Errorf("%+v, %v", r.Findings[0], err)
	}
}
