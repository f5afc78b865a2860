package specs_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/heddle/heddle/driver/heddletest"
	"github.com/heddle/heddle/runtime/record"
	"github.com/heddle/heddle/specs"
)

// An example is a file of catalogue/testdata/*.txtar. Its name is SPEC/bad or SPEC/good, and for any after the
// first, a space and what it is about.
type example struct {
	name, spec, text string
	bad              bool
}

// libraries are the archives whose examples need more than the standard library.
var libraries = []string{"grpc", "otel", "pgx", "xsync"}

func readArchive(t *testing.T, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("catalogue", "testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// readExamples returns the examples by their module.
func readExamples(t *testing.T) map[string][]example {
	t.Helper()
	all := map[string][]example{}
	for _, source := range specs.Shipped() {
		name, module := strings.TrimSuffix(filepath.Base(source.Name), ".spec"), "std"
		if slices.Contains(libraries, name) {
			module = "libraries"
		}
		for _, f := range readArchive(t, name) {
			spec, kind, _ := strings.Cut(f.Name, "/")
			all[module] = append(all[module], example{f.Name, spec, string(f.Data), strings.HasPrefix(kind, "bad")})
		}
	}
	return all
}

func shipped(t *testing.T) []*specs.Spec {
	t.Helper()
	all, err := specs.Load(specs.Shipped())
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEverySpecIsExplained(t *testing.T) {
	for _, s := range shipped(t) {
		if bad, good := specs.Examples(s.Name); !strings.Contains(bad, "// want ") || good == "" {
			t.Errorf("%s needs a bad example with a want comment, and a good one", s.Name)
		}
		if !strings.Contains(s.Doc, "\n\n") || s.Advice == "" {
			t.Errorf("%s needs a rule, a reason and advice", s.Name)
		}
	}
}

// TestExamples runs all examples of a module in one woven binary, with every spec on. A bad example must make the
// findings that it wants and no other, and a good one none.
func TestExamples(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("the examples compile the standard library, and run Unix commands")
	}
	heddle := heddletest.Build(t)
	for name, examples := range readExamples(t) {
		t.Run(name, func(t *testing.T) {
			// A bad example may leave something running that a good one would stop.
			slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(fmt.Sprint(a.bad), fmt.Sprint(b.bad)) })
			m := newModule(t, name)
			runner := "func TestExamples(t *testing.T) {\n"
			for i, e := range examples {
				m.write(t, fmt.Sprint("example", i, ".go"), e.function(fmt.Sprint("example", i)))
				runner += fmt.Sprintf("t.Run(%q, example%d)\n", e.name, i)
			}
			m.write(t, "examples_test.go", runner+`println("all have run")`+"\n}\n")
			findings := m.findings(t, heddle)
			for i, e := range examples {
				file := fmt.Sprint("example", i, ".go")
				e.check(t, m.written[file], findings[file])
				delete(findings, file)
			}
			for _, f := range slices.Concat(slices.Collect(maps.Values(findings))...) {
				t.Errorf("a finding outside the examples: %s", f.Text())
			}
		})
	}
}

// function returns the example's declarations, and a function with its statements.
func (e example) function(name string) string {
	var declarations, statements string
	for paragraph := range strings.SplitAfterSeq(e.text, "\n\n") {
		if statements == "" && (strings.HasPrefix(paragraph, "type ") || strings.HasPrefix(paragraph, "func ")) {
			declarations += paragraph
		} else {
			statements += paragraph
		}
	}
	return declarations + "func " + name + "(t *testing.T) {\n" + statements + "}\n"
}

func (e example) check(t *testing.T, source string, findings []record.Finding) {
	t.Helper()
	want := regexp.MustCompile(`// want "(?:(error|warning): )?(.*)"$`)
	for i, line := range strings.Split(source, "\n") {
		wanted := want.FindStringSubmatch(line)
		if wanted == nil {
			continue
		}
		before := len(findings)
		findings = slices.DeleteFunc(findings, func(f record.Finding) bool {
			return f.Line == i+1 && f.Spec == e.spec && strings.HasPrefix(string(f.Severity), wanted[1]) && strings.Contains(f.Message, wanted[2])
		})
		if len(findings) == before {
			t.Errorf("%s: no such finding: %s", e.name, strings.TrimSpace(line))
		}
	}
	for _, f := range findings {
		t.Errorf("%s: an unwanted finding at %q:\n%s", e.name, strings.TrimSpace(strings.Split(source, "\n")[f.Line-1]), f.Text())
	}
}

// A module is a folder with one package, made from an archive of catalogue/testdata/modules.
type module struct {
	dir     string
	imports map[string]string
	written map[string]string
}

func newModule(t *testing.T, name string) *module {
	t.Helper()
	m := &module{t.TempDir(), map[string]string{}, map[string]string{}}
	for _, f := range slices.Concat(readArchive(t, "modules/"+name), readArchive(t, "modules/shared")) {
		if f.Name != "imports" {
			m.write(t, f.Name, string(f.Data))
			continue
		}
		for path := range strings.FieldsSeq(string(f.Data)) {
			if name, renamed, ok := strings.Cut(path, "="); ok {
				m.imports[name] = renamed
			} else {
				m.imports[specs.ImportName(path)] = path
			}
		}
	}
	return m
}

// write writes a file. Go declarations get a package clause and their imports.
func (m *module) write(t *testing.T, name, text string) {
	t.Helper()
	if head := "package examples"; strings.HasSuffix(name, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, head+"\n"+text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		for n := range ast.Preorder(file) {
			if sel, ok := n.(*ast.SelectorExpr); ok && m.imports[fmt.Sprint(sel.X)] != "" {
				if line := fmt.Sprintf("; import %s %q", sel.X, m.imports[fmt.Sprint(sel.X)]); !strings.Contains(head, line) {
					head += line
				}
			}
		}
		text = head + "\n" + text
	}
	m.written[name] = text
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// test builds the module's tests with some flags, runs them, and returns their output.
func (m *module) test(t *testing.T, flags ...string) string {
	t.Helper()
	build := exec.Command("go", slices.Concat([]string{"test", "-c", "-vet=off", "-ldflags=-w", "-o", "examples.test"}, flags)...)
	build.Dir = m.dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run := exec.Command(filepath.Join(m.dir, "examples.test"), "-test.timeout=2m")
	run.Dir, run.Env = m.dir, append(os.Environ(), "HEDDLE=specs=all report=report.json")
	out, _ := run.CombinedOutput() // bad examples fail their tests
	if !strings.Contains(string(out), "all have run") {
		t.Fatalf("the examples did not run to their end:\n%s", out)
	}
	return string(out)
}

// findings runs the module's tests woven, and returns the findings by file.
func (m *module) findings(t *testing.T, heddle string) map[string][]record.Finding {
	t.Helper()
	m.test(t, "-toolexec="+heddle)
	var report struct{ Findings []record.Finding }
	data, err := os.ReadFile(filepath.Join(m.dir, "report.json"))
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	byFile := map[string][]record.Finding{}
	for _, f := range report.Findings {
		byFile[f.File] = append(byFile[f.File], f)
	}
	return byFile
}
