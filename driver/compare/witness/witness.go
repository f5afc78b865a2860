// Package witness writes a difference as a Go test that passes on the old code and fails on the new.
package witness

import (
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/compare/changes"
	"github.com/heddle/heddle/driver/compare/program"
	"github.com/heddle/heddle/driver/compare/search"
	"github.com/heddle/heddle/driver/whole"
	"github.com/heddle/heddle/specs"
)

// SupportFile is the name of the file that all witnesses of a package need.
const SupportFile = "heddle_support_test.go"

// Suffix ends the name of a witness's file.
const Suffix = "_witness_test.go"

// A Witness is a difference in one function.
type Witness struct {
	*search.Difference
	Target *changes.Target
	Unit   *program.Unit
}

// taken reports whether a name means something already in either version of the package.
func (w Witness) taken(name string) bool {
	return token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.ContainsFunc(w.Target.Decls[:], func(d *changes.Decl) bool {
		return d.Pkg.Typed.Package.Scope().Lookup(name) != nil
	})
}

// resolve turns the harness's notation into Go, and returns that and its imports. Each package and each
// variable gets the plainest name that is free.
func (w Witness) resolve(source string) (text, imports string) {
	names, used := map[string]string{"kit": prefix, w.Unit.Package.Source.Path: ""}, map[string]bool{}
	free := func(like string) string {
		name := like
		for n := 2; used[name] || w.taken(name); n++ {
			name = like + strconv.Itoa(n)
		}
		used[name] = true
		return name
	}
	text, imports = program.Qualify(source, func(path string) string {
		if _, ok := names[path]; !ok {
			names[path] = free(specs.ImportName(path)) + "."
		}
		return names[path]
	})
	tokens := regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|«[^«»\s]+»( :=|, _)?`)
	mentions := map[string]int{}
	for _, match := range tokens.FindAllString(text, -1) {
		variable, _, _ := strings.Cut(match, "»")
		mentions[variable]++
	}
	return tokens.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		variable, rest, _ := strings.Cut(match, "»")
		if _, ok := names[variable]; !ok {
			like, _, _ := strings.Cut(strings.TrimPrefix(variable, "«"), "·")
			names[variable] = free(like)
		}
		if mentions[variable] == 1 && rest == " :=" { // made for something that was then given up
			return "var _ ="
		} else if mentions[variable] == 1 && rest != "" {
			return "var _" + rest + unused
		}
		return names[variable] + rest
	}), imports
}

// unused marks a statement whose variables are all blank, and which must assign with "=".
const unused = "/*unused*/"

func tidy(text string) string {
	return regexp.MustCompile(regexp.QuoteMeta(unused)+`((?:, _)*) :=`).ReplaceAllString(text, "$1 =")
}

// Story returns the statements that make the input and the call, for people to read.
func (w Witness) Story() []string {
	const most = 12
	var kept []string
	for _, statement := range w.Script {
		if strings.HasPrefix(statement, "«scene».Returned") && !slices.ContainsFunc(w.Facts, func(c search.Contrast) bool { return c.Name == "afterwards" }) {
			break
		}
		if set := regexp.MustCompile(`(?s)^«t»\.Cleanup\(‹kit›Set\[.*?\]\(&(\w+), (.*)\)\)$`).FindStringSubmatch(statement); set != nil {
			if statement = set[1] + " = " + set[2]; strings.HasPrefix(set[2], "‹kit›FakeFunc") {
				continue
			}
		}
		if !strings.HasPrefix(statement, "«scene».") && !strings.Contains(statement, ":= ‹kit›NewFake(") && !strings.Contains(statement, "(‹kit›Intercept(") {
			kept = append(kept, regexp.MustCompile(`^(«got·\d+»(, )?)+ := `).ReplaceAllString(statement, ""))
		}
	}
	text, _ := w.resolve(strings.Join(kept, "\n"))
	lines := strings.Split(strings.NewReplacer(prefix+"Ptr", "ptr", prefix, "", ", )", ")", `.Answer("", `, ".Answer(").Replace(tidy(text)), "\n")
	if len(lines) > most {
		lines = append([]string{"..."}, lines[len(lines)-most:]...)
	}
	return lines
}

// skip returns why the test must not or cannot run by itself, or "".
func (w Witness) skip() string {
	switch {
	case w.Refused:
		return "this input has an effect outside the test's folder, which heddle compare refused and a test would carry out"
	case slices.ContainsFunc(w.Facts, func(c search.Contrast) bool {
		return c.Name == search.End && regexp.MustCompile(`^(exits|dies|overflows|panics in another)`).MatchString(c.Old)
	}):
		return "the old version ends the process on this input, which no test can pass"
	case len(w.Want) == 1 && w.Want["file attributes"] != "" || len(w.Facts) == 1 && w.Facts[0].Name == "file attributes":
		return "the versions differ only in the modes, owners, times or locks that they give files"
	}
	return ""
}

func (w Witness) test(name string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "func %s(«t» *‹testing›T) {\n", name)
	if reason := w.skip(); reason != "" {
		fmt.Fprintf(&b, "«t».Skip(%q)\n", reason)
	}
	b.WriteString("‹kit›Check(«t», ‹kit›Claim{\nWant: map[string]string{\n")
	for _, fact := range slices.Sorted(maps.Keys(w.Want)) {
		if fact != "file attributes" {
			fmt.Fprintf(&b, "%q: %q,\n", fact, w.Want[fact])
		}
	}
	b.WriteString("},\n")
	for field, on := range map[string]bool{"Never": w.Never, "Sometimes": w.Sometimes} {
		if on {
			fmt.Fprintf(&b, "%s: true,\n", field)
		}
	}
	if w.Varies || w.Never || w.Sometimes {
		b.WriteString("Runs: 400,\n")
	}
	if w.RealTime {
		b.WriteString("RealTime: true,\n")
	}
	if len(w.Unit.Shapes) > 0 {
		shapes := map[string]string{}
		for key, other := range w.Unit.Shapes {
			if rest, ok := strings.CutPrefix(key, "main."); ok { // under test a command has its import path
				key = w.Unit.Package.ImportPath + "." + rest
			}
			shapes[key] = other
		}
		fmt.Fprintf(&b, "Types: %#v,\n", shapes)
	}
	script := slices.DeleteFunc(slices.Clone(w.Script), func(statement string) bool {
		rest, global := strings.CutPrefix(statement, "«scene».Global(\"")
		fact, _, _ := strings.Cut(rest, "\"")
		_, wanted := w.Want[fact]
		return global && !wanted
	})
	b.WriteString("}, func(«scene» *‹kit›Scene) {\n" + strings.Join(script, "\n") + "\n})\n}\n")
	return b.String()
}

// Write writes the test into a folder, and returns its file. It needs [WriteSupport]'s.
func (w Witness) Write(dir string) (string, error) {
	base := strings.ReplaceAll(w.Target.Name, ".", "_")
	body, imports := w.resolve(w.test("TestHeddle_" + base))
	test := fmt.Sprintf("%s%s\n// TestHeddle_%s passes before a change to %s and fails after it.\n// It needs %s. Both were written by heddle compare.\n%s",
		header(w.Unit), imports, base, w.Target.Name, SupportFile, tidy(body))
	// The ending keeps a function's name from reading as a build constraint, and apart from its other letter case.
	if !token.IsExported(w.Target.Base()) {
		base += "_private"
	}
	name := filepath.Join(dir, "heddle_"+base+Suffix)
	if err := writeSource(name, test); err != nil {
		return "", err
	}
	return name, nil
}

// WriteSupport writes the file that a unit's witnesses need into their folder.
func WriteSupport(dir string, u *program.Unit) error {
	support, err := supportSource(u)
	if err != nil {
		return err
	}
	return writeSource(filepath.Join(dir, SupportFile), "// Code generated by heddle compare. DO NOT EDIT.\n\n"+header(u)+support)
}

func header(u *program.Unit) string { return "//go:build go1.26\n\npackage " + u.Package.Name + "\n\n" }

func writeSource(name, text string) error {
	formatted, err := format.Source([]byte(text))
	if err != nil {
		formatted = []byte(text) // the compiler will say more about it than the formatter
	}
	return whole.WriteFile(name, formatted)
}
