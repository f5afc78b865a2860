package yields

import (
	"go/format"
	"go/importer"
	"go/token"
	"strings"
	"testing"

	"github.com/heddle/heddle/rewrite"
)

const declarations = `package p

type T struct{ a, b int; next *T }

var N int
var fixed = 3
var failure error

func f() int { return 0 }
func two() (int, error) { return 0, nil }
`

func weave(t *testing.T, source string) (string, error) {
	t.Helper()
	fset := token.NewFileSet()
	p := &rewrite.Package{Path: "p", Arch: "amd64", Lang: "go1.26", Fset: fset, Importer: importer.ForCompiler(fset, "gc", nil)}
	file := p.Include("p.go", []byte(source))
	if err := p.Weave([]rewrite.Pass{Pass{}}); err != nil {
		return "", err
	}
	woven, err := file.Woven()
	if err != nil {
		t.Fatal(err)
	}
	again := &rewrite.Package{Path: "p", Arch: "amd64", Fset: fset, Importer: p.Importer}
	again.Include("p.go", woven)
	for _, added := range p.Added {
		again.Include(added.Name, added.Text)
	}
	if _, err := again.Types(); err != nil {
		t.Fatalf("%v in\n%s", err, woven)
	}
	if woven, err = format.Source(woven); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(string(woven)), ""), "_heddle", ""), nil
}

func TestStatements(t *testing.T) {
	for statement, want := range map[string]string{
		"i++; _ = fixed + i":           "i++ _ = fixed + i",
		"go func() { _ = i }()":        "go func() { _ = i }()",
		"go func() { i++ }()":          "i, _ = Load(&i) + 1, Write(&i)",
		"p.a = p.next.b":               "p.a, _ = Load(&Load(&p.next).b), Write(&p.a)",
		"N += f()":                     "N, _ = First(N + Then(f(), &N)), Write(&N)",
		"N <<= 1 << i":                 "N, _ = Load(&N) << (1 << i), Write(&N)",
		"_ = N + f()":                  "_ = (*Reading(&N)) + After(f(), UnlessPanic(func() { Lend(&N, 40) }))",
		"_ = p.next.a + f()":           "UnlessPanic(func() { Reading(&p.next.a) }))",
		"s[f()] = 1":                   "(*Writing(&s[f()])) = 1",
		"m[i]++":                       "m[i], _ = First(Reading(m)[i]) + 1, LooseWrite(m)",
		"m[0] /= i":                    "m[0], _ = First(First(Reading(m)[0]) / (i)), LooseWrite(m)",
		"m[0] = 1 / i":                 "m[0], _ = First(1 / i), LooseWrite(m)",
		"m[0] = 1 << i":                "Writing(m)[0] = 1 << i",
		"m[0] = f()":                   "m[0], _ = f(), LooseWrite(m)",
		"var q *[2]T; for range *q {}": "range *q {",
		"for range func(int) (a [2]T) { return }(N) {}": "(Load(&N))",
		"N, _ = two()":                                            "Result0, Result1 := two() N, _, _ = Result0, Result1, Write(&N)",
		"s[0], s[1] = s[1], s[0]":                                 "LooseWrite(&s[0]), UnlessPanic(func() { Write(&s[1]) })",
		"for range s { delete(m, i) }":                            "for range s { delete(Writing(m), i) }",
		"q := s; _ = append(q, 1)":                                "append(Appending(q, 56), 1)",
		"q := s[:1]; clear(q)":                                    "clear(WritingAll(q))",
		"var q []int; q = append(q, 1)":                           "q = append(q, 1)",
		"q := []int{1}; go g(p, i, q, m); clear(q)":               "clear(WritingAll(q))",
		"for _, x := range func() []int { return s }() { _ = x }": "range Range(func()",
		"_ = append(func() ([]int, int) { return s, 1 }())":       "append(func()",
		"_ = &failure; _ = failure":                               "_ = Load(&failure)",
		"q := []int{1}; g(p, i, q, m); clear(q)":                  "clear(WritingAll(q))",
		"defer delete(m, i)":                                      "defer delete(m, i) defer Writing(m)",
		"go delete(m, i)":                                         "Unseen() go delete(m, i)",
		"for N, _ = two(); ; {}":                                  "Unseen() for",
		"for range m { i++ }":                                     "range Range(m, &Local1) { Ranged(&Local1) i++ } Ranged(&Local1)",
		"_ = struct{ *T }{p}.a":                                   "_ = Load(&struct{ *T }{p}.a)",
		"q := &struct{ *T }{p}; _ = q.a":                          "_ = Load(&Load(&q.T).a)",
		"_ = failure":                                             "_ = failure",
		"var q *[2]T; _ = len(*q)":                                "_ = len(*q)",
	} {
		got, err := weave(t, declarations+"func g(p *T, i int, s []int, m map[int]int) {\n"+statement+"\n}")
		if _, body, _ := strings.Cut(got, "funcg("); err != nil || !strings.Contains(body, strings.ReplaceAll(want, " ", "")) {
			t.Errorf("%s: got %s, %v; want %s", statement, body, err, want)
		}
	}
}

func TestDirectivesOfTheCompilerCountAcrossABlankLine(t *testing.T) {
	got, err := weave(t, declarations+"//go:nosplit\n\nfunc g() { N++ }")
	if err != nil || !strings.Contains(got, "funcg(){Unseen();N++}") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestDirectives(t *testing.T) {
	for source, want := range map[string]string{
		"//heddle:explore strategy=pct\nfunc TestA() {}":   "",
		"// heddle:explore OFF\nfunc TestA() {}":           "",
		"//heddle:explore strategy=pcd\nfunc TestA() {}":   `p.go:2:1: //heddle:explore: unknown strategy "pcd"`,
		"//heddle:explore workers=2\nfunc TestA() {}":      "cannot be set for one test",
		"//heddle:explore strategy=pct\n\nfunc TestA() {}": "must stand directly above",
	} {
		if _, err := weave(t, "package p\n"+source); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
