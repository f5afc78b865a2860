// Package project finds the user's module or workspace, and reads its heddle folder.
//
// It looks upward from one folder as the go command does, and neither runs go nor walks the tree,
// because every call of a tool starts here.
package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/heddle/heddle/driver/textfile"
)

// A Project is a module, or a workspace of several.
type Project struct {
	// Root is the folder of go.work, or else of go.mod, or else the one where the search started.
	Root string

	moduleDir string // the nearest folder with a go.mod; may be empty
	workFile  string // may be empty
}

// A Module is one of the user's modules.
type Module struct{ Path, Dir string }

// Find returns the project that the go command would work on in dir.
func Find(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Root: dir}
	if goMod := upward(dir, "go.mod"); goMod != "" {
		p.moduleDir = filepath.Dir(goMod)
		p.Root = p.moduleDir
	}
	switch p.workFile = os.Getenv("GOWORK"); p.workFile {
	case "off":
		p.workFile = ""
	case "", "auto":
		p.workFile = upward(dir, "go.work")
	}
	if p.workFile != "" {
		p.Root = filepath.Dir(p.workFile)
	}
	return p, nil
}

func upward(dir, name string) string {
	for {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// Modules returns the user's modules: those of the workspace, or the main one, or none.
func (p *Project) Modules() ([]Module, error) {
	dirs, err := p.moduleDirs()
	if err != nil {
		return nil, err
	}
	var modules []Module
	for _, dir := range dirs {
		data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if err != nil {
			return nil, err
		}
		modules = append(modules, Module{modfile.ModulePath(data), dir})
	}
	return modules, nil
}

func (p *Project) moduleDirs() ([]string, error) {
	if p.workFile == "" {
		if p.moduleDir == "" {
			return nil, nil
		}
		return []string{p.moduleDir}, nil
	}
	data, err := os.ReadFile(p.workFile)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(p.workFile, data, nil)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, use := range work.Use {
		dir := filepath.FromSlash(use.Path)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(p.Root, dir)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

// Folders returns the heddle folders that apply, whether they exist or not: the root's, then, in a
// workspace, those of its modules.
func (p *Project) Folders() ([]string, error) {
	dirs, err := p.moduleDirs()
	folders := []string{filepath.Join(p.Root, "heddle")}
	for _, dir := range dirs {
		if folder := filepath.Join(dir, "heddle"); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// A File is a file of a heddle folder.
type File struct {
	Name string // relative to the root, with slashes
	Text []byte // in UTF-8, with LF
}

// Files returns the files of the heddle folders whose names, in lower case, match a pattern.
func (p *Project) Files(pattern string) ([]File, error) {
	folders, err := p.Folders()
	if err != nil {
		return nil, err
	}
	var files []File
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue // it may well be a heddle binary
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if match, _ := filepath.Match(pattern, strings.ToLower(e.Name())); !match || e.IsDir() || e.Name()[0] == '.' {
				continue
			}
			name := filepath.Join(folder, e.Name())
			text, err := textfile.Read(name)
			if err != nil {
				return nil, err
			}
			files = append(files, File{p.Rel(name), text})
		}
	}
	return files, nil
}

// Rel returns name relative to the root, with slashes.
func (p *Project) Rel(name string) string {
	if rel, err := filepath.Rel(p.Root, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}
