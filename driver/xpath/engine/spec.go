package engine

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/heddle/heddle/driver/xpath/wire"
	"github.com/heddle/heddle/runtime/text"
)

// A Spec names an engine and says where it is, as in PostgreSQL(user,password).
type Spec struct {
	// Name is how reports refer to the engine. It never holds a password.
	Name string

	kind                    kind
	args                    []string
	user, password, address string
}

// ParseSpecs reads a list such as "Saxon;BaseX(admin, secret);". Since any part of a list that is
// mistyped might be a password, an error quotes only a name that stands before all arguments.
func ParseSpecs(list string) (specs []Spec, err error) {
	depth, start := 0, 0
	for i, c := range list + ";" {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth == 0, c == ';' && depth > 0 && i == len(list):
			return nil, errors.New("the parentheses do not match; a password that holds one must come from the environment")
		case c == ')':
			depth--
		case c == ';' && depth == 0:
			if word := strings.TrimSpace(list[start:i]); word != "" {
				quotable := !slices.ContainsFunc(specs, func(s Spec) bool { return s.kind.server && s.args != nil })
				spec, err := parseSpec(word, quotable)
				if err != nil {
					return nil, err
				}
				specs = append(specs, spec)
			}
			start = i + 1
		}
	}
	return specs, nil
}

func parseSpec(word string, quotable bool) (s Spec, err error) {
	name, args, hasArgs := strings.Cut(word, "(")
	name = strings.TrimSpace(name)
	var known []string
	for _, k := range kinds() {
		if known = append(known, k.name); strings.EqualFold(k.name, name) {
			s = Spec{Name: k.name, kind: k}
		}
	}
	args, closed := strings.CutSuffix(args, ")")
	switch {
	case s.Name == "" && quotable && !strings.ContainsAny(name, ", :"):
		return s, errors.New(text.Unknown("engine", name, known))
	case s.Name == "" || hasArgs && !closed:
		return s, fmt.Errorf("want NAME or NAME(ARGUMENTS) with semicolons between, and each NAME one of %s", strings.Join(known, ", "))
	case s.Name == Command:
		s.args = []string{strings.TrimSpace(args)}
	case strings.TrimSpace(args) != "":
		for arg := range strings.SplitSeq(args, ",") {
			s.args = append(s.args, strings.TrimSpace(arg))
		}
	}
	if len(s.args) > s.kind.maxArgs {
		return s, fmt.Errorf("%s takes at most %d arguments", s.Name, s.kind.maxArgs)
	}
	if s.kind.server && (len(s.args) != 1 || !strings.Contains(s.args[0], ".jar")) {
		return s, s.locate()
	} else if s.args != nil {
		s.Name += "(" + strings.Join(s.args, ",") + ")"
	}
	return s, nil
}

// locate finds the server from the arguments, and from the environment for those left out.
func (s *Spec) locate() error {
	s.user = cmp.Or(s.arg(0), os.Getenv(s.kind.variable("USER")))
	s.password = cmp.Or(s.arg(1), os.Getenv(s.kind.variable("PASSWORD")))
	s.address = cmp.Or(s.arg(2), os.Getenv(s.kind.variable("ADDRESS")))
	if s.address != "" && !isAddress(s.address) {
		return fmt.Errorf("the address of %s must be HOST:PORT, with perhaps a path; a password that holds a comma must come from %s",
			s.Name, s.kind.variable("PASSWORD"))
	}
	return nil
}

// isAddress reports whether text is a URL or HOST:PORT/PATH, and so not the rest of a password.
func isAddress(text string) bool {
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	return err == nil && (u.Scheme != "" || u.Port() != "") && !strings.ContainsAny(text, "@?")
}

func (k kind) variable(what string) string { return "HEDDLE_" + strings.ToUpper(k.name) + "_" + what }

// Kind returns the engine's name without its arguments.
func (s Spec) Kind() string { return s.kind.name }

// Configured reports whether the spec has arguments.
func (s Spec) Configured() bool { return s.args != nil }

// Same reports whether two specs are one engine.
func (s Spec) Same(other Spec) bool { return s.Name == other.Name && s.address == other.address }

func (s Spec) arg(i int) string {
	if i < len(s.args) {
		return s.args[i]
	}
	return ""
}

// environ returns the environment of the engine's worker, which holds no other engine's password.
func (s Spec) environ() []string {
	all := kinds()
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc(all, func(k kind) bool { return strings.HasPrefix(setting, k.variable("PASSWORD=")) })
	})
	return append(env, wire.UserVar+"="+s.user, wire.PasswordVar+"="+s.password, wire.AddressVar+"="+s.address)
}

// redact takes the password out of something that the engine said.
func (s Spec) redact(message string) string {
	if s.password == "" {
		return message
	}
	return strings.ReplaceAll(message, s.password, "***")
}
