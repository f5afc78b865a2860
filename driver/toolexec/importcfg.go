package toolexec

import (
	"os"
	"strings"

	"github.com/heddle/heddle/rewrite"
)

// An importcfg tells the compiler or the linker where the archives of packages are.
type importcfg struct {
	text string
	rewrite.Archives
}

func readImportcfg(name string) (*importcfg, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	cfg := &importcfg{text: string(data), Archives: rewrite.Archives{Files: map[string]string{}, Renamed: map[string]string{}}}
	for line := range strings.Lines(cfg.text) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch from, to, _ := strings.Cut(rest, "="); verb {
		case "packagefile":
			cfg.Files[from] = to
		case "importmap":
			cfg.Renamed[from] = to
		}
	}
	return cfg, nil
}

func (cfg *importcfg) add(path, archive string) {
	cfg.Files[path] = archive
	cfg.text += "\npackagefile " + path + "=" + archive + "\n"
}

func (cfg *importcfg) write(name string) error { return os.WriteFile(name, []byte(cfg.text), 0o666) }

// archives returns what the compiler's importcfg says.
func (c *call) archives() (rewrite.Archives, error) {
	cfg, err := readImportcfg(c.flag("-importcfg"))
	if err != nil {
		return rewrite.Archives{}, err
	}
	return cfg.Archives, nil
}
