package compare

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle/heddle/driver/compare/witness"
	"github.com/heddle/heddle/driver/evolve/state"
)

const witnessNote = `Each test here passes before a change and fails after it. To run one, copy it and
heddle_support_test.go into its package. A folder with a go.mod runs as it is: go test is
the old version, and go test -tags new is the new.
`

// witnessFolder returns the folder for some witnesses, below root's .heddle unless the user has named one.
func (s *session) witnessFolder(root, below string) (string, error) {
	if s.Witnesses != "" {
		return filepath.Abs(filepath.Join(s.Witnesses, below))
	}
	folder := state.Of(root)
	dir := filepath.Join(folder.Path("compare"), below)
	// An earlier run's witnesses may not suit this run's support file. Those of other shards are this run's.
	if !s.swept[dir] && s.Shard.Count <= 1 {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "heddle_") && strings.HasSuffix(entry.Name(), witness.Suffix) {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
	s.swept[dir] = true
	return dir, folder.Write("compare/README", []byte(witnessNote))
}
