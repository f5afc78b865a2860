package toolexec

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/heddle/heddle/rewrite/goroot"
)

// responseAbove is the length above which the go command, too, moves arguments to a response file.
const responseAbove = 30 << 10

// flag returns the value of the tool's flag, or "".
func (c *call) flag(name string) string {
	for i, a := range slices.Backward(c.args) {
		if value, ok := strings.CutPrefix(a, name+"="); ok {
			return value
		}
		if a == name && i+1 < len(c.args) {
			return c.args[i+1]
		}
	}
	return ""
}

// workDir returns a folder for heddle's files inside the go command's own, which go removes.
func (c *call) workDir() (string, error) {
	dir := filepath.Join(filepath.Dir(c.flag("-importcfg")), "heddle")
	return dir, os.MkdirAll(dir, 0o777)
}

// commandLine returns the command that runs the tool with args.
func (c *call) commandLine(args []string) ([]string, error) {
	if len(strings.Join(args, " ")) <= responseAbove {
		return slices.Concat(c.command, args), nil
	}
	dir, err := c.workDir()
	if err != nil {
		return nil, err
	}
	name := filepath.Join(dir, "args")
	return append(c.command, "@"+name), os.WriteFile(name, []byte(encodeResponse(args, goVersion())), 0o666)
}

// finish runs the tool with args in place of heddle.
func (c *call) finish(args []string) error {
	line, err := c.commandLine(args)
	if err != nil {
		return err
	}
	return become(line)
}

// output runs the tool with args, and returns all that it prints.
func (c *call) output(args []string) ([]byte, error) {
	line, err := c.commandLine(args)
	if err != nil {
		return nil, err
	}
	return exec.Command(line[0], line[1:]...).CombinedOutput()
}

func expandResponseFiles(args []string) ([]string, error) {
	var all []string
	for _, a := range args {
		name, ok := strings.CutPrefix(a, "@")
		if !ok {
			all = append(all, a)
			continue
		}
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		words, err := decodeResponse(string(data), goVersion())
		if err == nil {
			words, err = expandResponseFiles(words)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, words...)
	}
	return all, nil
}

// Go 1.26 has one argument on each line of a response file. Later releases quote as a shell does.
const lastWithLines = 26

func decodeResponse(data, goVersion string) ([]string, error) {
	if goroot.Minor(goVersion) > lastWithLines {
		return shellquote.Split(strings.ReplaceAll(data, "\r\n", "\n"))
	}
	words := strings.Split(strings.TrimSpace(strings.ReplaceAll(data, "\r", "")), "\n")
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n")
	for i, w := range words {
		words[i] = unescape.Replace(w)
	}
	return words, nil
}

func encodeResponse(args []string, goVersion string) string {
	if goroot.Minor(goVersion) > lastWithLines {
		return shellquote.Join(args...)
	}
	var out strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	for _, a := range args {
		out.WriteString(escape.Replace(a) + "\n")
	}
	return out.String()
}
