package model

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle/heddle/driver/model/extract"
	"github.com/heddle/heddle/driver/model/picture"
	"github.com/heddle/heddle/driver/report"
	"github.com/heddle/heddle/driver/scratch"
)

type output struct {
	name string
	text []byte
}

// write renders every file before it writes any.
func (j *Job) write(models []*extract.Model) error {
	var outputs []output
	var summary strings.Builder
	taken := map[string]bool{}
	for _, m := range models {
		base := filepath.Join(j.Out, fileName(m.Name, taken))
		own := []output{{base + ".ctb", m.ContextTable()}, {base + ".mdl", m.Counts()}, {base + ".lts", j.fsp(m, models)}}
		own = append(own, j.draw(m, base)...)
		fmt.Fprintf(&summary, "%s: %s from %s:", filepath.Base(base), report.Plural(m.Contexts(), "context"), report.Plural(m.Objects, "object"))
		for _, o := range own[2:] {
			summary.WriteString(" " + o.name)
		}
		summary.WriteString("\n")
		outputs = append(outputs, own...)
	}
	if j.spec != nil {
		spec, err := os.Stat(j.spec.Name)
		for _, o := range outputs {
			if old, oldErr := os.Stat(o.name); err == nil && oldErr == nil && os.SameFile(spec, old) {
				return fmt.Errorf("the model would overwrite the specification %s; choose another folder with --out", o.name)
			}
		}
	}
	if err := writeAll(j.Out, outputs); err != nil {
		return err
	}
	_, err := fmt.Fprint(j.Stdout, summary.String())
	return err
}

// writeAll gives the files their names only when all are written, so a full disk leaves no partial model.
func writeAll(dir string, outputs []output) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	drafts, remove, err := scratch.Dir(dir, "model")
	if err != nil {
		return err
	}
	defer remove()
	for _, o := range outputs {
		if err := os.WriteFile(filepath.Join(drafts, filepath.Base(o.name)), o.text, 0o666); err != nil {
			return err
		}
	}
	for _, o := range outputs {
		if err := os.Rename(filepath.Join(drafts, filepath.Base(o.name)), o.name); err != nil {
			return err
		}
	}
	return nil
}

// fsp returns an .lts file: the specification, the model, and any other models that the specification composes.
func (j *Job) fsp(own *extract.Model, all []*extract.Model) (out []byte) {
	if j.spec == nil {
		return own.FSP()
	}
	for line := range bytes.Lines(j.specText) {
		out = append(append(out, bytes.TrimSuffix(line, []byte("\n"))...), '\n')
	}
	for _, m := range all {
		if j.spec.Composes(m.Process()) {
			out = append(append(out, "\ndeterministic "...), m.FSP()...)
		} else if m == own {
			out = append(append(out, '\n'), m.FSP()...)
		}
	}
	return out
}

func (j *Job) draw(m *extract.Model, base string) (outputs []output) {
	if len(j.Pictures) == 0 {
		return nil
	}
	graph, err := picture.New(m.Name, m.View())
	if err != nil {
		j.warn("%s is not drawn: %v", m.Name, err)
		return nil
	}
	for _, format := range j.Pictures {
		if ext, text, err := graph.Render(format); err != nil {
			j.warn("%s is not drawn: %v", m.Name, err)
		} else {
			outputs = append(outputs, output{base + ext, text})
		}
	}
	return outputs
}

// fileName returns a name for a class's files that is safe on every system, and differs from those taken
// in more than letter case.
func fileName(class string, taken map[string]bool) string {
	const longest = 150
	stem, _, _ := strings.Cut(strings.ToUpper(class), ".")
	device := strings.Contains(" CON PRN AUX NUL COM LPT ", " "+strings.TrimRight(stem, "0123456789")+" ") // on Windows
	name := ""
	for i, c := range []byte(class) {
		plain := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || i > 0 && strings.IndexByte(".-$", c) >= 0
		if plain && (i > 0 || !device) {
			name += string(c)
		} else {
			name += fmt.Sprintf("%%%02X", c)
		}
		if len(name) > longest {
			break
		}
	}
	if len(name) > longest || taken[strings.ToLower(name)] {
		name += fmt.Sprintf("~%.4x", sha256.Sum256([]byte(class)))
	}
	taken[strings.ToLower(name)] = true
	return name
}
