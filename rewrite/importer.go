package rewrite

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
)

// Archives says where the compiled packages are that one package imports.
type Archives struct {
	Files   map[string]string // by package path
	Renamed map[string]string // package path by import path, where they differ
}

// NewImporter returns an importer that reads types from archives. It calls find when it first needs them.
func NewImporter(fset *token.FileSet, find func() (Archives, error)) types.Importer {
	return &archiveImporter{fset: fset, find: find}
}

type archiveImporter struct {
	Archives
	fset *token.FileSet
	find func() (Archives, error)
	gc   types.Importer
}

func (i *archiveImporter) Import(path string) (_ *types.Package, err error) {
	if i.gc == nil {
		if i.Archives, err = i.find(); err != nil {
			return nil, err
		}
		i.gc = importer.ForCompiler(i.fset, "gc", i.open)
	}
	if renamed, ok := i.Renamed[path]; ok {
		path = renamed
	}
	return i.gc.Import(path)
}

func (i *archiveImporter) open(path string) (io.ReadCloser, error) {
	archive, ok := i.Files[path]
	if !ok {
		return nil, fmt.Errorf("package %s is not imported", path)
	}
	return os.Open(archive)
}
