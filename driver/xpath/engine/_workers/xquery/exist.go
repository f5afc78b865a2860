package main

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/heddle/heddle/driver/xpath/wire"
)

const eXistEvaluate = "declare function local:evaluate($d, $q) { util:eval-inline($d, $q) };\n"

// A request is the body of a POST to eXist-db's REST interface.
type request struct {
	XMLName   xml.Name   `xml:"http://exist.sourceforge.net/NS/exist query"`
	Wrap      string     `xml:"wrap,attr"`
	Text      string     `xml:"text"`
	Variables []variable `xml:"variables>variable"`
}

type variable struct {
	Name     string `xml:"qname>localname"`
	Sequence struct {
		Value struct {
			Type string `xml:"type,attr"`
			Text string `xml:",chardata"`
		} `xml:"value"`
	} `xml:"http://exist-db.org/xquery/types/serialized sequence"`
}

func bind(name, text string) variable {
	v := variable{Name: name}
	v.Sequence.Value.Type, v.Sequence.Value.Text = "xs:string", text
	return v
}

// A response is an exist:result, or an exception.
type response struct {
	XMLName xml.Name
	Value   string `xml:"value"`
	Message string `xml:"message"`
}

func eXist(address, user, password string) (server, error) {
	if address = cmp.Or(address, "localhost:8080"); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if strings.Count(address, "/") == 2 {
		address += "/exist/rest/db"
	}
	return func(document, query string) (string, error) {
		body, err := xml.Marshal(request{
			Wrap: "yes", Text: eXistEvaluate + describe, Variables: []variable{bind("document", document), bind("query", query)},
		})
		wire.Must(err)
		post, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(body))
		wire.Must(err)
		if post.Header.Set("Content-Type", "application/xml; charset=UTF-8"); user != "" {
			post.SetBasicAuth(user, password)
		}
		reply, err := http.DefaultClient.Do(post)
		wire.Must(err)
		defer reply.Body.Close()
		body, err = io.ReadAll(reply.Body)
		wire.Must(err)
		var r response
		if err := xml.Unmarshal(body, &r); err == nil && r.XMLName.Local == "exception" {
			return "", errors.New(r.Message)
		} else if err != nil || r.XMLName.Local != "result" {
			wire.Must(fmt.Errorf("the server answers %s, with no result", reply.Status))
		}
		return r.Value, nil
	}, nil
}
