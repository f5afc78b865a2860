package engine

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/heddle/heddle/driver/scratch"
)

//go:embed _workers
var workers embed.FS

// sources are the files from which a worker is built, by their names with slashes.
type sources map[string]string

// include adds the embedded files that match a pattern, in the folder to.
func (s sources) include(from fs.FS, pattern, to string) {
	names, _ := fs.Glob(from, pattern)
	for _, name := range names {
		text, _ := fs.ReadFile(from, name) // an embedded file cannot fail
		s[path.Join(to, path.Base(name))] = string(text)
	}
}

func (s sources) write(dir string) error {
	for name, text := range s {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// A product is one file that is built from sources, and kept in the user's cache.
type product struct {
	engine  string
	name    string // of the file
	sources sources
	inputs  []string // all else that decides the file
	// build makes the file in a folder that holds the sources.
	build func(dir string) error
}

// cacheVar names a folder for workers in place of the one in the user's cache.
const cacheVar = "HEDDLE_XPATH_CACHE"

// get returns the path of the file. Several heddles may build it at once, since it appears whole.
func (p product) get(progress io.Writer) (string, error) {
	cache := os.Getenv(cacheVar)
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set %s to a folder for workers", err, cacheVar)
		}
		cache = filepath.Join(user, "heddle", "xpath")
	}
	cache, err := filepath.Abs(cache)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%s %s %q", runtime.GOOS, runtime.GOARCH, p.inputs)
	for _, name := range slices.Sorted(maps.Keys(p.sources)) {
		_, _ = fmt.Fprintf(digest, "%q%q", name, p.sources[name])
	}
	kept := filepath.Join(cache, fmt.Sprintf("%x-%s", digest.Sum(nil)[:12], p.name))
	if _, err := os.Stat(kept); err == nil {
		return kept, nil
	}
	_, _ = fmt.Fprintf(progress, "heddle: building the worker for %s\n", p.engine)
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", err
	}
	dir, remove, err := scratch.Dir(cache, "build")
	if err != nil {
		return "", err
	}
	defer remove()
	if err := p.sources.write(dir); err != nil {
		return "", err
	}
	if err := p.build(dir); err != nil {
		return "", err
	}
	return kept, os.Rename(filepath.Join(dir, p.name), kept)
}
