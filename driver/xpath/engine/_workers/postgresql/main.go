// The worker for PostgreSQL. Its session is read-only, and documents and queries are parameters.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/heddle/heddle/driver/xpath/wire"
)

// nodeColumns describe each selected node, since XMLTABLE gives no node's identity.
const nodeColumns = `
	element int PATH 'count(ancestor-or-self::*[1]/preceding::*) + count(ancestor-or-self::*)',
	whole boolean PATH 'self::* or not(..)',
	attribute boolean PATH 'count(. | ../@*) = count(../@*)',
	texts int PATH 'count(self::text() | self::text()/preceding-sibling::text())',
	comments int PATH 'count(self::comment() | self::comment()/preceding-sibling::comment())',
	instructions int PATH 'count(self::processing-instruction() | self::processing-instruction()/preceding-sibling::processing-instruction())',
	uri text PATH 'namespace-uri()',
	name text PATH 'local-name()'`

type node struct {
	Element                       int
	Whole, Attribute              bool
	Texts, Comments, Instructions int
	URI, Name                     string
}

func (n node) item() string {
	step := "/namespace::" + n.Name
	switch {
	case n.Whole:
		step = ""
	case n.Attribute && n.URI != "":
		step = "/@Q{" + n.URI + "}" + n.Name
	case n.Attribute:
		step = "/@" + n.Name
	case n.Texts > 0:
		step = fmt.Sprintf("/text()[%d]", n.Texts)
	case n.Comments > 0:
		step = fmt.Sprintf("/comment()[%d]", n.Comments)
	case n.Instructions > 0:
		step = fmt.Sprintf("/processing-instruction()[%d]", n.Instructions)
	}
	return fmt.Sprintf("N:%d%s", n.Element, step)
}

type engine struct {
	conn     *pgx.Conn
	document string
	clause   string // XMLNAMESPACES
	uris     []any
}

func main() {
	// What is not given here comes from PGHOST, PGUSER, .pgpass and the like.
	address, err := url.Parse("postgres://" + os.Getenv(wire.AddressVar))
	wire.Must(err)
	if user := os.Getenv(wire.UserVar); user != "" {
		address.User = url.User(user)
	}
	if address.Path == "" && os.Getenv("PGDATABASE") == "" {
		address.Path = "/postgres"
	}
	config, err := pgx.ParseConfig(address.String())
	wire.Must(err)
	config.Password = cmp.Or(os.Getenv(wire.PasswordVar), config.Password)
	config.RuntimeParams["default_transaction_read_only"] = "on"
	config.RuntimeParams["statement_timeout"] = "60s"
	config.RuntimeParams["client_encoding"] = "UTF8"
	conn, err := pgx.ConnectConfig(context.Background(), config)
	wire.Must(err)
	e := &engine{conn: conn, document: "<r/>"}
	_, err = e.evaluate("/", "node-set") // a server can be built without XML
	wire.Must(err)
	description := "PostgreSQL " + conn.PgConn().ParameterStatus("server_version")
	wire.Worker{Standard: "1", Description: description, Load: e.load, Evaluate: e.evaluate}.Serve(os.Stdin, os.Stdout)
}

func (e *engine) load(text string, namespaces map[string]string) error {
	e.document, e.clause, e.uris = text, "", nil
	var bindings []string
	for i, prefix := range slices.Sorted(maps.Keys(namespaces)) {
		// The grammar has a prefix as an identifier, which cannot be a parameter.
		bindings = append(bindings, fmt.Sprintf("$%d::text AS %s", i+3, pgx.Identifier{prefix}.Sanitize()))
		e.uris = append(e.uris, namespaces[prefix])
	}
	if bindings != nil {
		e.clause = "XMLNAMESPACES(" + strings.Join(bindings, ", ") + "), "
	}
	return nil
}

func (e *engine) evaluate(query, resultType string) (items []string, err error) {
	row, columns, describe := "($2::text)", nodeColumns, func(row pgx.CollectableRow) (string, error) {
		n, err := pgx.RowToStructByPos[node](row)
		return n.item(), err
	}
	if resultType != "node-set" {
		row, columns, describe = "'/'", "value text PATH ($2::text)", func(row pgx.CollectableRow) (string, error) {
			var value pgtype.Text
			err := row.Scan(&value)
			return cmp.Or(map[string]string{"boolean": "B:", "number": "D:"}[resultType], "S:") + value.String, err
		}
	}
	sql := "SELECT * FROM XMLTABLE(" + e.clause + row + " PASSING (XMLPARSE(DOCUMENT $1::text)) COLUMNS " + columns + ")"
	rows, _ := e.conn.Query(context.Background(), sql, append([]any{e.document, query}, e.uris...)...)
	if items, err = pgx.CollectRows(rows, describe); e.conn.IsClosed() {
		wire.Must(fmt.Errorf("the server closed the connection: %w", err))
	} else if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = errors.New(strings.TrimSpace(refusal.Message + " " + refusal.Detail))
	}
	return items, err
}
