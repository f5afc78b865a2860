// Package gotool runs the go command with the user's arguments, and reads what it prints.
package gotool

import (
	"slices"
	"strconv"
	"strings"
)

// A scope says which go commands know a flag.
type scope int

const (
	unknown scope = iota // perhaps a flag of the test binary
	build                // build, list, run and test
	other
)

type flagInfo struct {
	scope    scope
	hasValue bool
}

// lookup describes a flag as "go help build", "go help test" and "go help testflag" do.
func lookup(name string) flagInfo {
	switch strings.TrimPrefix(name, "test.") {
	case "C", "p", "covermode", "coverpkg", "asmflags", "buildmode", "compiler", "gccgoflags", "gcflags", "installsuffix",
		"ldflags", "mod", "modfile", "overlay", "pgo", "pkgdir", "tags", "toolexec":
		return flagInfo{build, true}
	case "a", "n", "race", "msan", "asan", "cover", "work", "x", "buildvcs", "linkshared", "modcacherw", "trimpath":
		return flagInfo{build, false}
	case "o", "exec", "vet", "bench", "benchtime", "blockprofile", "blockprofilerate", "count", "coverprofile", "cpu",
		"cpuprofile", "fuzz", "fuzzminimizetime", "fuzztime", "list", "memprofile", "memprofilerate", "mutexprofile",
		"mutexprofilefraction", "outputdir", "parallel", "run", "shuffle", "skip", "timeout", "trace":
		return flagInfo{other, true}
	case "c", "json", "v", "artifacts", "benchmem", "failfast", "fullpath", "short":
		return flagInfo{other, false}
	}
	return flagInfo{}
}

// IsFlag reports whether the go command has a flag of this name, and whether it takes a value.
func IsFlag(name string) (known, hasValue bool) {
	info := lookup(name)
	return info.scope != unknown, info.hasValue
}

// FlagName splits a word such as --count=1. The name is empty if the word is no flag.
func FlagName(word string) (name, value string, joined bool) {
	if !strings.HasPrefix(word, "-") {
		return "", "", false
	}
	return strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
}

// Args is the command line of go build, run or test, after the verb.
type Args struct {
	Flags    []Flag   // those that the go command knows
	Packages []string // patterns or files
	Rest     []string // for the program or the test binary, with any -args
}

// A Flag is one flag of the go command.
type Flag struct{ Name, Value string }

func (f Flag) String() string { return "-" + f.Name + "=" + f.Value }

// ParseArgs reads the arguments of the verb build, run or test as the go command does, except that
// flags may follow the packages of a build.
func ParseArgs(verb string, words []string) Args {
	var a Args
	for i := 0; i < len(words); i++ {
		name, value, joined := FlagName(words[i])
		info := lookup(name)
		switch {
		case name == "args" || words[i] == "--":
			a.Rest = append(a.Rest, words[i:]...)
			return a
		case name == "" && verb == "run":
			end := i + 1
			for end < len(words) && strings.HasSuffix(words[end-1], ".go") && strings.HasSuffix(words[end], ".go") {
				end++
			}
			a.Packages, a.Rest = words[i:end], append(a.Rest, words[end:]...)
			return a
		case name == "" && len(a.Rest) == 0:
			a.Packages = append(a.Packages, words[i])
		case info.scope == unknown || info.hasValue && !joined && i+1 == len(words):
			a.Rest = append(a.Rest, words[i])
		default:
			if !joined && info.hasValue {
				i++
				value = words[i]
			} else if !joined {
				value = "true"
			}
			a.Flags = append(a.Flags, Flag{strings.TrimPrefix(name, "test."), value})
		}
	}
	return a
}

// Value returns the last value of a flag.
func (a Args) Value(name string) (value string, ok bool) {
	for _, f := range slices.Backward(a.Flags) {
		if f.Name == name {
			return f.Value, true
		}
	}
	return "", false
}

// Bool reports whether a boolean flag is on.
func (a Args) Bool(name string) bool {
	value, _ := a.Value(name)
	on, _ := strconv.ParseBool(value)
	return on
}

// Dir returns the folder in which the go command works.
func (a Args) Dir() string {
	if dir, ok := a.Value("C"); ok {
		return dir
	}
	return "."
}

// With returns the arguments with one flag set, in place of any that was.
func (a Args) With(name, value string) Args {
	a = a.Without(name)
	a.Flags = append(a.Flags, Flag{name, value})
	return a
}

// Without returns the arguments without the named flags.
func (a Args) Without(names ...string) Args {
	a.Flags = slices.DeleteFunc(slices.Clone(a.Flags), func(f Flag) bool { return slices.Contains(names, f.Name) })
	return a
}

// BuildOnly returns the packages, and only those flags that go build and go list share with go test.
func (a Args) BuildOnly() Args {
	flags := slices.DeleteFunc(slices.Clone(a.Flags), func(f Flag) bool { return lookup(f.Name).scope != build })
	return Args{Flags: flags, Packages: a.Packages}
}

// Words returns the command line, with extra flags after the user's. -C comes first, as go demands.
func (a Args) Words(extra ...string) []string {
	var words []string
	if dir, ok := a.Value("C"); ok {
		words = []string{"-C", dir}
	}
	for _, f := range a.Without("C").Flags {
		words = append(words, f.String())
	}
	return slices.Concat(words, extra, a.Packages, a.Rest)
}
