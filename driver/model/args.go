package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/model/extract"
	"github.com/heddle/heddle/driver/model/fsp"
	"github.com/heddle/heddle/driver/textfile"
	"github.com/heddle/heddle/driver/trace"
	"github.com/heddle/heddle/runtime/text"
)

// Take reads LTSE's arguments, in any order, and the files that they name. It returns the other words,
// which are for go test.
func (j *Job) Take(words []string) (rest []string, err error) {
	modes, mode := map[string]extract.Mode{"c": extract.OnCall, "t": extract.OnReturn, "e": extract.OnBoth}, ""
	for i := 0; i < len(words) && err == nil; i++ {
		word := words[i]
		flag, _, joined := gotool.FlagName(word)
		info, statErr := os.Stat(word)
		var names []string
		switch ext := strings.ToLower(filepath.Ext(word)); {
		case flag == "args":
			return append(rest, words[i:]...), nil
		case flag == "c" || flag == "t" || flag == "e":
			if mode != "" && mode != flag {
				return nil, fmt.Errorf("-%s and -%s exclude each other; give one of them", mode, flag)
			}
			j.Options.Mode, mode = modes[flag], flag
		case flag == "clock":
			err = errors.New("a model has no times; --clock belongs to heddle trace")
		case flag != "":
			rest = append(rest, word)
			if _, valued := gotool.IsFlag(flag); valued && !joined && i+1 < len(words) {
				i++
				rest = append(rest, words[i])
			}
		case ext == ".flt":
			names, err = readNames(word)
			j.Options.Filter, j.filterFile = append(j.Options.Filter, names...), word
		case ext == ".ref":
			names, err = readNames(word)
			j.Fields = append(j.Fields, names...)
		case trace.IsInput(word) || statErr == nil && info.IsDir() && holdsTraces(word):
			j.Inputs = append(j.Inputs, word)
		case ext == ".ctb" || ext == ".mdl":
			err = fmt.Errorf("%s: a saved model cannot be extended; name all the logs instead", word)
		case isFSP(word) || ext != ".go" && statErr == nil && !info.IsDir():
			err = j.readSpec(word)
		case i == 0 && statErr != nil && misspeltCommand(word) != nil:
			err = misspeltCommand(word)
		default:
			rest = append(rest, word)
		}
	}
	if err == nil && len(rest) > 0 && len(j.Inputs) > 0 {
		if _, err = os.Stat(rest[0]); err == nil || strings.HasPrefix(rest[0], "-") {
			err = fmt.Errorf("%s is no log, trace or option of heddle model, and no tests are run when traces are named; name either packages or traces", rest[0])
		}
	}
	return rest, err
}

func misspeltCommand(word string) error {
	commands := []string{"check", "diff"}
	if _, edits := text.Nearest(word, commands); edits > 1 {
		return nil
	}
	return errors.New(text.Unknown("command", word, commands))
}

// holdsTraces tells a folder of traces or logs from a package.
func holdsTraces(dir string) bool {
	entries, _ := os.ReadDir(dir) // go says what is wrong with a folder that cannot be read
	found := map[string]bool{}
	for _, e := range entries {
		found[strings.ToLower(filepath.Ext(e.Name()))] = true
	}
	return found[trace.TraceExt] || found[trace.LogExt] && !found[".go"]
}

func (j *Job) readSpec(name string) (err error) {
	if j.spec != nil {
		return fmt.Errorf("%s and %s both look like specifications; a log's name ends in %s", j.spec.Name, name, trace.LogExt)
	}
	if j.spec, j.specText, err = readFSP(name); err != nil {
		return err
	}
	j.Options.Also, err = j.spec.Mentions()
	return err
}

func readFSP(name string) (file *fsp.File, src []byte, err error) {
	if trace.IsInput(name) {
		return nil, nil, fmt.Errorf("%s is no model; make one with: heddle model --out DIR %[1]s", name)
	} else if src, err = textfile.Read(name); err != nil {
		return nil, nil, err
	}
	if file, err = fsp.Parse(name, src); err != nil && !isFSP(name) {
		err = fmt.Errorf("%w. The file was read as FSP; a log is plain text, and its name ends in %s", err, trace.LogExt)
	}
	return file, src, err
}

func isFSP(name string) bool {
	return slices.Contains([]string{".fsp", ".lts"}, strings.ToLower(filepath.Ext(name)))
}

// readNames reads a filter or a refinement: one name a line.
func readNames(file string) (names []string, err error) {
	data, err := textfile.Read(file)
	for line := range strings.Lines(string(data)) {
		if name := strings.TrimSpace(line); name != "" {
			names = append(names, name)
		}
	}
	return names, err
}
