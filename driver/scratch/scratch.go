// Package scratch makes temporary folders that do not pile up when heddle is killed.
//
// A folder holds a lock for as long as its process lives. Whoever makes another beside it removes those whose
// locks are free.
package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const prefix, lockName = "heddle-", ".heddle-lock"

// Dir makes a folder in parent or, if that is empty, in the system's temporary folder. The folder holds one
// hidden file.
func Dir(parent, purpose string) (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp(parent, prefix+purpose+"-"); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	_ = lock.Lock() // where files cannot be locked, nothing is swept either
	sweep(filepath.Dir(dir))
	return dir, func() { _, _ = lock.Close(), os.RemoveAll(dir) }, nil
}

// sweep removes what it can of the folders that processes have left.
func sweep(parent string) {
	locks, _ := fs.Glob(os.DirFS(parent), prefix+"*/"+lockName)
	for _, name := range locks {
		name = filepath.Join(parent, name)
		// A lock that is new may be about to be taken.
		if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		lock := flock.New(name, flock.SetFlag(os.O_RDWR))
		if free, _ := lock.TryLock(); free {
			_, _ = lock.Close(), os.RemoveAll(filepath.Dir(name))
		}
	}
}
