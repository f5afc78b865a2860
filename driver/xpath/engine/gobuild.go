package engine

import (
	"context"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/heddle/heddle/driver/gotool"
	"github.com/heddle/heddle/driver/xpath/wire"
)

// workerModule is the path of every worker's module, chosen so that package wire keeps its own.
const workerModule = "github.com/heddle/heddle/driver/xpath"

// goProduct returns a Go worker that is made of the files in some folders of _workers, with more lines
// for its go.mod.
func goProduct(ctx context.Context, spec Spec, folders, goMod []string) product {
	p := product{engine: spec.Name, name: "worker", sources: sources{}}
	if runtime.GOOS == "windows" {
		p.name += ".exe"
	}
	p.sources["go.mod"] = "module " + workerModule + "\n\ngo 1.26.0\n\n" + strings.Join(goMod, "\n") + "\n"
	p.sources.include(wire.Source, "*.go", "wire")
	for _, folder := range folders {
		p.sources.include(workers, "_workers/"+folder+"/*", "")
	}
	p.build = func(dir string) error { return goBuild(ctx, dir, "-mod=mod", p.name) }
	return p
}

// plainWorker prepares a Go worker that needs some modules, each given as its path and version.
func plainWorker(folder string, modules ...string) func(context.Context, Spec, io.Writer) ([]string, error) {
	return func(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
		var goMod []string
		for _, m := range modules {
			goMod = append(goMod, "require "+m)
		}
		worker, err := goProduct(ctx, spec, []string{folder}, goMod).get(progress)
		return []string{worker}, err
	}
}

func goBuild(ctx context.Context, dir, mod, output string) error {
	_, err := goIn(ctx, dir, "build", mod, "-buildvcs=false", "-ldflags=-w", "-o", output, ".")
	return err
}

// goIn runs the go command on a worker. The flags, workspace and target of the user's own builds do not
// apply to it, while the ways to reach modules do.
func goIn(ctx context.Context, dir, verb string, words ...string) ([]byte, error) {
	cmd := gotool.Command(ctx, verb, words...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOFLAGS=-modcacherw=false", "GOWORK=off", "GO111MODULE=on", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	return gotool.OutputOf(cmd)
}
