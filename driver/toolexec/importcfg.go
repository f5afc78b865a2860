package toolexec

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
)

// An importcfg tells the compiler or the linker where the archives of packages are.
type importcfg struct {
	text     string
	archives map[string]string // by package path
	renamed  map[string]string // package path by import path, where they differ
}

func readImportcfg(name string) (*importcfg, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	cfg := &importcfg{text: string(data), archives: map[string]string{}, renamed: map[string]string{}}
	for line := range strings.Lines(cfg.text) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch from, to, _ := strings.Cut(rest, "="); verb {
		case "packagefile":
			cfg.archives[from] = to
		case "importmap":
			cfg.renamed[from] = to
		}
	}
	return cfg, nil
}

func (cfg *importcfg) add(path, archive string) {
	cfg.archives[path] = archive
	cfg.text += "\npackagefile " + path + "=" + archive + "\n"
}

func (cfg *importcfg) write(name string) error { return os.WriteFile(name, []byte(cfg.text), 0o666) }

// archiveImporter reads types from the archives of an importcfg file.
type archiveImporter struct {
	name string
	fset *token.FileSet
	cfg  *importcfg
	gc   types.Importer
}

func (i *archiveImporter) Import(path string) (*types.Package, error) {
	if i.cfg == nil {
		cfg, err := readImportcfg(i.name)
		if err != nil {
			return nil, err
		}
		i.cfg, i.gc = cfg, importer.ForCompiler(i.fset, "gc", cfg.open)
	}
	if renamed, ok := i.cfg.renamed[path]; ok {
		path = renamed
	}
	return i.gc.Import(path)
}

func (cfg *importcfg) open(path string) (io.ReadCloser, error) {
	archive, ok := cfg.archives[path]
	if !ok {
		return nil, fmt.Errorf("package %s is not imported", path)
	}
	return os.Open(archive)
}
