package evolve

import (
	"errors"
	"os"

	"github.com/heddle/heddle/driver/evolve/state"
	"github.com/heddle/heddle/driver/project"
)

// Clean removes the state of the project around dir, and any checkout that a killed run has left.
func Clean(dir string) error {
	if _, err := os.Stat(dir); err != nil { // or a misspelt folder would stand for the project above it
		return err
	}
	proj, err := project.Find(dir)
	if err != nil {
		return err
	}
	store := state.Of(proj.Root)
	if checkouts, err := checkoutsOf(store); err == nil {
		if err := os.RemoveAll(checkouts); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(string(store)); errors.Is(err, os.ErrNotExist) { // on a read-only disk, removing nothing fails too
		return nil
	}
	return os.RemoveAll(string(store))
}
