// Package options reads run-time options: blank-separated key=value pairs, as in the HEDDLE variable.
package options

import "github.com/heddle/heddle/runtime/text"

// Env names the environment variable that holds run-time options.
const Env = "HEDDLE"

// An Option is one key=value pair.
type Option struct{ Key, Value string }

// A List holds options in the order given. Where a key repeats, the last one counts.
type List []Option

// Error describes options that cannot be used.
type Error string

func (e Error) Error() string { return string(e) }

// Parse reads options. Any part of a value may be in single or double quotes, which have no escapes.
func Parse(s string) (List, error) {
	var list List
	for s = text.TrimSpace(s); s != ""; s = text.TrimSpace(s) {
		word, rest, closed := nextWord(s)
		if !closed {
			return nil, Error("a quote is not closed in " + s)
		}
		key, value, ok := text.Cut(word, "=")
		if !ok {
			return nil, Error(`"` + word + `" is not of the form key=value`)
		}
		key = text.Lower(key)
		if err := Check(key); err != nil {
			return nil, err
		}
		list, s = append(list, Option{key, value}), rest
	}
	return list, nil
}

func nextWord(s string) (word, rest string, closed bool) {
	var quote byte
	var b []byte
	for i := range len(s) {
		switch c := s[i]; {
		case quote == 0 && text.IsSpace(c):
			return string(b), s[i:], true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			b = append(b, c)
		}
	}
	return string(b), "", quote == 0
}

// String formats the list so that Parse reads it back.
func (l List) String() string {
	var b []byte
	for i, o := range l {
		if i > 0 {
			b = append(b, ' ')
		}
		b = append(b, o.Key+`="`...)
		for _, c := range []byte(o.Value) {
			if c == '"' {
				b = append(b, `"'"'"`...)
			} else {
				b = append(b, c)
			}
		}
		b = append(b, '"')
	}
	return string(b)
}

// With returns the list with one more option at its end.
func (l List) With(key, value string) List { return append(l[:len(l):len(l)], Option{key, value}) }

// Lookup returns the last value of key.
func (l List) Lookup(key string) (value string, ok bool) {
	for i := len(l) - 1; i >= 0; i-- {
		if l[i].Key == key {
			return l[i].Value, true
		}
	}
	return "", false
}

// Get returns the last value of key, or "".
func (l List) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// All returns every value of key.
func (l List) All(key string) []string {
	var values []string
	for _, o := range l {
		if o.Key == key {
			values = append(values, o.Value)
		}
	}
	return values
}
