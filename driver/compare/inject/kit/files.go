//go:build go1.26

package kit

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// MakeFile writes a file in the current folder.
func MakeFile(name, text string) {
	_ = os.MkdirAll(filepath.Dir(name), 0o777)
	_ = os.WriteFile(name, []byte(text), 0o666)
}

// ListFiles describes all that is in a folder, and apart from that its modes under the usual umask.
func ListFiles(dir string) (content, modes string) {
	var all, permissions []string
	root := os.DirFS(dir)
	_ = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || name == "." {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			permissions = append(permissions, fmt.Sprintf("%s %04o", name, uint32(info.Mode().Perm()&^0o022)))
		}
		switch {
		case entry.Type().IsRegular():
			data, _ := fs.ReadFile(root, name)
			all = append(all, name+" "+strconv.Quote(string(data)))
		default:
			target, _ := fs.ReadLink(root, name)
			all = append(all, name+"/"+target)
		}
		return nil
	})
	return Scrub(strings.Join(all, ", ")), strings.Join(permissions, ", ")
}
