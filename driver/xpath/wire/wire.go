// Package wire is the protocol between heddle and the process of an engine; docs/xpath.md defines it.
//
// The workers that are written in Go are built with a copy of this package, so it imports only the
// standard library.
package wire

import (
	"bufio"
	"errors"
	"strings"
)

// Version is the version of the protocol.
const Version = "1"

// The verbs. The first two are heddle's, and the rest the worker's.
const (
	Document    = "document"    // text, then pairs of prefix and namespace
	Query       = "query"       // type of the result, text, Hurry or nothing
	Ready       = "ready"       // Version, standard, description, number of statements or nothing
	OK          = "ok"          // the items of a result
	Error       = "error"       // message
	Unsupported = "unsupported" // message
	Timeout     = "timeout"     // message; the worker is then started afresh
	Covered     = "covered"     // the points of coverage that the coming reply was the first to reach
)

// Hurry in a query allows the worker to give up, with Timeout, on one that runs far too long.
const Hurry = "hurry"

// StatementPoint starts the name of a point of coverage that stands for a statement.
const StatementPoint = "s"

// The variables that tell a worker of its server. They keep a password out of its arguments.
const (
	UserVar     = "HEDDLE_XPATH_USER"
	PasswordVar = "HEDDLE_XPATH_PASSWORD"
	AddressVar  = "HEDDLE_XPATH_ADDRESS"
)

// maxLine is the most bytes in one message.
const maxLine = 64 << 20

// ErrTooLong is returned for a line that passes the limit.
var ErrTooLong = errors.New("a line is longer than 64 MiB")

// A Message is one line: a verb and fields, with tabs between them.
type Message struct {
	Verb   string
	Fields []string
}

// New returns a message.
func New(verb string, fields ...string) Message { return Message{verb, fields} }

// Field returns a field, or the empty string if there are too few.
func (m Message) Field(i int) string {
	if i < len(m.Fields) {
		return m.Fields[i]
	}
	return ""
}

const special, letters = "\\\t\n\r", `\tnr`

// Append appends the message's line to b.
func (m Message) Append(b []byte) []byte {
	b = append(b, m.Verb...)
	for _, field := range m.Fields {
		b = append(b, '\t')
		for i := strings.IndexAny(field, special); i >= 0; i = strings.IndexAny(field, special) {
			b = append(append(b, field[:i]...), '\\', letters[strings.IndexByte(special, field[i])])
			field = field[i+1:]
		}
		b = append(b, field...)
	}
	return append(b, '\n')
}

// Read reads one message. Its line may end in CRLF.
func Read(r *bufio.Reader) (Message, error) {
	var line strings.Builder
	for err := bufio.ErrBufferFull; err != nil; {
		if !errors.Is(err, bufio.ErrBufferFull) {
			return Message{}, err
		} else if line.Len() > maxLine {
			return Message{}, ErrTooLong
		}
		var piece []byte
		piece, err = r.ReadSlice('\n')
		line.Write(piece)
	}
	fields := strings.Split(strings.TrimRight(line.String(), "\r\n"), "\t")
	for i, field := range fields {
		if strings.Contains(field, `\`) {
			fields[i] = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r").Replace(field)
		}
	}
	return Message{fields[0], fields[1:]}, nil
}
