package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/heddle/heddle/runtime/options"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "Print a script that completes commands, flags and spec names in a shell",
		ArgsUsage:   "bash|zsh|fish",
		Description: "Example: source <(heddle completion bash)",
		Action: func(_ context.Context, c *cli.Command) (err error) {
			var script string
			switch c.Args().First() {
			case "bash":
				script = bashCompletion(c.Root().Commands)
			case "zsh":
				script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion(c.Root().Commands)
			case "fish":
				script, err = c.Root().ToFishCompletion()
				script += fishValues(c.Root().Commands)
			default:
				err = errors.New("name one of the shells bash, zsh and fish")
			}
			fmt.Print(script)
			return err
		},
	}
}

const specNames = "heddle specs list 2>/dev/null | cut -d' ' -f1"

// fishValues returns the lines that complete the names of specs and shells.
func fishValues(table []*cli.Command) string {
	var choosers []string
	for _, c := range table {
		if slices.ContainsFunc(c.Flags, func(f cli.Flag) bool { return f.Names()[0] == options.Specs }) {
			choosers = append(choosers, c.Name)
		}
	}
	return `
function __heddle_specs
    ` + specNames + `
end
complete -c heddle -n '__fish_seen_subcommand_from completion' -f -a 'bash zsh fish'
complete -c heddle -n '__fish_seen_subcommand_from show' -f -a '(__heddle_specs)'
complete -c heddle -n '__fish_seen_subcommand_from ` + strings.Join(choosers, " ") + `' -l specs -l skip-specs -x -a '(__fish_complete_list , __heddle_specs)'
`
}

func bashCompletion(table []*cli.Command) string {
	return `_heddle() {
	local word=${COMP_WORDS[COMP_CWORD]} before="${COMP_WORDS[*]:1:COMP_CWORD-1} " words
	# A value may follow an equals sign, which only bash makes a word of its own, and an item may follow a comma.
	[[ $word == = ]] && word=
	[[ $word == --*=* ]] && before+="${word%%=*} "
	local start=${word%"${word##*[,=]}"}
	word=${word#"$start"}
	case ${before%= } in
	"completion ") words="bash zsh fish" ;;
	"specs show " | *" --specs " | *" --skip-specs ") words=$(` + specNames + `) ;;
` + bashCases("", &cli.Command{Commands: table}) + `	esac
	COMPREPLY=($(compgen -P "$start" -W "$words" -- "$word"))
}
complete -o default -F _heddle heddle
`
}

// bashCases returns the cases for a command and those below it, the most specific first.
func bashCases(path string, c *cli.Command) (cases string) {
	var names, flags []string
	for _, sub := range c.Commands {
		names, cases = append(names, sub.Name), cases+bashCases(path+sub.Name+" ", sub)
	}
	for _, f := range c.VisibleFlags() {
		flags = append(flags, "--"+f.Names()[0])
	}
	if len(names) > 0 {
		cases += fmt.Sprintf("\t%q) words=%q ;;\n", cmp.Or(path, " "), strings.Join(append(names, flags...), " "))
	}
	if path != "" {
		cases += fmt.Sprintf("\t%q*) [[ $word == -* ]] && words=%q ;;\n", path, strings.Join(append(flags, "--help"), " "))
	}
	return cases
}
