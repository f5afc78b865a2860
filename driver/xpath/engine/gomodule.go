package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
	"golang.org/x/mod/sumdb/dirhash"
)

// A goModule is a module of an engine in Go, at a version or in a folder.
type goModule struct {
	path, version string
	dir, digest   string // of a checkout
}

func (m goModule) String() string { return m.path + " " + cmp.Or(m.dir, m.version) }

// goMod returns the lines that make a build use exactly this code, whatever other modules require.
func (m goModule) goMod() string {
	target := m.path + " " + m.version
	if m.dir != "" {
		target = strconv.Quote(m.dir)
	}
	return fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %s", m.path, target)
}

// findModule reads an argument: a folder, a version, or anything else that the go command resolves to one.
func findModule(ctx context.Context, path, arg string) (m goModule, err error) {
	m.path = path
	if info, statErr := os.Stat(arg); statErr == nil && info.IsDir() {
		return checkout(arg)
	} else if strings.HasPrefix(arg, ".") || filepath.IsAbs(arg) {
		return m, fmt.Errorf("%s is not a folder", arg)
	}
	if m.version = "v" + strings.TrimPrefix(arg, "v"); semver.Canonical(m.version) == m.version {
		return m, nil
	}
	out, err := goIn(ctx, os.TempDir(), "list", "-m", "-f", "{{.Version}}", path+"@"+arg)
	m.version = strings.TrimSpace(string(out))
	return m, err
}

// checkout returns the module in a folder, with a digest of its code so that an edit leads to a new build.
func checkout(dir string) (m goModule, err error) {
	if m.dir, err = filepath.Abs(dir); err != nil {
		return m, err
	}
	goMod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return m, fmt.Errorf("a checkout needs a go.mod, which go mod init makes: %w", err)
	}
	m.path = modfile.ModulePath(goMod)
	real, err := filepath.EvalSymlinks(m.dir)
	if err != nil {
		return m, err
	}
	all, err := dirhash.DirFiles(real, "")
	if err != nil {
		return m, err
	}
	files := []string{"go.mod"}
	for _, name := range all {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, ".") {
			files = append(files, name)
		}
	}
	m.digest, err = dirhash.Hash1(files, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(real, name)) })
	return m, err
}

func prepareGoxpath(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
	const path = "github.com/ChrisTrenkamp/goxpath"
	m, err := findModule(ctx, path, cmp.Or(spec.arg(0), "v0.0.0-20210404020558-97928f7e12b6"))
	if err != nil {
		return nil, err
	} else if m.path != path {
		return nil, fmt.Errorf("%s holds %s, not %s", m.dir, m.path, path)
	}
	// goxpath has no go.mod to choose a version of what it imports.
	return coveredWorker(ctx, spec, progress, []goModule{m}, "require golang.org/x/net v0.33.0")
}

// prepareAntchfx takes antchfx/xpath and then antchfx/xmlquery, or a checkout of either in any place.
func prepareAntchfx(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
	modules := []goModule{{path: "github.com/antchfx/xpath", version: "v1.4.1"}, {path: "github.com/antchfx/xmlquery"}}
	for i, arg := range spec.args {
		if arg == "" {
			continue
		}
		m, err := findModule(ctx, modules[i].path, arg)
		switch {
		case err != nil:
			return nil, err
		case m.path == modules[0].path:
			modules[0] = m
		case m.path == modules[1].path:
			modules[1] = m
		default:
			return nil, fmt.Errorf("%s holds %s, not %s", m.dir, m.path, modules[i].path)
		}
	}
	if modules[1].version == "" && modules[1].dir == "" {
		modules[1].version = xmlqueryFor(modules[0].version)
	}
	return coveredWorker(ctx, spec, progress, modules)
}

// xmlqueryFor returns the newest release of xmlquery that is meant for a version of xpath.
func xmlqueryFor(xpath string) string {
	for _, pair := range [][2]string{
		{"v1.4.0", "v1.6.0"}, {"v1.3.9", "v1.5.2"}, {"v1.3.6", "v1.5.1"}, {"v1.3.5", "v1.5.0"},
		{"v1.3.3", "v1.4.4"}, {"v1.3.2", "v1.4.2"},
	} {
		if xpath == "" || semver.Compare(xpath, pair[0]) >= 0 {
			return pair[1]
		}
	}
	return "v1.3.17"
}
