// Package changes finds what differs between two versions of a module, and which functions that affects.
package changes

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/heddle/heddle/driver/gotool"
)

// The indices of the two versions.
const (
	Old = 0
	New = 1
)

// A Tree is one version of a module: the files on disk, under an overlay. The go command builds it in
// place, so nothing is checked out and the user's build cache serves for all that has not changed.
type Tree struct {
	Dir     string            // the module's root
	Flags   gotool.Args       // the user's build flags
	Files   map[string][]byte // by absolute name, those that differ from the disk; nil for one that is absent
	Scratch string            // a folder for the overlay's files
}

// Read returns the content of a file.
func (t *Tree) Read(name string) ([]byte, error) {
	text, ok := t.Files[name]
	if !ok {
		return os.ReadFile(name)
	} else if text == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return text, nil
}

// Args returns the arguments with which a go command sees this version, and some more files.
func (t *Tree) Args(more map[string][]byte, packages ...string) (gotool.Args, error) {
	files := map[string][]byte{}
	maps.Copy(files, t.Files)
	maps.Copy(files, more)
	replace := map[string]string{}
	for name, text := range files {
		if replace[name] = ""; text != nil {
			var err error
			if replace[name], err = t.store(text, filepath.Ext(name)); err != nil {
				return gotool.Args{}, err
			}
		}
	}
	index, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return gotool.Args{}, err
	}
	overlay, err := t.store(index, ".json")
	args := t.Flags.With("C", t.Dir).With("overlay", overlay).With("buildvcs", "false")
	args.Packages = packages
	return args, err
}

func (t *Tree) store(text []byte, ext string) (string, error) {
	name := filepath.Join(t.Scratch, fmt.Sprintf("%.12x%s", sha256.Sum256(text), ext))
	if _, err := os.Stat(name); err == nil {
		return name, nil
	}
	if err := os.MkdirAll(t.Scratch, 0o700); err != nil {
		return "", err
	}
	return name, os.WriteFile(name, text, 0o600)
}

// Both calls f for the two versions at once.
func Both(f func(version int) error) error {
	old := make(chan error, 1)
	guarded := func(version int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		return f(version)
	}
	go func() { old <- guarded(Old) }()
	errNew := guarded(New)
	if err := <-old; err != nil {
		return fmt.Errorf("the old version: %w", err)
	} else if errNew != nil {
		return fmt.Errorf("the new version: %w", errNew)
	}
	return nil
}
