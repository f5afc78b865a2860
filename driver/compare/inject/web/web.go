//go:build go1.26

// Package web makes well-behaved requests, response writers and servers' answers. It is linked only into
// programs that use net/http anyway.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/compare/inject/harness"
	"github.com/heddle/heddle/driver/compare/inject/tape"
)

func init() {
	harness.Special["net/http.Request"] = request
	harness.Special["net/http.ResponseWriter"] = func(*harness.Generator, harness.Place) harness.Made {
		return harness.Made{Value: reflect.ValueOf(httptest.NewRecorder()), Source: "‹net/http/httptest›NewRecorder()"}
	}
	harness.Special["net/http.Client"] = func(*harness.Generator, harness.Place) harness.Made {
		return harness.Made{Value: reflect.ValueOf(new(http.Client)), Source: "new(‹net/http›Client)"}
	}
	// Code may assert the default transport's type, so it stays, and hands its requests over.
	if transport, ok := http.DefaultTransport.(*http.Transport); ok {
		transport.ForceAttemptHTTP2, transport.Protocols = false, new(http.Protocols)
		transport.Protocols.SetHTTP1(true)
		transport.RegisterProtocol("http", recorder{})
		transport.RegisterProtocol("https", recorder{})
	}
}

// A recorder notes requests in place of sending them.
type recorder struct{}

func (recorder) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
		_ = r.Body.Close()
	}
	harness.Refuse(fmt.Sprintf("send %s %s %v %q", r.Method, r.URL, r.Header, body))
	return nil, errors.New("no network")
}

func request(g *harness.Generator, at harness.Place) harness.Made {
	methods := []string{"GET", "GET", "POST", "HEAD", "OPTIONS", "PUT", "DELETE", "PATCH", "CONNECT"}
	method := methods[g.Tape.Pick(at.Key.In("method"), len(methods))]
	target := "/" + strings.TrimPrefix(g.Tape.Text(at.Key.In("path"), "url"), "/")
	if _, err := url.ParseRequestURI(target); err != nil || strings.Contains(target, " ") {
		target = (&url.URL{Path: target}).EscapedPath()
	}
	if g.Tape.Chance(at.Key.In("query"), 3) {
		target += "?" + url.QueryEscape(g.Tape.Text(at.Key.In("name"), "")) + "=" + url.QueryEscape(g.Tape.Text(at.Key.In("value"), ""))
	}
	body := g.Tape.Text(at.Key.In("body"), "body")
	ctx := g.Value(reflect.TypeFor[context.Context](), at.In("context"))
	r := httptest.NewRequestWithContext(context.Background(), method, target, strings.NewReader(body))
	edits := ""
	if c, ok := ctx.Value.Interface().(context.Context); ok && c.Done() != nil {
		r, edits = r.WithContext(c), g.Source("r = r.WithContext(%s)\n", ctx.Source)
	}
	names := headerNames(g.Tape.Words())
	for i := range g.Tape.Length(at.Key.In("headers"), 3, 8) {
		key := at.Key.In("header").At(i)
		name := names[g.Tape.Pick(key, len(names))]
		value := g.Tape.Text(key.In("value"), name)
		r.Header.Add(name, value)
		edits += g.Source("r.Header.Add(%q, %q)\n", name, value)
	}
	if g.Tape.Chance(at.Key.In("elsewhere"), 4) {
		r.Host, r.RemoteAddr = g.Tape.Text(at.Key.In("host"), "host"), g.Tape.Text(at.Key.In("peer"), "addr")
		edits += g.Source("r.Host, r.RemoteAddr = %q, %q\n", r.Host, r.RemoteAddr)
	}
	source := g.Source("‹net/http/httptest›NewRequest(%q, %q, ‹strings›NewReader(%q))", method, target, body)
	if edits != "" {
		source = g.Source("func(r *‹net/http›Request) *‹net/http›Request {\n%sreturn r\n}(%s)", edits, source)
	}
	return harness.Made{Value: reflect.ValueOf(r), Source: source}
}

// headerNames returns those words of the code that could name a header, or else some usual names.
func headerNames(words *tape.Dictionary) (names []string) {
	for _, word := range slices.Concat(words.Near.Texts, words.Far.Texts) {
		if len(word) > 3 && 'A' <= word[0] && word[0] <= 'Z' && word != strings.ToUpper(word) && !strings.ContainsAny(word, " :%.") {
			names = append(names, word)
		}
	}
	return append(names, "Content-Type", "Accept", "Authorization", "Cookie")
}
