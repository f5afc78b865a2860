package tracing

import (
	"go/format"
	"go/importer"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle/heddle/rewrite"
)

// weave returns the woven source, shortened, once it is sure that it compiles and has all its lines.
func weave(t *testing.T, lang, src string) (string, *rewrite.Package) {
	t.Helper()
	newPackage := func() *rewrite.Package {
		return &rewrite.Package{Path: "p", ImportPath: "p", Lang: lang, Arch: "amd64", Importer: importer.Default()}
	}
	p := newPackage()
	f := p.Include("p.go", []byte(src))
	if err := Pass(func(*rewrite.Package) bool { return true }).Weave(p); err != nil {
		t.Fatal(err)
	}
	woven, err := f.Woven()
	if err != nil {
		t.Fatal(err)
	}
	again := newPackage()
	again.Include("p.go", woven)
	for _, added := range p.Added {
		again.Include(added.Name, added.Text)
	}
	if _, err := again.Types(); err != nil || strings.Count(string(woven), "\n") != strings.Count(src, "\n") {
		t.Fatalf("%v in\n%s", err, woven)
	}
	short := regexp.MustCompile(`_heddleTraceAt\([^)]*\)`).ReplaceAllString(string(woven), "AT")
	return strings.ReplaceAll(short, "_heddleTrace", ""), p
}

const declarations = `package p
import "unsafe"
func address() uintptr
var _ unsafe.Pointer
type flag bool
type T struct{ n int }
func (t *T) touch()
func one() int
func two() (int, int)
func ok() flag
func use(...interface{})
`

func TestMarks(t *testing.T) {
	for body, want := range map[string]string{
		"use(1, nil)":                            "AT; use(1, nil)",
		"use(one(), 2)":                          "AT; use(Then(one(), AT), 2)",
		"use(unsafe.Pointer(address()))":         "use(Then(unsafe.Pointer(address()), AT))",
		"use(two())":                             "use(Hold2(two()).then(AT))",
		"use(ok() && ok())":                      "use(((ok() && (AT == struct{}{} && (ok()))) && AT == struct{}{} || AT != struct{}{}))",
		"for i := 0; ok(); i = one() { _ = i }":  "(AT == struct{}{} && (ok())); i = First(AT, one()) { AT;",
		"if n := 1; n > 0 {} else if ok() {}":    "else { AT; AT; if ok() { AT;} else { AT } }",
		"L: for range two2() { continue L }":     "AT; L: for range two2()",
		"defer use(one())":                       "AT; defer use(one()); defer AT",
		"const n = len([1]int{}); use(int(n))":   "; AT; use(int(n))",
		"switch one() { case 1: }":               "AT; switch one() { default: AT; case 1: AT; }",
		"var t T; t.touch()":                     "var t T; Born(&t);",
		"var t struct{ *T }; t.touch()":          "var t struct{ *T }; AT;",
		"return //heddle:action left\n":          "AT; return",
		"\n//heddle:action a\nfor { break }\n":   "AT; //heddle:action a",
		"for { break }\n//heddle:action after\n": "AT; //heddle:action after",
	} {
		if got, _ := weave(t, "go1.26", declarations+"func two2() []int\nfunc f() { "+body+" }"); !strings.Contains(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", body, got[strings.Index(got, "func f()"):], want)
		}
	}
}

func TestOldLanguageGetsNoGenerics(t *testing.T) {
	if got, _ := weave(t, "go1.16", declarations+"func f() { use(two()) }"); !strings.Contains(got, "AT; AT; use(two())") {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	const src = "package p\n\n//go:nosplit\n\nfunc f() { f() }\n\n//heddle:action nowhere\nvar x int\n\n" +
		"func g() int {\n\treturn 1\n\t//heddle:action unreachable\n}\n\nfunc h() {\n\t//heddle:action\n}\n"
	got, p := weave(t, "go1.26", src)
	if !strings.Contains(got, "func f() { f() }") || len(p.Warnings) != 3 || !strings.HasPrefix(p.Warnings[0], "p.go:7:") {
		t.Errorf("got %s\nwith warnings %q", got, p.Warnings)
	}
}

func TestFieldsThatAreRecordedUnasked(t *testing.T) {
	_, p := weave(t, "go1.26", `package p
type state int
const (idle state = iota; busy)
type pin int
const (factory pin = 1234; locked pin = 0)
type T struct { s state; p pin; n int; key string; ok bool; err error; in struct{ done bool } }
func (*T) m() {}`)
	var got []string
	for _, m := range regexp.MustCompile(`\\x00([\w.]+)\\x01[\d.]+\\x01(?:flag|0,2)`).FindAllStringSubmatch(string(p.Added[0].Text), -1) {
		got = append(got, m[1])
	}
	if strings.Join(got, " ") != "s ok err in.done" {
		t.Errorf("got %q", got)
	}
}

func TestStringsOfTheSourceAreLeftOut(t *testing.T) {
	_, p := weave(t, "go1.26", "package p\nfunc f(s string) { if s == `key` || s == \"\" {}; switch s { case \"key1\", s: case \"key2\": } }")
	got := strings.ReplaceAll(string(p.Added[0].Text), `\"`, `"`)
	if strings.Contains(got, "key") || !strings.Contains(got, `(s == "..." || s == "")`) || !strings.Contains(got, `"...", s (case 1)`) {
		t.Errorf("got %s", got)
	}
}

func TestPreludeIsFormatted(t *testing.T) {
	if formatted, err := format.Source([]byte(prelude)); err != nil || string(formatted) != prelude {
		t.Errorf("%v\n%s", err, formatted)
	}
}
