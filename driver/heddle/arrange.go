package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/runtime/text"
)

// The usual ArgsUsage of commands that take the go command's flags.
const (
	goArgs    = "[go flags] [packages]"
	goRunArgs = "[go flags] PACKAGE [arguments]"
)

// A grammar says what a command takes besides its own flags.
type grammar int

const (
	operands   grammar = iota
	goFlags            // and packages or files
	goRunFlags         // and a package, after which all is the program's
)

func grammarOf(path []string) grammar {
	switch strings.Join(path, " ") {
	case "run", "trace run":
		return goRunFlags
	case "test", "build", "install", "explore", "replay", "trace test", "model", "compare", "baseline", "impacted", "affected-specs",
		"clean", "specs check", "annotate":
		return goFlags
	}
	return operands
}

// arrange lets flags stand anywhere, which urfave/cli does not. It returns the names of the command,
// then that command's own flags, then "--" and everything else.
func arrange(table []*cli.Command, args []string) ([]string, error) {
	var path []string
	var command *cli.Command
	dirFlag, args := cutDirFlag(args)
	for len(table) > 0 && len(args) > 0 && args[0] != "help" {
		i := slices.IndexFunc(table, func(c *cli.Command) bool { return c.HasName(args[0]) })
		if i >= 0 {
			command, table = table[i], table[i].Commands
			path, args = append(path, args[0]), args[1:]
			continue
		}
		if name, _, _ := gotool.FlagName(args[0]); command != nil && command.Action != nil || name == "h" || name == "help" {
			break
		} else if name == "version" && command == nil {
			return []string{name}, nil
		} else if name != "" {
			return nil, fmt.Errorf("flags follow the command, as in: %s COMMAND %s", strings.Join(append([]string{"heddle"}, path...), " "), args[0])
		}
		var known []string
		for _, c := range table {
			known = append(known, c.Name)
		}
		return nil, errors.New(text.Unknown("command", args[0], known))
	}
	if command == nil || command.SkipFlagParsing || len(table) > 0 && (command.Action == nil || len(args) > 0 && args[0] == "help") {
		return append(path, args...), nil
	}
	own, rest, err := partition(command, grammarOf(path), slices.Concat(dirFlag, args))
	if slices.ContainsFunc(own, func(word string) bool { return word == "--help" || word == "-h" }) {
		return append(path, "--help"), nil
	}
	return slices.Concat(path, own, []string{"--"}, rest), err
}

// cutDirFlag takes off a -C before the command, where the go command has it too.
func cutDirFlag(args []string) (flag, rest []string) {
	if len(args) > 0 {
		if name, _, joined := gotool.FlagName(args[0]); name == "C" && joined {
			return args[:1], args[1:]
		} else if name == "C" && len(args) > 1 {
			return args[:2], args[2:]
		}
	}
	return nil, args
}

func partition(command *cli.Command, takes grammar, args []string) (own, rest []string, err error) {
	takesValue := map[string]bool{"help": false, "h": false}
	for _, f := range command.Flags {
		valued, ok := f.(cli.DocGenerationFlag)
		for _, name := range f.Names() {
			takesValue[name] = ok && valued.TakesValue()
		}
	}
	forGo := takes != operands
	for i := 0; i < len(args); i++ {
		name, _, joined := gotool.FlagName(args[i])
		valued, ours := takesValue[name]
		goKnows, goValued := gotool.IsFlag(name)
		target := &rest
		switch {
		case args[i] == "--" || forGo && name == "args" || name == "" && takes == goRunFlags:
			return own, append(rest, args[i:]...), nil
		case ours && (!forGo || strings.HasPrefix(args[i], "--") || name == "h"):
			if target = &own; valued && !joined && i+1 == len(args) {
				return nil, nil, fmt.Errorf("%s needs a value", args[i])
			}
		case name == "" || forGo && goKnows:
			valued = goValued
		case !forGo && (strings.ContainsAny(name, " ([/@*") || strings.ContainsAny(name[:1], ".0123456789")): // an expression
			valued = false
		default:
			if err := misspelt(args[i], name, takesValue, forGo); err != nil {
				return nil, nil, err
			}
			valued = false
		}
		*target = append(*target, args[i])
		if valued && !joined && i+1 < len(args) {
			i++
			*target = append(*target, args[i])
		}
	}
	return own, rest, nil
}

// misspelt returns an error for a flag that neither heddle nor go knows, unless it may be a test's own.
func misspelt(word, name string, flags map[string]bool, forGo bool) error {
	var known []string
	for f := range flags {
		if len(f) > 1 {
			known = append(known, "--"+f)
		}
	}
	slices.Sort(known)
	_, edits := text.Nearest("--"+name, known)
	switch ofTest := slices.ContainsFunc(testCommand().Flags, func(f cli.Flag) bool { return f.Names()[0] == name }); {
	case forGo && !strings.HasPrefix(word, "--"):
		return nil
	case ofTest:
		return fmt.Errorf("--%s is a flag of heddle test, and not of this command; see its --help", name)
	case forGo && edits > 2:
		return nil
	}
	return errors.New(text.Unknown("option", word, known))
}
