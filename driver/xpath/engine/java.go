package engine

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// javaWorker prepares the worker in a class. The engine's class path is its argument, or else jar.
func javaWorker(class, jar string) func(context.Context, Spec, io.Writer) ([]string, error) {
	return func(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
		p := product{engine: spec.Name, name: class + ".jar", sources: sources{}}
		p.sources.include(workers, "_workers/java/Worker.java", "")
		p.sources.include(workers, "_workers/java/"+class+".java", "")
		var jars []string
		for _, name := range filepath.SplitList(cmp.Or(spec.arg(0), jar)) {
			info, errStat := os.Stat(name)
			name, errAbs := filepath.Abs(name)
			if err := errors.Join(errStat, errAbs); err != nil {
				return nil, err
			}
			jars, p.inputs = append(jars, name), append(p.inputs, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
		}
		classPath := func(first string) string {
			return strings.Join(append([]string{first}, jars...), string(os.PathListSeparator))
		}
		p.build = func(dir string) error {
			javac := exec.CommandContext(ctx, "javac", "--release", "11", "-proc:none", "-d", "classes", "-cp", classPath("."), class+".java")
			javac.Dir = dir
			if out, err := javac.CombinedOutput(); err != nil {
				return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(out))
			}
			return writeJar(filepath.Join(dir, p.name), filepath.Join(dir, "classes"))
		}
		worker, err := p.get(progress)
		// Each query is new code for the engine to compile, and the second-tier JIT costs more than it gains.
		return []string{"java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classPath(worker), class}, err
	}
}

func writeJar(name, classes string) error {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	if err := errors.Join(w.AddFS(os.DirFS(classes)), w.Close()); err != nil {
		return err
	}
	return os.WriteFile(name, jar.Bytes(), 0o666)
}
