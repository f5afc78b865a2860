package engine

import (
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/kballard/go-shellquote"
)

// A kind is one row of the table of engines.
type kind struct {
	name    string
	maxArgs int
	rounds  bool // it gives numbers only to 15 digits
	server  bool // its arguments are a user, a password and an address
	// prepare builds the worker, and returns the command that starts it.
	prepare func(context.Context, Spec, io.Writer) ([]string, error)
	adapter string // for an engine in Go, the folder of its adapter
	lacks   []string
	help    string // how to install or start it
}

// The names of engines that other packages know.
const (
	Reference = "reference"
	Antchfx   = "antchfx"
	Saxon     = "Saxon"
	Command   = "exec"
)

func kinds() []kind {
	const (
		java   = "It needs java and javac, 11 or later, on the PATH (Debian: apt-get install default-jdk-headless)."
		goMods = "It is built by the go command, which must be on the PATH and able to download modules."
	)
	return []kind{
		{name: Reference},
		{
			name: Antchfx, maxArgs: 2, prepare: prepareAntchfx, adapter: "antchfx", lacks: []string{"id()", "namespace::"},
			help: goMods + " Name a version or a checkout as in antchfx(v1.3.5) or antchfx(../xpath).",
		},
		{
			name: "goxpath", maxArgs: 1, prepare: prepareGoxpath, adapter: "goxpath", lacks: []string{"id()"},
			help: goMods + " Name a version or a checkout as in goxpath(../goxpath).",
		},
		{
			name: "libxml2", maxArgs: 1, prepare: prepareLibxml2,
			help: "Install it (Debian: apt-get install libxml2), or name the library as in libxml2(/opt/lib/libxml2.so).",
		},
		{name: "JDK", prepare: javaWorker("JDK", ""), help: java},
		{
			name: Saxon, maxArgs: 1, prepare: javaWorker("Saxon", "/usr/share/java/Saxon-HE.jar"),
			help: "Install it (Debian: apt-get install libsaxonhe-java), or give its class path as in Saxon(/opt/saxon-he.jar). " + java,
		},
		{
			name: "BaseX", maxArgs: 3, server: true, prepare: prepareBaseX,
			help: "Install it (Debian: apt-get install basex), or give its class path as in BaseX(/opt/BaseX.jar). " + java +
				"\nFor a server, run basexserver -n127.0.0.1 and use BaseX(USER,PASSWORD,HOST:PORT).",
		},
		{
			name: "PostgreSQL", maxArgs: 3, server: true, rounds: true, prepare: plainWorker("postgresql", "github.com/jackc/pgx/v5 v5.14.1"),
			help: "Install and start it (Debian: apt-get install postgresql; service postgresql start), and use " +
				"PostgreSQL(USER,PASSWORD,HOST:PORT/DATABASE) or PGHOST, PGUSER and PGPASSWORD.",
		},
		{
			name: "eXist", maxArgs: 3, server: true, prepare: prepareXQuery("eXist"),
			help: "Start eXist-db (exist-db.org) with bin/startup.sh, and use eXist(USER,PASSWORD,HOST:PORT).",
		},
		{
			name: "Oracle", maxArgs: 3, server: true, prepare: plainWorker("oracle", "github.com/sijms/go-ora/v2 v2.9.0"),
			help: "Start Oracle Database and its listener, and use Oracle(USER,PASSWORD,HOST:PORT/SERVICE).",
		},
		{name: Command, maxArgs: 1, prepare: prepareCommand, help: "The command must speak the protocol in docs/xpath.md."},
	}
}

func prepareCommand(_ context.Context, spec Spec, _ io.Writer) ([]string, error) {
	words, err := shellquote.Split(spec.arg(0))
	if err == nil && len(words) == 0 {
		err = errors.New("there is no command in the parentheses")
	}
	return words, err
}

func prepareLibxml2(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("its worker does not run on Windows")
	}
	libraries := []string{"libxml2.2.dylib", "libxml2.so.16", "libxml2.so.2"}
	if spec.arg(0) != "" {
		libraries = spec.args
	}
	words, err := plainWorker("libxml2", "github.com/ebitengine/purego v0.11.3")(ctx, spec, progress)
	return append(words, libraries...), err
}

func prepareXQuery(server string) func(context.Context, Spec, io.Writer) ([]string, error) {
	return func(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
		words, err := plainWorker("xquery")(ctx, spec, progress)
		return append(words, server), err
	}
}

// prepareBaseX uses a server if it is given a user or an address, and otherwise the library.
func prepareBaseX(ctx context.Context, spec Spec, progress io.Writer) ([]string, error) {
	if spec.user != "" || spec.address != "" {
		return prepareXQuery("BaseX")(ctx, spec, progress)
	}
	return javaWorker("BaseX", "/usr/share/java/basex.jar")(ctx, spec, progress)
}
