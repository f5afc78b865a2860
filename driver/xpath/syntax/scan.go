package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/heddle/heddle/driver/xpath/dom"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	symbolToken
	operatorToken
	nameToken // a QName, * or prefix:*
	numberToken
	literalToken
	variableToken
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// scan splits a query into the tokens of section 3.7. The last is an endToken.
func scan(query string) ([]token, error) {
	if !utf8.ValidString(query) {
		return nil, errorf(BadSyntax, "the query is not in UTF-8")
	}
	var tokens []token
	for rest, afterOperand := query, false; ; {
		rest = strings.TrimLeft(rest, dom.Space)
		offset := len(query) - len(rest)
		if rest == "" {
			return append(tokens, token{endToken, "", offset}), nil
		}
		kind, n := scanOne(rest, afterOperand)
		if n == 0 {
			r, _ := utf8.DecodeRuneInString(rest)
			return nil, errorf(BadSyntax, "stray %q at offset %d", r, offset)
		}
		text := rest[:n]
		tokens, rest = append(tokens, token{kind, text, offset}), rest[n:]
		afterOperand = kind > operatorToken || text == ")" || text == "]" || text == "." || text == ".."
	}
}

// scanOne returns the kind and length of the token that starts s. After an operand, * and names are operators.
func scanOne(s string, afterOperand bool) (tokenKind, int) {
	if n := NumberLength(s); n > 0 {
		return numberToken, n
	}
	for _, symbol := range [...]string{"..", "::", "//", "/", "(", ")", "[", "]", ".", "@", ","} {
		if strings.HasPrefix(s, symbol) {
			return symbolToken, len(symbol)
		}
	}
	for _, op := range [...]string{"!=", "<=", ">=", "<", ">", "=", "|", "+", "-"} {
		if strings.HasPrefix(s, op) {
			return operatorToken, len(op)
		}
	}
	kind := nameToken
	if afterOperand {
		kind = operatorToken
	}
	switch s[0] {
	case '*':
		return kind, 1
	case '"', '\'':
		if end := strings.IndexByte(s[1:], s[0]); end >= 0 {
			return literalToken, end + 2
		}
	case '$':
		if n := qnameLength(s[1:]); n > 0 {
			return variableToken, n + 1
		}
	}
	if n := ncnameLength(s); n > 0 && strings.HasPrefix(s[n:], ":*") {
		return kind, n + 2
	}
	return kind, qnameLength(s)
}

// NumberLength returns the length of the Number that starts s, or 0.
func NumberLength(s string) int {
	const digits = "0123456789"
	rest := strings.TrimLeft(s, digits)
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeft(fraction, digits)
	}
	if n := len(s) - len(rest); s[:n] != "." {
		return n
	}
	return 0
}

func qnameLength(s string) int {
	n := ncnameLength(s)
	if local, ok := strings.CutPrefix(s[n:], ":"); ok && n > 0 && ncnameLength(local) > 0 {
		return n + 1 + ncnameLength(local)
	}
	return n
}

func ncnameLength(s string) int {
	for i, r := range s {
		inner := unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(".-·", r)
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !inner) {
			return i
		}
	}
	return len(s)
}
