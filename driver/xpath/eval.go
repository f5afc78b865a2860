package xpath

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
	"github.com/heddle/heddle/driver/xpath/reference"
	"github.com/heddle/heddle/driver/xpath/syntax"
)

// Eval returns one engine's answer to a query on the document in a file. An engine's error is an answer.
func Eval(ctx context.Context, name, file, query string, timeout time.Duration, stderr io.Writer) (string, error) {
	specs, err := engine.ParseSpecs(name)
	switch {
	case err != nil:
		return "", fmt.Errorf("--test: %w", err)
	case len(specs) != 1:
		return "", errors.New("--test: eval takes one engine")
	case !utf8.ValidString(query) || strings.Contains(query, "\x00"):
		return "", errors.New("the query is not in UTF-8")
	}
	doc, err := readDocument(file)
	if err != nil {
		return "", err
	}
	parsed, invalid := syntax.Parse(query)
	if specs[0].Kind() == engine.Reference {
		var v reference.Value
		if run := (reference.Run{Stop: func() bool { return ctx.Err() != nil }}); invalid == nil {
			v, invalid = run.Evaluate(parsed, doc.Root)
		}
		return engine.AnswerFor(v, invalid).Format(doc, syntax.XPath1), ctx.Err()
	}
	e, err := engine.Start(ctx, specs[0], timeout, stderr)
	if err != nil {
		return "", err
	}
	defer e.Close()
	q := engine.Query{Text: query}
	if invalid == nil && e.Standard == syntax.XPath1 {
		q.Type = parsed.Type()
	}
	answers, err := e.Evaluate(ctx, doc, engine.Patient, q)
	if err != nil {
		return "", err
	}
	return answers[0].Format(doc, e.Standard), nil
}

func readDocument(name string) (*dom.Document, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, 2*dom.MaxSize))
	if err != nil {
		return nil, err
	}
	doc, err := dom.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return doc, nil
}
