package fsp

import (
	"fmt"
	"strconv"
	"strings"
)

// isKeyword reports whether LTSA reserves a word.
func isKeyword(word string) bool {
	switch word {
	case "const", "property", "range", "if", "then", "else", "forall", "when", "set", "progress", "menu", "animation",
		"actions", "controls", "deterministic", "minimal", "compose", "target", "import", "assert", "fluent", "exists",
		"rigid", "constraint", "ltl_property", "safe", "initially":
		return true
	}
	return false
}

// ActionName returns the label that stands for a dotted name in FSP. Different names get different labels.
//
// A part that FSP takes as it is stays, and a number after the first part is an index. Any other word
// gets an underscore before it, so Close is _Close. What is no word is escaped after "_0".
func ActionName(name string) string {
	label := ""
	for i, part := range strings.Split(name, ".") {
		switch n, err := strconv.ParseInt(part, 10, 32); {
		case i > 0 && err == nil && strconv.FormatInt(n, 10) == part:
			part = "[" + part + "]"
		case !isWord(part) || part == "EXIT":
			part = "_0" + escape(part)
		case !isLower(part[0]) || isKeyword(part) || part == "null" || part == "tau":
			part = "_" + part
		}
		label = join(label, part)
	}
	return label
}

// PlainName undoes [ActionName] for labels that it has not escaped, for people to read.
func PlainName(label string) string {
	parts := strings.Split(label, ".")
	for i, part := range parts {
		if len(part) > 1 && part[0] == '_' && part[1] != '0' && part != "_EXIT" {
			parts[i] = part[1:]
		}
	}
	return strings.Join(parts, ".")
}

// ProcessName returns the name that stands for a type in FSP. Different types get different names.
//
// A name that FSP takes as it is stays. Any other is escaped after "T_", so pkg.Conn is T_pkg_Conn.
func ProcessName(name string) string {
	reserved := name == "STOP" || name == "END" || name == "ERROR" || name == "FINAL" || strings.HasPrefix(name, "T_") ||
		len(name) > 1 && name[0] == 'Q' && strings.Trim(name[1:], "0123456789") == ""
	if isWord(name) && isUpper(name[0]) && !reserved {
		return name
	}
	return "T_" + escape(name)
}

// escape writes a dot before a letter as "_", and any other byte that is no letter or digit as "_" and
// three decimal digits.
func escape(s string) string {
	var b strings.Builder
	for i := range len(s) {
		switch c := s[i]; {
		case isLetter(c) || isDigit(c):
			b.WriteByte(c)
		case c == '.' && i+1 < len(s) && isLetter(s[i+1]):
			b.WriteByte('_')
		default:
			fmt.Fprintf(&b, "_%03d", c)
		}
	}
	return b.String()
}

func isWord(s string) bool {
	for i := range len(s) {
		if !isWordByte(s[i]) {
			return false
		}
	}
	return s != "" && !isDigit(s[0])
}

func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return isLower(c) || isUpper(c) }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// join appends a part, which is a word or an index in brackets, to a label.
func join(label, part string) string {
	if label == "" || part == "" || part[0] == '[' {
		return label + part
	}
	return label + "." + part
}

// cutPrefix returns what follows prefix in label, if the label starts with those whole parts.
func cutPrefix(label, prefix string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(label, prefix)
	return rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
