// Package toolexec speaks the go command's -toolexec protocol.
//
// The go command runs heddle in place of each tool. heddle answers for the identity of the compiler and
// the linker, weaves the compiler's input, gives the linker heddle's runtime and the configuration,
// and passes every other call on.
package toolexec

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/driver/weave"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/text"
)

// Settings are the flags of the -toolexec command.
type Settings struct {
	Plan weave.Plan
	// Options are run-time options that are linked into the program, after the configuration.
	Options options.List
}

// Flag returns the go command's flag that runs this executable with the settings, together with the tools of
// the user's own -toolexec command. Unless that says otherwise, they get the woven code.
func (s Settings) Flag(chain []string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	outer, inner := foreign(chain)
	words := slices.Concat(outer, []string{self}, s.Plan.Flags())
	if len(s.Options) > 0 {
		words = append(words, "--options="+url.QueryEscape(s.Options.String()))
	}
	command, err := gotool.Join(append(words, inner...))
	return "-toolexec=" + command, err
}

// Invoked reports whether args, which follow the program's name, come from the go command.
func Invoked(args []string) bool {
	i := slices.IndexFunc(args, func(a string) bool { return !strings.HasPrefix(a, "-") })
	if i < 0 {
		return false
	}
	_, building := os.LookupEnv("TOOLEXEC_IMPORTPATH")
	tool := filepath.IsAbs(args[i]) && (i == 0 || strings.Contains(args[i-1], "="))              // or else it is a flag's value, as in -C /src
	return building || tool || slices.Contains(args, "-V=full") || slices.Contains(args, "-###") // asks gcc for its version
}

// A call is one run of a tool.
type call struct {
	Settings
	command []string // the tool, after any other -toolexec tools
	args    []string
	project *project.Project
}

// Run carries out one call of a tool. If the tool fails, the error is an *exec.ExitError.
func Run(args []string) error {
	settings, args, err := parseSettings(args)
	if err != nil {
		return err
	}
	if args, err = withChain(args); err != nil {
		return err
	}
	tool := slices.IndexFunc(args, func(a string) bool {
		return filepath.IsAbs(a) && (toolName(a) == "compile" || toolName(a) == "link")
	})
	if tool < 0 || slices.ContainsFunc(args[:tool], func(a string) bool { return a == "-o" }) {
		return become(args)
	}
	c := &call{Settings: settings, command: args[: tool+1 : tool+1]}
	if c.args, err = expandResponseFiles(args[tool+1:]); err != nil {
		return err
	}
	if c.project, err = project.Find("."); err != nil {
		return err
	}
	switch name := toolName(args[tool]); {
	case slices.Equal(c.args, []string{"-V=full"}):
		return c.identify(name)
	case name == "compile":
		return c.compile()
	default:
		return c.link()
	}
}

func toolName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

func parseSettings(args []string) (s Settings, rest []string, err error) {
	s.Plan = weave.Default
	for ; err == nil && strings.HasPrefix(args[0], "-"); args = args[1:] {
		name, value, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		if !joined && len(args) > 2 {
			value, args = args[1], args[1:]
		}
		switch name {
		case "weave":
			var named weave.Plan
			named, err = weave.Parse(value)
			s.Plan.Weaves = named.Weaves
		case "include":
			s.Plan.Traced.Include = append(s.Plan.Traced.Include, text.List(value)...)
		case "skip-packages":
			s.Plan.Traced.Exclude = append(s.Plan.Traced.Exclude, text.List(value)...)
		case "options":
			if value, err = url.QueryUnescape(value); err == nil {
				s.Options, err = options.Parse(value)
			}
		default:
			err = fmt.Errorf("%s Run-time options go in the variable %s", text.Unknown("-toolexec option", "--"+name, []string{"--weave", "--include", "--skip-packages"}), options.Env)
		}
	}
	return s, args, err
}

// withChain puts the -toolexec tool of GOFLAGS before the command. The flag that started heddle has
// replaced it, and it would otherwise be dropped without a word.
func withChain(command []string) ([]string, error) {
	other, err := gotool.ToolexecIn(os.Getenv("GOFLAGS"))
	if err != nil {
		return nil, fmt.Errorf("GOFLAGS: %w", err)
	}
	if _, other = foreign(other); len(other) == 0 || slices.Contains(command, other[0]) {
		return command, nil
	}
	if os.Getenv(chainedVar) != "" {
		return nil, errors.New("the -toolexec tool in GOFLAGS runs heddle, and heddle would run it again; name only one of them")
	}
	return append(other, command...), os.Setenv(chainedVar, "1")
}

// chainedVar is set for a tool that heddle took from GOFLAGS.
const chainedVar = "HEDDLE_CHAINED"

// foreign takes heddle and its flags out of a -toolexec command. It returns the tool that runs heddle, if
// any, and the one that is to get heddle's output.
func foreign(command []string) (outer, inner []string) {
	i := slices.IndexFunc(command, func(word string) bool { return toolName(word) == "heddle" || toolName(word) == toolName(os.Args[0]) })
	if i < 0 {
		return nil, command
	}
	if _, inner, _ = parseSettings(slices.Concat(command[i+1:], []string{"tool"})); i > 0 && toolName(command[0]) != "go" {
		outer = command[:i]
	}
	return outer, inner[:len(inner)-1]
}
