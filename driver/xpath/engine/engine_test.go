package engine

import (
	"encoding/xml"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// .ci/xpath.sh sets these. The first makes a missing engine a failure. The second lists servers that are
// there to be tested, since a test must not try one that merely happens to listen.
const requireVar, serversVar = "HEDDLE_XPATH_REQUIRE", "HEDDLE_XPATH_SERVERS"

func missing(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv(requireVar) != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func start(t *testing.T, spec string) (*Engine, error) {
	t.Helper()
	specs, err := ParseSpecs(spec)
	if err != nil {
		t.Fatal(err)
	}
	e, err := Start(t.Context(), specs[0], time.Minute, io.Discard)
	if err == nil {
		t.Cleanup(e.Close)
	}
	return e, err
}

func parse(t *testing.T, text string) *dom.Document {
	t.Helper()
	doc, err := dom.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// TestEngines checks each worker on queries that its engine gets right: every kind of item must come back
// as the reference has it, and text that means something in SQL, XQuery or the protocol must stay text.
func TestEngines(t *testing.T) {
	specs := map[string]string{"PostgreSQL": "", "BaseX server": ""}
	for _, name := range []string{Antchfx, "goxpath", "libxml2", "JDK", Saxon, "BaseX"} {
		specs[name] = name
	}
	for spec := range strings.SplitSeq(os.Getenv(serversVar), ";") {
		if name, _, ok := strings.Cut(spec, "("); ok {
			specs[strings.Replace(name, "BaseX", "BaseX server", 1)] = spec
		}
	}
	for name, spec := range specs {
		t.Run(name, func(t *testing.T) {
			if spec == "" {
				missing(t, "no such server is named in "+serversVar+"; .ci/xpath.sh starts one")
			}
			e, err := start(t, spec)
			if err != nil {
				missing(t, err.Error())
			}
			checkAnswers(t, e)
		})
	}
}

func checkAnswers(t *testing.T, e *Engine) {
	doc := parse(t, `<r xmlns:p="urn:p"><a id="1" p:n="2">é\t&#9;&#10;'); DROP TABLE t; --&amp;</a><b> <c>x</c>y<!--z--></b><p:d/></r>`)
	for _, text := range []string{
		"/", "/r/*", "//p:d", "//none", "//a/@id", "//a/@p:n", "//c/text()", "/r/b/text()", "//comment()", "string(//a)",
		`contains(//a, "'); DROP TABLE t; --&")`, "count(//*) div 2", "string(//none)", "1 = 2", "number(1) div 3", "//a[",
	} {
		var v reference.Value
		query := Query{Text: text}
		parsed, invalid := syntax.Parse(text)
		if invalid == nil {
			query.Type = parsed.Type()
			v, invalid = new(reference.Run).Evaluate(parsed, doc.Root)
		}
		answers, err := e.Evaluate(t.Context(), doc, Brisk, query)
		if err != nil {
			t.Fatal(err)
		}
		got, want := answers[0], AnswerFor(v, invalid)
		if !got.Equal(want) {
			t.Errorf("%s: %+v, want %+v", text, got, want)
		}
	}
	if e.InGo() && (e.Reached < 100 || e.Reached >= e.Statements) {
		t.Errorf("%d of %d statements are covered", e.Reached, e.Statements)
	}
}

// TestEXist checks the requests and replies against a stand-in. The program in them is the one that
// TestEngines runs on a BaseX server.
func TestEXist(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			XMLName xml.Name `xml:"http://exist.sourceforge.net/NS/exist query"`
			Text    string   `xml:"text"`
			Values  []string `xml:"variables>variable>sequence>value"`
		}
		_, password, _ := r.BasicAuth()
		switch err := xml.NewDecoder(r.Body).Decode(&body); {
		case err != nil || password != "secret" || r.URL.Path != "/exist/rest/db" || len(body.Values) != 2 || strings.Contains(body.Text, "needle"):
			http.Error(w, "no", http.StatusForbidden)
		case body.Values[1] == "needle(":
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, "<exception><path>/db</path><message>err:XPST0003 secret</message></exception>")
		default:
			_, _ = io.WriteString(w, `<exist:result xmlns:exist="http://exist.sourceforge.net/NS/exist"><exist:value>N%3A1&#10;S%3Aa%20b</exist:value></exist:result>`)
		}
	}))
	defer server.Close()
	address := server.Listener.Addr().String()
	if _, err := start(t, "eXist(admin,wrong,"+address+")"); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("with a wrong password: %v", err)
	}
	e, err := start(t, "eXist(admin,secret,"+address+")")
	if err != nil {
		t.Fatal(err)
	}
	doc := parse(t, "<needle/>")
	answers, err := e.Evaluate(t.Context(), doc, Brisk, Query{Text: "needle, 'a b'"}, Query{Text: "needle("})
	if err != nil || answers[0].Format(doc, e.Standard) != "N:needle S:a b" || answers[1].Format(doc, e.Standard) != "E:err:XPST0003 ***" {
		t.Errorf("%+v, %v", answers, err)
	}
}

// TestOracleWithoutServer shows only that the worker builds, and what it says when it cannot connect.
func TestOracleWithoutServer(t *testing.T) {
	if os.Getenv(requireVar) == "" {
		t.Skip("the driver takes long to build; set " + requireVar)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	_, err = start(t, "Oracle(scott,secret,"+listener.Addr().String()+"/XE)")
	if err == nil || !strings.Contains(err.Error(), "Start Oracle") || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "go build") {
		t.Errorf("error %v", err)
	}
}
