package plan

import "github.com/heddle/heddle/runtime/text"

// A codec writes or reads lines that each hold a keyword and its values. One function describes a format
// for both directions. The lines have a fixed order, and those with zero values are left out.
type codec struct {
	reading bool
	out     []byte
	rest    string // the text after the current line
	line    string // what is left of that
	lineEnd string
	number  int
	err     error
}

// An Error says why a schedule or a setting cannot be used.
type Error string

func (e Error) Error() string { return string(e) }

func newReader(s string) *codec {
	if text.HasPrefix(s, "\uFEFF") {
		s = s[len("\uFEFF"):]
	}
	c := &codec{reading: true, rest: s, lineEnd: "\n"}
	if !text.Contains(s, "\n") {
		c.lineEnd = "\r"
	}
	if c.advance(); text.Contains(c.line, "\x00") {
		c.fail("this is not text in UTF-8; save it so")
	}
	return c
}

func (c *codec) advance() {
	for c.line = ""; c.rest != "" && (c.line == "" || c.line[0] == '#'); {
		c.line, c.rest, _ = text.Cut(c.rest, c.lineEnd)
		c.line = text.TrimSpace(c.line)
		c.number++
	}
	if text.HasPrefix(c.line, "#") {
		c.line = ""
	}
}

func (c *codec) fail(problem string) {
	if c.err == nil {
		c.err = Error("line " + text.Itoa(c.number) + ": " + problem)
	}
	c.line, c.rest = "", ""
}

func splitWord(s string) (word, rest string) {
	n := 0
	for n < len(s) && !text.IsSpace(s[n]) {
		n++
	}
	return s[:n], text.TrimSpace(s[n:])
}

// open starts a line, if it is wanted or is there.
func (c *codec) open(keyword string, wanted bool) bool {
	if !c.reading {
		if wanted {
			c.out = append(c.out, keyword...)
		}
		return wanted
	}
	word, rest := splitWord(c.line)
	if text.Lower(word) != keyword {
		return false
	}
	c.line = rest
	return true
}

func (c *codec) close() {
	if !c.reading {
		c.out = append(c.out, '\n')
	} else if c.line != "" {
		c.fail(`"` + c.line + `" is one value too many`)
	} else {
		c.advance()
	}
}

// finish returns the first error of a reader.
func (c *codec) finish() error {
	if word, _ := splitWord(c.line); word != "" {
		c.fail(`"` + word + `" does not belong here`)
	}
	return c.err
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func value[T integer](c *codec, v *T) {
	if !c.reading {
		c.out = append(append(c.out, ' '), text.FormatInt(int64(*v))...)
		return
	}
	word, rest := splitWord(c.line)
	n, ok := text.ParseInt(word)
	if c.line, *v = rest, T(n); !ok || int64(*v) != n {
		c.fail(`want a number, not "` + word + `"`)
	}
}

func number[T integer](c *codec, keyword string, v *T) {
	if c.open(keyword, *v != 0) {
		value(c, v)
		c.close()
	}
}

func (c *codec) flag(keyword string, v *bool) {
	if *v = c.open(keyword, *v); *v {
		c.close()
	}
}

// last is a string that takes the rest of the line. Line breaks, and blanks at its ends, are escaped.
func last[T ~string](c *codec, v *T) {
	if !c.reading {
		c.out = append(c.out, ' ')
		for i, b := range []byte(*v) {
			if b == '%' || b < ' ' || b == ' ' && (i == 0 || i == len(*v)-1) {
				c.out = append(c.out, '%', '0'+b/10, '0'+b%10)
			} else {
				c.out = append(c.out, b)
			}
		}
		return
	}
	var s []byte
	for i := 0; i < len(c.line); i++ {
		if c.line[i] != '%' {
			s = append(s, c.line[i])
		} else if code, ok := text.ParseInt(c.line[i+1 : min(i+3, len(c.line))]); ok && code >= 0 {
			s, i = append(s, byte(code)), i+2
		} else {
			c.fail("a % must be followed by two digits")
		}
	}
	*v, c.line = T(s), ""
}

func words[T ~string](c *codec, keyword string, v *T) {
	if c.open(keyword, *v != "") {
		last(c, v)
		c.close()
	}
}

// list has one line for each item. The function describes the rest of it, and may close it and add more.
func list[T any](c *codec, keyword string, items *[]T, item func(*T)) {
	for i := 0; c.open(keyword, i < len(*items)); i++ {
		if c.reading {
			*items = append(*items, *new(T))
		}
		item(&(*items)[i])
	}
}
