// The worker for Oracle Database, through the SQL functions EXTRACT and EXISTSNODE. It only selects
// from DUAL, and documents and queries are bind variables.
//
// EXTRACT returns copies, so this worker answers only queries that select elements with an id.
package main

import (
	"cmp"
	"database/sql"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net/url"
	"os"
	"strings"

	oracle "github.com/sijms/go-ora/v2"

	"github.com/heddle/heddle/driver/xpath/wire"
)

const statement = `
	SELECT EXISTSNODE(d, '(' || q || ')[not(self::*/@id)]', n), XMLSERIALIZE(CONTENT EXTRACT(d, q, n) AS CLOB NO INDENT)
	FROM (SELECT XMLTYPE(:1) AS d, :2 AS q, :3 AS n FROM dual)`

type engine struct {
	db                   *sql.DB
	document, namespaces string
	numbers              map[string][]int // of the elements with each id
}

func main() {
	address, err := url.Parse("oracle://" + cmp.Or(os.Getenv(wire.AddressVar), "localhost:1521"))
	wire.Must(err)
	address.Path = cmp.Or(address.Path, "/XE")
	address.User = url.UserPassword(os.Getenv(wire.UserVar), os.Getenv(wire.PasswordVar))
	db, err := sql.Open("oracle", address.String())
	wire.Must(err)
	wire.Must(db.Ping())
	e := &engine{db: db}
	wire.Worker{Standard: "1", Description: "Oracle Database", Load: e.load, Evaluate: e.evaluate}.Serve(os.Stdin, os.Stdout)
}

// elements calls visit with the depth and id of each element of some XML.
func elements(text string, visit func(depth int, id string)) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for depth := 0; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			id := ""
			for _, a := range token.Attr {
				if a.Name == (xml.Name{Local: "id"}) {
					id = a.Value
				}
			}
			visit(depth, id)
			depth++
		case xml.EndElement:
			depth--
		}
	}
}

func (e *engine) load(text string, namespaces map[string]string) error {
	e.document, e.namespaces, e.numbers = text, "", map[string][]int{}
	for prefix, uri := range namespaces {
		e.namespaces += ` xmlns:` + prefix + `="` + html.EscapeString(uri) + `"`
	}
	count := 0
	return elements(text, func(_ int, id string) {
		count++
		e.numbers[id] = append(e.numbers[id], count)
	})
}

func (e *engine) evaluate(query, resultType string) (items []string, err error) {
	unsupported := fmt.Errorf("%w: the result is not of elements with an id of their own", errors.ErrUnsupported)
	if resultType != "node-set" {
		return nil, unsupported
	}
	var others int
	var copies sql.NullString
	document := oracle.Clob{String: e.document, Valid: true}
	if err := e.db.QueryRow(statement, document, query, strings.TrimSpace(e.namespaces)).Scan(&others, &copies); err != nil {
		wire.Must(e.db.Ping())
		return nil, err
	}
	err = elements(copies.String, func(depth int, id string) {
		if depth == 0 && len(e.numbers[id]) == 1 {
			items = append(items, fmt.Sprint("N:", e.numbers[id][0]))
		} else if depth == 0 {
			others++
		}
	})
	if others > 0 {
		return nil, unsupported
	}
	return items, err
}
