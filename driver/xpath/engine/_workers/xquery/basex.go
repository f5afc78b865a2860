package main

import (
	"bufio"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/heddle/heddle/driver/xpath/wire"
)

// xquery:eval refuses updates. Its option "permission" must not be used: BaseX 9.7 applies that to the
// account, and can leave it so.
const baseXEvaluate = "declare function local:evaluate($d, $q) { xquery:eval($q, map { '': $d }) };\n"

// The commands of BaseX's server protocol.
const (
	queryCommand   = "\x00"
	closeCommand   = "\x02"
	bindCommand    = "\x03"
	executeCommand = "\x05"
)

type session struct {
	conn net.Conn
	in   *bufio.Reader
	id   string // of the program, which the server keeps until it fails
}

func baseX(address, user, password string) (server, error) {
	conn, err := net.Dial("tcp", cmp.Or(address, "localhost:1984"))
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, in: bufio.NewReader(conn)}
	user = cmp.Or(user, "admin")
	digest := func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
	realm, nonce, _ := strings.Cut(s.text(), ":")
	if s.send("", user, digest(digest(user+":"+realm+":"+password)+nonce)); !s.succeeded() {
		return nil, errors.New("the server refuses the user or the password")
	}
	return s.run, nil
}

func (s *session) run(document, query string) (out string, err error) {
	if s.id == "" {
		if s.id, err = s.call(queryCommand, baseXEvaluate+describe); err != nil {
			return "", err
		}
	}
	defer func() {
		if err != nil {
			_, _ = s.call(closeCommand, s.id)
			s.id = ""
		}
	}()
	for name, value := range map[string]string{"document": document, "query": query} {
		if _, err := s.call(bindCommand, s.id, name, value, "xs:string"); err != nil {
			return "", err
		}
	}
	return s.call(executeCommand, s.id)
}

func (s *session) call(command string, args ...string) (string, error) {
	s.send(command, args...)
	if result := s.text(); s.succeeded() {
		return result, nil
	}
	message := s.text() // a line with the position comes first
	return "", errors.New(message[max(strings.Index(message, "["), 0):])
}

// send needs no escapes, since a document or query is UTF-8 with no zero byte.
func (s *session) send(command string, args ...string) {
	_, err := s.conn.Write([]byte(command + strings.Join(args, "\x00") + "\x00"))
	wire.Must(err)
}

func (s *session) text() string {
	text, err := s.in.ReadString(0)
	wire.Must(err)
	return text[:len(text)-1]
}

func (s *session) succeeded() bool {
	status, err := s.in.ReadByte()
	wire.Must(err)
	return status == 0
}
