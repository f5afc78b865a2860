// Package heddletest builds heddle for tests that run it end to end.
//
// All such tests share the user's build cache, in which the woven standard library stays valid until
// the code that weaves is edited.
package heddletest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// weaving lists the folders whose code decides what a woven build contains.
var weaving = []string{"driver/toolexec", "driver/weave", "driver/project", "rewrite", "runtime", "specs"}

// Root returns the root of heddle's own module.
func Root(t testing.TB) string {
	t.Helper()
	return filepath.Dir(GoEnv(t, "GOMOD"))
}

// GoEnv returns one variable of go env.
func GoEnv(t testing.TB, name string) string {
	t.Helper()
	out, err := exec.Command("go", "env", name).Output()
	if err != nil {
		t.Fatalf("go env %s: %v", name, err)
	}
	return strings.TrimSpace(string(out))
}

// Build builds heddle into a folder of its own, and returns the executable's path.
func Build(t testing.TB) string {
	t.Helper()
	root, name := Root(t), filepath.Join(t.TempDir(), "heddle")
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	id := "-X github.com/heddle/heddle/driver/toolexec.weaverID=" + digest(t, root)
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w "+id, "-o", name, "./driver/heddle")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building heddle: %v\n%s", err, out)
	}
	return name
}

// digest hashes the code that weaves. It opens every other source file too, because the test cache
// knows only of files that the test itself has opened.
func digest(t testing.TB, root string) string {
	t.Helper()
	hash, tree := sha256.New(), os.DirFS(root)
	for _, top := range []string{"driver", "rewrite", "runtime", "specs"} {
		err := fs.WalkDir(tree, top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			data, err := fs.ReadFile(tree, name)
			for _, dir := range weaving {
				if strings.HasPrefix(name, dir+"/") {
					_, _ = fmt.Fprintf(hash, "%s %d\n%s", name, len(data), data)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
