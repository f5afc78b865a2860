package syntax

import (
	"fmt"
	"math"
)

// A Type is one of the four types of XPath 1.0.
type Type uint8

// The types. Unknown is that of any expression outside XPath 1.0.
const (
	Unknown Type = iota
	NodeSetType
	BooleanType
	NumberType
	StringType
)

func (t Type) String() string {
	return [...]string{"any", "node-set", "boolean", "number", "string"}[t]
}

// A signature describes a function of the core library, section 4.
type signature struct {
	result   Type
	min, max int
	nodeSet  bool // the argument must be a node-set, to which nothing converts
}

func signatureOf(name string) signature {
	switch name {
	case "last", "position":
		return signature{NumberType, 0, 0, false}
	case "count", "sum":
		return signature{NumberType, 1, 1, true}
	case "id":
		return signature{NodeSetType, 1, 1, false}
	case "local-name", "namespace-uri", "name":
		return signature{StringType, 0, 1, true}
	case "string", "normalize-space":
		return signature{StringType, 0, 1, false}
	case "concat":
		return signature{StringType, 2, math.MaxInt, false}
	case "starts-with", "contains":
		return signature{BooleanType, 2, 2, false}
	case "substring-before", "substring-after":
		return signature{StringType, 2, 2, false}
	case "substring":
		return signature{StringType, 2, 3, false}
	case "translate":
		return signature{StringType, 3, 3, false}
	case "string-length", "number":
		return signature{NumberType, 0, 1, false}
	case "boolean", "not", "lang":
		return signature{BooleanType, 1, 1, false}
	case "true", "false":
		return signature{BooleanType, 0, 0, false}
	case "floor", "ceiling", "round":
		return signature{NumberType, 1, 1, false}
	}
	return signature{}
}

// Type returns the type of an expression, which in XPath 1.0 does not depend on the document.
func (e *Expr) Type() Type {
	switch e.Kind {
	case Context, Root, Step:
		return NodeSetType
	case Filter:
		return e.Args[0].Type()
	case Number, Negate:
		return NumberType
	case Literal:
		return StringType
	case Call:
		return signatureOf(e.Text).result
	case Binary:
		switch precedenceOf(e.Text) {
		case disjunction, conjunction, equality, relation:
			return BooleanType
		case sum, product:
			return NumberType
		case union:
			return NodeSetType
		}
	}
	return Unknown
}

// A Fault is a way for a query to be invalid.
type Fault string

// The faults.
const (
	BadSyntax Fault = "syntax error"
	BadName   Fault = "unknown name"
	BadCount  Fault = "wrong number of arguments"
	BadType   Fault = "type error"
)

// An Error says why a query is not valid XPath 1.0.
type Error struct {
	Fault  Fault
	Detail string
}

func (e *Error) Error() string { return string(e.Fault) + ": " + e.Detail }

func errorf(fault Fault, format string, args ...any) error {
	return &Error{fault, fmt.Sprintf(format, args...)}
}

// Check returns an *Error unless e is valid XPath 1.0 for a document, with no variables.
func (e *Expr) Check(lookup func(prefix string) (uri string, ok bool)) error {
	for _, a := range e.Args {
		if err := a.Check(lookup); err != nil {
			return err
		}
	}
	var nodeSets []*Expr
	switch e.Kind {
	case Form:
		return errorf(BadSyntax, "%s", e.Name)
	case Variable:
		return errorf(BadName, "the variable $%s", e.Text)
	case Call:
		if s := signatureOf(e.Text); s.result == Unknown {
			return errorf(BadName, "the function %s()", e.Text)
		} else if len(e.Args) < s.min || len(e.Args) > s.max {
			return errorf(BadCount, "%s() is given %d", e.Text, len(e.Args))
		} else if s.nodeSet {
			nodeSets = e.Args
		}
	case Binary:
		if e.Text == "|" {
			nodeSets = e.Args
		}
	case Step, Filter:
		if e.Kind == Step || len(e.Args) > 1 {
			nodeSets = e.Args[:1]
		}
		if prefix := e.Test.Prefix; prefix != "" {
			if _, ok := lookup(prefix); !ok {
				return errorf(BadName, "the document does not declare the prefix %s", prefix)
			}
		}
	}
	for _, a := range nodeSets {
		if a.Type() != NodeSetType {
			return errorf(BadType, "%s is a %s, not a node-set", a, a.Type())
		}
	}
	return nil
}
