// Package state keeps what heddle remembers between runs, in the folder .heddle of a project.
//
// State is replaced in one step, so that neither another run nor a kill leaves half of it.
package state

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/heddle/heddle/driver/evolve/source"
	"github.com/heddle/heddle/driver/whole"
)

const version = 1

// A Folder is a project's .heddle. It is made when something is first written.
type Folder string

// Of returns the folder of the project at root.
func Of(root string) Folder { return Folder(filepath.Join(root, ".heddle")) }

// Root returns the root of the folder's project.
func (f Folder) Root() string { return filepath.Dir(string(f)) }

// Path returns the path of a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// Prepare makes the folder that holds a file, and hides everything from git.
func (f Folder) Prepare(name string) error {
	if err := os.MkdirAll(filepath.Dir(f.Path(name)), 0o777); err != nil {
		return err
	}
	if info, err := os.Stat(f.Path(".gitignore")); err == nil && info.Size() > 0 {
		return nil
	}
	return whole.WriteFile(f.Path(".gitignore"), []byte("*\n"))
}

// Write replaces a file.
func (f Folder) Write(name string, data []byte) error {
	if err := f.Prepare(name); err != nil {
		return err
	}
	return whole.WriteFile(f.Path(name), data)
}

// An envelope is a stored value, with what is needed to know that it can be trusted.
type envelope struct {
	Version  int             `json:"version"`
	Checksum string          `json:"checksum"`
	Value    json.RawMessage `json:"value"`
}

// Load returns the value in a file, or the zero value if there is no such file.
func Load[T any](f Folder, name string) (value T, err error) {
	data, err := os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	var e envelope
	switch err := json.Unmarshal(data, &e); {
	case err == nil && e.Version != version && e.Version > 0:
		return value, fmt.Errorf("%s has format %d, and this heddle reads format %d; run heddle clean", f.Path(name), e.Version, version)
	case err != nil || e.Checksum != source.Digest(string(e.Value)) || json.Unmarshal(e.Value, &value) != nil:
		return value, fmt.Errorf("%s is damaged; run heddle clean", f.Path(name))
	}
	return value, nil
}

// Update edits the value in a file, while no other run does.
func Update[T any](f Folder, name string, edit func(*T)) error {
	if err := f.Prepare(name); err != nil {
		return err
	}
	lock := flock.New(f.Path("lock"), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	value, err := Load[T](f, name)
	if err != nil {
		return err
	}
	edit(&value)
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if data, err = json.Marshal(envelope{version, source.Digest(string(data)), data}); err != nil {
		return err
	}
	return f.Write(name, data)
}

// Cached returns what compute returned for the same name and key, or else calls it.
func Cached[T any](f Folder, name, key string, compute func() T) T {
	value, ok := Recall[T](f, name, key)
	if !ok {
		value = compute()
		Keep(f, name, key, value)
	}
	return value
}

// Recall returns the value that was last kept under a name, if that was with the same key and is not damaged.
func Recall[T any](f Folder, name, key string) (value T, ok bool) {
	stored, _ := os.ReadFile(f.Path(cacheFile(name))) // a miss, whatever the cause
	sum, data, _ := bytes.Cut(stored, []byte("\n"))
	ok = string(sum) == seal(key, data) && gob.NewDecoder(bytes.NewReader(data)).Decode(&value) == nil
	return value, ok
}

// Keep stores a value that can be computed again, if it can. With an empty key it stores nothing.
func Keep[T any](f Folder, name, key string, value T) {
	var data bytes.Buffer
	if key != "" && gob.NewEncoder(&data).Encode(value) == nil && f.Prepare(cacheFile(name)) == nil {
		// The seal exposes a torn file, so these many small ones need not wait for the disk.
		_ = os.WriteFile(f.Path(cacheFile(name)), append([]byte(seal(key, data.Bytes())+"\n"), data.Bytes()...), 0o666)
	}
}

func cacheFile(name string) string { return "cache/" + source.Digest(name) }

func seal(key string, data []byte) string {
	return source.Digest(fmt.Sprint(version), key, string(data))
}
