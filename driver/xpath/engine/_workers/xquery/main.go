// The worker for XQuery servers: BaseX and eXist-db. It stores nothing in them. The document and the
// query are external variables of one fixed program.
package main

import (
	_ "embed"
	"net/url"
	"os"
	"strings"

	"github.com/heddle/heddle/driver/xpath/wire"
)

//go:embed describe.xq
var describe string

// A server runs describe.xq and returns its output.
type server func(document, query string) (string, error)

func main() {
	connect := map[string]func(address, user, password string) (server, error){"BaseX": baseX, "eXist": eXist}[os.Args[1]]
	run, err := connect(os.Getenv(wire.AddressVar), os.Getenv(wire.UserVar), os.Getenv(wire.PasswordVar))
	wire.Must(err)
	_, err = run("<r/>", "1")
	wire.Must(err)
	var document, prolog string
	wire.Worker{
		Standard: "3", Description: os.Args[1] + " server",
		Load: func(text string, namespaces map[string]string) error {
			document, prolog = text, ""
			for prefix, uri := range namespaces {
				prolog += "declare namespace " + prefix + `="` + strings.ReplaceAll(uri, `"`, `""`) + `";`
			}
			return nil
		},
		Evaluate: func(query, _ string) ([]string, error) {
			// In a literal of XQuery, unlike one of XPath, & starts a reference.
			out, err := run(document, strings.ReplaceAll(prolog+query, "&", "&amp;"))
			items := strings.Fields(out)
			for i := 0; i < len(items) && err == nil; i++ {
				items[i], err = url.PathUnescape(items[i])
			}
			return items, err
		},
	}.Serve(os.Stdin, os.Stdout)
}
