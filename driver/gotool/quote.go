package gotool

import (
	"fmt"
	"strings"
	"unicode"
)

// Split splits GOFLAGS, or the value of -toolexec, into words as the go command does: quotes count only
// around a whole word, and there are no escapes.
func Split(s string) ([]string, error) {
	var words []string
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		var word string
		if quote := s[:1]; quote == `"` || quote == "'" {
			var closed bool
			if word, s, closed = strings.Cut(s[1:], quote); !closed {
				return nil, fmt.Errorf("a %s is not closed", quote)
			}
		} else if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
			word, s = s[:end], s[end:]
		} else {
			word, s = s, ""
		}
		words = append(words, word)
	}
	return words, nil
}

// Join is the inverse of Split.
func Join(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, w := range words {
		switch {
		case w != "" && !strings.ContainsFunc(w, unicode.IsSpace) && w[0] != '"' && w[0] != '\'':
			quoted[i] = w
		case !strings.Contains(w, "'"):
			quoted[i] = "'" + w + "'"
		case !strings.Contains(w, `"`):
			quoted[i] = `"` + w + `"`
		default:
			return "", fmt.Errorf("the go command has no way to quote %s; use a path without both kinds of quotation mark", w)
		}
	}
	return strings.Join(quoted, " "), nil
}

// ToolexecIn returns the -toolexec command that a value of GOFLAGS sets, if any.
func ToolexecIn(goflags string) ([]string, error) {
	words, err := Split(goflags)
	if err != nil {
		return nil, err
	}
	command, _ := ParseArgs("build", words).Value("toolexec")
	return Split(command)
}
